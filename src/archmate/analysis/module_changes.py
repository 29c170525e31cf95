"""The dependencies and cycles between layers and between modules that a change adds or removes."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from typing import NamedTuple

from archmate.analysis.comparison import Comparison
from archmate.analysis.coupling import Coupling, Cycle, Link, Pair, module_coupling
from archmate.analysis.report import Changes
from archmate.analysis.rules.boundaries import module_or_folder
from archmate.analysis.rules.facts import Facts
from archmate.graph.algorithms import graph_of, strongly_connected
from archmate.languages.facts import Edge
from archmate.spec.model import LAYERS, MODULES


class Structure(NamedTuple):
    """Which layers use each other, and which of the modules that the rules declare."""

    layers: list[Pair]
    modules: list[Pair]


def structure_of(facts: Facts) -> Structure:
    return Structure(list(_links(facts, LAYERS)), list(_links(facts, MODULES)))


def structure_changes(changes: Changes, before: Structure, now: Facts, since: Comparison) -> Changes:
    """A cycle is new if one of its links is, and those are its `cut`."""
    links, old_links = _links(now, MODULES), set(before.modules)
    if MODULES not in now.spec.groups:
        modules, earlier = module_coupling(now.codebase, now.files), since.base.codebase
        links = _counted(modules, now)
        if earlier and (old := Facts(earlier, now.spec)):
            old_links = set(_counted(_grouped_alike(old, modules, since.base.renames), old))
    added = [Link(*pair, edges) for pair, edges in links.items() if pair not in old_links]
    cycles = [
        Cycle(sorted({user for user, _ in pairs}), closing)
        for pairs in _cyclic(links)
        if (closing := [link for link in added if link[:2] in pairs])
    ]
    between_layers = [Link(*pair, edges) for pair, edges in _links(now, LAYERS).items() if pair not in before.layers]
    return changes._replace(
        new_dependencies=between_layers if has_layers(now) else added,
        new_module_dependencies=added,
        removed_module_dependencies=[Link(*pair, []) for pair in sorted(old_links - links.keys())],
        new_cycles=sorted(cycles),
    )


def has_layers(facts: Facts) -> bool:
    return any(facts.sizes())


def _links(facts: Facts, group: str) -> dict[Pair, list[Edge]]:
    links = defaultdict(list)
    if group in facts.spec.groups:
        name_of = module_or_folder(facts) if group == MODULES else cache(facts.membership().only_layer_at)
        for edge in facts.edges:
            if (user := name_of(edge.source)) and (used := name_of(edge.target)) and user != used:
                links[user, used].append(edge)
    return dict(sorted(links.items()))


def _counted(coupling: Coupling, facts: Facts) -> dict[Pair, list[Edge]]:
    return {pair: counted for pair, edges in coupling.links.items() if (counted := facts.counted(edges))}


def _cyclic(links: Collection[Pair]) -> list[list[Pair]]:
    """The links inside each set of groups that depend on each other."""
    component = {name: names[0] for names in strongly_connected(graph_of(links)) for name in names}
    inside = defaultdict(list)
    for user, used in links:
        if component[user] == component[used]:
            inside[component[user]].append((user, used))
    return list(inside.values())


def _grouped_alike(before: Facts, modules: Coupling, renames: Mapping[str, str]) -> Coupling:
    """The earlier files in today's modules, since a few files more or less can divide the code differently."""
    module_of = {path: name for name, paths in modules.groups.items() for path in paths}
    owners: dict[str, set[str]] = defaultdict(set)
    for path, name in module_of.items():
        owners[path.rpartition("/")[0]].add(name)
    groups = defaultdict(list)
    for file in before.files:
        # A deleted file counts for the module that has its folder, or the nearest one above.
        folder = file.path.rpartition("/")[0]
        while folder and folder not in owners:
            folder = folder.rpartition("/")[0]
        candidates = owners.get(folder, set())
        if module := module_of.get(renames.get(file.path, file.path)) or (len(candidates) == 1 and min(candidates)):
            groups[module].append(file.path)
    return Coupling(before.codebase, groups)
