"""The endpoints and jobs that can get to some code, by the steps that a trace from each of them takes.

Only a walk forwards knows the HTTP method and the type arguments. So its steps are stored, and searched backwards.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Collection, Iterator
from itertools import accumulate

from archmate.extractors.messaging.messages import IN_PROCESS
from archmate.extractors.parts import EdgeKind
from archmate.graph.columns import EDGE, NODE, NONE
from archmate.graph.packed import PackedGraph
from archmate.graph.users import Users

ENTRY_POINTS = NODE["endpoint"], NODE["job"]
EVENT = f"topic:{IN_PROCESS}:"
"""How the id of an event starts."""
_RUN_BY = EDGE["overrides"], EDGE["consumes"]
"""A trace crosses these from their target to their source."""
_NEVER_RUN = (EDGE["imports"], EDGE["extends"], *_RUN_BY)


class EntryPoints:
    """`first` are the kinds of edge that are followed into what is `used`, and `then` those before them.

    An event that stays in the process is followed like a call.
    """

    def __init__(
        self, graph: PackedGraph, used: Collection[int], first: Collection[EdgeKind], then: Collection[EdgeKind]
    ) -> None:
        self._graph, self._then = graph, {EDGE[kind] for kind in then}
        topics = graph.of_kind("topic") if "calls" in then and set(first) != {"consumes"} else ()
        self._events = {topic for topic in topics if graph.id(topic).startswith(EVENT)}
        columns = graph.sources.inputs.derive("entry point steps", lambda: _steps(graph))
        graph.sources.save()
        self._nodes, self._bounds, self._earlier, self._edges = (memoryview(data).cast("i") for data in columns)
        self._onward: dict[int, tuple[int, int, int]] = {}
        """By state: the edge that leads on, the node at its far end, and the state there unless the path ends."""
        self.reached: dict[int, int] = {}
        """The state of each entry point, nearest first, but what needs a guessed edge last."""
        self._users: Users | None = None
        self._walk(self._last_steps(used, {EDGE[kind] for kind in first}))

    def add_readers_of_variables(self, users: Users) -> None:
        """A trace stops at a top-level variable, since it has no node. Any of a file's may hold what the file uses."""
        self._users = users
        files = [number for number in users.depths if self._graph.kinds[number] == NODE["file"]]
        self._walk(self._last_steps(files, {EDGE["references"]}))

    def path(self, number: int) -> list[tuple[int, int]]:
        """Each node from this entry point to what is used, with the edge that leads on from it. The last has none."""
        steps, state = [], self.reached[number]
        while state != NONE:
            edge, following, state = self._onward[state]
            steps.append((number, edge))
            number = following
        return steps + (self._users.path(number) if self._users and number in self._users.depths else [(number, NONE)])

    def is_direct(self, number: int) -> bool:
        return len(self.path(number)) == 2

    def _last_steps(self, used: Collection[int], wanted: set[int]) -> Iterator[tuple[int, int, int, int]]:
        graph = self._graph
        for node in sorted(used):
            for state in self._states_of(node):
                for earlier, edge in self._steps_into(state):
                    kind = graph.edge_kinds[edge]
                    if (EDGE["calls"] if kind in _RUN_BY else kind) in wanted and (
                        kind != EDGE["consumes"] or self._follows(edge)
                    ):
                        yield earlier, edge, node, NONE
            for edge in graph.into(node):
                kind = graph.edge_kinds[edge]
                is_only_named = kind == EDGE["references"] and graph.kinds[node] != NODE["function"]
                if kind in wanted and (is_only_named or kind in _NEVER_RUN):
                    yield from ((state, edge, node, NONE) for state in self._states_of(graph.edge_sources[edge]))

    def _walk(self, last_steps: Iterator[tuple[int, int, int, int]]) -> None:
        graph = self._graph
        sure, guessed = queues = deque[tuple[int, int, int, int]](), deque[tuple[int, int, int, int]]()
        for step in last_steps:
            queues[graph.guessed[step[1]]].append(step)
        while sure or guessed:
            step = (sure or guessed).popleft()
            if (state := step[0]) in self._onward:
                continue
            self._onward[state], node = step[1:], self._nodes[state]
            if graph.kinds[node] in ENTRY_POINTS:
                self.reached.setdefault(node, state)
            for earlier, edge in self._steps_into(state):
                if earlier not in self._onward and self._follows(edge):
                    queues[graph.guessed[edge]].append((earlier, edge, node, state))

    def _follows(self, edge: int) -> bool:
        return self._graph.edge_kinds[edge] in self._then or self._graph.edge_targets[edge] in self._events

    def _states_of(self, node: int) -> range:
        return range(bisect_left(self._nodes, node), bisect_right(self._nodes, node))

    def _steps_into(self, state: int) -> Iterator[tuple[int, int]]:
        rows = slice(self._bounds[state], self._bounds[state + 1])
        return zip(self._earlier[rows], self._edges[rows], strict=True)


def _steps(graph: PackedGraph) -> list[bytes]:
    """Each state's node, in order, and where the steps into it start. Then each step's earlier state and its edge."""
    from archmate.graph.flows import Flows

    graph.sources.inputs.read_everything()
    numbers = {graph.id(number): number for number in range(len(graph.kinds))}
    flows = Flows(graph, map(graph.id, graph.of_kind("endpoint", "job")), tests=False)
    nodes = [numbers.get(id, NONE) for id in flows.states]
    order = sorted(range(len(nodes)), key=nodes.__getitem__)
    ranks = {state: rank for rank, state in enumerate(order)}
    columns = graph.edge_sources, graph.edge_targets, graph.edge_kinds, graph.edge_lines
    edges = {key: number for number, key in enumerate(zip(*columns, strict=True))}
    into: list[list[tuple[int, int]]] = [[] for _ in order]
    for earlier, later, edge in flows.steps:
        key = numbers.get(edge.source, NONE), numbers.get(edge.target, NONE), EDGE[edge.kind], edge.line
        if key in edges:
            into[ranks[later]].append((ranks[earlier], edges[key]))
    steps = [step for found in into for step in sorted(found)]
    bounds = accumulate(map(len, into), initial=0)
    values = sorted(nodes), bounds, (earlier for earlier, _ in steps), (edge for _, edge in steps)
    return [array("i", column).tobytes() for column in values]
