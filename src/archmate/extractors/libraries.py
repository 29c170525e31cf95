"""The libraries that build files declare, and the files that import them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

from archmate.extractors.parts import Edge, Node, file_id
from archmate.languages.registry import LANGUAGES
from archmate.manifests import Manifest
from archmate.manifests.places import Places
from archmate.repository.repository import Repository
from archmate.scanning.sources import Sources

_MAX_NAME = 200

Versions = dict[str, list[tuple[str, str]]]
"""By library, the folder of each build file that declares it and the version there, deepest first."""


def link_libraries(
    repository: Repository, manifests: list[Manifest], module_at: Callable[[str], str]
) -> tuple[list[Node], list[Edge]]:
    """What a build file declares is another module of the repository, or else a library."""
    places = Places(repository, manifests)
    own = {(manifest.ecosystem, manifest.name): module_at(manifest.folder) for manifest in manifests if manifest.name}
    nodes: dict[str, Node] = {}
    edges = []
    for manifest in sorted(manifests, key=lambda manifest: manifest.file.count("/")):
        module = module_at(manifest.folder)
        for library in (*manifest.libraries, *manifest.platforms, *manifest.projects):
            target = own.get((manifest.ecosystem, library.name.rpartition(":")[2]))
            if target and (library.development or library in manifest.platforms or target == module):
                continue
            if target is None and library in manifest.projects:
                continue
            if target is None:
                target = f"library:{manifest.ecosystem}:{library.name}@{library.version}"
                if target not in nodes:
                    details = {"version": library.version, "ecosystem": manifest.ecosystem}
                    file, line = places.version(manifest.file, library)
                    nodes[target] = Node(target, "library", library.name, file, line, 0, "", "test", (), details)
                if not library.development:
                    nodes[target] = nodes[target]._replace(role="production")
            if module:
                line = places.declaration(manifest.file, library) or 1
                edges.append(Edge(module, target, "imports", manifest.file, line))
    return list(nodes.values()), list(dict.fromkeys(edges))


def versions_in(manifests: list[Manifest]) -> Versions:
    versions: Versions = {}
    for manifest in sorted(manifests, key=lambda manifest: -len(manifest.folder)):
        for declared in manifest.libraries:
            versions.setdefault(declared.name, []).append((manifest.folder, declared.version))
    return versions


def library_imports(sources: Sources, libraries: list[Node], versions: Versions) -> Iterator[Edge]:
    """One for each file and library. Of several versions, the file's nearest build file picks one."""
    by_key: dict[tuple[str, str], list[Node]] = defaultdict(list)
    for library in libraries:
        for key in _keys(library.name, _ecosystem(library)):
            by_key[_ecosystem(library), key].append(library)

    @cache
    def under(ecosystem: str, name: str) -> list[Node]:
        """Those whose key is the longest start of the name."""
        end = max(name.rfind("."), name.rfind("/"))
        return by_key.get((ecosystem, _plain(name))) or (under(ecosystem, name[:end]) if end >= 0 else [])

    @cache
    def fitting(ecosystem: str, imported: str) -> list[Node]:
        if len(found := under(ecosystem, imported[:_MAX_NAME])) < 2:
            return found
        words = set(re.split(r"\W", imported.lower()))
        scores = [_likeness(node.name, words) for node in found]
        best = max(scores)
        return [node for node, score in zip(found, scores, strict=True) if score == best]

    seen = set()
    for file, name, line in sources.external_imports:
        ecosystem = LANGUAGES[sources.files[file].language].ecosystem
        if found := fitting(ecosystem, name):
            library = found[0]
            if len(found) > 1:
                stated = (version for folder, version in versions.get(library.name, ()) if file.startswith(folder))
                ending = f"{library.name}@{next(stated, None)}"
                library = next((node for node in found if node.id.endswith(ending)), library)
            if (file, library.id) not in seen:
                seen.add((file, library.id))
                certainty = "resolved" if name == library.name or name.startswith(f"{library.name}/") else "guessed"
                yield Edge(file_id(file), library.id, "imports", file, line, certainty)  # type: ignore[arg-type]


def _keys(name: str, ecosystem: str) -> set[str]:
    """What an import of it may start with. Only npm and Go make that certain."""
    if ecosystem == "maven":
        group, _, artifact = name.partition(":")
        parent = group.rpartition(".")[0]
        named = [f"{parent}.{artifact.rpartition('-')[2]}"] if "." in parent else []
        return {_plain(key) for key in (group, f"{group}.{artifact}", *named)} if artifact else set()
    return (
        {_plain(name), _plain(re.sub("^(?:python-|py|django-?)|-(?:python|binary)$", "", name))}
        if ecosystem == "pypi"
        else {_plain(name)}
    )


def _likeness(library: str, words: set[str]) -> tuple[int, int]:
    own = _words(library)
    return len(own & words), -len(own - words)


@cache
def _words(library: str) -> set[str]:
    return set(re.split(r"\W", library.rpartition(":")[2].lower()))


def _plain(name: str) -> str:
    return name.lower().replace("-", ".").replace("_", ".")


def _ecosystem(library: Node) -> str:
    return library.id.split(":")[1]
