"""The gateways in front of a repository's services. Their filters are named and compared, but not judged."""

import re
from collections.abc import Collection, Iterator, Mapping
from hashlib import sha256
from typing import Any, NamedTuple

from archmate.analysis.queries.answer import Caveat
from archmate.analysis.report import ChangedRoute
from archmate.extractors.deployment.model import Service, Setting
from archmate.extractors.deployment.ownership import is_included
from archmate.extractors.deployment.starts import possible_starts
from archmate.extractors.deployment.system import Member, System
from archmate.graph.codebase import Codebase
from archmate.phrase import Phrase, counted, listed

_NAMES_A_FILTER = re.compile(r"(?i)filters(?:[.\[]\d+\]?)?(?:\.name)?$")
_NOT_JUDGED = Phrase(
    "Open means by the service's own code. The gateway {0} may protect {1} of {2}: its filters{3} were not judged.",
    "公开仅指服务自身的代码。网关 {0} 可能保护 {2} 的 {1}：未判断其过滤器{3}。",
)


class Front(NamedTuple):
    """A way from a gateway to a service."""

    gateway: str
    service: str
    prefix: str | None
    """None if the gateway's routes to it are not known."""
    file: str
    line: int
    filters: list[str]
    digest: str
    """Of the filters with their arguments, which may be secret."""
    includes: list[str]
    excludes: list[str]


def fronts_of(codebase: Codebase) -> list[Front]:
    """No call is resolved for them."""

    def find() -> list[tuple[Any, ...]]:
        codebase.inputs.read_everything()
        system = System([Member(codebase.repository, codebase.graph.linking)], possible_starts(codebase))
        return list(map(tuple, _fronts(system)))

    return list(map(Front._make, codebase.inputs.derive("gateways", find)))


def unjudged_gateways(codebase: Codebase, files: Collection[str]) -> list[Caveat]:
    """`files` has the file of each open endpoint."""
    by_gateway: dict[str, list[Front]] = {}
    behind: dict[str, set[str]] = {}
    for front in fronts_of(codebase) if files else ():
        if own := {file for file in set(files) if is_included(file, front.includes, front.excludes)}:
            by_gateway.setdefault(front.gateway, []).append(front)
            behind.setdefault(front.gateway, set()).update(own)
    caveats = []
    for gateway, fronts in by_gateway.items():
        endpoints = counted(sum(file in behind[gateway] for file in files), "open endpoint", "个公开接口")
        services = listed(dict.fromkeys(front.service for front in fronts))
        names = dict.fromkeys(name for front in fronts for name in front.filters)
        named = Phrase(" ({})", "（{}）").fill(listed(names)) if names else ""
        caveats.append(Caveat(_NOT_JUDGED.fill(gateway, endpoints, services, named), fronts[0].file, fronts[0].line))
    return caveats


def changed_routes(before: Codebase | None, now: Codebase, renames: Mapping[str, str]) -> list[ChangedRoute]:
    old = [front._replace(file=renames.get(front.file, front.file)) for front in (fronts_of(before) if before else ())]
    new = fronts_of(now)

    def only_in(fronts: list[Front], others: list[Front]) -> dict[tuple[str, str, str], Front]:
        known = {(front.file, front.prefix, front.service, front.digest) for front in others}
        return {
            (front.file, front.prefix, front.service): front
            for front in fronts
            if front.prefix is not None and (front.file, front.prefix, front.service, front.digest) not in known
        }

    gone, added = only_in(old, new), only_in(new, old)
    return [
        ChangedRoute(
            front.gateway,
            key[1] or "/",
            front.service,
            front.file,
            front.line,
            gone[key].filters if key in gone else None,
            added[key].filters if key in added else None,
        )
        for key, front in (gone | added).items()
    ]


def _fronts(system: System) -> Iterator[Front]:
    declared = system.declared
    links = [*declared.links, *declared.implied(declared.links)]
    links += declared.add_discovered_routes(links)
    for gateway in (service for service in system.directory.services if service.kind == "gateway"):
        routes = declared.routes.get(gateway, [])
        for route, service in routes:
            yield _front(gateway, service, route.prefix, route.setting.file, route.setting.line, route.filters)
        linked = {link.target for link in links if link.source is gateway and link.kind == "route"}
        if not linked and gateway.product != "proxy":  # its routes are not read, so it may front anything
            linked = {service for service in system.directory.services if service.kind == "application"}
        for service in sorted(linked.difference(service for _, service in routes), key=lambda found: found.name):
            yield _front(gateway, service, None, gateway.file, gateway.line)


def _front(
    gateway: Service, service: Service, prefix: str | None, file: str, line: int, filters: tuple[Setting, ...] = ()
) -> Front:
    names = [setting.value.partition("=")[0] for setting in filters if _NAMES_A_FILTER.search(setting.key)]
    digest = sha256(repr([setting.value for setting in filters]).encode()).hexdigest()
    return Front(gateway.name, service.name, prefix, file, line, names, digest, service.includes, service.excludes)
