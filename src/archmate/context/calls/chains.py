"""The callers of a symbol or an endpoint, and the calls that it sets off."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from archmate.context.search.index import Index
from archmate.context.search.words import parts_of
from archmate.extractors.parts import Node
from archmate.graph.codebase import Codebase
from archmate.graph.reach import direct_calls
from archmate.graph.steps import Steps
from archmate.graph.users import Users
from archmate.syntax import nodes
from archmate.syntax.helpers import calls_in, walk

_DEEPEST = 4
_MAX_LINKS = 40
_MAX_GUESSES = 2
_MAX_CANDIDATES = 3
_MAX_ENDPOINTS = 5
_TOP_LEVEL = "(top level)"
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
    """No direct caller or call was left out, for a limit or as doubtful. Tests and reflection are never followed."""
    namesakes: int
    """How many more definitions of the name were left out."""


class _Step(NamedTuple):
    node: Node
    line: int
    by_name: bool


class CallGraph:
    def __init__(self, codebase: Codebase, index: Index) -> None:
        self._codebase, self._index, self._graph = codebase, index, codebase.graph
        self._cut_short: set[str] = set()

    def of_symbol(self, written: str, scores: Mapping[str, float]) -> list[Chains]:
        """Among namesakes, those with a body and in the files that score highest."""
        *owners, name = re.split(r"\.|::|#", written)
        found = self._named(name) if self._index.files_with(name) else []  # most words need no graph
        found = [node for node in found if not owners or _belongs(node, owners[-1])]
        found.sort(key=lambda node: -scores.get(node.file, 0))
        found = self._concrete(found[: 2 * _MAX_CANDIDATES]) + found[2 * _MAX_CANDIDATES :]
        best = found[:_MAX_CANDIDATES]
        return [
            self._chains(node, self._tree(node, self._callers), len(found) - len(best) if node is best[-1] else 0)
            for node in best
        ]

    def of_endpoint(self, method: str, path: str) -> list[Chains]:
        """`method` may be empty, and `path` may hold values in place of parameters."""
        return [
            self._chains(self._handler(endpoint), [], 0)._replace(name=endpoint.name, is_endpoint=True)
            for endpoint in _matching(list(self._graph.nodes("endpoint")), method, path)[:_MAX_ENDPOINTS]
        ]

    def _chains(self, start: Node, callers: list[Link], namesakes: int) -> Chains:
        calls = self._tree(start, self._callees)
        complete = start.id not in self._cut_short
        return Chains(_name_of(start), start.file, start.line, False, callers, calls, complete, namesakes)

    def _named(self, name: str) -> list[Node]:
        found = self._graph.named(name, "type", "function")
        return [node for node in found if node.role != "test" and {"constructor", "generated"}.isdisjoint(node.tags)]

    def _handler(self, endpoint: Node) -> Node:
        """The calls of a lambda are its endpoint's own."""
        for edge in self._graph.outgoing(endpoint.id, "handles"):
            return self._graph.node(edge.target) or endpoint
        file, line, *_ = (endpoint.details or {}).get("span", (endpoint.file, endpoint.line))
        return endpoint._replace(file=file, line=line)

    def _tree(self, start: Node, onward: Callable[[Node], Iterator[_Step]]) -> list[Link]:
        """It grows level by level, so that a limit costs the most distant links."""
        children: dict[str, list[_Step]] = {}
        seen, level = {start.id}, [start]
        for _ in range(_DEEPEST):
            for parent in level:
                children[parent.id] = []
                for step in onward(parent) if len(seen) <= _MAX_LINKS else ():
                    if len(seen) > _MAX_LINKS:
                        self._cut_short.add(parent.id)
                        break
                    if step.node.id not in seen:
                        seen.add(step.node.id)
                        children[parent.id].append(step)
            level = [step.node for parent in level for step in children[parent.id]]

        def links(parent: Node, depth: int) -> Iterator[Link]:
            for node, line, by_name in children.get(parent.id, ()):
                name = self._top_level_name(node.file, line) if node.kind == "file" else _name_of(node)
                yield Link(name, node.file, line, depth, by_name)
                yield from links(node, depth + 1)

        return list(links(start, 1))

    def _callers(self, called: Node) -> Iterator[_Step]:
        """Those of a type are the callers of its constructors and methods, from outside it."""
        whole = (self._graph.node(called.parent) or called) if "constructor" in called.tags else called
        members = [whole.id, *(child.id for child in self._graph.children(whole.id))]
        packed = self._codebase.packed
        users = Users(packed, map(packed.number, members), ["calls"])
        calls = (packed.edge(users.path(number)[0][1]) for number in users.depths)
        found = [(edge.certainty == "guessed", edge.file, edge.line, edge.source) for edge in calls]
        if whole.kind == "function":
            found += [(True, gap.file, gap.line, gap.node) for gap in self._graph.unresolved_calls(called.name)]
        for by_name, file, line, caller in sorted(found):
            node = self._graph.node(caller)
            if node and node.role == "production" and node.kind != "endpoint" and caller not in members:
                if not by_name or self._is_likely(called, file, line):
                    yield _Step(node, line, by_name)
                else:
                    self._cut_short.add(called.id)

    def _callees(self, caller: Node) -> Iterator[_Step]:
        found: list[_Step] = []
        packed = self._codebase.packed
        calls = direct_calls(packed.linking.shared(Steps), packed.number(caller.id))
        for number, called in sorted(calls, key=lambda call: packed.edge_lines[call[0]]):
            edge, node = packed.edge(number), packed.at(called)
            by_name = edge.certainty == "guessed"
            if node.kind == caller.kind == "type":
                continue
            if node.kind == "function" and (not by_name or self._is_likely(node, edge.file, edge.line)):
                found += [_Step(node, node.line, by_name)] if caller.kind != "type" or node.parent != caller.id else []
        if caller.kind == "function" and not found and not self._body(caller):
            overriding = (self._graph.node(edge.source) for edge in self._graph.incoming(caller.id, "overrides"))
            found = [_Step(node, node.line, False) for node in overriding if node]
        written = [step for step in found if step.node.role != "test" and "generated" not in step.node.tags]
        worthy = {node.id for node in self._concrete([step.node for step in written]) if not self._is_accessor(node)}
        return (step for step in written if step.node.id in worthy)

    def _is_likely(self, called: Node, file: str, line: int) -> bool:
        """Whether a name alone is worth showing: it is rare, or the receiver is named after the method's type."""
        if len(parts_of(called.name)) > 1 and len(self._named(called.name)) <= _MAX_GUESSES:
            return True
        text = "".join((self._codebase.repository.read(file) or "").split("\n")[line - 1 : line])
        receivers = re.findall(rf"(\w+)\??\.{re.escape(called.name)}\b", text)
        return any(parts_of(receiver) == parts_of(_owner_of(called)) for receiver in receivers)

    def _concrete(self, found: list[Node]) -> list[Node]:
        """Without the abstract functions for which one of the same name has a body."""
        bodied = {node.id: node.name for node in found if self._body(node)}
        return [node for node in found if node.kind == "type" or node.id in bodied or node.name not in bodied.values()]

    def _is_accessor(self, function: Node) -> bool:
        """One statement that calls nothing."""
        body = self._body(function) if _ACCESSOR.match(function.name) else []
        return len(body) == 1 and not any(calls_in(body))

    def _body(self, function: Node) -> list[nodes.Statement]:
        from archmate.semantics.symbols import FunctionSymbol

        program = self._codebase.program
        for symbol in program.module(function.file).declared:
            if symbol.id == function.id and isinstance(symbol, FunctionSymbol):
                return program.definition(symbol).body
        return []

    def _top_level_name(self, file: str, line: int) -> str:
        """That of the variable whose value holds the line in a lambda, as in `const login = guarded(() => {})`."""
        for variable in self._codebase.declarations_of(file).variables:
            inner = walk([variable.value] if variable.value else [])
            if any(isinstance(node, nodes.Function) and node.line <= line <= node.end_line for node in inner):
                return variable.name
        return _TOP_LEVEL


