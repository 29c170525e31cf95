"""Turning the whole graph into the columns that `PackedGraph` reads."""

import marshal
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain, count, repeat
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from archmate.extractors.parts import Edge, EdgeKind, Node, Part
from archmate.extractors.service_map import service_map_of
from archmate.extractors.table import LINKERS
from archmate.graph.code_graph import Graph
from archmate.graph.columns import EDGE, FILE_MARK, NODE, NONE, ROLES, SEPARATOR
from archmate.languages.facts import rows_as
from archmate.languages.registry import LANGUAGES, load
from archmate.scanning.sources import Sources

Numbers = NDArray[np.int64]
_Columns = Sequence[Sequence[Any]]

_CALLS = ("route", "http", "grpc", "dubbo", "address", "auth")
_IN_A_FILE = frozenset({"file", "type", "function", "endpoint", "job", "entity"})


def pack(graph: Graph) -> dict[str, Any]:
    """It runs after every edit, so it works on whole columns where it can."""
    linking, sources = graph.linking, graph.linking.sources
    sources.inputs.read_everything()
    linking.expect_all()
    own, parts = linking.code.plain_parts(), list(map(linking.part, LINKERS))
    nodes, starts = _in_blocks(parts, [nodes for nodes, _, _ in own], sources)
    edges = _merged([_columns(_edges(parts, graph)), *(edges for _, edges, _ in own)], len(Edge._fields))
    gaps = chain(*(part.gaps for part in parts), *(zip(*gaps, strict=True) for _, _, gaps in own))
    ids, kinds, names, files, lines, end_lines, parents, roles, tags, details = nodes
    numbers = dict(zip(ids, count()))
    paths, tag_sets = _Numbering(sources.files), _Numbering(())
    methods = linking.code.methods
    columns: dict[str, Any] = {
        "blocks": integers(starts),
        "ids": _joined([id.replace(file, FILE_MARK, 1) if file else id for id, file in zip(ids, files, strict=True)]),
        "names": _joined(names),
        "kinds": bytes(map(NODE.__getitem__, kinds)),
        "roles": bytes(map(ROLES.index, roles)),
        "files": integers(_numbered(files, paths)),
        "lines": integers(lines),
        "end_lines": integers(end_lines),
        "parents": integers(_known(parents, numbers)),
        "owners": integers(_known(_owners(nodes, sources), numbers)),
        "tags": integers(_numbered(tags, tag_sets)),
        "details": marshal.dumps({number: found for number, found in enumerate(details) if found}),
        "gaps": marshal.dumps(
            [(*gap, numbers.get(gap[-1], NONE)) for gap in gaps if gap[0] != "call" or gap[3] in methods]
        ),
    }
    columns |= _edge_columns(edges, numbers, paths, len(ids))
    return columns | {"paths": _joined(list(paths)), "tag_sets": marshal.dumps(list(tag_sets))}


def integers(values: ArrayLike) -> bytes:
    return np.asarray(values, np.intc).tobytes()


def starts_of(keys: Numbers, size: int) -> bytes:
    """Where the rows of each key would start, once sorted by key, and where the last would end."""
    return integers(np.bincount(keys + 1, minlength=size + 1).cumsum())


def _in_blocks(parts: list[Part], declared: Sequence[_Columns], sources: Sources) -> tuple[_Columns, list[int]]:
    """Those that stand in no source file, then each file's, with where each of these blocks starts."""
    blocks: dict[str, list[Node]] = {path: [] for path in sources.files}
    outside: list[Node] = []
    for part in parts:
        for node in {node.id: node for node in part.nodes}.values():
            (blocks.get(node.file, outside) if node.kind in _IN_A_FILE else outside).append(node)
    tables, sizes = [_columns(outside)], [len(outside)]
    for linked, own in zip(blocks.values(), declared, strict=True):
        tables += _columns(linked), own
        sizes.append(len(linked) + len(own and own[0]))
    return _merged(tables, len(Node._fields)), list(accumulate(sizes))


class _Numbering(dict[Any, int]):
    def __init__(self, first: Iterable[Any]) -> None:
        super().__init__((key, number) for number, key in enumerate(first))

    def __missing__(self, key: Any) -> int:
        self[key] = len(self)
        return self[key]


