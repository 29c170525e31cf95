"""Every step that any forward `Reach` can take, so that a plain search over them finds what it would."""

from collections import Counter
from collections.abc import Iterable, Iterator

from archmate.extractors.parts import Edge
from archmate.graph.code_graph import Graph
from archmate.graph.reach import _MAX_RECEIVERS, Reach, _State


class Flows(Reach):
    """A state is a node, with what is known there of its receiver. The starts are the first states."""

    def __init__(self, graph: Graph, starts: Iterable[str], *, tests: bool = True) -> None:
        super().__init__(graph, (), tests=tests)
        self._states = [_State(start) for start in starts]
        self.steps = list(self._explore())
        """The numbers of two states, and the edge that leads from the first to the second."""
        self.states = [state.id for state in self._states]

    def _explore(self) -> Iterator[tuple[int, int, Edge]]:
        numbers = {state: number for number, state in enumerate(self._states)}
        visits: Counter[str] = Counter()
        for number, state in enumerate(self._states):
            if (node := self._graph.node(state.id)) and (self._tests or node.role != "test"):
                self.nodes[node.id] = node
                for edge, following in self._after(state, node):
                    if following not in numbers and visits[following.id] >= _MAX_RECEIVERS:
                        following = following._replace(receiver="", arguments=())
                    if following not in numbers:
                        visits[following.id] += 1
                        numbers[following] = len(self._states)
                        self._states.append(following)
                    yield number, numbers[following], edge
