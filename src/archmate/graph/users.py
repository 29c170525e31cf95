"""What can lead to some code being run, each with a shortest path.

The walk remembers the type whose method it came from, so that it passes from a base class only to the callers whose
receiver can be of that type.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from archmate.extractors.parts import EdgeKind
from archmate.graph.columns import EDGE, NODE, NONE, RECEIVER_KINDS, TEST
from archmate.graph.packed import PackedGraph

LOCAL: tuple[EdgeKind, ...] = ("calls", "references", "handles", "overrides")
"""What stays within one process."""
REMOTE: tuple[EdgeKind, ...] = (*LOCAL, "requests", "consumes", "publishes")
_OTHER, _SUPER = RECEIVER_KINDS.index("other"), RECEIVER_KINDS.index("super")
_MAX_RECEIVERS = 60
"""For one method. Beyond that it is taken to be called on anything."""

_State = int | tuple[int, int, bool]
"""A node, or a node with a type that its receiver has, and whether it stands in for a method that overrides it."""


class Users:
    """`first` are the kinds of edge that are followed into the starts, and `then` those into what is reached.

    The walk does not enter the nodes that are `barred`.
    """

    def __init__(
        self,
        graph: PackedGraph,
        starts: Iterable[int],
        first: Collection[EdgeKind],
        then: Collection[EdgeKind] = (),
        *,
        virtual: bool = True,
        tests: bool = True,
        barred: Iterable[int] = (),
    ) -> None:
        self._graph, self._tests = graph, tests
        self._starts = dict.fromkeys(starts)
        self._lineages: dict[int, set[int]] = {}
        self._came_from: dict[_State, tuple[_State, int] | None] = dict.fromkeys((*self._starts, *barred))
        self._states: dict[int, _State] = {}
        self.depths: dict[int, int] = {}
        """How many steps away each user is, nearest first, but what needs a guessed edge last."""
        self._walk({EDGE[kind] for kind in first}, {EDGE[kind] for kind in then}, virtual)

    def path(self, number: int) -> list[tuple[int, int]]:
        """Each node from this user to a start, with the edge that leads on from it. The last has none."""
        steps, state = [], self._states[number]
        while origin := self._came_from[state]:
            steps.append((state if isinstance(state, int) else state[0], origin[1]))
            state = origin[0]
        return [*steps, (state if isinstance(state, int) else state[0], NONE)]

    def _walk(self, first: set[int], then: set[int], virtual: bool) -> None:
        graph, came_from, depths, states, starts = self._graph, self._came_from, self.depths, self._states, self._starts
        sources, kinds, guessed, roles = graph.edge_sources, graph.edge_kinds, graph.guessed, graph.roles
        bounds, node_kinds, run_by = graph.incoming_starts, graph.kinds, graph.run_by
        left_out = NONE if self._tests else TEST
        flow = then - {EDGE["overrides"], EDGE["consumes"]}
        # Naming a class does not run its constructor.
        flow_into_type, a_type = flow - {EDGE["references"]}, NODE["type"]
        level: list[_State] = list(starts)
        doubtful: list[tuple[_State, _State, int, int]] = []
        visits: Counter[int] = Counter()
        depth = 0

        def reach(user: _State, used: _State, edge: int, following: list[_State]) -> None:
            node = user if isinstance(user, int) else user[0]
            if not isinstance(user, int) and user not in came_from:
                visits[node] += 1
                user = user if visits[node] < _MAX_RECEIVERS else (node, NONE, user[2])
            if user not in came_from and node not in came_from and roles[node] != left_out:
                came_from[user] = used, edge
                following.append(user)
                if node not in depths and node not in starts and (isinstance(user, int) or not user[2]):
                    depths[node], states[node] = depth, user

        while level:
            depth += 1
            following: list[_State] = []
            for state in level:  # it grows, since an overridden method is no farther than the overriding one
                node = state if isinstance(state, int) else state[0]
                if depth > 1:
                    wanted = flow_into_type if node_kinds[node] == a_type else flow
                else:
                    wanted = first if node in starts else first - {EDGE["overrides"]}
                if node in run_by and virtual:
                    for user, edge in self._standing_in(state, then):
                        reach(user, state, edge, following if isinstance(user, int) else level)
                for edge in range(bounds[node], bounds[node + 1]):
                    if (source := sources[edge]) in came_from or kinds[edge] not in wanted:
                        continue
                    caller = source if isinstance(state, int) else self._caller(state, edge)
                    if caller is not None and guessed[edge]:
                        doubtful.append((caller, state, edge, depth))
                    elif caller is not None:
                        reach(caller, state, edge, following)
            level = following if then else []
            if not level and doubtful:
                for user, used, edge, depth in doubtful:  # noqa: B007 - `reach` reads it
                    reach(user, used, edge, level)
                level, doubtful = level if then else [], []

    def _standing_in(self, state: _State, then: set[int]) -> Iterator[tuple[_State, int]]:
        graph = self._graph
        node, receiver = (state, NONE) if isinstance(state, int) else state[:2]
        for edge in graph.run_by[node]:
            if graph.edge_kinds[edge] == EDGE["overrides"]:
                yield (graph.edge_targets[edge], graph.owners[node] if receiver == NONE else receiver, True), edge
            elif EDGE["consumes"] in then:
                yield graph.edge_targets[edge], edge

    def _caller(self, state: tuple[int, int, bool], edge: int) -> _State | None:
        graph, (_, known, is_virtual) = self._graph, state
        source, kind, declared = graph.edge_sources[edge], graph.receiver_kinds[edge], graph.receivers[edge]
        if kind == _SUPER and is_virtual:
            return None
        if known == NONE or declared == NONE:
            return source
        if declared in self._lineage(known):
            return source if kind == _OTHER or known == graph.owners[source] else (source, known, False)
        return source if known in self._lineage(declared) else None

    def _lineage(self, number: int) -> set[int]:
        if number not in self._lineages:
            graph, found = self._graph, [number]
            for heir in found:
                extended = (edge for edge in graph.out_of(heir) if graph.edge_kinds[edge] == EDGE["extends"])
                found += [graph.edge_targets[edge] for edge in extended if graph.edge_targets[edge] not in found]
            self._lineages[number] = set(found)
        return self._lineages[number]
