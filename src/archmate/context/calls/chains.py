"""The callers of a symbol or an endpoint, and the calls that it sets off."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from archmate.context.calls.definitions import Definition, nodes_in
from archmate.context.calls.targets import Target, Targets
from archmate.context.search.index import Index
from archmate.extractors.http.endpoint import Endpoint
from archmate.graph.codebase import Codebase
from archmate.syntax.nodes import Call, Function, Type

_DEEPEST = 4
_MAX_LINKS = 40
_MAX_FILES_READ = 150
_MAX_CANDIDATES = 3
_MAX_ENDPOINTS = 5
_ACCESSOR = re.compile(r"(?:get|set|is)[A-Z]")


class Link(NamedTuple):
    name: str
    file: str
    line: int
    """Of a caller, the line of the call. Of a function that is called, the line of its declaration."""
    depth: int
    """1 if it is direct. Otherwise it hangs on the nearest earlier link that is one less deep."""
    by_name: bool


class Chains(NamedTuple):
    name: str
    file: str
    line: int
    is_endpoint: bool
    callers: list[Link]
    calls: list[Link]
    complete: bool
    """No limit cut the direct callers or calls short. Tests, reflection and function values are never followed."""
    namesakes: int
    """How many more definitions of the name were left out."""


_Step = tuple[Definition, int, bool]


class CallGraph:
    def __init__(self, codebase: Codebase, index: Index) -> None:
        self._codebase, self._index = codebase, index
        self._targets = Targets(codebase, index)
        self._files_read = 0
        self._cut_short: set[tuple[str, int, str]] = set()

    def of_symbol(self, written: str, scores: Mapping[str, float]) -> list[Chains]:
        """Among namesakes, those with a body and in the files that score highest."""
        *owners, name = re.split(r"\.|::|#", written)
        found = self._targets.named(name) or [
            definition for definition in self._where_named(name) if definition.short_name == name
        ]
        found = [definition for definition in found if not owners or _belongs(definition, owners[-1])]
        found.sort(key=lambda definition: -scores.get(definition.file, 0))
        likely, rest = found[: 2 * _MAX_CANDIDATES], found[2 * _MAX_CANDIDATES :]
        found = _concrete(list(map(self._targets.with_body, likely))) + rest
        best = list(map(self._targets.with_body, found[:_MAX_CANDIDATES]))
        return [
            self._chains(definition, False, len(found) - len(best) if definition is best[-1] else 0)
            for definition in best
        ]

    def of_endpoint(self, method: str, path: str) -> list[Chains]:
        """`method` may be empty, and `path` may hold values in place of parameters."""
        return [
            self._chains(self._handler(endpoint), True, 0)._replace(name=f"{endpoint.method} {endpoint.path}")
            for endpoint in _matching(self._codebase.routes.endpoints, method, path)[:_MAX_ENDPOINTS]
        ]

    def _chains(self, start: Definition, is_endpoint: bool, namesakes: int) -> Chains:
        callers, calls = [] if is_endpoint else self._tree(start, self._callers), self._tree(start, self._callees)
        self._codebase.declarations([], bodies=True)  # stores what was parsed on the way
        complete = start.key not in self._cut_short
        return Chains(start.name, start.file, start.node.line, is_endpoint, callers, calls, complete, namesakes)

    def _where_named(self, name: str, near: Definition | None = None) -> list[Definition]:
        """Every definition in the production files that hold the name. Of too many, those that also name its type."""
        files = [path for path in self._index.files_with(name) if self._index.kinds[path] == "production"]
        if len(files) > _MAX_FILES_READ and near:
            self._cut_short.add(near.key)
            likely = set(self._index.files_with(near.owner or name))
            files.sort(key=lambda path: path not in likely)
        self._files_read += len(files[:_MAX_FILES_READ])
        return [definition for file in files[:_MAX_FILES_READ] for definition in self._targets.in_file(file)]

    def _handler(self, endpoint: Endpoint) -> Definition:
        file, line = endpoint.handler_file or endpoint.file, endpoint.handler_line or endpoint.line
        known = self._targets.in_file(file) if file in self._codebase.files else []
        around = [definition for definition in known if definition.node.line <= line <= definition.node.end_line]
        for definition in around:
            if definition.node.line == line:
                return definition
        for definition in [*reversed(around), *known[-1:]]:
            for node in nodes_in(definition.node):
                if isinstance(node, Function) and node.line == line:
                    return Definition(file, definition.name, node)
        return Definition(file, endpoint.handler, Function(endpoint.handler, line, line))

    def _tree(self, start: Definition, onward: Callable[[Definition], Iterator[_Step]]) -> list[Link]:
        """It grows level by level, so that a limit costs the most distant links."""
        children: dict[object, list[_Step]] = {}
        seen, level = {start.key}, [start]
        for _ in range(_DEEPEST):
            for parent in level:
                children[parent.key] = []
                is_spent = len(seen) > _MAX_LINKS or (onward == self._callers and self._files_read > _MAX_FILES_READ)
                for step in onward(parent) if parent is start or not is_spent else ():
                    if len(seen) > _MAX_LINKS:
                        self._cut_short.add(parent.key)
                        break
                    if step[0].key not in seen:
                        seen.add(step[0].key)
                        children[parent.key].append(step)
            level = [step[0] for parent in level for step in children[parent.key]]

        def links(parent: Definition, depth: int) -> Iterator[Link]:
            for definition, line, by_name in children.get(parent.key, ()):
                yield Link(definition.name, definition.file, line, depth, by_name)
                yield from links(definition, depth + 1)

        return list(links(start, 1))

    def _callers(self, called: Definition) -> Iterator[_Step]:
        name = called.owner if isinstance(called.node, Function) and "constructor" in called.node.modifiers else ""
        name, is_type = name or called.short_name, bool(name) or isinstance(called.node, Type)
        for caller in self._where_named(name, called):
            if is_type and (caller.file, caller.owner) == (called.file, name):
                continue
            for line, (target, by_name) in self._targets.calls_in(caller, "" if is_type else name):
                of_type = is_type and target.file == called.file and name in (target.name, target.owner)
                if target.key == called.key or of_type:
                    yield caller, line, by_name

    def _callees(self, caller: Definition) -> Iterator[_Step]:
        if caller.file not in self._codebase.files:
            return
        found = sorted(self._targets.calls_in(caller), key=lambda call: call[0])
        targets = [target for _, target in found] or self._targets.overrides(caller)
        functions = [
            Target(self._targets.with_body(definition), by_name)
            for definition, by_name in targets
            if isinstance(definition.node, Function)
        ]
        worthy = {
            definition.key
            for definition in _concrete([target.definition for target in functions])
            if not _is_accessor(definition)
        }
        yield from (
            (definition, definition.node.line, by_name) for definition, by_name in functions if definition.key in worthy
        )


def _concrete(definitions: list[Definition]) -> list[Definition]:
    """Without the abstract functions for which one of the same name has a body."""
    bodied = {
        definition.short_name
        for definition in definitions
        if isinstance(definition.node, Function) and definition.node.body
    }
    return [
        definition
        for definition in definitions
        if isinstance(definition.node, Type) or definition.node.body or definition.short_name not in bodied
    ]


def _is_accessor(definition: Definition) -> bool:
    """One statement that calls nothing."""
    body = definition.node.body if isinstance(definition.node, Function) else []
    plain = len(body) == 1 and not any(isinstance(node, Call) for node in nodes_in(body))
    return plain and bool(_ACCESSOR.match(definition.short_name))


def _belongs(definition: Definition, owner: str) -> bool:
    """To a type, module or package of that name, or to a type that a variable of that name would hold."""
    places = [definition.owner, *definition.file.rpartition(".")[0].split("/")[-2:]]
    return owner.lower().replace("_", "") in (place.lower().replace("_", "") for place in places)


def _matching(endpoints: list[Endpoint], method: str, written: str) -> list[Endpoint]:
    """The endpoints that fit best: the whole path before its end alone, and a fixed word before a parameter."""
    wanted = [re.sub(r"^[{<:].*", "{", part) for part in written.rstrip(".:").split("/") if part]
    fits = []
    for endpoint in endpoints:
        parts = [re.sub(r"^\{.*", "{", part) for part in endpoint.path.split("/") if part]
        end = parts[-len(wanted) :]
        if len(end) != len(wanted) or (method and endpoint.method not in (method, "ANY")):
            continue
        same = sum(a == b for a, b in zip(end, wanted, strict=True))
        if all(a in (b, "{") for a, b in zip(end, wanted, strict=True)) and (same or not wanted):
            fits.append(((same, -len(parts)), endpoint))
    best = max((fit for fit, _ in fits), default=None)
    return [endpoint for fit, endpoint in fits if fit == best]