def _owners(nodes: _Columns, sources: Sources) -> list[str]:
    """The type that each node is a member of. Where a package is one scope, it may be in another file."""
    languages = {file.language for file in sources.files.values()}
    spread = {name for name in languages if load(LANGUAGES[name].package, "traits").TRAITS.package_scope}
    owners = [parent if parent[:5] == "type:" else "" for parent in nodes[Node._fields.index("parent")]]
    rows = rows_as(Node, zip(*nodes, strict=True)) if spread else []
    types = {(node.file.rpartition("/")[0], node.name): node.id for node in rows if node.kind == "type"}
    for number, node in enumerate(rows):
        if node.kind == "function" and not owners[number] and sources.files[node.file].language in spread:
            owners[number] = types.get((node.file.rpartition("/")[0], node.qualified.rpartition(".")[0]), "")
    return owners


def _edges(parts: list[Part], graph: Graph) -> list[Edge]:
    links, edges = _service_links(graph), list[Edge]()
    for linker, part in zip(LINKERS.values(), parts, strict=True):
        if "requests" not in linker.edges:
            edges += part.edges
        for edge in dict.fromkeys(part.edges) if "requests" in linker.edges else ():
            if kind := links.get((*edge[:2], *edge[3:5]), edge.kind):
                edges.append(edge._replace(kind=kind))
    return edges


def _edge_columns(edges: _Columns, numbers: dict[str, int], paths: _Numbering, size: int) -> dict[str, bytes]:
    """Sorted by target, source and kind. One whose end is no node is left out."""
    source_ids, target_ids, kind_names, files, lines, certainties = edges
    sources, targets, kinds = _known(source_ids, numbers), _known(target_ids, numbers), _numbered(kind_names, EDGE)
    order = np.argsort((targets * size + sources) * len(EDGE) + kinds, kind="stable")
    order = order[(sources[order] != NONE) & (targets[order] != NONE)]
    sources, targets, kinds = sources[order], targets[order], kinds[order]
    return {
        "targets": integers(targets),
        "sources": integers(sources),
        "edge_kinds": kinds.astype(np.uint8).tobytes(),
        "edge_files": integers(_numbered(files, paths)[order]),
        "edge_lines": integers(np.array(lines)[order]),
        "guessed": _numbered(certainties, {"resolved": 0, "guessed": 1})[order].astype(np.uint8).tobytes(),
        "incoming_starts": starts_of(targets, size),
        "outgoing_starts": starts_of(sources, size),
        "by_source": integers(np.argsort(sources, kind="stable")),
        "run_by": integers(np.flatnonzero((kinds == EDGE["overrides"]) | (kinds == EDGE["consumes"]))),
    }


def _service_links(graph: Graph) -> dict[tuple[object, ...], EdgeKind | None]:
    """A link that is no call, as to a database, becomes a reference. One that only orders a start is left out."""
    kinds: dict[tuple[object, ...], EdgeKind | None] = {}
    for source, target, kind, file, line, _ in graph.linking.shared(service_map_of).links:
        key = f"service:{source.name}", f"service:{target.name}", file, line
        kinds[key] = kinds.get(key) or (None if kind == "startup" else "requests" if kind in _CALLS else "references")
    return kinds


def _columns(rows: Sequence[tuple[Any, ...]]) -> _Columns:
    return list(zip(*rows, strict=True))


def _merged(tables: list[_Columns], width: int) -> _Columns:
    return [list(chain.from_iterable([table[column] for table in tables if table])) for column in range(width)]


def _numbered(values: Sequence[Any], numbers: Mapping[Any, int]) -> Numbers:
    return np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))


def _known(ids: Sequence[str], numbers: dict[str, int]) -> Numbers:
    return np.fromiter(map(numbers.get, ids, repeat(NONE)), np.int64, len(ids))


def _joined(texts: Sequence[str]) -> str:
    joined = SEPARATOR.join(texts)
    is_clean = joined.count(SEPARATOR) < len(texts)
    return joined if is_clean else SEPARATOR.join(text.replace(SEPARATOR, " ") for text in texts)
