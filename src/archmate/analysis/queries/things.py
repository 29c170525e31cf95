"""The things that a query lists, and which of them each node of the graph belongs to."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from archmate.extractors.deployment.ownership import Ownership
from archmate.extractors.parts import EdgeKind
from archmate.graph.code_graph import NODE_KINDS
from archmate.graph.codebase import Codebase
from archmate.graph.columns import EDGE, NODE, NONE, ROLES

FOLDER_KINDS = ("module", "service", "package")
_SHARE_OF_A_WHOLE = 0.95
ENTRY_KINDS = ("endpoint", "job", "consumer")


class Thing(NamedTuple):
    name: str
    kind: str
    file: str
    """The folder of a package, or of a module that has no build file."""
    line: int
    number: int = NONE
    """Of its node. A module that is only a folder has none."""


class _Lookups:
    """They are filled on demand, and a server keeps them with its codebase."""

    def __init__(self, _: object) -> None:
        self.by_file: dict[str, dict[str, list[Thing]]] = {}
        self.services_at: dict[str, list[Thing]] = {}
        self.files: dict[str, dict[Thing, list[str]]] = {}
        self.things: dict[str, list[Thing]] = {}
        self.liftings: dict[str, Callable[[int], Sequence[Thing]]] = {}


class Catalogue:
    def __init__(self, codebase: Codebase) -> None:
        self.codebase, self.graph = codebase, codebase.packed
        kept = self.graph.linking.shared(_Lookups)
        self._by_file, self._services_at, self._files = kept.by_file, kept.services_at, kept.files
        self._liftings, self._things = kept.liftings, kept.things
        self.lines: dict[str, list[str]] = {}
        """Of the files that this query has read."""

    def thing(self, number: int) -> Thing:
        graph = self.graph
        kind = NODE_KINDS[graph.kinds[number]]
        return Thing(graph.label(number), kind, graph.file(number), graph.lines[number], number)

    def things(self, kind: str) -> list[Thing]:
        if kind not in self._things:
            self._things[kind] = self._all(kind)
        return self._things[kind].copy()

    def _all(self, kind: str) -> list[Thing]:
        graph = self.graph
        if kind == "module":
            return list(self.files_by_thing(kind))
        if kind == "package":
            return sorted(self.files_by_thing(kind))
        if kind == "symbol":
            numbers = sorted(n for n in graph.of_kind("type", "function") if graph.owners[n] == NONE)
        elif kind == "consumer":
            numbers = sorted({graph.edge_sources[edge] for edge in self.edges_of_kind("consumes")})
        else:
            numbers = graph.of_kind(kind)  # type: ignore[arg-type]
        return [self.thing(number) for number in numbers]

    def edges_of_kind(self, kind: EdgeKind) -> Iterable[int]:
        return self.graph.edges_of_kind(kind)

    def linked(self, number: int, kind: EdgeKind) -> list[int]:
        """The nodes at the other end of its edges of one kind, either way."""
        graph, wanted = self.graph, EDGE[kind]
        found = [graph.edge_targets[edge] for edge in graph.out_of(number) if graph.edge_kinds[edge] == wanted]
        return found + [graph.edge_sources[edge] for edge in graph.into(number) if graph.edge_kinds[edge] == wanted]

    def role(self, thing: Thing) -> str:
        if thing.kind != "module":
            return ROLES[self.graph.roles[thing.number]] if thing.number != NONE else "production"
        roles = {self.codebase.files[path].role for path in self.own_files(thing)}
        return "test" if roles == {"test"} else "production"

    def own_files(self, thing: Thing) -> list[str]:
        """Without those of the modules or packages inside it."""
        if thing.kind in FOLDER_KINDS:
            return self.files_by_thing(thing.kind).get(thing, [])
        return [thing.file] if thing.file in self.codebase.files else []

    def files_under(self, folder: str) -> list[str]:
        prefix = f"{folder}/" if folder else ""
        return [path for path in self.codebase.files if path.startswith(prefix)]

    def own_nodes(self, thing: Thing) -> list[int]:
        if thing.kind not in FOLDER_KINDS:
            return self.graph.inside(thing.number)
        return [thing.number] * (thing.number != NONE) + self.nodes_in(self.own_files(thing))

    def nodes_in(self, paths: Iterable[str]) -> list[int]:
        return [number for path in paths for number in self.graph.in_file(path)]

    def lifting(self, kind: str) -> Callable[[int], Sequence[Thing]]:
        """From a node to the things of this kind that it is, or is part of."""
        if kind not in self._liftings:
            self._liftings[kind] = cache(self._lifting(kind))
        return self._liftings[kind]

    def _lifting(self, kind: str) -> Callable[[int], Sequence[Thing]]:
        if kind in FOLDER_KINDS:
            by_file = self.things_by_file(kind)
            return lambda number: self._folder_things(number, kind, by_file)
        thing = cache(self.thing)
        return lambda number: () if (found := self._around(number, kind)) == NONE else (thing(found),)

    def things_by_file(self, kind: str) -> dict[str, list[Thing]]:
        if kind not in self._by_file:
            by_file = self._by_file[kind] = defaultdict[str, list[Thing]](list)
            for thing, paths in self.files_by_thing(kind).items():
                for path in paths:
                    by_file[path].append(thing)
        return self._by_file[kind]

    def files_by_thing(self, kind: str) -> dict[Thing, list[str]]:
        if kind not in self._files:
            self._files[kind] = {"service": self._services, "module": self._modules, "package": self._packages}[kind]()
        return self._files[kind]

    def class_of(self, entity: int) -> int:
        graph = self.graph
        return graph.number(graph.details[entity]["class"] or "")

    @cached_property
    def entity_of_class(self) -> dict[int, int]:
        return {self.class_of(entity): entity for entity in self.graph.of_kind("entity")}

    def sole_declaration(self, file: int) -> int:
        """The one outermost declaration of a file, or else the file."""
        graph = self.graph
        declared = [number for number in graph.in_file(graph.file(file)) if graph.parents[number] == file]
        return declared[0] if len(declared) == 1 and graph.kinds[declared[0]] == NODE["type"] else file

    def _around(self, number: int, kind: str) -> int:
        graph = self.graph
        own = NODE_KINDS[graph.kinds[number]]
        if kind == "file" and own in ("file", "type", "function", "endpoint", "job", "entity"):
            return next(iter(graph.in_file(graph.file(number))), NONE)
        if kind in ("function", "symbol") and own == "endpoint" and graph.details[number].get("span"):
            return number  # its handler is a lambda, which has no other name
        if kind == "consumer":
            return number if own in ("function", "job") else NONE
        if kind in ("symbol", "type", "entity") and own in ("file", "type", "function"):
            found = self.sole_declaration(number) if own == "file" else graph.outermost(number)
            if kind == "symbol":
                return found
            if kind == "entity":
                return self.entity_of_class.get(number if own == "type" else found, NONE)
            return found if graph.kinds[found] == NODE["type"] else NONE
        return number if own == kind else NONE

    def _folder_things(self, number: int, kind: str, by_file: dict[str, list[Thing]]) -> Sequence[Thing]:
        graph = self.graph
        own = NODE_KINDS[graph.kinds[number]]
        if own == kind:
            return (self.thing(number),)
        if own in ("module", "package"):
            paths = self.own_files(self.thing(number))[:1] if own == "package" or kind == "service" else []
            return [thing for path in paths for thing in by_file.get(path, ())]
        return () if own in ("service", "library", "table", "topic") else by_file.get(graph.file(number), ())

    def _packages(self) -> dict[Thing, list[str]]:
        graph, found = self.graph, defaultdict(list)
        for path, file in zip(self.codebase.files, graph.blocks, strict=False):
            found[graph.parents[file]].append(path)
        return {self.thing(number): paths for number, paths in found.items()}

    def services_at(self, path: str) -> list[Thing]:
        """Those whose build includes a file."""
        if path not in self._services_at:
            ownership, things = self._ownership
            self._services_at[path] = [things[node.id] for node in ownership.services_of(path)]
        return self._services_at[path]

    @cached_property
    def _ownership(self) -> tuple[Ownership, dict[str, Thing]]:
        graph, numbers = self.graph, self.graph.of_kind("service")
        return Ownership(map(graph.at, numbers)), {graph.id(number): self.thing(number) for number in numbers}

    def _services(self) -> dict[Thing, list[str]]:
        found: dict[Thing, list[str]] = {thing: [] for thing in self._ownership[1].values()}
        for path in self.codebase.files if found else ():
            for service in self.services_at(path):
                found[service].append(path)
        return found

    def _modules(self) -> dict[Thing, list[str]]:
        """Those of the build. Where one of them holds nearly all the code of the main language, its folders instead."""
        graph = self.graph
        found: dict[int, list[str]] = {number: [] for number in graph.of_kind("module")}
        for package, paths in self.files_by_thing("package").items():
            number = package.number
            while number != NONE and graph.kinds[number] != NODE["module"]:
                number = graph.parents[number]
            found.setdefault(number, []).extend(paths)
        whole = self._whole_program(found)
        modules = {self.thing(n): sorted(paths) for n, paths in found.items() if n not in (NONE, *whole)}
        for number in sorted({NONE, *whole} & found.keys()):
            modules |= self._folders(found[number])
        return modules

    def _whole_program(self, modules: dict[int, list[str]]) -> list[int]:
        from archmate.analysis.locations import main_files
        from archmate.languages.registry import LANGUAGES

        module_of = {path: number for number, paths in modules.items() for path in paths}
        families = defaultdict(list)
        for file in main_files(self.codebase):
            families[LANGUAGES[file.language].family].append(module_of[file.path])
        largest = max(map(len, families.values()), default=0)
        return [
            number
            for numbers in families.values()
            for number, size in Counter(numbers).most_common(1)
            if size >= _SHARE_OF_A_WHOLE * len(numbers)
            and (len(numbers) == largest or self.graph.parents[number] == NONE)
        ]

    def _folders(self, paths: list[str]) -> dict[Thing, list[str]]:
        from posixpath import commonpath, dirname

        from archmate.analysis.modules import modules_of

        files = [file for path in sorted(paths) if (file := self.codebase.files[path]).role != "test"]
        return {
            Thing(name, "module", commonpath([dirname(file.path) for file in members]), 0): [f.path for f in members]
            for name, members in (modules_of(files) if files else {}).items()
        }
