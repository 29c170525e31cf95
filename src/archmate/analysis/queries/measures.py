"""The measures by which things are ranked."""

from collections import Counter, defaultdict
from collections.abc import Callable

from archmate.analysis.queries.answer import Caveat
from archmate.analysis.queries.listings import fields
from archmate.analysis.queries.query import Rank
from archmate.analysis.queries.subjects import Subject
from archmate.analysis.queries.things import FOLDER_KINDS, Catalogue, Thing
from archmate.analysis.queries.wording import number_of
from archmate.errors import RepositoryError, UsageError
from archmate.graph.columns import NODE, TEST
from archmate.phrase import Phrase, counted
from archmate.repository.repository import Repository

_MAX_COMMITS = 10_000
_Words = Callable[[int], str]
Measure = Callable[[Thing], tuple[int, _Words]]
"""Gives the amount, and what puts it into words."""


def measure(catalogue: Catalogue, rank: Rank, kind: str) -> tuple[Measure, list[Caveat]]:
    if rank == "changes":
        return _changes(catalogue, kind)
    if rank == "size":
        return lambda thing: _size(catalogue, thing), []
    if rank not in ("users", "uses"):
        return _members(catalogue, "function" if rank == "methods" else rank.removesuffix("s")), []
    unit = kind if kind in FOLDER_KINDS else "file"
    lift, graph = catalogue.lifting(unit), catalogue.graph
    edges, far = (graph.into, graph.edge_sources) if rank == "users" else (graph.out_of, graph.edge_targets)
    said = Phrase("used by {}", "被 {}使用") if rank == "users" else Phrase("uses {}", "使用 {}")

    def neighbours(thing: Thing) -> tuple[int, _Words]:
        own = catalogue.own_nodes(thing)
        ends = {far[edge] for number in own if graph.roles[number] != TEST for edge in edges(number)}.difference(own)
        by_file = {
            (graph.files[end], graph.kinds[end] == NODE["service"] and end): end
            for end in ends
            if graph.roles[end] != TEST
        }
        count = len(
            {other for end in by_file.values() for other in lift(end)} - {thing} - set(lift(own[0]) if own else ())
        )
        return count, lambda count: said.fill(number_of(count, unit))

    return neighbours, []


def _members(catalogue: Catalogue, member: str) -> Measure:
    graph = catalogue.graph

    def count_of(thing: Thing) -> int:
        own = catalogue.own_nodes(thing)
        if member == "field":
            return len(
                list(fields(catalogue, [Subject(thing.name, thing.kind, frozenset(own), thing.file, thing.line)]))
            )
        if member == "endpoint":
            own = list({*own, *(end for number in own for end in catalogue.linked(number, "handles"))})
        members = (number for number in own if catalogue.thing(number).kind == member and graph.roles[number] != TEST)
        return sum("generated" not in graph.tags(number) for number in members)

    return lambda thing: (count_of(thing), lambda count: number_of(count, member))


def _size(catalogue: Catalogue, thing: Thing) -> tuple[int, _Words]:
    graph, files = catalogue.graph, catalogue.codebase.files
    if thing.kind in ("entity", "table"):
        entities = [thing.number] if thing.kind == "entity" else catalogue.linked(thing.number, "maps")
        count = max((len(graph.details.get(entity, {}).get("fields", ())) for entity in entities), default=0)
        return count, lambda count: counted(count, "field", "个字段")
    if thing.kind in (*FOLDER_KINDS, "file"):
        own = [files[path] for path in catalogue.own_files(thing)]
        count = sum(file.lines for file in [file for file in own if file.role == "production"] or own)
    elif thing.kind == "function":
        count = graph.end_lines[thing.number] - graph.lines[thing.number] + 1
    else:
        apart = [number for number in graph.inside(thing.number) if graph.parents[number] != graph.owners[number]]
        count = sum(graph.end_lines[number] - graph.lines[number] + 1 for number in {thing.number, *apart})
    return count, lambda count: counted(count, "line", "行")


def _changes(catalogue: Catalogue, kind: str) -> tuple[Measure, list[Caveat]]:
    if kind not in (*FOLDER_KINDS, "file", "type", "symbol", "entity"):
        raise UsageError("Git counts changes by file, so only files, types and what holds files can be ranked by them.")
    commits, caveats = _history(catalogue.codebase.repository)
    by_path = defaultdict(list)
    for number, paths in enumerate(commits):
        for path in paths:
            by_path[path].append(number)

    def changes(thing: Thing) -> tuple[int, _Words]:
        count = len(Counter(commit for path in catalogue.own_files(thing) for commit in by_path.get(path, ())))
        return count, lambda count: counted(count, "commit", "次提交")

    return changes, caveats


def _history(repository: Repository) -> tuple[list[list[str]], list[Caveat]]:
    """The files of each commit, without merges."""
    from archmate.repository.commits import read_log

    log = read_log(repository, _MAX_COMMITS)
    if log.extent == "none":
        raise RepositoryError(f"{repository.name} is not in a git repository, so it has no history.")
    if log.extent == "shallow" and not log.commits:
        raise RepositoryError(f"{repository.name} is a shallow clone with no history. Ask about a full clone.")
    said = Phrase("Only the last {} were counted.", "只统计了最近的 {}。").fill(
        counted(len(log.commits), "commit", "次提交")
    )
    return [commit.paths for commit in log.commits], [] if log.extent == "whole" else [Caveat(said)]
