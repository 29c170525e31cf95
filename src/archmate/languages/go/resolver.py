"""Go's imports as edges to package folders, and its names as the files that define them."""

import posixpath
import re
from collections import Counter, defaultdict
from functools import cache, cached_property, lru_cache

from archmate.languages.facts import Import, PlainEdge, Resolution, SourceFile, SourceFiles, Symbol
from archmate.languages.go.dependencies import package_of
from archmate.languages.go.layout import Layout
from archmate.languages.go.modfile import read_directives
from archmate.repository.repository import Repository


class Resolver:
    """Folders are written as edges name them, with `.` for the root."""

    def __init__(self, repository: Repository, files: SourceFiles) -> None:
        self._repository, self._files = repository, files
        self._packages: dict[str, list[SourceFile]] = defaultdict(list)
        for file in files.values():
            self._packages[_folder_of(file.path)].append(file)
        self._modules: dict[str, str] = {}
        """The path of the module in each folder that has a go.mod."""
        self._replaced: dict[str, dict[str, str]] = defaultdict(dict)
        self._required: dict[str, set[str]] = defaultdict(set)
        for path in filter(Layout(repository).is_visible, repository.named("go.mod", "go.work")):
            self._read_module(path)
        self._found: dict[tuple[str, str], str | None] = {}
        self._home_of = cache(self._find_home)
        self._package_name = files.remember(self._read_package_name)
        self._imported_packages = files.remember(self._name_imports)

    def resolve(self, file: SourceFile) -> Resolution:
        edges: dict[str, PlainEdge] = {}
        libraries, unresolved = [], []
        for imported in file.imports:
            folder = self._find(file, imported.module)
            if folder is None and self._is_library(imported.module):
                libraries.append((file.path, imported.module, imported.line))
            elif folder and (self._importable(folder) or self._is_left_out(folder)):
                edges.setdefault(folder, (file.path, folder, imported.line, False))
            else:
                unresolved.append((file.path, imported.module, imported.line))
        return list(edges.values()), libraries, unresolved

    def outline(self, file: SourceFile) -> list[str]:
        """Where there is no go.mod, the imports tell the module's path."""
        return sorted(imported.module for imported in file.imports)

    def locate(self, file: SourceFile, name: str) -> Symbol | None:
        head, _, rest = name.partition(".")
        if head in file.declared:
            return Symbol(file.path, name)
        if module := self._imported_packages(file.path).get(head):
            return self._member(file, module, rest)
        for sibling in self._packages[_folder_of(file.path)]:
            if head in sibling.declared and (sibling.role != "test" or file.role == "test"):
                return Symbol(sibling.path, name)
        if not head[:1].isupper():
            return None
        dotted = [
            found for imported in file.imports if imported.name and (found := self._member(file, imported.module, name))
        ]
        return max(dotted, key=lambda symbol: bool(symbol.file), default=None)

    def module(self, file: SourceFile, specifier: str) -> Symbol | None:
        return self._member(file, specifier, "")

    def _member(self, file: SourceFile, module: str, name: str) -> Symbol | None:
        folder = self._find(file, module)
        if folder is None:
            return Symbol("", f"{module}.{name}" if name else module)
        head = name.partition(".")[0]
        owners = (candidate for candidate in self._importable(folder) if not name or head in candidate.declared)
        return next((Symbol(owner.path, name) for owner in owners), None)

    def _local_name(self, file: SourceFile, imported: Import) -> str:
        if imported.alias:
            return imported.alias
        folder = self._find(file, imported.module)
        return library_package_name(imported.module) if folder is None else self._package_name(folder)

    def _name_imports(self, path: str) -> dict[str, str]:
        file = self._files[path]
        return {self._local_name(file, entry): entry.module for entry in reversed(file.imports) if not entry.name}

    def _read_package_name(self, folder: str) -> str:
        names = (package_of(self._repository.read(member.path) or "") for member in self._importable(folder))
        return next(filter(None, names), "")

    def _importable(self, folder: str) -> list[SourceFile]:
        return [file for file in self._packages.get(folder, ()) if file.role != "test"]

    def _is_library(self, module: str) -> bool:
        """Unless there is a go.mod and none requires it. A path with no host is doubted only if it ends in a folder."""
        first = module.partition("/")[0]
        if "." not in first:
            is_standard = first == module or first in _STANDARD_FOLDERS
            return is_standard or module.rpartition("/")[2] not in self._folder_names
        return not self._modules or f"{module}/".startswith(self._required_prefixes)

    @cached_property
    def _folder_names(self) -> set[str]:
        return {folder.rpartition("/")[2] for folder in self._go_folders}

    @cached_property
    def _required_prefixes(self) -> tuple[str, ...]:
        return tuple({f"{path}/" for paths in self._required.values() for path in paths})

    def _is_left_out(self, folder: str) -> bool:
        """Whether the package is there but was not scanned, as one under `testdata` is not."""
        return folder in self._folders_to_import

    @cached_property
    def _folders_to_import(self) -> set[str]:
        layout, paths = Layout(self._repository), self._repository.paths
        return {layout.import_target(path) for path in paths if path.endswith(".go") and path not in self._files}

    @cached_property
    def _go_folders(self) -> set[str]:
        return {_folder_of(path) for path in self._repository.paths if path.endswith(".go")}

    def _find(self, file: SourceFile, module: str) -> str | None:
        """The folder that an import path names, or None for a library."""
        folder = _folder_of(file.path)
        if module.startswith("."):
            return _join(folder, module)
        if (key := (self._home_of(folder), module)) not in self._found:
            self._found[key] = self._find_from(*key)
        return self._found[key]

    def _find_home(self, folder: str) -> str:
        while folder not in self._modules and folder != ".":
            folder = _folder_of(folder)
        return folder

    def _find_from(self, home: str, module: str) -> str | None:
        """The longest module path wins. Among equals, the user's own module does, then its replacements."""
        known = [(self._modules.get(home) or self._assumed_path, home), *self._replaced[home].items()]
        above = home
        while above != ".":
            above = _folder_of(above)
            known += self._replaced[above].items()
        nearest = sorted(self._modules, key=lambda folder: -len(posixpath.commonpath([folder, home])))
        # A module named like a package of the standard library cannot be meant by another module.
        known += [
            (self._modules[folder], folder)
            for folder in nearest
            if "." in self._modules[folder] or self._uses(home, folder)
        ]
        matches = [(path, folder) for path, folder in known if path and f"{module}/".startswith(f"{path}/")]
        if not matches:
            return None
        matches.sort(key=lambda match: -len(match[0]))
        folders = [_join(folder, module[len(path) + 1 :]) for path, folder in matches]
        if found := next((folder for folder in folders if folder in self._go_folders), None):
            return found
        longest = len(matches[0][0])
        is_library = any(len(path) > longest and f"{module}/".startswith(f"{path}/") for path in self._required[home])
        return None if is_library or folders[0].startswith("..") else folders[0]

    def _uses(self, home: str, other: str) -> bool:
        return self._modules[other] in self._required[home] or {home, other} <= self._workspace

    @cached_property
    def _workspace(self) -> set[str]:
        return {
            _join(_folder_of(path), words[0])
            for path in self._repository.named("go.work")
            for verb, words, _ in read_directives(self._repository.read(path) or "")
            if verb == "use" and words
        }

    @cached_property
    def _assumed_path(self) -> str:
        """With no go.mod (GOPATH, or a subfolder of a module), the prefix that most imports give our folders."""
        votes: Counter[str] = Counter()
        production = (file for file in self._files.values() if file.role != "test")
        for module in sorted({imported.module for file in production for imported in file.imports}):
            parts = module.split("/")
            # A library's own path, such as github.com/pkg/errors, ends at its third part.
            first = 3 if parts[0] in ("github.com", "gitlab.com", "golang.org") else 1
            cuts = () if parts[0] in _STANDARD_FOLDERS else range(first, len(parts))
            votes.update("/".join(parts[:cut]) for cut in cuts if "/".join(parts[cut:]) in self._go_folders)
        return votes.most_common(1)[0][0] if votes else ""

    def _read_module(self, path: str) -> None:
        folder = _folder_of(path)
        for verb, words, _ in read_directives(self._repository.read(path) or ""):
            if verb == "module" and words:
                self._modules[folder] = words[0]
            elif verb == "require" and words:
                self._required[folder].add(words[0])
            elif verb == "replace" and len(words) > 2 and words[-2] == "=>" and words[-1].startswith("."):
                self._replaced[folder][words[0]] = _join(folder, words[-1].replace("\\", "/"))


_STANDARD_FOLDERS = frozenset(
    "archive compress container crypto database debug encoding go hash html image index io log math mime net os "  # noqa: SIM905
    "path regexp runtime sync testing text time unicode".split()
)


@lru_cache(maxsize=4096)
def library_package_name(module: str) -> str:
    """By convention: `echo/v4` is echo, `yaml.v3` is yaml, and `go-redis` and `nats.go` are redis and nats."""
    *parents, name = module.split("/")
    if parents and re.fullmatch(r"v([2-9]|\d\d+)", name):
        name = parents[-1]
    return name.removeprefix("go-").removeprefix("go.").partition(".")[0].removesuffix("-go").replace("-", "")


def _folder_of(path: str) -> str:
    return path.rpartition("/")[0] or "."


def _join(folder: str, path: str) -> str:
    return posixpath.normpath(f"{folder}/{path}")
