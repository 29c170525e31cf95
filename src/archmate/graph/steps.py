"""Every step that running any code can take. They are stored, so a walk in either direction is a plain search.

A step crosses an edge from one state to another. A state is a number: that of its node where nothing is known of the
receiver, and a higher one where something is.
"""

from collections.abc import Container, Iterable, Iterator, Sequence

from archmate.extractors.linking import Linking
from archmate.graph.columns import TEST, integers_in
from archmate.graph.packed import PackedGraph


class Steps:
    """Get it as `graph.linking.shared(Steps)`."""

    def __init__(self, linking: Linking) -> None:
        self.graph = graph = linking.shared(PackedGraph)
        self.is_run, hooks, *columns = linking.inputs.derive("steps", lambda: _work_out(graph))
        linking.sources.save()
        self.shared_hooks = integers_in(hooks)
        self.nodes = integers_in(columns[0])
        """The node of each state."""
        self._further = integers_in(columns[1])
        self._into, self._edges_in, self._earlier = map(integers_in, columns[2:5])
        self._out_of, self._edges_out, self._later = map(integers_in, columns[5:])

    def states_of(self, node: int) -> Sequence[int]:
        first, last = self._further[node], self._further[node + 1]
        return (node,) if first == last else (node, *range(first, last))

    def after(self, state: int) -> Iterator[tuple[int, int]]:
        """Each edge with the state that it leads to, in the order of their lines."""
        first, last = self._out_of[state], self._out_of[state + 1]
        return zip(self._edges_out[first:last], self._later[first:last])  # noqa: B905

    def before(self, state: int, but: Container[int] = ()) -> list[tuple[int, int]]:
        """Each edge with the state that it leads from, except from those."""
        found, sources = [], self._earlier
        for row in range(self._into[state], self._into[state + 1]):
            if (earlier := sources[row]) not in but:
                found.append((self._edges_in[row], earlier))
        return found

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
        return ((state, later, edge) for state in range(len(self.nodes)) for edge, later in self.after(state))


def _work_out(graph: PackedGraph) -> list[bytes]:
    from archmate.graph.step_packing import pack_steps

    return pack_steps(graph)
