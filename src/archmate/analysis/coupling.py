"""How groups of files, such as layers or modules, use each other."""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from archmate.analysis.modules import modules_of
from archmate.graph.algorithms import cheapest_cut, dependency_levels, graph_of, strongly_connected
from archmate.graph.codebase import Codebase
from archmate.languages.facts import Edge, SourceFile

Pair = tuple[str, str]


class Module(NamedTuple):
    name: str
    files: int
    lines: int
    level: int
    """0 if it uses no other module, else one more than the highest that it uses."""
    fan_in: int
    fan_out: int
    instability: float | None
    """Fan-out as a share of both, or None for a module that stands alone."""
    uses: list[str]


class Link(NamedTuple):
    from_: str
    to: str
    edges: list[Edge]


class Cycle(NamedTuple):
    members: list[str]
    cut: list[Link]
    """Removing these dependencies breaks it. Lightest first."""


class Coupling:
    def __init__(
        self,
        codebase: Codebase,
        groups: Mapping[str, Iterable[str]],
        ranks: Mapping[str, int] = {},
        *,
        without: Container[Edge] = (),
    ) -> None:
        """`ranks` is how deep each file's layer lies. What runs down the layers is the last thing to be cut."""
        self._codebase = codebase
        self.groups = {name: list(paths) for name, paths in groups.items()}
        group_of = {path: name for name, paths in self.groups.items() for path in paths}
        for target in {edge.target for edge in codebase.edges} - codebase.files.keys():
            names = {group_of[file.path] for file in codebase.files_at(target) if file.path in group_of}
            if len(names) == 1:  # otherwise a Go import does not say which group it is for
                group_of[target] = names.pop()
        links = defaultdict(list)
        for edge in codebase.edges:
            if edge in without:
                continue
            if edge.source in group_of and group_of.get(edge.target, group_of[edge.source]) != group_of[edge.source]:
                links[group_of[edge.source], group_of[edge.target]].append(edge)
        self.links: dict[Pair, list[Edge]] = dict(sorted(links.items()))
        self.weights = {pair: len(edges) for pair, edges in self.links.items()}
        self._downward = {pair for pair, edges in self.links.items() if ranks and self._run_down(edges, ranks)}

    def _run_down(self, edges: list[Edge], ranks: Mapping[str, int]) -> bool:
        def runs_down(edge: Edge) -> bool:
            used = (ranks.get(file.path, -1) for file in self._codebase.files_at(edge.target))
            return edge.source in ranks and max(used, default=-1) > ranks[edge.source]

        return 2 * sum(map(runs_down, edges)) > len(edges)

    def _costs(self, spared: Collection[Pair]) -> dict[Pair, int]:
        surcharge = sum(self.weights.values())
        return {pair: weight + surcharge * (pair in spared) for pair, weight in self.weights.items()}

    @cached_property
    def modules(self) -> list[Module]:
        """Users before what they use, and those that stand alone last."""
        levels = dependency_levels(self._costs(self._downward), self.groups)
        uses, fan_in = graph_of(self.links), Counter(target for _, target in self.links)
        modules = []
        for name, paths in self.groups.items():
            lines = sum(self._codebase.files[path].lines for path in paths)
            used = uses.get(name, [])
            instability = round(len(used) / (len(used) + fan_in[name]), 2) if used or fan_in[name] else None
            modules.append(Module(name, len(paths), lines, levels[name], fan_in[name], len(used), instability, used))
        return sorted(modules, key=lambda module: (-module.level, -module.fan_in, -module.files, module.name))

    def cycles(self, forbidden: Collection[Pair] = ()) -> list[Cycle]:
        """Largest first. A forbidden dependency is cut before any other, whatever it weighs."""
        cut = cheapest_cut(self._costs(self.weights.keys() - forbidden if forbidden else self._downward))
        components = [members for members in strongly_connected(graph_of(self.links)) if len(members) > 1]
        return [
            Cycle(members, [Link(*pair, self.links[pair]) for pair in cut if pair[0] in members])
            for members in sorted(components, key=lambda members: (-len(members), members))
        ]


def module_coupling(codebase: Codebase, files: list[SourceFile], ranks: Mapping[str, int] = {}) -> Coupling:
    groups = {name: [file.path for file in inside] for name, inside in modules_of(files).items()}
    return Coupling(codebase, groups, ranks)
