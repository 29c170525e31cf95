"""The service map as a report: one link for each pair of services, the system's style, and its drawing."""

from collections import Counter, defaultdict
from typing import Literal, NamedTuple, TypeVar, get_args

from archmate.analysis.diagram import Arrow, Box, Diagram
from archmate.analysis.locations import main_files
from archmate.extractors.deployment.model import Link, LinkKind, Service, ServiceKind, folders_around
from archmate.extractors.deployment.starts import possible_starts
from archmate.extractors.deployment.system import Member, System
from archmate.extractors.parts import Certainty
from archmate.extractors.service_map import ServiceMap, service_map_of
from archmate.graph.algorithms import graph_of, strongly_connected
from archmate.graph.codebase import Codebase
from archmate.languages.facts import Edge
from archmate.languages.unsupported import unsupported_language
from archmate.phrase import Phrase

SystemStyle = Literal["services", "modular monolith", "single application", "none"]
KIND_TITLES: dict[ServiceKind, Phrase] = {
    "frontend": Phrase("frontend", "前端"),
    "gateway": Phrase("gateway", "网关"),
    "application": Phrase("application", "应用"),
    "auth": Phrase("authorization", "认证服务"),
    "database": Phrase("database", "数据库"),
    "cache": Phrase("cache", "缓存"),
    "search": Phrase("search engine", "搜索引擎"),
    "storage": Phrase("object store", "对象存储"),
    "broker": Phrase("message broker", "消息中间件"),
    "registry": Phrase("registry", "注册中心"),
    "config": Phrase("config server", "配置中心"),
    "monitoring": Phrase("monitoring", "监控"),
    "other": Phrase("other", "其他"),
}
LINK_TITLES: dict[LinkKind, str] = {
    "http": "HTTP",
    "grpc": "gRPC",
    "dubbo": "Dubbo",
    "route": Phrase("routes to", "路由"),
    "data": Phrase("data", "数据"),
    "messaging": Phrase("messages", "消息"),
    "discovery": Phrase("discovery", "服务发现"),
    "config": Phrase("settings", "配置"),
    "auth": Phrase("authorization", "认证"),
    "monitoring": Phrase("monitoring", "监控"),
    "address": Phrase("has its address", "配置了地址"),
    "startup": Phrase("starts after", "启动依赖"),
}
PLATFORM: tuple[ServiceKind, ...] = ("registry", "config", "monitoring")
"""Nearly everything is linked to these, so a drawing counts their links and leaves them out."""
_CALLS = ("http", "grpc", "dubbo")
STYLE_TITLES: dict[SystemStyle, Phrase] = {
    "services": Phrase("system of several services", "多服务系统"),
    "modular monolith": Phrase("modular monolith", "模块化单体"),
}
_MEANING = Phrase("An arrow starts at the side that opens the connection.", "箭头从发起连接的一方出发。")
_PLATFORM_FRAME = Phrase("Platform (links not drawn)", "平台（未画出连线）")
_BACKENDS = ("application", "auth")
_MIN_MODULES = 3
_MONOLITH_SHARE = 0.9


class Evidence(NamedTuple):
    file: str
    line: int


class ServiceSummary(NamedTuple):
    name: str
    aliases: list[str]
    kind: ServiceKind
    product: str
    path: str | None
    external: bool
    file: str
    line: int


class ServiceLink(NamedTuple):
    from_: str
    to: str
    kind: LinkKind
    certainty: Certainty
    evidence: list[Evidence]
    """The strongest first."""


class Summary(NamedTuple):
    style: SystemStyle
    services: list[ServiceSummary]
    links: list[ServiceLink]
    cycles: list[list[str]]
    """Of services that call each other. A link that is only guessed closes none."""


_Described = TypeVar("_Described", Service, ServiceSummary)


def summarize(found: ServiceMap) -> Summary:
    by_pair: dict[tuple[str, str], list[Link]] = defaultdict(list)
    for link in found.links:
        by_pair[link.source.name, link.target.name].append(link)
    links = [_merged(evidence) for _, evidence in sorted(by_pair.items())]
    calls = graph_of((link.from_, link.to) for link in links if link.kind in _CALLS and link.certainty == "resolved")
    kinds = list(KIND_TITLES)
    services = sorted(found.services, key=lambda service: (service.external, kinds.index(service.kind), service.name))
    cycles = sorted(members for members in strongly_connected(calls) if len(members) > 1)
    return Summary(_style(found), list(map(_summary, services)), links, cycles)


def several_services(codebase: Codebase) -> Summary | None:
    """For a report on a whole repository: None unless it is a modular monolith, or builds more than one backend."""
    aside = codebase.files.keys() - {file.path for file in main_files(codebase)}
    if not _may_be_several(codebase, aside):
        return None
    summary = summarize(codebase.graph.linking.shared(service_map_of))
    backends = {found.path for found in _backends(summary.services, codebase, aside)}
    is_wanted = len(backends) > 1 if summary.style == "services" else summary.style == "modular monolith" and backends
    return summary if is_wanted else None


