"""The path by which an item is connected to a subject. It is spelt out only when it is shown."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import starmap
from typing import Any

from archmate.analysis.queries.answer import Step
from archmate.extractors.linking import Linking
from archmate.graph.columns import NODE, NONE
from archmate.graph.packed import PackedGraph
from archmate.graph.users import Users

_STEPS_KEPT = 20_000


class LazyPath(Sequence[Step]):
    def __init__(self, spell: Callable[[], list[Step]]) -> None:
        self._spell = spell
        self._steps: list[Step] = []

    def __getitem__(self, index: Any) -> Any:
        return self._spelt()[index]

    def __len__(self) -> int:
        return len(self._spelt())

    def __iter__(self) -> Iterator[Step]:
        return iter(self._spelt())

    def _spelt(self) -> list[Step]:
        self._steps = self._steps or self._spell()
        return self._steps


def path_from(graph: PackedGraph, users: Users, number: int) -> LazyPath:
    return LazyPath(lambda: path_of(graph, users.path(number)))


def path_of(graph: PackedGraph, trail: list[tuple[int, int]]) -> list[Step]:
    """A job bears the name of its handler, which is said once."""
    steps = list(starmap(graph.linking.shared(_step_in), trail))
    is_repeated = len(trail) > 2 and graph.kinds[trail[0][0]] == NODE["job"] and steps[0].name == steps[1].name
    return steps[1:] if is_repeated else steps


def path_along(graph: PackedGraph, edges: Sequence[int]) -> list[Step]:
    """Where an edge starts at another node than the last one ended at, the two are parts of one thing."""
    return [
        *(step(graph, graph.edge_sources[edge], edge) for edge in edges),
        step(graph, graph.edge_targets[edges[-1]]),
    ]


def _step_in(linking: Linking) -> Callable[[int, int], Step]:
    """The paths of one answer share most of their steps."""
    return lru_cache(_STEPS_KEPT)(partial(step, linking.shared(PackedGraph)))


def step(graph: PackedGraph, node: int, edge: int = NONE) -> Step:
    if edge == NONE or graph.edge_sources[edge] != node:
        return Step(graph.label(node), graph.file(node), graph.lines[node])
    return Step(graph.label(node), graph.paths[graph.edge_files[edge]], graph.edge_lines[edge])
