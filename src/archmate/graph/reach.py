"""What running some code can lead to, each with a shortest path."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from archmate.extractors.parts import Certainty, Edge, EdgeKind, Gap, Node, NodeKind
from archmate.graph.code_graph import Graph
from archmate.graph.columns import EDGE, NODE, NONE, TEST
from archmate.graph.packed import PackedGraph
from archmate.graph.steps import Steps


class Step(NamedTuple):
    """A node on a path. The place and the certainty are those of the edge that leads to it, if there is one."""

    id: str
    name: str
    kind: NodeKind
    via: EdgeKind | None
    file: str
    line: int
    certainty: Certainty = "resolved"


class Reach:
    def __init__(self, graph: Graph, starts: Iterable[str], *, tests: bool = True) -> None:
        self._steps = graph.linking.shared(Steps)
        self._graph = self._steps.graph
        self.numbers: dict[int, int] = {}
        """Each node that is reached, with its first state: nearest first, but what needs a guessed edge last."""
        self._crossed: dict[int, tuple[int, int]] = {}
        self._came_from: dict[int, tuple[int, int]] = {}
        self._walk([number for number in map(self._graph.number, starts) if number != NONE], tests)

    @cached_property
    def nodes(self) -> dict[str, Node]:
        """All that is reached, with the starts."""
        return {node.id: node for node in map(self._graph.at, self.numbers)}

    def of_kind(self, *kinds: NodeKind) -> list[Node]:
        graph, wanted = self._graph, {NODE[kind] for kind in kinds}
        return [graph.at(number) for number in self.numbers if graph.kinds[number] in wanted]

    def edges(self, *kinds: EdgeKind) -> list[Edge]:
        """Those that the walk crossed, in the order of `nodes`."""
        return [self._graph.edge(edge) for edge in self.crossed(*kinds)]

    def crossed(self, *kinds: EdgeKind) -> list[int]:
        """The same, as numbers."""
        wanted = {EDGE[kind] for kind in kinds}
        return [edge for edge in self._crossed if self._graph.edge_kinds[edge] in wanted]

    def path(self, id: str) -> list[Step]:
        return spelled(self._graph, self._trail(self.numbers[self._graph.number(id)], NONE))

    def path_through(self, edge: int) -> list[tuple[int, int]]:
        """Each node from a start to the far end of an edge that was crossed, with the edge that leads on from it."""
        earlier, later = self._crossed[edge]
        return [*self._trail(earlier, edge), (self._steps.nodes[later], NONE)]

    def gaps(self) -> list[Gap]:
        """Those in the code that was reached."""
        return sorted(self._graph.gaps_at(self.numbers))

    def _walk(self, starts: list[int], tests: bool) -> None:
        graph, nodes = self._graph, self._steps.nodes
        sure, guessed = queues = deque((start, NONE, NONE) for start in starts), deque[tuple[int, int, int]]()
        while sure or guessed:
            state, earlier, edge = (sure or guessed).popleft()
            if edge != NONE:
                if graph.roles[nodes[state]] == TEST and not tests:
                    continue
                self._crossed.setdefault(edge, (earlier, state))
            if state not in self._came_from:
                self._came_from[state] = earlier, edge
                self.numbers.setdefault(nodes[state], state)
                for edge, later in self._steps.after(state):
                    queues[graph.guessed[edge]].append((later, state, edge))

    def _trail(self, state: int, edge: int) -> list[tuple[int, int]]:
        trail = []
        while state != NONE:
            trail.append((self._steps.nodes[state], edge))
            state, edge = self._came_from[state]
        return trail[::-1]


def direct_calls(steps: Steps, node: int) -> Iterator[tuple[int, int]]:
    """The edge of each call that a node makes, with each node that it can run, also through overrides."""
    kinds = steps.graph.edge_kinds
    calls = [step for step in steps.after(node) if kinds[step[0]] == EDGE["calls"]]
    seen = set(calls)
    for call, state in calls:
        yield call, steps.nodes[state]
        overriding = [(call, later) for edge, later in steps.after(state) if kinds[edge] == EDGE["overrides"]]
        calls += [step for step in overriding if step not in seen]
        seen.update(overriding)


def spelled(graph: PackedGraph, trail: list[tuple[int, int]]) -> list[Step]:
    """Of each node with the edge that leads on from it."""
    first, *rest = (graph.at(node) for node, _ in trail)
    edges = (graph.edge(edge) for _, edge in trail[:-1])
    return [
        Step(first.id, first.qualified, first.kind, None, first.file, first.line),
        *(Step(node.id, node.qualified, node.kind, *edge[2:]) for node, edge in zip(rest, edges, strict=True)),
    ]
