"""The rules of what running some code can run next. Every walk, forwards or backwards, rests on these alone.

A walk remembers the type that a method was called on, so a base class's method leads only to the overriding methods
that this type can have.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from archmate.graph.columns import EDGE, NODE, NONE
from archmate.graph.packed import PackedGraph
from archmate.graph.shared_hooks import Depth, SharedHooks

_FLOW = {EDGE[kind] for kind in ("calls", "handles", "requests", "publishes", "reads", "writes")}
_CACHES = frozenset({"@memoize", "@cache", "@lru_cache", "@cached"})
_ON_ANYTHING = [("other", NONE)]


class State(NamedTuple):
    """A node, and what is known there. Types are the numbers of their nodes."""

    node: int
    receiver: int = NONE
    """A type that the method's receiver is known to have."""
    is_virtual: bool = True
    """An overriding method may run in its place."""
    arguments: tuple[int, ...] = ()
    """The type arguments of the generic class whose method it is."""
    is_get: bool = False
    """It is the handler of a GET request."""
    depth: Depth = Depth.OUTSIDE


class Dispatch:
    def __init__(self, graph: PackedGraph) -> None:
        self._graph, self._lineages = graph, dict[int, set[int]]()
        facts, numbers = graph.linking.code.facts, graph.numbers
        self._receivers: dict[tuple[str, int, str], list[tuple[str, int]]] = defaultdict(list)
        for path, calls in facts("receivers").items():
            for line, target, kind, receiver in calls:
                self._receivers[path, line, target].append((kind, numbers.get(receiver, NONE)))
        self._arguments = {
            (path, line, target): given and tuple(numbers.get(id, NONE) for id in given)
            for path, calls in facts("type arguments").items()
            for line, target, given in calls
        }
        self._skipped_by_get: dict[str, list[tuple[int, int]]] = facts("method branches")
        self._ids = list(numbers)
        self._fixed: dict[int, list[State]] = {}
        """What the edges lead to that take nothing from the state before them."""
        self.is_run = self._run_edges()
        """By edge, whether running its source can run its target."""
        self.hooks = SharedHooks(graph)
        self.sensitive = self._sensitive_nodes() | self.hooks.reached(self.is_run)
        """The nodes at which a walk does more than cross the edges that are run, or needs to know something."""

    def after(self, state: State) -> Iterator[tuple[int, State]]:
        """Each edge that leads on, with the state at its far end."""
        graph, node, is_replaced = self._graph, state.node, False
        for edge in graph.runs.get(node, ()):
            source = graph.edge_sources[edge]
            if graph.edge_kinds[edge] == EDGE["consumes"]:
                yield edge, State(source)
            elif state.is_virtual and self._can_be(owner := self._owner(source), state):
                is_replaced |= state.receiver != NONE and owner in self._lineage(state.receiver)
                receiver = self._narrower(state.receiver, owner)
                yield edge, State(source, receiver, True, state.arguments, depth=state.depth)
        edges = [edge for edge in graph.out_of(node) if self.is_run[edge] and not is_replaced]
        for first, last in self._skipped_by_get.get(graph.file(node), ()) if state.is_get else ():
            edges = [edge for edge in edges if not first <= graph.edge_lines[edge] <= last]
        yield from [(edge, later) for edge in edges for later in self.called(state, edge)]

    def called(self, state: State, edge: int) -> list[State]:
        found = self._fixed.get(edge) or self._dispatched(state, edge)
        if not state.depth and self._graph.edge_targets[edge] not in self.hooks.functions:
            return found
        depth = self.hooks.across(edge, state.depth)
        return [] if depth is None else [later._replace(depth=depth) for later in found]

    def _dispatched(self, state: State, edge: int) -> list[State]:
        graph = self._graph
        target, place = graph.edge_targets[edge], self._place(edge)
        owner, given = self._owner(target), self._arguments.get(place, False)
        if given is None and (chosen := [own for own in state.arguments if owner in self._lineage(own) - {NONE}]):
            return [State(target, own) for own in chosen]
        is_get = graph.edge_kinds[edge] == EDGE["handles"] and graph.names[state.node].startswith("GET ")
        is_call = graph.edge_kinds[edge] == EDGE["calls"]
        if graph.kinds[state.node] == NODE["endpoint"] and owner != NONE and place not in self._receivers:
            serving = graph.numbers.get(graph.details.get(state.node, {}).get("class", ""), NONE)
            if serving != NONE:  # a framework calls the hooks of the one class that it was given
                known = serving if owner in self._lineage(serving) else NONE
                return [State(target, known, target not in graph.runs, (), is_get)]
        found, is_fixed = [], given not in (None, ())
        for kind, receiver in self._receivers.get(place, _ON_ANYTHING) if is_call else _ON_ANYTHING:
            known = receiver if kind == "other" else self._narrower(state.receiver, receiver)
            kept = state.arguments if kind != "other" or given == () else ()
            arguments = given if given and isinstance(given, tuple) else kept
            is_shared = given in (None, ()) and not (arguments or kind == "self" or self._is_abstract(target))
            is_virtual = target not in graph.runs or (kind != "super" and not is_shared)
            found.append(State(target, NONE if known == owner else known, is_virtual, arguments, is_get))
            is_fixed &= kind == "other"
        if is_fixed:
            self._fixed[edge] = found
        return found

    def _run_edges(self) -> bytes:
        """A function that is passed on is called later, but a cached one is named to have its results dropped."""
        graph, references, function = self._graph, EDGE["references"], NODE["function"]
        is_run, kinds, targets = bytearray(kind in _FLOW for kind in range(256)), graph.kinds, graph.edge_targets
        is_run = bytearray(graph.edge_kinds.translate(is_run))
        for edge in [edge for edge, kind in enumerate(graph.edge_kinds) if kind == references]:
            if kinds[targets[edge]] == function:
                tags = graph.tags(targets[edge])
                is_run[edge] = _CACHES.isdisjoint(tags) or "get" in tags
        return bytes(is_run)

    def _sensitive_nodes(self) -> set[int]:
        """Whatever `after` reads of a state must make its node one of these, or the state is forgotten."""
        graph, numbers = self._graph, self._graph.numbers
        generic = {numbers.get(target, NONE) for (_, _, target), given in self._arguments.items() if given is None}
        found = {
            graph.edge_sources[edge]
            for target in generic - {NONE}
            for edge in graph.into(target)
            if self._arguments.get(self._place(edge), False) is None
        }
        found.update(graph.runs, *map(graph.in_file, self._skipped_by_get))
        pending = list(found)
        for node in pending:
            for edge in graph.into(node):
                if self.is_run[edge] and (source := graph.edge_sources[edge]) not in found and self._passes_on(edge):
                    found.add(source)
                    pending.append(source)
        return found

    def _passes_on(self, edge: int) -> bool:
        """Whether the method that is called has the receiver or the type arguments of its caller."""
        place = self._place(edge)
        return self._arguments.get(place) == () or any(kind != "other" for kind, _ in self._receivers.get(place, ()))

    def _place(self, edge: int) -> tuple[str, int, str]:
        graph = self._graph
        return graph.paths[graph.edge_files[edge]], graph.edge_lines[edge], self._ids[graph.edge_targets[edge]]

    def _can_be(self, owner: int, state: State) -> bool:
        """`Store<Book>` is no `ToyStore`."""
        given = [argument for argument in state.arguments if argument != NONE]
        own = self._arguments.get((self._graph.file(owner), 0, self._ids[owner])) if given and owner != NONE else None
        return self._are_related(state.receiver, owner) and (
            not own or any(mine != NONE and self._are_related(mine, theirs) for mine in own for theirs in given)
        )

    def _is_abstract(self, method: int) -> bool:
        """If not, a generic method on unknown types runs itself: its overrides each serve some other type."""
        tags, owner = self._graph.tags, self._owner(method)
        is_marked = not {"abstract", "@abstractmethod"}.isdisjoint(tags(method))
        return is_marked or (owner != NONE and "interface" in tags(owner))

    def _owner(self, node: int) -> int:
        kinds, parent = self._graph.kinds, self._graph.parents[node]
        return parent if kinds[node] == NODE["function"] and kinds[parent] == NODE["type"] else NONE

    def _are_related(self, first: int, second: int) -> bool:
        return NONE in (first, second) or first in self._lineage(second) or second in self._lineage(first)

    def _narrower(self, known: int, declared: int) -> int:
        return known if known != NONE and (declared == NONE or declared in self._lineage(known)) else declared

    def _lineage(self, type_: int) -> set[int]:
        if type_ not in self._lineages:
            graph, pending = self._graph, [type_] if type_ != NONE else []
            lineage = self._lineages[type_] = {type_}
            while pending:
                extended = (edge for edge in graph.out_of(pending.pop()) if graph.edge_kinds[edge] == EDGE["extends"])
                parents = {graph.edge_targets[edge] for edge in extended} - lineage
                lineage |= parents
                pending += parents
        return self._lineages[type_]
