"""Turning the whole graph into the columns that `PackedGraph` reads."""

import marshal
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, count, repeat
from operator import eq
from typing import Any, TypeVar

from archmate.extractors.parts import Edge, EdgeKind, Node, Part
from archmate.extractors.service_map import service_map_of
from archmate.extractors.table import LINKERS
from archmate.graph.code_graph import Graph
from archmate.graph.columns import EDGE, FILE_MARK, NODE, NONE, ROLES, SEPARATOR, integers, starts_of
from archmate.languages.registry import LANGUAGES, load
from archmate.scanning.sources import Sources

Value = TypeVar("Value")

_CALLS = ("route", "http", "grpc", "dubbo", "address", "auth")
_IN_A_FILE = frozenset({"file", "type", "function", "endpoint", "job", "entity"})


def pack(graph: Graph) -> dict[str, Any]:
    """It runs after every edit, so it works on whole columns where it can."""
    linking, sources = graph.linking, graph.linking.sources
    sources.inputs.read_everything()
    linking.expect_all()
    parts = list(linking.code.parts())
    parts[:0] = map(linking.part, LINKERS)
    nodes, starts = _in_blocks(parts, sources)
    ids, kinds, names, files, lines, end_lines, parents, roles, tags, details = _columns(nodes, len(Node._fields))
    numbers = dict(zip(ids, count()))
    paths, tag_sets = _Numbering(sources.files), _Numbering(())
    methods = linking.code.methods
    gaps = (gap for part in parts for gap in part.gaps if gap.kind != "call" or gap.name in methods)
    columns: dict[str, Any] = {
        "blocks": integers(starts),
        "ids": _joined([id.replace(file, FILE_MARK, 1) if file else id for id, file in zip(ids, files, strict=True)]),
        "names": _joined(names),
        "kinds": bytes(map(NODE.__getitem__, kinds)),
        "roles": bytes(map(ROLES.index, roles)),
        "files": integers(map(paths.__getitem__, files)),
        "lines": integers(lines),
        "end_lines": integers(end_lines),
        "parents": integers(map(numbers.get, parents, repeat(NONE))),
        "owners": integers(map(numbers.get, _owners(nodes, sources), repeat(NONE))),
        "tags": integers(map(tag_sets.__getitem__, tags)),
        "details": marshal.dumps({number: found for number, found in enumerate(details) if found}),
        "gaps": marshal.dumps([(*gap, numbers.get(gap.node, NONE)) for gap in gaps]),
    }
    columns |= _edge_columns(_edges(parts, graph), numbers, paths, len(nodes))
    return columns | {"paths": _joined(list(paths)), "tag_sets": marshal.dumps(list(tag_sets))}


def _in_blocks(parts: list[Part], sources: Sources) -> tuple[list[Node], list[int]]:
    """Those that stand in no source file, then each file's, with where each of these blocks starts."""
    blocks: dict[str, list[Node]] = {path: [] for path in sources.files}
    nodes: list[Node] = []
    for part in parts[: len(LINKERS)]:
        for node in {node.id: node for node in part.nodes}.values():
            (blocks.get(node.file, nodes) if node.kind in _IN_A_FILE else nodes).append(node)
    for block, part in zip(blocks.values(), parts[len(LINKERS) :], strict=True):
        block += part.nodes
    return [*nodes, *chain(*blocks.values())], list(accumulate(map(len, blocks.values()), initial=len(nodes)))


class _Numbering(dict[Any, int]):
    def __init__(self, first: Iterable[Any]) -> None:
        super().__init__((key, number) for number, key in enumerate(first))

    def __missing__(self, key: Any) -> int:
        self[key] = len(self)
        return self[key]


def _owners(nodes: list[Node], sources: Sources) -> list[str]:
    """The type that each node is a member of. Where a package is one scope, it may be in another file."""
    languages = {file.language for file in sources.files.values()}
    spread = {name for name in languages if load(LANGUAGES[name].package, "traits").TRAITS.package_scope}
    owners = [node.parent if node.parent[:5] == "type:" else "" for node in nodes]
    types = {(node.file.rpartition("/")[0], node.name): node.id for node in nodes if spread and node.kind == "type"}
    for number, node in enumerate(nodes) if spread else ():
        if node.kind == "function" and not owners[number] and sources.files[node.file].language in spread:
            owners[number] = types.get((node.file.rpartition("/")[0], node.qualified.rpartition(".")[0]), "")
    return owners


def _edges(parts: list[Part], graph: Graph) -> list[Edge]:
    links, edges = _service_links(graph), list[Edge]()
    for linker, part in zip(LINKERS.values(), parts, strict=False):
        if "requests" not in linker.edges:
            edges += part.edges
        for edge in dict.fromkeys(part.edges) if "requests" in linker.edges else ():
            if kind := links.get((*edge[:2], *edge[3:5]), edge.kind):
                edges.append(edge._replace(kind=kind))
    return [*edges, *chain(*[part.edges for part in parts[len(LINKERS) :]])]


def _edge_columns(edges: list[Edge], numbers: dict[str, int], paths: _Numbering, size: int) -> dict[str, bytes]:
    """Sorted by target, source and kind. One whose end is no node is left out."""
    source_ids, target_ids, kind_names, files, lines, certainties = _columns(edges, len(Edge._fields))
    sources, targets = (list(map(numbers.get, ids, repeat(NONE))) for ids in (source_ids, target_ids))
    kinds, width = list(map(EDGE.__getitem__, kind_names)), len(EDGE)
    keys = [
        (target * size + source) * width + kind if source != NONE != target else NONE
        for target, source, kind in zip(targets, sources, kinds, strict=True)
    ]
    order = sorted(range(len(keys)), key=keys.__getitem__)[keys.count(NONE) :]

    def ordered(column: Sequence[Value]) -> list[Value]:
        return list(map(column.__getitem__, order))

    sources, targets, kinds = ordered(sources), ordered(targets), ordered(kinds)
    run_by = EDGE["overrides"], EDGE["consumes"]
    return {
        "targets": integers(targets),
        "sources": integers(sources),
        "edge_kinds": bytes(kinds),
        "edge_files": integers(ordered(list(map(paths.__getitem__, files)))),
        "edge_lines": integers(ordered(lines)),
        "guessed": bytes(ordered(bytes(map(eq, certainties, repeat("guessed"))))),
        "incoming_starts": starts_of(targets, size),
        "outgoing_starts": starts_of(sources, size),
        "by_source": integers(sorted(range(len(order)), key=sources.__getitem__)),
        "run_by": integers([edge for edge, kind in enumerate(kinds) if kind in run_by]),
    }


def _service_links(graph: Graph) -> dict[tuple[object, ...], EdgeKind | None]:
    """A link that is no call, as to a database, becomes a reference. One that only orders a start is left out."""
    kinds: dict[tuple[object, ...], EdgeKind | None] = {}
    for source, target, kind, file, line, _ in graph.linking.shared(service_map_of).links:
        key = f"service:{source.name}", f"service:{target.name}", file, line
        kinds[key] = kinds.get(key) or (None if kind == "startup" else "requests" if kind in _CALLS else "references")
    return kinds


def _columns(rows: Sequence[tuple[Any, ...]], width: int) -> list[Sequence[Any]]:
    cells = list(chain.from_iterable(rows))
    return [cells[column::width] for column in range(width)]


def _joined(texts: Sequence[str]) -> str:
    joined = SEPARATOR.join(texts)
    is_clean = joined.count(SEPARATOR) < len(texts)
    return joined if is_clean else SEPARATOR.join(text.replace(SEPARATOR, " ") for text in texts)
