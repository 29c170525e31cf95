"""Groups of services, modules, packages or files that depend on each other."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise

from archmate.analysis.queries.answer import Item, Step
from archmate.analysis.queries.query import Level
from archmate.analysis.queries.things import Catalogue
from archmate.analysis.queries.wording import number_of
from archmate.graph.algorithms import graph_of, strongly_connected
from archmate.graph.columns import NODE, TEST
from archmate.phrase import Phrase

_Links = dict[tuple[str, str], tuple[str, int]]
"""The first place where one member uses another."""


def cycles(catalogue: Catalogue, level: Level, keep: Callable[[str], bool], through: set[str] | None) -> list[Item]:
    """The largest first, among the files that are kept. With `through`, those that one of these files takes part in."""
    names = cache(_naming(catalogue, level))
    links: _Links = {}
    for user, used, file, line in _service_links(catalogue) if level == "service" else _imports(catalogue, names, keep):
        if user != used and (user, used) not in links:
            links[user, used] = file, line
    wanted = None if through is None else {name for path in through for name in names(path)}
    uses = graph_of(links)
    groups = [group for group in strongly_connected(uses) if len(group) > 1]
    groups = [group for group in groups if wanted is None or not wanted.isdisjoint(group)]
    return [
        _item(level, group, links, uses, wanted) for group in sorted(groups, key=lambda group: (-len(group), group))
    ]


def _naming(catalogue: Catalogue, level: Level) -> Callable[[str], Sequence[str]]:
    if level == "file":
        return lambda path: [path]
    by_file = catalogue.things_by_file(level)
    places = defaultdict(set)
    for thing in catalogue.files_by_thing(level):
        places[thing.name].add(thing.file if catalogue.role(thing) != "test" else None)
    return lambda path: [
        thing.name if len(places[thing.name] - {None}) == 1 else thing.file for thing in by_file.get(path, ())
    ]


def _imports(
    catalogue: Catalogue, names: Callable[[str], Sequence[str]], keep: Callable[[str], bool]
) -> Iterator[tuple[str, str, str, int]]:
    """As `check` counts them: those of production code, without imports that only a type checker sees."""
    codebase = catalogue.codebase
    users = {file.path: names(file.path) for file in codebase.production if keep(file.path)}

    @cache
    def used_at(target: str) -> Sequence[str]:
        paths = (file.path for file in codebase.files_at(target)[:1])
        return next((names(path) for path in paths if keep(path) and (target == path or names(path) != [path])), ())

    return (
        (user, used, source, line)
        for source, target, line, is_for_types in codebase.edges
        if source in users and not is_for_types
        for user in users[source]
        for used in used_at(target)
    )


def _service_links(catalogue: Catalogue) -> Iterator[tuple[str, str, str, int]]:
    graph = catalogue.graph
    for edge in catalogue.edges_of_kind("requests"):
        ends = graph.edge_sources[edge], graph.edge_targets[edge]
        is_relayed = (
            graph.details.get(ends[1], {}).get("kind") == "gateway"
        )  # the service that answers has its own link
        if not is_relayed and all(graph.kinds[end] == NODE["service"] and graph.roles[end] != TEST for end in ends):
            yield (
                graph.names[ends[0]],
                graph.names[ends[1]],
                graph.paths[graph.edge_files[edge]],
                graph.edge_lines[edge],
            )


def _item(
    level: Level, group: list[str], links: _Links, all_uses: dict[str, list[str]], wanted: set[str] | None
) -> Item:
    members = set(group)
    uses = {member: sorted(members.intersection(all_uses[member])) for member in group}
    starts = [member for member in group if wanted is None or member in wanted]
    loop = min((_shortest_loop(start, uses) for start in starts[:_MAX_STARTS]), key=len)
    path = [Step(user, *links[user, used]) for user, used in pairwise(loop)]
    brief = [name.rpartition("/")[2] if level == "file" else name for name in loop]
    name = " <-> ".join(brief[:2]) if len(loop) == 3 else " -> ".join(brief)
    detail = Phrase("{} in all", "共 {}").fill(number_of(len(group), level))
    return Item(name, "cycle", path[0].file, path[0].line, detail, path=[*path, Step(loop[-1], "", 0)], members=group)


_MAX_STARTS = 50


def _shortest_loop(start: str, uses: dict[str, list[str]]) -> list[str]:
    trails = [[start]]
    seen = {start}
    for trail in trails:
        if start in uses[trail[-1]]:
            return [*trail, start]
        trails += [[*trail, used] for used in uses[trail[-1]] if used not in seen]
        seen.update(uses[trail[-1]])
    return [start, start]
