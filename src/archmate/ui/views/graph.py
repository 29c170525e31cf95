from collections.abc import Iterator

from archmate.functions.graph import CodeGraph
from archmate.functions.results import plain
from archmate.phrase import Lang, Phrase, counted
from archmate.ui.blocks import Block, Heading, Table
from archmate.ui.views.coverage import coverage_blocks

_COUNT = Phrase("Count", "数量")


def view(result: CodeGraph) -> list[Block]:
    nodes, edges = sum(result.nodes.values()), sum(result.edges.values())
    title = Phrase("{}: {}, {}", "{}：{}，{}").fill(
        result.name, counted(nodes, "node", "个节点"), counted(edges, "edge", "条边")
    )
    blocks: list[Block] = [Heading(title)]
    for label, counts in (
        (Phrase("Node", "节点"), result.nodes),
        (Phrase("Edge", "边"), result.edges),
        (Phrase("Unresolved", "未能解析"), result.gaps),
    ):
        if counts:
            blocks.append(Table([label, _COUNT], [[kind, f"{count:,}"] for kind, count in counts.items()]))
    return blocks + coverage_blocks(result.coverage)


def _json(result: CodeGraph, lang: Lang) -> str:
    """Written row by row, since a large graph would take several times its size as one document."""
    from msgspec.json import encode

    def listed(rows: Iterator[dict[str, object]]) -> bytes:
        return b",".join(map(encode, rows))

    graph = result.graph
    nodes = listed(
        {name: value for name, value in node._asdict().items() if value is not None} for node in graph.nodes()
    )
    edges = listed(
        {"from": source, "to": target, "kind": kind, "file": file, "line": line, "certainty": certainty}
        for source, target, kind, file, line, certainty in graph.edges()
    )
    coverage = plain(result.coverage, lang) | {"gaps": [gap._asdict() for gap in graph.gaps()]}
    return (b'{"nodes":[%b],"edges":[%b],"coverage":%b}' % (nodes, edges, encode(coverage))).decode()


FORMATS = {"json": _json}
