"""What running some code can lead to, or what can lead to it, each with a shortest path.

A walk remembers the type that a method was called on, so a base class's method leads only to the overriding methods
that this type can have.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from archmate.extractors.parts import Certainty, Edge, EdgeKind, Gap, Node, NodeKind, file_of
from archmate.graph.code_graph import Graph

_FLOW: tuple[EdgeKind, ...] = ("calls", "references", "handles", "requests", "publishes", "reads", "writes")
_CACHES = frozenset({"@memoize", "@cache", "@lru_cache", "@cached"})
_MAX_RECEIVERS = 200
"""For one method. Beyond that it is taken to be called on anything."""


class Step(NamedTuple):
    """A node on a path. The place and the certainty are those of the edge that leads to it, if there is one."""

    id: str
    name: str
    kind: NodeKind
    via: EdgeKind | None
    file: str
    line: int
    certainty: Certainty = "resolved"


class _State(NamedTuple):
    id: str
    receiver: str = ""
    """The id of a type that the method's receiver is known to have."""
    is_virtual: bool = True
    """Forwards, an overriding method may run in its place. Backwards, it was reached from such a method."""
    arguments: tuple[str, ...] = ()
    """The ids of the type arguments of the generic class whose method it is."""
    is_get: bool = False
    """It is the handler of a GET request."""


