"""The part of a check's report that `--since` adds: a review of the change."""

from collections.abc import Iterator, Sequence

from archmate.analysis.coupling import Link
from archmate.analysis.diagram import Arrow, Box, Diagram
from archmate.analysis.report import ChangedMessage, ChangedRoute, Changes, Reached, Report, RuntimeUse
from archmate.extractors.http.endpoint import ChangedEndpoint, Endpoint
from archmate.languages.facts import Edge
from archmate.phrase import Phrase, counted, listed
from archmate.ui.blocks import Block, Bullets, Figure, Heading, Item, Line, Paragraph, Place, Styled

_SHOWN, _NAMED, _MAX_ARROWS = 20, 5, 30
_UNCHANGED = {
    "layers": Phrase("no new dependency between layers", "层之间没有新增依赖"),
    "modules": Phrase("no new dependency between modules", "模块之间没有新增依赖"),
    "cycles": Phrase("no new cycle between modules", "模块之间没有新增循环"),
    "endpoints": Phrase("no endpoint added or removed", "没有新增或删除接口"),
    "services": Phrase("no new call found between services", "未发现服务之间新增调用"),
    "tables": Phrase("no new table write found", "未发现新增的写表操作"),
}
_ASPECTS = {
    "access": Phrase("access", "访问"),
    "status_codes": Phrase("status codes", "状态码"),
    "request_type": Phrase("request", "请求"),
    "response_type": Phrase("response", "响应"),
    "authentication": Phrase("authentication", "认证"),
}
_ACCESS = {
    "protected": Phrase(" (protected)", "（受保护）"),
    "open": Phrase(" (open to anonymous callers)", "（允许匿名调用）"),
    "unknown": Phrase(" (access unknown)", "（访问权限未知）"),
}
_NEW, _REMOVED = Phrase("new", "新增"), Phrase("removed", "删除")
_TOPIC_CHANGES = {
    ("publishes", True): Phrase("{} now publishes {}", "{} 开始发布 {}"),
    ("publishes", False): Phrase("{} is no longer seen to publish {}", "不再能看到 {} 发布 {}"),
    ("consumes", True): Phrase("{} now consumes {}", "{} 开始消费 {}"),
    ("consumes", False): Phrase("{} is no longer seen to consume {}", "不再能看到 {} 消费 {}"),
}
_OTHER_END = {"publishes": Phrase("consumed by {}", "消费方：{}"), "consumes": Phrase("published by {}", "发布方：{}")}
_ABOUT_THE_CHANGE = ("breaking-change", "open-write", "service-call")


def change_blocks(changes: Changes) -> Iterator[Block]:
    between_layers = changes.new_dependencies if "layers" in changes.compared else []
    sections = {
        Phrase("Fixed", "已修复"): [
            Item([f"{finding.rule} ", Place(finding.file)], [finding.message]) for finding in changes.fixed
        ],
        Phrase("New dependencies between layers", "层之间新增的依赖"): list(map(_link, between_layers)),
        Phrase("Dependencies between modules", "模块之间的依赖"): [
            *map(_link, changes.new_module_dependencies),
            *(Item([_REMOVED, f": {link.from_} -> {link.to}"]) for link in changes.removed_module_dependencies),
        ],
        Phrase("New cycles between modules", "新增的模块间循环"): [
            Item(listed(members), _uses([link.edges[0] for link in closing])) for members, closing in changes.new_cycles
        ],
        Phrase("Calls between services", "服务之间的调用"): [
            *(Item([_NEW, f": {use.from_} -> {use.to}  ", Place(*use[2:])]) for use in changes.new_service_calls),
            *(Item([_REMOVED, f": {use.from_} -> {use.to}"]) for use in changes.removed_service_calls),
        ],
        Phrase("New cycles between services", "新增的服务间循环"): [
            Item(listed(members)) for members in changes.new_service_cycles
        ],
        Phrase("Topics", "消息主题"): list(map(_message, changes.changed_messages)),
        Phrase("Gateway routes", "网关路由"): list(map(_route, changes.changed_gateway_routes)),
        Phrase("Endpoints added", "新增的接口"): [
            Item(_placed(endpoint, _ACCESS[endpoint.access])) for endpoint in changes.added_endpoints
        ],
        Phrase("Endpoints removed", "删除的接口"): [
            Item(f"{endpoint.method} {endpoint.path}") for endpoint in changes.removed_endpoints
        ],
        Phrase("Endpoints changed", "变更的接口"): list(map(_changed, changes.changed_endpoints)),
        Phrase("Table writes", "写表操作"): [
            *(Item([_NEW, f": {use.to}  ", Place(*use[2:])]) for use in changes.new_table_writes),
            *(Item([_REMOVED, f": {use.to}  ", Place(use.file)]) for use in changes.removed_table_writes),
        ],
    }
    for title, items in sections.items():
        if items:
            yield Heading(Phrase("{} since {}", "{}（相对于 {}）").fill(title, changes.ref))
            yield Bullets(items, _SHOWN)
    if not any(sections.values()):
        unchanged = listed([_UNCHANGED[name] for name in changes.compared], ", ", "，")
        yield Paragraph(Phrase("Since {}: {}.", "相对于 {}：{}。").fill(changes.ref, unchanged))
    if changes.reaches:
        yield from _reach_blocks(changes.reaches)


