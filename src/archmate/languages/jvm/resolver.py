"""Java and Kotlin names, resolved in the compilers' order: imports, the file's own package, then wildcards."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, takewhile
from typing import NamedTuple

from archmate.languages.facts import PlainUse, Resolution, SourceFile, SourceFiles, Symbol
from archmate.languages.jvm import CALLED, MEMBER, RECEIVER, SUPERTYPE, local_name, module_of
from archmate.languages.jvm.candidates import Candidates
from archmate.languages.jvm.layout import Layout
from archmate.languages.jvm.modules import Modules
from archmate.repository.repository import Repository, UnreadableError

_Names = dict[str, list[str]]
"""The files that declare each name."""
_Locals = tuple[dict[str, str], dict[str, str], list[_Names]]
"""The whole name behind each that a file declares, and behind each that it imports, then the packages open to it."""

_TOP_DOMAINS = frozenset({"com", "org", "net", "io", "cn", "de", "dev"})
_LIBRARY_ROOTS = _TOP_DOMAINS | {"java", "javax", "jakarta", "kotlin", "kotlinx", "android", "androidx", "lombok"}
_MADE_BY_THE_BUILD = re.compile(r"\.(?:R|BuildConfig|databinding|generated\.resources)(?:\.|$)")
_NEEDS_NO_IMPORT = re.compile(
    "Any|Array|Character|Class|Enum|Error|Exception|Function|List|Map|Math|Module|Number|Object|Package|Pair|Process|"
    "Record|Result|Runnable|Runtime|Sequence|Set|String|System|Thread|Triple|Unit"
)
"""The platform's types after which a test's own class is likely to be named."""
_NOTHING: _Names = {}
_MAX_FILES_WITH_LOCALS = 500


class _Found(NamedTuple):
    lines: dict[str, int]
    """The files that one file uses, each with the first line that does."""
    linked: dict[str, int]
    """The same for the imports that only its doc comments use."""
    doubtful: list[tuple[str, list[str], int]]
    """Its uses of Kotlin's extensions and factories, with the files that declare the name."""
    libraries: list[PlainUse]
    unresolved: list[PlainUse]

    def add(self, target: str, line: int) -> None:
        if self.lines.setdefault(target, line) > line:
            self.lines[target] = line


