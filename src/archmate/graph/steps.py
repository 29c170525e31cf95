"""Every step that running any code can take. They are stored, so a walk in either direction is a plain search.

A step crosses an edge from one state to another. A state is a number: that of its node where nothing is known of the
receiver, and a higher one where something is. Most edges are one step between their own ends, and have no row here.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from archmate.extractors.linking import Linking
from archmate.graph.columns import TEST, integers, integers_in, starts_of
from archmate.graph.packed import PackedGraph

if TYPE_CHECKING:
    from archmate.graph.dispatch import State

_MAX_STATES = 500
"""Of one method. Beyond that it is taken to be called on anything."""


class Steps:
    """Get it as `graph.linking.shared(Steps)`."""

    def __init__(self, linking: Linking) -> None:
        self.graph = graph = linking.shared(PackedGraph)
        self._is_plain, self.is_run, *columns = linking.inputs.derive("steps", lambda: _work_out(graph))
        linking.sources.save()
        self.nodes, self._edges, self._earlier, self._later, self._into, self._out_of, self._by_earlier = map(
            integers_in, columns
        )
        """The node of each state."""
        self._sources, self._starts = graph.edge_sources, graph.incoming_starts

    def states_of(self, node: int) -> Sequence[int]:
        first = len(self.graph.kinds)
        return [node, *range(bisect_left(self.nodes, node, first), bisect_right(self.nodes, node, first))]

    def after(self, state: int) -> list[tuple[int, int]]:
        """Each edge with the state that it leads to, in the order of their lines."""
        graph, is_plain = self.graph, self._is_plain
        rows = self._by_earlier[self._out_of[state] : self._out_of[state + 1]]
        steps = [(self._edges[row], self._later[row]) for row in rows]
        steps += [(edge, graph.edge_targets[edge]) for edge in graph.out_of(self.nodes[state]) if is_plain[edge]]
        return sorted(steps, key=lambda step: graph.edge_lines[step[0]])

    def before(self, state: int) -> list[tuple[int, int]]:
        """Each edge with the state that it leads from."""
        node, is_plain, sources = self.nodes[state], self._is_plain, self._sources
        steps = [(edge, sources[edge]) for edge in range(self._starts[node], self._starts[node + 1]) if is_plain[edge]]
        if (first := self._into[state]) != (last := self._into[state + 1]):
            steps[:0] = zip(self._edges[first:last], self._earlier[first:last], strict=True)
        return steps

    def leading_to(self, edges: Iterable[int]) -> set[int]:
        """The states from which a walk that enters no test can cross one of these edges."""
        graph, wanted = self.graph, set(edges)
        ends = (state for node in {graph.edge_targets[edge] for edge in wanted} for state in self.states_of(node))
        pending = [earlier for state in ends for edge, earlier in self.before(state) if edge in wanted]
        found: set[int] = set()
        for state in pending:
            if state not in found and graph.roles[self.nodes[state]] != TEST:
                found.add(state)
                pending += [earlier for _, earlier in self.before(state)]
        return found

    def __iter__(self) -> Iterator[tuple[int, int, int]]:
        """Each step's earlier state, its later state and its edge."""
        sources, targets = self.graph.edge_sources, self.graph.edge_targets
        yield from ((sources[edge], targets[edge], edge) for edge, is_plain in enumerate(self._is_plain) if is_plain)
        yield from zip(self._earlier, self._later, self._edges, strict=True)


def _work_out(graph: PackedGraph) -> list[bytes]:
    from archmate.graph.dispatch import Dispatch, State

    graph.sources.inputs.read_everything()
    dispatch, count = Dispatch(graph), len(graph.kinds)
    sensitive, is_plain = dispatch.sensitive, bytearray(dispatch.is_run)
    states = [State(node) for node in sorted(sensitive)]
    numbers, visits = {state: state.node for state in states}, Counter[int]()

    def number_of(state: "State") -> int:
        if state.node not in sensitive:
            return state.node
        if state not in numbers and visits[state.node] >= _MAX_STATES:
            state = State(state.node, is_virtual=state.is_virtual, is_get=state.is_get)
        if state not in numbers:
            visits[state.node] += 1
            numbers[state] = count + len(states) - len(sensitive)
            states.append(state)
        return numbers[state]

    entering = [edge for node in sorted(sensitive) for edge in graph.into(node) if is_plain[edge]]
    for edge in (*entering, *(edge for node in sensitive for edge in graph.out_of(node))):
        is_plain[edge] = False
    steps: list[tuple[int, int, int]] = []
    done = 0
    for from_tests in (False, True):  # so that the receivers that tests make up are the first to be forgotten
        for edge in entering:
            if (source := graph.edge_sources[edge]) not in sensitive and (graph.roles[source] == TEST) == from_tests:
                steps += [(number_of(later), edge, source) for later in dispatch.called(State(source), edge)]
        while done < len(states):
            state, done = states[done], done + 1
            steps += [(number_of(later), edge, numbers[state]) for edge, later in dispatch.after(state)]
    return [
        bytes(is_plain),
        dispatch.is_run,
        *_columns(count, [state.node for state in states[len(sensitive) :]], steps),
    ]


def _columns(count: int, further: list[int], steps: list[tuple[int, int, int]]) -> list[bytes]:
    """`further` has the node of each state above `count`. They are numbered again, so that a node's are together."""
    order = sorted(range(len(further)), key=further.__getitem__)
    ranks = list(range(count + len(further)))
    for rank, state in enumerate(order, count):
        ranks[count + state] = rank
    rows = sorted({(ranks[later], edge, ranks[earlier]) for later, edge, earlier in steps})
    later, edges, earlier = list(zip(*rows, strict=True)) or [()] * 3
    by_earlier = sorted(range(len(rows)), key=earlier.__getitem__)
    return [
        *map(integers, ([*range(count), *sorted(further)], edges, earlier, later)),
        *(starts_of(ends, len(ranks)) for ends in (later, earlier)),
        integers(by_earlier),
    ]