class Reach:
    """Paths run the way that the code does: forwards they end at the node reached, and backwards they begin there."""

    def __init__(self, graph: Graph, starts: Iterable[str], *, backwards: bool = False, tests: bool = True) -> None:
        self._graph, self._backwards, self._tests = graph, backwards, tests
        self.nodes: dict[str, Node] = {}
        """All that is reached, with the starts: nearest first, but what needs a guessed edge last."""
        self._first: dict[str, _State] = {}
        self._crossed: dict[Edge, _State] = {}
        self._came_from: dict[_State, tuple[_State, Edge] | None] = {}
        self._lineages: dict[str, set[str]] = {}
        self._calls: dict[str, dict[tuple[int, str], list[tuple[str, str]]]] = {}
        self._bound: dict[str, dict[tuple[int, str], tuple[str, ...] | None]] = {}
        self._walk([_State(start, "", not backwards) for start in starts])

    def of_kind(self, *kinds: NodeKind) -> list[Node]:
        return [node for node in self.nodes.values() if node.kind in kinds]

    def edges(self, *kinds: EdgeKind) -> list[Edge]:
        """Those that the walk crossed, in the order of `nodes`."""
        return [edge for edge in self._crossed if edge.kind in kinds]

    def path(self, id: str) -> list[Step]:
        return self._steps(*self._trail(self._first[id]))

    def path_through(self, edge: Edge) -> list[Step]:
        """The path whose far end is one of `edges`."""
        ids, edges = self._trail(self._crossed[edge])
        return self._steps([edge.source if edge.target == ids[0] else edge.target, *ids], [edge, *edges])

    def gaps(self) -> list[Gap]:
        """Those in the code that was reached."""
        graph = self._graph
        return sorted(gap for gap in graph.gaps_in({file_of(id) for id in self.nodes}) if gap.node in self.nodes)

    def direct_calls(self, id: str) -> Iterator[tuple[Edge, str]]:
        """The calls that any node makes or, backwards, gets, also through overrides. Each has the id at its far end."""
        step = self._before if self._backwards else self._after
        pending: list[tuple[_State, Edge | None]] = [(_State(id, "", False), None)]
        seen = set(pending)
        for state, call in pending:
            node = self._graph.node(state.id)
            if call:
                yield call, state.id
            for edge, following in step(state, node) if node and not (call and self._backwards) else ():
                is_call = edge.kind == "calls" and not call
                if (is_call or edge.kind == "overrides") and (
                    onward := (following, edge if is_call else call)
                ) not in seen:
                    seen.add(onward)
                    pending.append(onward)

    def _walk(self, starts: list[_State]) -> None:
        sure: deque[tuple[_State, tuple[_State, Edge] | None]] = deque((start, None) for start in starts)
        guessed: deque[tuple[_State, tuple[_State, Edge] | None]] = deque()
        visits: Counter[str] = Counter()
        while sure or guessed:
            state, origin = (sure or guessed).popleft()
            node = self._graph.node(state.id)
            if node is None or (origin and node.role == "test" and not self._tests):
                continue
            if origin:
                self._crossed.setdefault(origin[1], origin[0])
            if visits[state.id] >= _MAX_RECEIVERS:
                state = state._replace(receiver="", arguments=())
            if state in self._came_from:
                continue
            visits[state.id] += 1
            self._came_from[state] = origin
            self._first.setdefault(state.id, state)
            self.nodes.setdefault(state.id, node)
            for edge, following in self._before(state, node) if self._backwards else self._after(state, node):
                (sure if edge.certainty == "resolved" else guessed).append((following, (state, edge)))

    def _after(self, state: _State, node: Node) -> Iterator[tuple[Edge, _State]]:
        graph, is_replaced = self._graph, False
        if node.kind == "topic":
            yield from ((edge, _State(edge.source)) for edge in graph.incoming(node.id, "consumes"))
        for edge in graph.incoming(node.id, "overrides") if state.is_virtual and node.kind == "function" else ():
            owner = self._owner(edge.source)
            if self._are_related(state.receiver, owner) and self._can_have(owner, state.arguments):
                is_replaced |= bool(state.receiver) and owner in self._lineage(state.receiver)
                yield edge, _State(edge.source, self._narrower(state.receiver, owner), True, state.arguments)
        skipped = self._branch_facts.get(node.file, ()) if state.is_get else ()
        for edge in () if is_replaced else graph.outgoing(node.id, *_FLOW):
            if any(first <= edge.line <= last for first, last in skipped):
                continue
            if edge.kind != "references" or self._is_run_when_named(edge.target):
                yield from ((edge, following) for following in self._called(state, edge))

    def _called(self, state: _State, edge: Edge) -> Iterator[_State]:
        owner = self._owner(edge.target)
        given = self._type_arguments(edge.file).get((edge.line, edge.target), False)
        if given is None and (chosen := [id for id in state.arguments if id and owner in self._lineage(id)]):
            yield from (_State(edge.target, id) for id in chosen)
            return
        for kind, receiver in self._receivers(edge):
            known = receiver if kind == "other" else self._narrower(state.receiver, receiver)
            kept = state.arguments if kind != "other" or given == () else ()
            arguments = given if given and isinstance(given, tuple) else kept
            is_shared = given in (None, ()) and not (arguments or kind == "self" or self._is_abstract(edge.target))
            is_get = edge.kind == "handles" and self.nodes[edge.source].name.startswith("GET ")
            yield _State(
                edge.target, "" if known == owner else known, kind != "super" and not is_shared, arguments, is_get
            )

    def _is_run_when_named(self, id: str) -> bool:
        """A function that is passed on is called later, but a cached one is named to have its results dropped."""
        node = self._graph.node(id) if id.startswith("function:") else None
        return node is not None and (_CACHES.isdisjoint(node.tags) or "get" in node.tags)

    def _can_have(self, owner: str, arguments: tuple[str, ...]) -> bool:
        """`Store<Book>` is no `ToyStore`."""
        own = self._type_arguments(file_of(owner)).get((0, owner)) if any(arguments) else None
        return not own or any(
            mine and theirs and self._are_related(mine, theirs) for mine in own for theirs in arguments
        )

    def _is_abstract(self, id: str) -> bool:
        """If not, a generic method on unknown types runs itself: its overrides each serve some other type."""
        method, owner = self._graph.node(id), self._graph.node(self._owner(id))
        is_marked = method is not None and not {"abstract", "@abstractmethod"}.isdisjoint(method.tags)
        return is_marked or (owner is not None and "interface" in owner.tags)

    @cached_property
    def _branch_facts(self) -> dict[str, list[tuple[int, int]]]:
        return self._graph.linking.code.facts("method branches")

    def _before(self, state: _State, node: Node) -> Iterator[tuple[Edge, _State]]:
        graph = self._graph
        yield from ((edge, _State(edge.target, "", False)) for edge in graph.outgoing(node.id, "consumes"))
        for edge in graph.outgoing(node.id, "overrides"):
            yield edge, _State(edge.target, state.receiver or self._owner(node.id))
        for edge in graph.incoming(node.id, *_FLOW):
            if edge.kind == "references" and node.kind != "function" and self._came_from.get(state):
                continue  # naming a class does not run its constructor
            for kind, receiver in self._receivers(edge):
                if self._are_related(state.receiver, receiver) and not (kind == "super" and state.is_virtual):
                    known = "" if kind == "other" else self._narrower(state.receiver, receiver)
                    yield edge, _State(edge.source, known, False)

    def _receivers(self, edge: Edge) -> list[tuple[str, str]]:
        if edge.kind != "calls":
            return [("other", "")]
        if edge.file not in self._calls:
            calls = self._calls[edge.file] = defaultdict(list)
            for line, target, kind, receiver in self._receiver_facts.get(edge.file, ()):
                calls[line, target].append((kind, receiver))
        return self._calls[edge.file].get((edge.line, edge.target), [("other", "")])

    def _type_arguments(self, path: str) -> dict[tuple[int, str], tuple[str, ...] | None]:
        if path not in self._bound:
            self._bound[path] = {(line, target): given for line, target, given in self._argument_facts.get(path, ())}
        return self._bound[path]

    @cached_property
    def _argument_facts(self) -> dict[str, list[tuple[int, str, tuple[str, ...] | None]]]:
        return self._graph.linking.code.facts("type arguments")

    @cached_property
    def _receiver_facts(self) -> dict[str, list[tuple[int, str, str, str]]]:
        return self._graph.linking.code.facts("receivers")

    def _owner(self, id: str) -> str:
        node = self._graph.node(id) if id.startswith("function:") else None
        return node.parent if node and node.parent.startswith("type:") else ""

    def _are_related(self, first: str, second: str) -> bool:
        return not (first and second) or first in self._lineage(second) or second in self._lineage(first)

    def _narrower(self, known: str, declared: str) -> str:
        return known if known and (not declared or declared in self._lineage(known)) else declared

    def _lineage(self, id: str) -> set[str]:
        if id not in self._lineages:
            lineage = self._lineages[id] = {id}
            pending = [id]
            while pending:
                parents = {edge.target for edge in self._graph.outgoing(pending.pop(), "extends")} - lineage
                lineage |= parents
                pending += parents
        return self._lineages[id]

    def _trail(self, state: _State) -> tuple[list[str], list[Edge]]:
        """Back to a start."""
        ids, edges = [state.id], []
        while origin := self._came_from[state]:
            state = origin[0]
            ids.append(state.id)
            edges.append(origin[1])
        return ids, edges

    def _steps(self, ids: list[str], edges: list[Edge]) -> list[Step]:
        first, *rest = [self.nodes[id] for id in (ids if self._backwards else ids[::-1])]
        steps = [Step(first.id, first.qualified, first.kind, None, first.file, first.line)]
        for node, edge in zip(rest, edges if self._backwards else edges[::-1], strict=True):
            steps.append(Step(node.id, node.qualified, node.kind, edge.kind, edge.file, edge.line, edge.certainty))
        return steps