def _name_of(node: Node) -> str:
    """Without what tells overloads apart, and without the receiver of an extension that is a member too."""
    in_type = node.parent.startswith("type:")
    name = f"{node.parent.rpartition('#')[2]}.{node.name}" if in_type else node.qualified
    return re.sub(r"\(.*|~\d+", "", name)


def _owner_of(node: Node) -> str:
    return _name_of(node).rpartition(".")[0].rpartition(".")[2]


def _belongs(node: Node, owner: str) -> bool:
    """To a type, module or package of that name, or to a type that a variable of that name would hold."""
    places = [_owner_of(node), *node.file.rpartition(".")[0].split("/")[-2:]]
    return owner.lower().replace("_", "") in (place.lower().replace("_", "") for place in places)


def _matching(endpoints: list[Node], method: str, written: str) -> list[Node]:
    """The endpoints that fit best: the whole path before its end alone, and a fixed word before a parameter."""
    wanted = [re.sub(r"^[{<:].*", "{", part) for part in written.rstrip(".:").split("/") if part]
    fits = []
    for endpoint in endpoints:
        own_method, _, path = endpoint.name.partition(" ")
        parts = [re.sub(r"^\{.*", "{", part) for part in path.split("/") if part]
        end = parts[-len(wanted) :]
        if len(end) != len(wanted) or (method and own_method not in (method, "ANY")):
            continue
        same = sum(a == b for a, b in zip(end, wanted, strict=True))
        if all(a in (b, "{") for a, b in zip(end, wanted, strict=True)) and (same or not wanted):
            fits.append(((same, -len(parts)), endpoint))
    best = max((fit for fit, _ in fits), default=None)
    return [endpoint for fit, endpoint in fits if fit == best]