def _backends(services: list[_Described], codebase: Codebase, aside: set[str]) -> list[_Described]:
    """A Dockerfile in a folder with no code and no build file only packages or builds another program."""
    known = codebase.files.keys() | {manifest.file for manifest in codebase.manifests}

    def has_code(folder: str) -> bool:
        inside = (path for path in codebase.repository.paths if folder in ("", ".") or path.startswith(f"{folder}/"))
        return any(path in known or unsupported_language(path.rpartition("/")[2]) for path in inside)

    built = (found for found in services if found.kind in _BACKENDS and found.file not in aside)
    return [found for found in built if found.path is not None and has_code(found.path)]


def _may_be_several(codebase: Codebase, aside: set[str]) -> bool:
    """False spares resolving every call, which the map needs."""
    starts = {path: found for path, found in possible_starts(codebase).items() if path not in aside}
    services = System([Member(codebase.repository, codebase.graph.linking)], starts).directory.services
    built = _backends(services, codebase, aside)
    if len({found.path for found in built}) > 1:
        return True
    modules = {manifest.folder for manifest in codebase.manifests}
    if not any(len(modules.intersection(found.includes)) >= _MIN_MODULES for found in built):
        return False
    files = {endpoint.file for endpoint in codebase.declared_routes.endpoints}
    return len({next(filter(modules.__contains__, folders_around(file)), "") for file in files}) >= _MIN_MODULES


def _summary(service: Service) -> ServiceSummary:
    path = None if service.path is None else service.path or "."
    described = service.kind, service.product, path, service.external
    return ServiceSummary(service.name, service.aliases, *described, service.file, service.line)


def _merged(links: list[Link]) -> ServiceLink:
    order = get_args(LinkKind)
    links = sorted(
        links,
        key=lambda link: (
            order.index(link.kind),
            link.certainty != "resolved",
            link.file.count("/") * (link.kind not in _CALLS),
            link.file,
            link.line,
        ),
    )
    certainty: Certainty = "resolved" if any(link.certainty == "resolved" for link in links) else "guessed"
    evidence = list(dict.fromkeys(Evidence(link.file, link.line) for link in links))
    return ServiceLink(links[0].source.name, links[0].target.name, links[0].kind, certainty, evidence)


def _style(found: ServiceMap) -> SystemStyle:
    """A modular monolith is one application that has nearly all of the endpoints, from several modules of its build."""
    built = {
        service.path: service for service in found.services if service.kind in _BACKENDS and service.path is not None
    }
    for service in (service for service in built.values() if len(service.includes) >= _MIN_MODULES):
        served = found.endpoints.of.get(service, [])
        modules = {
            next(filter(found.system.modules.__contains__, folders_around(target.file)), "") for target in served
        }
        total = len({target.id for other in built.values() for target in found.endpoints.of.get(other, ())})
        is_alone = all(
            len(found.endpoints.of.get(other, ())) < len(served) / 2 for other in built.values() if other is not service
        )
        if len(modules) >= _MIN_MODULES and len(served) >= _MONOLITH_SHARE * total and is_alone:
            return "modular monolith"
    distinct = [
        service for service in built.values() if not any(_launches(service, other, found) for other in built.values())
    ]
    return "services" if len(distinct) > 1 else "single application" if built else "none"


def _launches(service: Service, other: Service, found: ServiceMap) -> bool:
    """It packages the other application and serves just what that does, as a desktop edition would."""
    if other.path not in service.includes or service.path in other.includes:
        return False
    own, others = ({target.id for target in found.endpoints.of.get(each, ())} for each in (service, other))
    return bool(others) and own <= others


def service_diagram(name: str, summary: Summary) -> Diagram:
    platform = {service.name for service in summary.services if service.kind in PLATFORM}
    linked = Counter(end for link in summary.links for end in (link.from_, link.to))
    boxes = [_box(service, linked[service.name]) for service in summary.services]
    cycle_of = {member: number for number, cycle in enumerate(summary.cycles) for member in cycle}
    arrows = [
        Arrow(
            link.from_,
            link.to,
            _label(link),
            wrong=link.kind in _CALLS and cycle_of.get(link.from_, -1) == cycle_of.get(link.to),
            evidence=tuple(Edge(file, link.to, line) for file, line in link.evidence),
        )
        for link in summary.links
        if link.from_ not in platform and link.to not in platform
    ]
    return Diagram(Phrase("Services of {}", "{} 的服务").fill(name), boxes, arrows, meaning=_MEANING)


def _box(service: ServiceSummary, links: int) -> Box:
    what = KIND_TITLES[service.kind]
    what = Phrase("{}, external", "{}（外部）").fill(what) if service.external else what
    if service.kind not in PLATFORM:
        return Box(service.name, service.name, (what,), node=f"service:{service.name}")
    count = Phrase("linked to {}", "与 {} 个服务相连").fill(links)
    return Box(service.name, service.name, (what, count), _PLATFORM_FRAME, node=f"service:{service.name}")


def _label(link: ServiceLink) -> str:
    title = LINK_TITLES[link.kind]
    return title if link.certainty == "resolved" or link.kind == "startup" else Phrase("{}?", "{}？").fill(title)
