"""The part of a check's report that `--since` adds."""

from collections.abc import Iterator

from archmate.analysis.report import Changes
from archmate.extractors.http.endpoint import ChangedEndpoint, Endpoint
from archmate.languages.facts import Edge
from archmate.phrase import Phrase, counted, listed
from archmate.ui.blocks import Block, Bullets, Heading, Item, Line, Paragraph, Place

_SHOWN = 20
_UNCHANGED = {
    "layers": Phrase("no new dependency between layers", "层之间没有新增依赖"),
    "modules": Phrase("no new dependency between modules", "模块之间没有新增依赖"),
    "cycles": Phrase("no new cycle between modules", "模块之间没有新增循环"),
    "endpoints": Phrase("no change to the endpoints that were found", "已找到的接口没有变化"),
}
_ASPECTS = {
    "status_codes": Phrase("status codes", "状态码"),
    "request_type": Phrase("request", "请求"),
    "response_type": Phrase("response", "响应"),
    "authentication": Phrase("authentication", "认证"),
}


def change_blocks(changes: Changes) -> Iterator[Block]:
    sections = {
        Phrase("Fixed", "已修复"): [
            Item([f"{finding.rule} ", Place(finding.file)], [finding.message]) for finding in changes.fixed
        ],
        Phrase("New dependencies", "新增的依赖"): [
            Item([f"{source} -> {target}, ", counted(len(edges), "use", "处使用")], _uses(edges))
            for source, target, edges in changes.new_dependencies
        ],
        Phrase("New cycles between modules", "新增的模块间循环"): [
            Item(listed(members), _uses([link.edges[0] for link in closing])) for members, closing in changes.new_cycles
        ],
        Phrase("Endpoints added", "新增的接口"): [Item(_placed(endpoint)) for endpoint in changes.added_endpoints],
        Phrase("Endpoints removed", "删除的接口"): [
            Item(f"{endpoint.method} {endpoint.path}") for endpoint in changes.removed_endpoints
        ],
        Phrase("Endpoints changed", "变更的接口"): list(map(_changed, changes.changed_endpoints)),
    }
    for title, items in sections.items():
        if items:
            yield Heading(Phrase("{} since {}", "{}（相对于 {}）").fill(title, changes.ref))
            yield Bullets(items, _SHOWN)
    if not any(sections.values()):
        unchanged = listed([_UNCHANGED[name] for name in changes.compared], ", ", "，")
        yield Paragraph(Phrase("Since {}: {}.", "相对于 {}：{}。").fill(changes.ref, unchanged))


def _uses(edges: list[Edge]) -> list[Line]:
    return [[Place(edge.source, edge.line), f" -> {edge.target}"] for edge in edges[:3]]


def _placed(endpoint: Endpoint) -> Line:
    return [f"{endpoint.method} {endpoint.path}  ", Place(endpoint.file, endpoint.line)]


def _changed(change: ChangedEndpoint) -> Item:
    def shown(value: str | tuple[object, ...]) -> str:
        return (value if isinstance(value, str) else listed(map(str, value))) or Phrase("none", "无")

    notes = [
        Phrase("{}: {} -> {}", "{}：{} -> {}").fill(
            _ASPECTS[name], *(shown(getattr(endpoint, name)) for endpoint in change[:2])
        )
        for name in change.aspects
    ]
    return Item(_placed(change.now), notes)