def gap_blocks(report: Report) -> Iterator[Block]:
    """Those that concern the change are spelt out, and the others only counted."""
    unchecked, coverage = report.unchecked, report.coverage
    items = [Item([rule, ": ", reason]) for rule, reason in unchecked if rule in _ABOUT_THE_CHANGE]
    others = list(dict.fromkeys(rule for rule, _ in unchecked if rule not in _ABOUT_THE_CHANGE))
    counts = [Phrase("not checked in full: {}", "未完整检查：{}").fill(listed(others))] if others else []
    for things, noun, zh, plural in (
        (coverage.unresolved_routes, "unresolved route", "条路由未能解析", ""),
        (coverage.stale, "baseline entry to prune", "条基线记录可以清理", "baseline entries to prune"),
        (coverage.unused_allowances, "idle allow comment", "条 allow 注释没有起作用", ""),
    ):
        counts += [counted(len(things), noun, zh, plural)] if things else []
    if items:
        yield Heading(Phrase("Not checked", "未检查"))
        yield Bullets(items, _NAMED)
    if counts:
        said = Phrase("Also, {}. A check without --since has the details.", "另外，{}。不带 --since 可查看详情。")
        yield Paragraph(Styled(said.fill(listed(counts, "; ", "；")), "dim"))


def difference_figures(report: Report) -> list[Block]:
    """Only the arrows that the change adds or removes. One that breaks a rule is red."""
    assert report.since
    changes, broken = report.since, {(finding.file, finding.line) for finding in report.findings}
    frames = {
        "module": Phrase("Modules", "模块"),
        "layer": Phrase("Layers", "分层"),
        "service": Phrase("Services", "服务"),
    }
    found: list[tuple[str, Phrase, Sequence[Link | RuntimeUse]]] = [
        ("module", _NEW, changes.new_module_dependencies),
        ("module", _REMOVED, changes.removed_module_dependencies),
        ("layer", _NEW, changes.new_dependencies if "layers" in changes.compared else []),
        ("service", _NEW, changes.new_service_calls),
        ("service", _REMOVED, changes.removed_service_calls),
    ]
    boxes: dict[str, Box] = {}
    arrows = []
    for kind, label, link in [(kind, label, link) for kind, label, links in found for link in links][:_MAX_ARROWS]:
        places = [(edge.source, edge.line) for edge in link.edges] if isinstance(link, Link) else [link[2:]]
        boxes |= {f"{kind} {name}": Box(f"{kind} {name}", name, group=frames[kind]) for name in (link.from_, link.to)}
        wrong = label is _NEW and not broken.isdisjoint(places)
        arrows.append(Arrow(f"{kind} {link.from_}", f"{kind} {link.to}", label, wrong=wrong))
    return [Figure(Diagram(Phrase("What changes", "变化"), list(boxes.values()), arrows))] if arrows else []


def _reach_blocks(reached: Reached) -> Iterator[Block]:
    kinds = (
        (reached.services, "service", "个服务"),
        (reached.endpoints, "endpoint", "个接口"),
        (reached.jobs, "job", "个任务"),
    )
    if items := [
        Item([counted(len(names), noun, zh), ": ", listed([*names[:_NAMED], *(["..."] if names[_NAMED:] else [])])])
        for names, noun, zh in kinds
        if names
    ]:
        files = counted(reached.files, "file", "个文件")
        yield Heading(Phrase("What the change to {} reaches", "改动的 {}会影响到").fill(files))
        yield Bullets(items)


def _message(change: ChangedMessage) -> Item:
    said, other_end = _TOPIC_CHANGES[change.action, change.is_new], _OTHER_END[change.action]
    notes: list[Line] = [[other_end.fill(use.from_ or use.file), "  ", Place(*use[2:])] for use in change.others]
    place = Place(change.file, change.line if change.is_new else 0)
    return Item([said.fill(change.service or Phrase("The code", "代码"), change.topic), "  ", place], notes)


def _route(change: ChangedRoute) -> Item:
    old, new = change.old_filters, change.new_filters
    state = _NEW if old is None else _REMOVED if new is None else Phrase("changed", "变更")
    shown = [listed(names) or Phrase("none", "无") for names in (old, new) if names is not None]
    note = Phrase("filters: {}", "过滤器：{}").fill(listed(shown, " -> ", " -> "))
    if old == new:
        note = Phrase("the arguments of its filters differ: {}", "过滤器的参数有变：{}").fill(shown[0])
    notes: list[Line] = [note]
    if lost := [name for name in old or () if new is not None and name not in new]:
        said = Phrase("It has lost {}. Was that what protected {}?", "少了 {}。{} 是否靠它保护？")
        notes.append(Styled(said.fill(listed(lost), change.service), "error"))
    place = Place(change.file, 0 if new is None else change.line)
    return Item([state, f": {change.gateway} {change.prefix} -> {change.service}  ", place], notes)


def _link(link: Link) -> Item:
    return Item([_NEW, f": {link.from_} -> {link.to}, ", counted(len(link.edges), "use", "处使用")], _uses(link.edges))


def _uses(edges: list[Edge]) -> list[Line]:
    return [[Place(edge.source, edge.line), f" -> {edge.target}"] for edge in edges[:3]]


def _placed(endpoint: Endpoint, remark: str = "") -> Line:
    return [f"{endpoint.method} {endpoint.path}", remark, "  ", Place(endpoint.file, endpoint.line)]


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
