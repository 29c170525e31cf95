"""Modules, packages, files and libraries, and the imports between them."""

from collections import defaultdict
from collections.abc import Container, Iterator
from typing import Any

from archmate.extractors.libraries import Versions, library_imports, link_libraries, versions_in
from archmate.extractors.linking import Linking
from archmate.extractors.parts import Edge, Gap, Node, Part, file_id
from archmate.languages.facts import SourceFile
from archmate.languages.registry import LANGUAGES
from archmate.manifests import Manifest, read_manifests
from archmate.scanning.sources import Sources


def prepare(linking: Linking) -> None:
    linking.part("structure")


def link(linking: Linking) -> Part:
    sources = linking.sources
    stored, versions = sources.inputs.derive("build files", lambda: _read_build_files(sources))
    built = Part.of_plain(stored)
    modules, libraries = ([node for node in built.nodes if node.kind == kind] for kind in ("module", "library"))
    packages = _packages(sources, {node.file.rpartition("/")[0] for node in modules})
    files = [
        Node(
            file_id(path),
            "file",
            _name(path),
            path,
            1,
            file.lines,
            package_id(_folder(path)),
            file.role,
            (file.language,),
        )
        for path, file in sources.files.items()
    ]
    targets = {node.file or ".": node.id for node in (*packages, *files)}  # not a picture or a style sheet
    imports = [
        Edge(targets[source], targets[target], "imports", source, line)
        for source, target, line, _ in sources.edges
        if target in targets
    ]
    imports += [*built.edges, *library_imports(sources, libraries, versions)]
    return Part([*modules, *packages, *files, *libraries], imports, list(_gaps(sources)))


def _read_build_files(sources: Sources) -> tuple[Any, Versions]:
    """The modules and the libraries, and what each module depends on."""
    sources.inputs.read_listing()
    declared = read_manifests(sources.repository)
    manifests: dict[str, list[Manifest]] = defaultdict(list)
    for manifest in declared:
        if manifest.name or any(path.startswith(manifest.folder) for path in sources.files):
            manifests[manifest.folder].append(manifest)
    modules = [
        _module(folder, max(found, key=lambda manifest: bool(manifest.name)), manifests, sources)
        for folder, found in manifests.items()
    ]
    libraries, uses = link_libraries(sources.repository, declared, lambda folder: _enclosing_module(folder, manifests))
    return Part([*modules, *libraries], uses, []).plain(), versions_in(declared)


def module_id(folder: str) -> str:
    return f"module:{folder or '.'}"


def package_id(folder: str) -> str:
    return f"package:{folder or '.'}"


def _module(folder: str, manifest: Manifest, modules: Container[str], sources: Sources) -> Node:
    name = _name(folder) or sources.repository.name
    parent = _enclosing_module(_folder(folder), modules) if folder else ""
    return Node(module_id(folder), "module", name, manifest.file, 1, 0, parent, details={"artifact": manifest.name})


def _packages(sources: Sources, modules: Container[str]) -> list[Node]:
    """Each folder with source files, and those above it in the same module that its dotted name runs through."""
    files: dict[str, list[SourceFile]] = defaultdict(list)
    for path, file in sources.files.items():
        files[_folder(path)].append(file)
    names = {}
    for folder, members in files.items():
        parts = _dotted_name(members[0])
        names[folder] = ".".join(parts) or folder or sources.repository.name
        while (
            len(parts) > 1 and parts[-1] == _name(folder) and folder not in modules and _folder(folder) not in modules
        ):
            folder, parts = _folder(folder), parts[:-1]
            names.setdefault(folder, ".".join(parts))
    roles: dict[str, set[str]] = defaultdict(set)
    parents = {}
    for folder in sorted(names, reverse=True):
        roles[folder].update(file.role for file in files.get(folder, ()))
        if folder and folder not in modules and _folder(folder) in names and _folder(folder) not in modules:
            parents[folder] = package_id(_folder(folder))
            roles[_folder(folder)] |= roles[folder]
    return [
        Node(
            package_id(folder),
            "package",
            names[folder],
            folder,
            parent=parents.get(folder) or _enclosing_module(folder, modules),
            role="test" if roles[folder] == {"test"} else "production",
        )
        for folder in sorted(names)
    ]


def _dotted_name(file: SourceFile) -> list[str]:
    """Of its folder. Empty in a language that knows folders only by their paths."""
    language, parts = LANGUAGES[file.language], file.package.split(".") if file.package else []
    if language.package_file:
        return parts if _name(file.path) == language.package_file else parts[:-1]
    return parts if language.declares_packages else []


def _gaps(sources: Sources) -> Iterator[Gap]:
    for use in sources.coverage.unresolved_imports:
        yield Gap("import", use.file, use.line, use.name, file_id(use.file))


def _enclosing_module(folder: str, modules: Container[str]) -> str:
    while folder and folder not in modules:
        folder = _folder(folder)
    return module_id(folder) if folder in modules else ""


def _folder(path: str) -> str:
    return path.rpartition("/")[0]


def _name(path: str) -> str:
    return path.rpartition("/")[2]