class Resolver:
    def __init__(self, repository: Repository, files: SourceFiles) -> None:
        self._repository = repository
        self._files = files
        self._modules = Modules(repository)
        self._packages: dict[str, _Names] = defaultdict(dict)
        self._nested: dict[str, dict[str, str]] = defaultdict(dict)
        self._receivers: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._factories: set[tuple[str, str]] = set()
        self._found: dict[str, tuple[list[str], str]] = {}
        self._namesakes: dict[tuple[bool, tuple[str, ...]], Candidates] = {}
        self._tests = {path for path, file in files.items() if file.role == "test"}
        self._locals: dict[str, _Locals] = {}
        self._members_in = files.remember(self._find_members)
        self._left_out_in = files.remember(self._find_left_out_names)
        self._supertypes: dict[str, list[str]] = {}
        for path, file in files.items():
            names = self._packages[file.package]
            for name in file.declared:
                if "." in name:
                    self._nested[name.rpartition(".")[2]][path] = name
                    continue
                if name[-1] == CALLED:
                    name = name[:-1]
                    self._factories.add((path, name))
                elif RECEIVER in name:
                    name, _, receiver = name.partition(RECEIVER)
                    self._receivers[path, name].add(receiver)
                    names.setdefault(MEMBER + name, []).append(path)
                names.setdefault(name, []).append(path)
        self._callables = {name for _, name in (*self._receivers, *self._factories)}

    def resolve(self, file: SourceFile) -> Resolution:
        found = _Found({}, {}, [], [], [])
        scopes = self._follow_imports(file, found)
        for name, line in file.references.items():
            for scope in scopes:
                if name in scope and (candidates := self._visible(file, name, scope[name])):
                    self._add(file, found, name, candidates, line)
                    break
            else:
                if name in self._nested or "." in name:
                    for target in self._out_of_scope(file, found, name, line):
                        found.add(target, line)
                elif file.role != "test" and name in self._left_out:
                    found.lines.update(
                        (path, line) for path in self._left_out[name] if self._can_mean(file, name, path)
                    )
        for name, candidates, line in found.doubtful:
            for target in self._settle(file, found, name, candidates):
                found.add(target, line)
        path = file.path
        found.lines.pop(path, None)
        edges = [(path, target, line, False) for target, line in found.lines.items()]
        edges += [
            (path, target, line, True)
            for target, line in found.linked.items()
            if target not in found.lines and target != path
        ]
        return edges, found.libraries, found.unresolved

    def outline(self, file: SourceFile) -> list[str]:
        return self._parents(file)

    def locate(self, file: SourceFile, name: str) -> Symbol | None:
        symbol = self._locate_directly(file, name) or self._locate_member(file, name)
        return self._behind_facade(symbol) if symbol and symbol.file.endswith(".kt") else symbol

    def module(self, file: SourceFile, specifier: str) -> Symbol | None:
        return self._symbol(file, specifier)

    def _follow_imports(self, file: SourceFile, found: _Found) -> list[_Names]:
        """Gives the packages whose names need no import."""
        scopes = [self._packages[file.package]]
        for module, member, _, line, is_linked in file.imports:
            if member == "*" and module in self._packages:
                scopes.append(self._packages[module])
                continue
            candidates, name = self._found.get(module) or self._find(module)
            if candidates and is_linked:
                found.linked.setdefault(self._nearest(file, candidates), line)
            elif len(candidates) == 1:
                found.lines.setdefault(candidates[0], line)
            elif candidates and name not in self._callables:
                found.add(self._nearest(file, candidates), line)
            elif candidates:
                self._add(file, found, name, candidates, line)
            else:
                self._note_missing(file, found, f"{module}.{member}" if member else module, line)
        return scopes

    def _add(self, file: SourceFile, found: _Found, name: str, candidates: list[str], line: int) -> None:
        name = name.lstrip(MEMBER)
        if name in self._callables and not any(name in self._files[path].declared for path in candidates):
            found.doubtful.append((name, candidates, line))
        else:
            for target in self._choose(file, name, candidates):
                found.add(target, line)

    def _settle(self, file: SourceFile, found: _Found, name: str, candidates: list[str]) -> list[str]:
        """Only types could tell overloads apart, so one in a file that is used anyway is taken to be the one."""
        if known := [path for path in candidates if path in found.lines or path == file.path]:
            return known if len(known) == 1 else []
        if name not in map(local_name, file.imports):
            modules = {module_of(path) for path in (file.path, *found.lines)}
            candidates = [
                path for path in candidates if module_of(path) in modules or self._files[path].package != file.package
            ]
        return self._choose(file, name, candidates)

    def _out_of_scope(self, file: SourceFile, found: _Found, name: str, line: int) -> list[str]:
        if name in self._nested:
            return self._inherited(file, name)
        if name[0] == SUPERTYPE:
            return self._inherited_through(file, name[1:])
        return [] if name[0] == MEMBER else self._qualified(file, found, name, line)

    def _behind_facade(self, symbol: Symbol) -> Symbol:
        """Java's `OrdersKt.LIMIT` is Kotlin's top-level `LIMIT`, and `Order.Companion.of` is `Order.of`."""
        head, _, rest = symbol.name.replace(".Companion.", ".").partition(".")
        declared = self._files[symbol.file].declared
        if not rest and head == declared[-1] and head.endswith("Kt"):
            return Symbol(symbol.file, "")
        is_facade = head == declared[-1] and rest.partition(".")[0] in declared
        return Symbol(symbol.file, rest if is_facade else f"{head}.{rest}".rstrip("."))

    def _find(self, qualified: str) -> tuple[list[str], str]:
        """The files that declare the top-level name in it, and the name from there on."""
        package, found = qualified, (list[str](), "")
        while package:
            package, _, name = package.rpartition(".")
            if package and name in self._packages.get(package, _NOTHING):
                found = self._packages[package][name], qualified[len(package) + 1 :]
                break
        else:
            found = self._packages.get("", _NOTHING).get(name, []) if qualified else [], qualified
        self._found[qualified] = found
        return found

    def _visible(self, file: SourceFile, name: str, candidates: list[str]) -> list[str]:
        if file.role != "test" and not self._tests.isdisjoint(candidates):
            candidates = [path for path in candidates if path not in self._tests or _is_beside(path, file)]
        if self._factories and name + CALLED not in file.references:
            candidates = [path for path in candidates if (path, name) not in self._factories]
        folder = file.path.rpartition("/")[0]
        beside = [path for path in candidates if path.rpartition("/")[0] == folder]
        if beside and name.lstrip(MEMBER) not in self._callables:
            return beside
        if all(path in beside or self._files[path].package != file.package for path in candidates):
            return candidates  # an import says what it means, even where the build file does not yet allow it
        return self._modules.in_sight(file.path, file.role == "test", candidates)

    def _choose(self, file: SourceFile, name: str, candidates: list[str]) -> list[str]:
        """The nearest file that declares a name, or each one that extends a type that this file speaks of."""
        if len(candidates) < 2:
            return candidates
        if name not in self._callables:
            return [self._nearest(file, candidates)]
        spoken = {*file.references, *file.declared, *map(local_name, file.imports)}
        by_receivers = defaultdict(list)
        for path in candidates:
            if (receivers := self._receivers.get((path, name))) and not receivers.isdisjoint(spoken):
                by_receivers[frozenset(receivers)].append(path)
        return [self._nearest(file, group) for group in list(by_receivers.values()) or [candidates]]

    def _nearest(self, file: SourceFile, candidates: list[str]) -> str:
        key = file.role == "test", tuple(candidates)
        if (namesakes := self._namesakes.get(key)) is None:
            namesakes = self._namesakes[key] = Candidates([self._files[path] for path in candidates], key[0])
        return namesakes.nearest_to(file.path, self._modules)

    def _qualified(self, file: SourceFile, found: _Found, name: str, line: int) -> list[str]:
        candidates, rest = self._found.get(name) or self._find(name)
        if not candidates and name.partition(".")[0] in _LIBRARY_ROOTS and not name.islower():
            self._note_missing(file, found, name, line)
        return self._choose(file, rest, candidates)

    def _note_missing(self, file: SourceFile, found: _Found, name: str, line: int) -> None:
        if not name.startswith(self._own_prefixes):
            found.libraries.append((file.path, name, line))
        elif target := self._left_out_file(name):
            found.add(target, line)
        elif not _MADE_BY_THE_BUILD.search(name):
            ours = name.rpartition(".")[0] in self._packages or name.startswith(self._roots[module_of(file.path)])
            (found.unresolved if ours else found.libraries).append((file.path, name, line))

    def _left_out_file(self, qualified: str) -> str:
        """The file that was not scanned and lies where the type in this name would, or else declares the name."""
        parts = qualified.split(".")
        for end, part in enumerate(parts, 1):
            for path in self._left_out.get(part, ()):
                if f"/{path}".rpartition(".")[0].endswith("/" + "/".join(parts[:end])):
                    return path
        package, _, name = qualified.rpartition(".")
        return self._left_out_in(package).get(name, "") if self._left_out_kotlin else ""

    def _find_left_out_names(self, package: str) -> dict[str, str]:
        """A Kotlin file need not be named for what it declares, so those in the package's folders are lexed."""
        from archmate.languages.kotlin.dependencies import extract

        names: dict[str, str] = {}
        for path in self._left_out_kotlin.get(package.rpartition(".")[2], ()):
            with suppress(UnreadableError, FileNotFoundError):
                if (lexed := extract(self._repository.read_strictly(path), path)).package == package:
                    names |= {name.partition(RECEIVER)[0].removesuffix(CALLED): path for name in lexed.declared}
        return names

    @cached_property
    def _left_out_kotlin(self) -> _Names:
        """By the name of their folder."""
        by_folder = defaultdict(list)
        for path in chain.from_iterable(self._left_out.values()):
            if path.endswith(".kt"):
                by_folder[f"/{path}".split("/")[-2]].append(path)
        return by_folder

    def _can_mean(self, file: SourceFile, name: str, path: str) -> bool:
        """Whether a name that nothing else in sight declares is that of a file among the module's tests."""
        if _is_beside(path, file):
            return True
        starred = [imported.module for imported in file.imports if imported.name == "*"]
        folder = path.rpartition("/")[0].replace("/", ".")
        homes = [package for package in (file.package, *starred) if folder.endswith(f".{package}")]
        may_be_a_librarys = _NEEDS_NO_IMPORT.fullmatch(name) or not all(
            package.startswith(self._own_prefixes) for package in starred
        )
        return bool(homes) and not may_be_a_librarys and module_of(path) == module_of(file.path)

    @cached_property
    def _left_out(self) -> _Names:
        """Files that pass for tests by their paths alone, by the type that they are named for."""
        layout, names = Layout(self._repository), defaultdict(list)
        for path in self._repository.paths:
            is_left_out = path not in self._files or path in self._tests
            if is_left_out and path.endswith((".java", ".kt")) and layout.import_target(path):
                names[path.rpartition("/")[2].partition(".")[0]].append(path)
        return dict(names)

    @cached_property
    def _own_prefixes(self) -> tuple[str, ...]:
        """Nothing that starts otherwise can be the repository's own."""
        starts = {tuple(package.split(".")[:2]) for package in self._packages if package}
        roots = {f"{'.'.join(start)}." for start in starts} | {f"{start[0]}." for start in starts}
        return tuple(root for root in roots if root[:-1] not in _LIBRARY_ROOTS)

    @cached_property
    def _roots(self) -> dict[str, tuple[str, ...]]:
        """For each module, the package that holds all of its code, if there is one."""
        packages = defaultdict(set)
        for file in self._files.values():
            packages[module_of(file.path)].add(file.package)
        shared = {
            module: ".".join(_shared_start([name.split(".") for name in names if name]))
            for module, names in packages.items()
        }
        return {module: (f"{root}.",) if root not in _LIBRARY_ROOTS else () for module, root in shared.items()}

    def _inherited(self, file: SourceFile, name: str) -> list[str]:
        """The supertype's file that declares this nested type."""
        return next(([path] for path in self._ancestors(file) if path in self._nested[name]), [])

    def _inherited_through(self, file: SourceFile, name: str) -> list[str]:
        """For `Outer.Inner`, where `Outer` only inherits `Inner`."""
        outer, inner = self._locate_directly(file, name), name.rpartition(".")[2]
        if not (outer and outer.file and inner in self._nested) or outer.file in self._nested[inner]:
            return []
        return self._inherited(self._files[outer.file], inner)

    def _ancestors(self, file: SourceFile) -> Iterator[str]:
        queue = [file.path]
        for path in queue:
            for parent in self._parents(self._files[path]):
                if parent not in queue:
                    queue.append(parent)
                    yield parent

    def _parents(self, file: SourceFile) -> list[str]:
        if file.path not in self._supertypes:
            parents = (self._locate_directly(file, name[1:]) for name in file.references if name[0] == SUPERTYPE)
            self._supertypes[file.path] = [parent.file for parent in parents if parent and parent.file]
        return self._supertypes[file.path]

    def _locate_directly(self, file: SourceFile, name: str) -> Symbol | None:
        head, dot, rest = name.partition(".")
        declared, imported, scopes = self._local_names(file)
        if head in declared:
            return Symbol(file.path, declared[head] + dot + rest)
        if head in imported:
            return self._symbol(file, imported[head] + dot + rest) or Symbol("", imported[head] + dot + rest)
        for scope in scopes:
            if head in scope and (candidates := self._visible(file, head, scope[head])):
                return Symbol(self._choose(file, head, candidates)[0], name)
        return self._symbol(file, name) or (Symbol("", name) if rest and head in _LIBRARY_ROOTS else None)

    def _local_names(self, file: SourceFile) -> _Locals:
        if file.path not in self._locals:
            if len(self._locals) >= _MAX_FILES_WITH_LOCALS:
                self._locals.clear()
            declared = {name.rpartition(".")[2]: name for name in reversed(file.declared)}
            imported = {
                local_name(entry): f"{entry.module}.{entry.name}".removesuffix(".") for entry in reversed(file.imports)
            }
            packages = (file.package, *(entry.module for entry in file.imports if entry.name == "*"))
            self._locals[file.path] = declared, imported, [self._packages.get(name, _NOTHING) for name in packages]
        return self._locals[file.path]

    def _locate_member(self, file: SourceFile, name: str) -> Symbol | None:
        """An inherited type, or a member that a wildcard brings in from a class."""
        head, dot, rest = name.partition(".")
        if head in self._nested and (owners := self._inherited(file, head)):
            return Symbol(owners[0], self._nested[head][owners[0]] + dot + rest)
        for imported in file.imports:
            owner = self._symbol(file, imported.module) if imported.name == "*" else None
            if owner and head in self._members_in(owner.file):
                return Symbol(owner.file, f"{owner.name}.{name}")
        return None

    def _find_members(self, path: str) -> set[str]:
        """The names that the file may declare as members, and some more."""
        return set(re.findall(r"(?<![\w.])(\w++)\s*+[=({,;:}]", self._repository.read(path) or ""))

    def _symbol(self, file: SourceFile, qualified: str) -> Symbol | None:
        candidates, name = self._found.get(qualified) or self._find(qualified)
        return Symbol(self._choose(file, name, candidates)[0], name) if candidates else None


def _is_beside(path: str, file: SourceFile) -> bool:
    return path.rpartition("/")[0] == file.path.rpartition("/")[0]


def _shared_start(lists: list[list[str]]) -> list[str]:
    return [same[0] for same in takewhile(lambda column: len(set(column)) == 1, zip(*lists, strict=False))]
