from collections import defaultdict
from collections.abc import Callable

from archmate.analysis.services import KIND_TITLES, LINK_TITLES, PLATFORM, ServiceLink, ServiceSummary, Summary
from archmate.extractors.gap_reasons import phrased
from archmate.functions.services import Services
from archmate.phrase import Lang, Phrase, counted, listed
from archmate.ui.blocks import Block, Bullets, Figure, Heading, Item, Line, Paragraph, Place, Styled, Table
from archmate.ui.views.coverage import coverage_blocks
from archmate.ui.views.drawings import diagram_formats

_MAX_ROWS, _MAX_GAPS = 80, 8
_LINK_HEADER = (Phrase("From", "发起方"), Phrase("To", "目标"), Phrase("Kind", "类型"), Phrase("Evidence", "依据"))
_NOTHING = Phrase(
    "No code here starts a server, and no Dockerfile, compose file, Kubernetes manifest or Helm chart was found.",
    "这里没有启动服务器的代码，也没有找到 Dockerfile、compose 文件、Kubernetes 清单或 Helm chart。",
)
_GUESSES = Phrase(
    "? marks a guess, from a library, a port, a path or the order of starting.",
    "？表示根据依赖库、端口、路径或启动顺序作出的推测。",
)


def view(result: Services) -> list[Block]:
    counts = [counted(len(result.services), "service", "个服务"), counted(len(result.links), "link", "条连接")]
    blocks: list[Block] = [Heading(Phrase("{}: {}", "{}：{}").fill(result.name, listed(counts, zh="，")), 1)]
    if result.services:
        header = (
            Phrase("Service", "服务"),
            Phrase("Kind", "类型"),
            Phrase("Built from, or declared in", "源码或声明位置"),
        )
        blocks.append(Table(header, list(map(_service_row, result.services)), _MAX_ROWS))
    else:
        blocks.append(Paragraph(_NOTHING))
    blocks += _links(result) + _topics(result) + cycle_blocks(result.cycles)
    if result.gaps:
        items = [Item([Place(gap.file, gap.line), ": ", Styled(phrased(gap.name), "dim")]) for gap in result.gaps]
        blocks += [
            Heading(Phrase("Not resolved, so links may be missing", "未能解析，可能遗漏连接")),
            Bullets(items, _MAX_GAPS),
        ]
    return blocks + [block for coverage in result.coverage.values() for block in coverage_blocks(coverage)]


FORMATS: dict[str, Callable[[Services, Lang], str]] = diagram_formats(lambda result: result.diagram)


def overview_blocks(summary: Summary) -> list[Block]:
    """For a report that leads with the services: each with those that it connects to."""
    kinds = {service.name: service.kind for service in summary.services}
    targets = defaultdict(list)
    for link in summary.links:
        if kinds[link.to] not in PLATFORM and (link.kind != "startup" or kinds[link.to] != "application"):
            targets[link.from_].append(link.to)
    external = {service.name for service in summary.services if service.external and service.kind == "application"}

    def connected(name: str) -> Phrase:
        own = [target for target in targets[name] if target not in external]
        others = len(targets[name]) - len(own)
        return listed([*own, counted(others, "external service", "个外部服务")] if others > 3 else targets[name])

    rows: list[list[Line]] = [
        [service.name, Styled(KIND_TITLES[service.kind], "dim"), connected(service.name)]
        for service in summary.services
        if service.path is not None and service.kind in ("frontend", "gateway", "application", "auth")
    ]
    header = (Phrase("Service", "服务"), Phrase("Kind", "类型"), Phrase("Connects to", "连接到"))
    rest = Phrase("`archmate services` lists all {}, with the evidence.", "`archmate services` 会列出全部 {}及其依据。")
    note = Paragraph(Styled(rest.fill(counted(len(summary.services), "service", "个服务")), "dim"))
    return [Table(header, rows, 12), *cycle_blocks(summary.cycles), note]


def cycle_blocks(cycles: list[list[str]]) -> list[Block]:
    wording = Phrase("These services call each other in a cycle: {}.", "这些服务相互调用，形成循环：{}。")
    return [Paragraph(Styled(wording.fill(listed(cycle)), "error")) for cycle in cycles]


def _service_row(service: ServiceSummary) -> list[Line]:
    notes = [KIND_TITLES[service.kind], *filter(None, [service.product])]
    notes += [Phrase("external", "外部")] if service.external else []
    place = Place(service.file, service.line, service.path or "") if service.file else service.path or ""
    return [service.name, Styled(listed(notes, zh="，"), "dim"), place]


def _links(result: Services) -> list[Block]:
    platform = {service.name for service in result.services if service.kind in PLATFORM}
    main = [link for link in result.links if platform.isdisjoint((link.from_, link.to))]
    blocks: list[Block] = []
    if main:
        blocks += [
            Heading(Phrase("Links", "连接")),
            Figure(result.diagram, in_text=False),
            Table(_LINK_HEADER, list(map(_link_row, main)), _MAX_ROWS),
        ]
        if any(link.certainty == "guessed" for link in main):
            blocks.append(Paragraph(Styled(_GUESSES, "dim")))
    others: dict[tuple[str, str], list[str]] = defaultdict(list)
    for link in result.links:
        if link.to in platform:
            others[link.to, "←"].append(link.from_)
        elif link.from_ in platform:
            others[link.from_, "→"].append(link.to)
    if others:
        rows: list[list[Line]] = [[*key, listed(names)] for key, names in sorted(others.items())]
        blocks += [Heading(Phrase("Discovery, settings and monitoring", "注册、配置与监控")), Table((), rows)]
    return blocks


def _topics(result: Services) -> list[Block]:
    users: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: {"publishes": [], "consumes": []})
    for use in result.topics:
        users[use.topic, use.broker][use.action].append(use.service)
    header = (
        Phrase("Topic", "主题"),
        Phrase("Broker", "中间件"),
        Phrase("Published by", "发布方"),
        Phrase("Consumed by", "消费方"),
    )
    unseen = Styled(Phrase("none found", "未发现"), "dim")
    rows: list[list[Line]] = [
        [*topic, *(listed(names) if names else unseen for names in ends.values())] for topic, ends in users.items()
    ]
    return [Heading(Phrase("Topics", "消息主题")), Table(header, rows, _MAX_ROWS)] if rows else []


def _link_row(link: ServiceLink) -> list[Line]:
    kind: list[str | Styled | Place] = [Styled(LINK_TITLES[link.kind], "dim"), "?" * (link.certainty == "guessed")]
    return [link.from_, link.to, kind, Place(*link.evidence[0])]
