"""The tables, topics and requests that running some code can reach, each with its path of calls."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from archmate.extractors.parts import Certainty, EdgeKind, Gap, Node
from archmate.graph.code_graph import Graph
from archmate.graph.columns import EDGE, ENTRY_POINTS, NODE, TEST
from archmate.graph.packed import PackedGraph
from archmate.graph.reach import Reach, Step, spelled
from archmate.graph.steps import Steps
from archmate.graph.targets import with_members
from archmate.graph.users import EVENT, LOCAL, REMOTE, Users

_EFFECTS: tuple[EdgeKind, ...] = ("reads", "writes", "publishes", "requests")
_ACCESSES: tuple[EdgeKind, ...] = ("writes", "reads")
_MESSAGES: tuple[EdgeKind, ...] = ("publishes", "requests")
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
    occasional: list[TableUse]
    """What else the middleware of most endpoints does, on a fallback or a cache miss. Each path starts there."""


def trace(graph: Graph, targets: list[Node]) -> Trace:
    packed, code = graph.linking.shared(PackedGraph), [node for node in targets if node.kind != "table"]
    reach = Reach(packed, with_members(packed, code), tests=any(node.role == "test" for node in code))
    uses = [path for kind in _ACCESSES for path in _paths(packed, reach, kind)]
    gaps, entry_points = _gaps(packed, reach), []
    if data := [packed.number(node.id) for node in targets if node.kind in ("table", "topic")]:
        users = Users(packed, data, _EFFECTS, REMOTE, tests=False)
        entries = (number for number in users.depths if packed.kinds[number] in ENTRY_POINTS)
        entry_points = sorted(_reached(spelled(packed, users.path(number)), 0) for number in entries)
        for direct in (Users(packed, [table], [kind], tests=False) for kind in _ACCESSES for table in data):
            uses += [spelled(packed, direct.path(number)) for number in list(direct.depths)[:1]]
        gaps += [gap for gap, _ in packed.gaps_of("query") if gap not in gaps]
    topics, requests = (
        [_reached(path, -1) for path in sorted(_paths(packed, reach, kind), key=lambda path: path[-1][1::-1])]
        for kind in _MESSAGES
    )
    if code and not (uses or topics or requests):
        gaps += _variables_not_followed(packed, reach)
    tables = _tables(uses)
    return Trace(tables, topics, requests, entry_points, gaps, _occasional(packed, reach, tables, data))


def trails_to_consumers(graph: PackedGraph, code: Iterable[int]) -> list[list[tuple[int, int]]]:
    """From some code to each consumer of what it publishes, itself or through calls in its own process."""

    def is_remote(node: int, edge: int) -> bool:
        kind = graph.edge_kinds[edge]
        return kind == EDGE["requests"] or (kind == EDGE["consumes"] and not graph.id(node).startswith(EVENT))

    if all(graph.id(topic).startswith(EVENT) for topic in graph.of_kind("topic")):
        return []
    starts = (number for number in code if graph.roles[number] != TEST and graph.kinds[number] != NODE["topic"])
    reach = Reach(graph, map(graph.id, starts), tests=False)
    trails = map(reach.path_through, reach.crossed("consumes"))
    return [trail for trail in trails if is_remote(*trail[-2]) and not any(is_remote(*step) for step in trail[:-2])]


def uses_by_shared_hooks(graph: PackedGraph, among: Container[int] | None = None) -> list[TableUse]:
    """On any branch."""
    hooks = (hook for hook in graph.linking.shared(Steps).shared_hooks if among is None or hook in among)
    reach = Reach(graph, map(graph.id, hooks), tests=False)
    return _tables([path for kind in _ACCESSES for path in _paths(graph, reach, kind)])


def _occasional(graph: PackedGraph, reach: Reach, tables: list[TableUse], data: list[int]) -> list[TableUse]:
    """Of the hooks that were reached, or of all that use the tables which are traced."""
    uses = uses_by_shared_hooks(graph, None if data else reach.numbers)
    if data:
        return [use for use in uses if graph.number(use.path[-1].id) in data]
    known = {(table.name, writes) for table in tables for writes in (table.writes, False)}
    return [use for use in uses if (use.name, use.writes) not in known]


def _variables_not_followed(graph: PackedGraph, reach: Reach) -> list[Gap]:
    """A variable has no node, but it may hold functions, as a tRPC router does. Without this, "nothing" seems sure."""
    naming = [
        edge
        for number in reach.numbers
        for edge in graph.out_of(number)
        if graph.edge_kinds[edge] == EDGE["references"] and graph.kinds[graph.edge_targets[edge]] == NODE["file"]
    ]
    if not naming:
        return []
    acting = {graph.edge_sources[edge] for kind in _EFFECTS for edge in graph.edges_of_kind(kind)}
    leading = acting.union(Users(graph, sorted(acting), LOCAL, LOCAL, variables=True, tests=False).depths)
    gaps = (
        Gap("type", edge.file, edge.line, f"what a variable of {graph.file(target)} runs is not followed", edge.source)
        for edge, target in ((graph.edge(edge), graph.edge_targets[edge]) for edge in naming)
        if target in leading
    )
    return list(dict.fromkeys(gaps))


def _paths(graph: PackedGraph, reach: Reach, kind: EdgeKind) -> list[list[Step]]:
    """The first to each thing that such an edge leads to."""
    first = {graph.edge_targets[edge]: edge for edge in reversed(reach.crossed(kind))}
    return [spelled(graph, reach.path_through(edge)) for edge in first.values()]


def _tables(paths: list[list[Step]]) -> list[TableUse]:
    """The first path to each, and written ones first."""
    first = {path[-1].id: path for path in reversed(paths)}
    uses = [TableUse(path[-1].name, path[-1].via == "writes", _certainty(path), path) for path in first.values()]
    return sorted(uses, key=lambda use: (not use.writes, use.name))


def _reached(path: list[Step], end: int) -> Reached:
    return Reached(path[end].name, path[end].kind, _certainty(path), path)


def _certainty(path: list[Step]) -> Certainty:
    return "guessed" if any(step.certainty == "guessed" for step in path) else "resolved"


def _gaps(graph: PackedGraph, reach: Reach) -> list[Gap]:
    """An unresolved call matters only if a method of its name would reach something that is not listed yet."""
    known = {(edge.target, edge.kind) for edge in reach.edges(*_EFFECTS)}
    known |= {(target, "reads") for target, kind in known if kind == "writes"}
    gaps = reach.gaps()
    matters = set()
    if names := {gap.name for gap in gaps if gap.kind == "call"}:
        effects = ((edge, kind) for kind in _EFFECTS for edge in graph.edges_of_kind(kind))
        unknown = (edge for edge, kind in effects if (graph.id(graph.edge_targets[edge]), kind) not in known)
        leading = (state for state in graph.linking.shared(Steps).leading_to(unknown) if state < len(graph.kinds))
        methods = (node for node in leading if graph.names[node] in names and graph.kinds[node] == NODE["function"])
        matters = {graph.names[method] for method in methods if "." in graph.at(method).qualified}
    explained = {(edge.file, edge.line) for edge in reach.edges(*_EFFECTS)}
    return [
        gap
        for gap in gaps
        if gap.kind in _HIDES_EFFECTS
        or (gap.kind == "call" and gap.name in matters and (gap.file, gap.line) not in explained)
    ]
