"""The dependencies and cycles between layers or modules that one state of the code has and an earlier one has not."""

from collections import defaultdict
from collections.abc import Mapping

from archmate.analysis.coupling import Coupling, Cycle, Link, Pair, module_coupling
from archmate.analysis.rules.facts import Facts
from archmate.analysis.violation_diagram import coupling_of
from archmate.graph.algorithms import graph_of, strongly_connected


def new_links_and_cycles(
    before: Facts | None, now: Facts, renames: Mapping[str, str]
) -> tuple[list[Link], list[Cycle]]:
    """Links are between layers where there are some. A cycle is new if one of its links is, and those are its `cut`."""
    modules = module_coupling(now.codebase, now.files)
    old_modules = _grouped_alike(before, modules, renames).links if before else {}
    if has_layers(now):
        links, known = coupling_of(now).links, coupling_of(before).links if before and has_layers(before) else {}
    else:
        links, known = modules.links, old_modules
    cycles = []
    for pairs in _cyclic(modules.links):
        if closing := [pair for pair in pairs if pair not in old_modules]:
            members = sorted({user for user, _ in pairs})
            cycles.append(Cycle(members, [Link(*pair, modules.links[pair]) for pair in closing]))
    return [Link(*pair, edges) for pair, edges in links.items() if pair not in known], sorted(cycles)


def has_layers(facts: Facts) -> bool:
    return any(facts.membership().layer_of(file.path) for file in facts.files)


def _cyclic(links: Mapping[Pair, object]) -> list[list[Pair]]:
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
