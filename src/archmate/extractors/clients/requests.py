"""Following each HTTP request to the service, and then the endpoint, that it reaches."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from archmate.extractors.clients.matching import UNDEPLOYED, Endpoints, Target, segments_of
from archmate.extractors.clients.request import Request
from archmate.extractors.deployment.addresses import UNKNOWN, parse_url
from archmate.extractors.deployment.directory import Found
from archmate.extractors.deployment.model import Link, Service, is_within
from archmate.extractors.deployment.products import LINK_KINDS
from archmate.extractors.deployment.routes import Route
from archmate.extractors.deployment.system import Member, System
from archmate.extractors.parts import Certainty, Edge, Gap, file_of

_MAX_WRAPPERS = 3
_MAX_HOPS = 3
_PROBE = re.compile(r"/(?:health\w*|ready\w*|live\w*|ping|status|metrics|version)$")


class Call(NamedTuple):
    """A request as one service makes it."""

    request: Request
    file: str
    source: Service | None
    url: str
    found: Found | None
    """The service that its host names."""

    @property
    def place(self) -> tuple[str, int]:
        return self.file, self.request.line


def calls_of(system: System) -> list[Call]:
    calls = []
    for member in system.members:
        for file, request in _unwrapped(member):
            for source in system.running(member, file, request.function) or (None,):
                urls = [system.settings.fill(url, source) for url in request.urls]
                calls += _addressed(system, Call(request, member.path(file), source, "", None), urls)
    return calls


def _unwrapped(member: Member) -> Iterator[tuple[str, Request]]:
    """A call of a wrapper stands for the request that the wrapper makes."""
    requests = [(file, Request._make(row)) for file, rows in member.facts("requests").items() for row in rows]
    open_ended = {found.function: found for _, found in requests if not found.wrapper and found.urls[0][-1:] == UNKNOWN}
    made = {wrapper: _made_by(wrapper, open_ended, member) for wrapper in {found.wrapper for _, found in requests}}
    for file, request in requests:
        if inner := made[request.wrapper]:
            base = inner.urls[0][:-1].rstrip("/")
            urls = [url if "://" in url else f"{base}/{url.lstrip('/')}" for url in request.urls]
            yield file, request._replace(urls=urls, method=request.method or inner.method)
        elif request.wrapper and request.method:
            yield file, request._replace(is_sure=False)
        elif not request.wrapper:
            yield file, request._replace(is_base=True) if request in made.values() else request


def _made_by(function: str, open_ended: dict[str, Request], member: Member) -> Request | None:
    reached = [function] if function and member.linking else []
    for _ in range(_MAX_WRAPPERS):
        if found := next((open_ended[id] for id in reached if id in open_ended), None):
            is_whole = len(segments_of(found.urls[0].partition("://")[2] or found.urls[0])) > 3
            return None if is_whole else found
        reached = [edge.target for id in reached for edge in member.edges_in(file_of(id)) if edge.source == id]
    return None


def _addressed(system: System, call: Call, urls: list[str]) -> list[Call]:
    """Of the URLs that it can have, those that name a service go before the rest."""
    known, foreign = [], []
    for url in dict.fromkeys(urls):
        address = parse_url(url)
        if address and (found := system.directory.at(address, None, call.source, call.file)):
            known.append((address.is_local, call._replace(url=address.path, found=found)))
        elif address and not address.is_local and UNKNOWN not in address.host:
            foreign.append(address)
    if call.request.has_fallback and len(known) > 1:
        (_, stated), (_, named) = known  # a port is only a guess, which the name can confirm
        is_same = stated.found and named.found and stated.found.service is named.found.service
        return [stated._replace(found=named.found) if is_same else stated]
    if known:
        return [found for is_local, found in known if not is_local] or [found for _, found in known]
    if foreign and call.request.is_sure and call.source:
        external = system.directory.external(foreign[0], None, *call.place)
        return [call._replace(found=Found(external, "resolved"))]
    return [] if foreign else [call._replace(url=url) for url in dict.fromkeys(map(_without_host, urls))]


def _without_host(url: str) -> str:
    """A path that starts with `UNKNOWN` may have more before it."""
    if address := parse_url(url):
        return UNKNOWN + address.path
    path = url.partition("://")[2].rpartition("@")[2] if "://" in url else url
    rest = re.sub(rf"^[{UNKNOWN}:][{UNKNOWN}:\d]*", "", path)
    return path if path.startswith("/") else UNKNOWN + "/" + rest.lstrip("/")


def links_of(calls: list[Call]) -> Iterator[Link]:
    for call in calls:
        if call.source and call.found:
            target, certainty = call.found
            kind = "http" if target.is_read else LINK_KINDS.get(target.kind, "http")
            yield Link(call.source, target, kind, *call.place, certainty)


class Reached:
    """What the calls come to, once the endpoints are known."""

    def __init__(self, system: System, calls: list[Call], endpoints: Endpoints, known: list[Link]) -> None:
        self._system, self._endpoints, self._routes = system, endpoints, system.declared.routes
        self.edges: list[Edge] = []
        self.links: list[Link] = []
        """Those that only a path shows."""
        self.gaps: list[Gap] = []
        self._linked: dict[Service, list[Service]] = defaultdict(list)
        for link in known:
            self._linked[link.source].append(link.target)
        for call in calls:
            if call.found:
                self._to_service(call, *call.found)
            elif not call.request.is_base:
                self._by_path(call)
        self.edges += self._routed()

    def _to_service(self, call: Call, service: Service, certainty: Certainty) -> None:
        targets = [] if call.request.is_base else self._through(service, call.request.method, call.url, _MAX_HOPS)
        is_gateway = service.kind == "gateway"
        if is_gateway and not (targets or call.request.is_base or self._routes_for(service, call.url)):
            targets = self._behind(service, call)
            certainty = "guessed" if targets else certainty
        self._reach(call, targets, certainty)
        if is_gateway and call.source and call.source.kind == "application":  # it depends on what answers it
            self.links += [Link(call.source, found.service, "http", *call.place, certainty) for found in targets]
        if not targets:
            self.edges.append(
                Edge(call.request.function, f"service:{service.name}", "requests", *call.place, certainty)
            )
            is_unrouted = is_gateway and not self._routes_for(service, call.url)
            if (self._endpoints.of.get(service) or is_unrouted) and not call.request.is_base:
                self._gap(call, f"matches no endpoint of {service.name}")

    def _behind(self, gateway: Service, call: Call) -> list[Target]:
        """Where its routes are written as code, the one linked service with that path is a guess."""
        targets = self._endpoints.matching(call.request.method, call.url, self._linked[gateway])
        return targets if len({target.service for target in targets}) == 1 else []

    def _through(self, service: Service, method: str, path: str, hops: int) -> list[Target]:
        if own := self._endpoints.matching(method, path, [service]):
            return own
        for route, target in self._routes_for(service, path) if hops else ():
            rest = path.removeprefix(route.prefix)
            if route.forwarded is not None and (
                found := self._through(target, method, route.forwarded + rest, hops - 1)
            ):
                return found
        return []

    def _routes_for(self, gateway: Service | None, path: str) -> list[tuple[Route, Service]]:
        """The longest prefix first."""
        routes = self._routes.get(gateway, []) if gateway else []
        taking = (pair for pair in routes if f"{path}/".startswith(f"{pair[0].prefix}/"))
        return sorted(taking, key=lambda pair: -len(pair[0].prefix))

    def _by_path(self, call: Call) -> None:
        """A page asks whatever served it. Otherwise the one service with such an endpoint is a guess."""
        source, method, path = call.source, call.request.method, call.url.removeprefix(UNKNOWN)
        if set(segments_of(path)) <= {"*"}:
            self._gap(call._replace(url=""), "its URL is computed")
            return
        is_own_origin = call.url.startswith("/") or source in self._routes
        is_probe = _PROBE.search(path)  # which every service may have, so that it shows no other
        if source and (is_own_origin or is_probe) and (own := self._through(source, method, path, _MAX_HOPS)):
            self._reach(call, own if call.request.is_sure else [], "resolved" if is_own_origin else "guessed")
            return
        routed = [target for route, target in self._routes_for(source, path) if route.prefix] if is_own_origin else []
        if routed and call.request.is_sure:
            self._to_service(call._replace(url=path), routed[0], "resolved")
            return
        linked = self._linked[source] if source else []
        others = [service for service in self._system.directory.services if service is not source]
        for gateway in sorted(self._routes, key=lambda service: service not in linked):
            is_outside = gateway in linked or (source is not None and source.has_pages)
            if is_outside and (targets := self._through(gateway, method, path, _MAX_HOPS)):
                self._guess(call, targets, gateway)
                return
        rest = [source, UNDEPLOYED]
        for among, whole in ((linked, True), (others, True), (linked, False), (others, False), (rest, False)):
            targets = self._endpoints.matching(method, path, list(filter(None, among)), whole=whole)
            targets = [found for found in targets if is_within(found.file, found.service.path or "")] or targets
            services = {target.service for target in targets}
            if len({(target.path, target.file) for target in targets}) == 1:
                own = self._endpoints.of.get(source, []) if source else []
                is_clear = len({service.path for service in services}) == 1 and all(
                    found.id != targets[0].id for found in own
                )
                self._guess(call, targets, targets[0].service if is_clear else UNDEPLOYED)
            elif targets:
                self._gap(call, "matches several endpoints")
            if targets:
                return
        self._gap(call, "matches no endpoint, and its host is not known")

    def _guess(self, call: Call, targets: list[Target], service: Service) -> None:
        if call.request.is_sure or (call.source and call.source.has_pages):
            self._reach(call, targets, "guessed")
            if call.source and service is not UNDEPLOYED:
                self.links.append(Link(call.source, service, "http", *call.place, "guessed"))

    def _reach(self, call: Call, targets: list[Target], certainty: Certainty) -> None:
        certainty = certainty if len({target.method for target in targets}) == 1 else "guessed"
        self.edges += [Edge(call.request.function, found.id, "requests", *call.place, certainty) for found in targets]

    def _gap(self, call: Call, reason: str) -> None:
        if call.request.is_sure:
            self.gaps.append(Gap("request", *call.place, f"{_shown(call)} {reason}".strip(), call.request.function))

    def _routed(self) -> Iterator[Edge]:
        """From a gateway to each endpoint that a route exposes."""
        for gateway, routes in self._routes.items():
            for route, service in routes:
                for target in self._endpoints.of.get(service, ()) if route.forwarded is not None else ():
                    if f"{target.path}/".startswith(f"{route.forwarded}/"):
                        yield Edge(f"service:{gateway.name}", target.id, "requests", *route.setting[2:4])


def _shown(call: Call) -> str:
    """Only segments that are plain words, since a path can hold a token."""
    parts = [
        part if (part.replace("-", "").replace("_", "").isalpha() and len(part) < 20) or len(part) < 4 else "*"
        for part in segments_of(call.url.removeprefix(UNKNOWN))
    ]
    return f"{call.request.method} /{'/'.join(parts)}".strip() if call.url else ""
