"""The tables, topics and requests that running some code can reach, each with its path of calls."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from archmate.extractors.parts import Certainty, Edge, EdgeKind, Gap, Node
from archmate.graph.code_graph import EDGE_KINDS, Graph
from archmate.graph.entry_points import EntryPoints
from archmate.graph.packed import PackedGraph
from archmate.graph.reach import Reach, Step
from archmate.graph.targets import with_members
from archmate.graph.users import REMOTE

_EFFECTS: tuple[EdgeKind, ...] = ("reads", "writes", "publishes", "requests")
_HIDES_EFFECTS = ("query", "request", "message", "file", "type")


class TableUse(NamedTuple):
    name: str
    writes: bool
    """False if it is only read. The path leads to a write, if there is one."""
    certainty: Certainty
    path: list[Step]


class Reached(NamedTuple):
    name: str
    kind: str
    certainty: Certainty
    path: list[Step]


class Trace(NamedTuple):
    tables: list[TableUse]
    topics: list[Reached]
    requests: list[Reached]
    entry_points: list[Reached]
    """For a table or a topic: the endpoints and jobs that reach it."""
    gaps: list[Gap]


def trace(graph: Graph, targets: list[Node]) -> Trace:
    code = [node for node in targets if node.kind != "table"]
    reach = Reach(graph, with_members(graph, code), tests=any(node.role == "test" for node in code))
    tables = _tables(reach)
    topics, requests = _reached(reach, reach.edges("publishes")), _reached(reach, reach.edges("requests"))
    gaps, entry_points = _gaps(graph, reach), []
    if data := [node.id for node in targets if node.kind in ("table", "topic")]:
        users = Reach(graph, data, backwards=True, tests=False)
        tables += [table for table in _tables(users) if table.name not in {known.name for known in tables}]
        entry_points = sorted(_entry_points(PackedGraph(graph), data))
        gaps += [gap for gap in graph.gaps_in(()) if gap.kind == "query" and gap not in gaps]
    return Trace(tables, topics, requests, entry_points, gaps)


def _entry_points(graph: PackedGraph, data: list[str]) -> Iterator[Reached]:
    entries = EntryPoints(graph, [graph.number(id) for id in data], _EFFECTS, REMOTE)
    for number in entries.reached:
        entry = graph.at(number)
        path = [Step(entry.id, entry.qualified, entry.kind, None, entry.file, entry.line)]
        for (_, edge), (following, _) in pairwise(entries.path(number)):
            node, via = graph.at(following), EDGE_KINDS[graph.edge_kinds[edge]]
            place = graph.paths[graph.edge_files[edge]], graph.edge_lines[edge]
            certainty: Certainty = "guessed" if graph.guessed[edge] else "resolved"
            path.append(Step(node.id, node.qualified, node.kind, via, *place, certainty))
        yield Reached(entry.name, entry.kind, _certainty(path), path)


def _tables(reach: Reach) -> list[TableUse]:
    """Written ones first."""
    edges: dict[str, Edge] = {}
    for edge in (*reach.edges("writes"), *reach.edges("reads")):
        edges.setdefault(edge.target, edge)
    paths = ((edge, reach.path_through(edge)) for edge in edges.values())
    uses = [
        TableUse(reach.nodes[edge.target].name, edge.kind == "writes", _certainty(path), path) for edge, path in paths
    ]
    return sorted(uses, key=lambda use: (not use.writes, use.name))


def _reached(reach: Reach, edges: list[Edge]) -> list[Reached]:
    nodes = (reach.nodes[target] for target in {edge.target for edge in edges})
    first = {edge.target: edge for edge in reversed(edges)}
    paths = ((node, reach.path_through(first[node.id])) for node in nodes)
    return sorted(
        (Reached(node.name, node.kind, _certainty(path), path) for node, path in paths),
        key=lambda found: (found.name, found.path[-1].id),
    )


def _certainty(path: list[Step]) -> Certainty:
    return "guessed" if any(step.certainty == "guessed" for step in path) else "resolved"


def _gaps(graph: Graph, reach: Reach) -> list[Gap]:
    """An unresolved call matters only if a method of its name would reach something that is not listed yet."""
    known = {(edge.target, edge.kind) for edge in reach.edges(*_EFFECTS)}
    known |= {(target, "reads") for target, kind in known if kind == "writes"}
    gaps = reach.gaps()
    matters = {}
    for name in {gap.name for gap in gaps if gap.kind == "call"}:
        methods = [node.id for node in graph.named(name, "function") if "." in node.qualified and node.role != "test"]
        further = Reach(graph, methods, tests=False).edges(*_EFFECTS)
        matters[name] = any((edge.target, edge.kind) not in known for edge in further)
    explained = {(edge.file, edge.line) for edge in reach.edges(*_EFFECTS)}
    return [
        gap
        for gap in gaps
        if gap.kind in _HIDES_EFFECTS
        or (gap.kind == "call" and matters[gap.name] and (gap.file, gap.line) not in explained)
    ]
