"""Turning the whole graph into the columns that `PackedGraph` reads."""

import marshal
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

from archmate.extractors.parts import EdgeKind, Node
from archmate.extractors.service_map import service_map_of
from archmate.graph.code_graph import EDGE_KINDS, NODE_KINDS, Graph
from archmate.graph.columns import FILE_MARK, NONE, ROLES, SEPARATOR, integers, starts_of
from archmate.languages.registry import LANGUAGES, load
from archmate.scanning.sources import Sources

_CALLS = ("route", "http", "grpc", "dubbo", "address", "auth")
_IN_A_FILE = frozenset({"file", "type", "function", "endpoint", "job", "entity"})


def pack(graph: Graph) -> dict[str, Any]:
    sources = graph.linking.sources
    sources.inputs.read_everything()
    graph.linking.expect_all()
    blocks: dict[str, list[Node]] = {path: [] for path in sources.files}
    nodes: list[Node] = []
    for node in sorted(graph.nodes(), key=lambda node: node.kind != "file"):
        (blocks.get(node.file, nodes) if node.kind in _IN_A_FILE else nodes).append(node)
    starts = list(accumulate(map(len, blocks.values()), initial=len(nodes)))
    nodes += [node for block in blocks.values() for node in block]
    numbers = {node.id: number for number, node in enumerate(nodes)}
    paths = _Numbering(blocks)
    tags = _Numbering(())
    columns: dict[str, Any] = {
        "blocks": integers(starts),
        "ids": _joined(node.id.replace(node.file, FILE_MARK, 1) if node.file else node.id for node in nodes),
        "names": _joined(node.name for node in nodes),
        "kinds": bytes(NODE_KINDS.index(node.kind) for node in nodes),
        "roles": bytes(ROLES.index(node.role) for node in nodes),
        "files": integers(paths[node.file] for node in nodes),
        "lines": integers(node.line for node in nodes),
        "end_lines": integers(node.end_line for node in nodes),
        "parents": integers(numbers.get(node.parent, NONE) for node in nodes),
        "owners": integers(numbers.get(owner, NONE) for owner in _owners(nodes, sources)),
        "tags": integers(tags[node.tags] for node in nodes),
        "details": marshal.dumps({number: node.details for number, node in enumerate(nodes) if node.details}),
        "gaps": marshal.dumps([(*gap, numbers.get(gap.node, NONE)) for gap in graph.gaps()]),
    }
    columns |= _edge_columns(graph, numbers, paths, len(nodes))
    return columns | {"paths": _joined(paths), "tag_sets": marshal.dumps(list(tags))}


class _Numbering(dict[Any, int]):
    def __init__(self, first: Iterable[Any]) -> None:
        super().__init__((key, number) for number, key in enumerate(first))

    def __missing__(self, key: Any) -> int:
        self[key] = len(self)
        return self[key]


def _owners(nodes: list[Node], sources: Sources) -> Iterator[str]:
    """The type that each node is a member of. Where a package is one scope, it may be in another file."""
    languages = {file.language for file in sources.files.values()}
    spread = {name for name in languages if load(LANGUAGES[name].package, "traits").TRAITS.package_scope}
    types = {(node.file.rpartition("/")[0], node.name): node.id for node in nodes if node.kind == "type"}
    for node in nodes:
        if node.parent.startswith("type:"):
            yield node.parent
        elif node.kind == "function" and sources.files[node.file].language in spread:
            yield types.get((node.file.rpartition("/")[0], node.qualified.rpartition(".")[0]), "")
        else:
            yield ""


def _edge_columns(graph: Graph, numbers: dict[str, int], paths: _Numbering, size: int) -> dict[str, bytes]:
    """Sorted by target."""
    kinds = {kind: number for number, kind in enumerate(EDGE_KINDS)}
    links = _service_links(graph)
    edges = (
        edge._replace(kind=kind) if edge.kind == "requests" else edge
        for edge in graph.edges(*set(EDGE_KINDS) - {"contains"})
        if (kind := links.get((*edge[:2], *edge[3:5]), "requests") if edge.kind == "requests" else edge.kind)
    )
    rows = sorted(
        {
            (numbers[target], numbers[source], kinds[kind], paths[file], line, certainty == "guessed")
            for source, target, kind, file, line, certainty in edges
            if source in numbers and target in numbers
        }
    )
    targets, sources, edge_kinds, files, lines, guessed = list(zip(*rows, strict=True)) or [()] * 6
    onward = [edge for edge, kind in enumerate(edge_kinds) if kind in (kinds["overrides"], kinds["consumes"])]
    return {
        "targets": integers(targets),
        "sources": integers(sources),
        "edge_kinds": bytes(edge_kinds),
        "edge_files": integers(files),
        "edge_lines": integers(lines),
        "guessed": bytes(guessed),
        "incoming_starts": starts_of(targets, size),
        "outgoing_starts": starts_of(sources, size),
        "by_source": integers(sorted(range(len(rows)), key=sources.__getitem__)),
        "run_by": integers(onward),
    }


def _service_links(graph: Graph) -> dict[tuple[object, ...], EdgeKind | None]:
    """A link that is no call, as to a database, becomes a reference. One that only orders a start is left out."""
    kinds: dict[tuple[object, ...], EdgeKind | None] = {}
    for source, target, kind, file, line, _ in graph.linking.shared(service_map_of).links:
        key = f"service:{source.name}", f"service:{target.name}", file, line
        kinds[key] = kinds.get(key) or (None if kind == "startup" else "requests" if kind in _CALLS else "references")
    return kinds


def _joined(texts: Iterable[str]) -> str:
    return SEPARATOR.join(text.replace(SEPARATOR, " ") for text in texts)
