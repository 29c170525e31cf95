"""The links that settings, libraries and deployment files show."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from archmate.extractors.deployment.addresses import UNKNOWN, Address, addresses_in, is_outbound, names_a_host
from archmate.extractors.deployment.config_files import LITERAL, PROXY_ROUTE
from archmate.extractors.deployment.directory import Directory, Found
from archmate.extractors.deployment.model import Link, LinkKind, Service, Setting, folder_of, is_within
from archmate.extractors.deployment.products import (
    LINK_KINDS,
    Product,
    product_named,
    product_of_image,
    product_used_by,
)
from archmate.extractors.deployment.routes import Route, routes_every_service, routes_of
from archmate.extractors.deployment.settings import ServiceSettings, settings_like, uses_config_server
from archmate.extractors.parts import Gap

_DOCKER_SOCKET = "/var/run/docker.sock"
_DATABASE_URL = r".*(?:datasource|database|db)[._]ur[il]"
_EXTERNAL_KINDS = ("database", "cache", "broker", "search", "registry", "config")


class DeclaredLinks:
    def __init__(
        self, directory: Directory, settings: ServiceSettings, names_in: Callable[[Service], set[str]]
    ) -> None:
        """`names_in` gives the names of environment variables that a service's code and settings could read."""
        self._directory, self._settings, self._names_in = directory, settings, names_in
        self.links: list[Link] = []
        self.gaps: list[Gap] = []
        self.routes: dict[Service, list[tuple[Route, Service]]] = defaultdict(list)
        """Of each gateway, with the service that each leads to."""
        for service in list(directory.services):
            self._add_routes(service)
            routed = {route.setting for route, _ in self.routes.get(service, ())}
            self.links += self.of_settings(service, (found for found in service.settings if found not in routed))
            self.links += self._of_containers(service)

    def of_settings(self, source: Service, settings: Iterable[Setting]) -> Iterator[Link]:
        """An address on this machine counts only if no other profile has a better one for that key."""
        by_key: dict[str, list[tuple[Address, Setting]]] = defaultdict(list)
        for setting in settings:
            key, value = setting[:2]
            if (":" in value or "=" in value or "$" in value or names_a_host(key)) and is_outbound(key):
                found = addresses_in(key, self._settings.fill(value, source))
                by_key[key] += [(address, setting) for address in found]
        for found_for_key in by_key.values():
            links = [
                (address, link) for address, setting in found_for_key if (link := self._link(source, address, setting))
            ]
            named = [link for address, link in links if not address.is_local]
            yield from named or (link for _, link in links)

    def implied(self, known: list[Link]) -> Iterator[Link]:
        """A client library with no address in sight means the one such product that is deployed."""
        linked = {(link.source, link.target.product) for link in known}
        explained = {(source.path, product) for source, product in linked if source.path is not None}
        for service in self._directory.services:
            for marker, place in service.markers.items():
                product = product_used_by(marker)
                if not product or (service, product.name) in linked or service.product == product.name:
                    continue
                if product.kind == "broker" and not is_within(place[0], service.path or ""):
                    continue  # a shared module's, of which code that sends or listens is better evidence
                if (service.path, product.name) in explained:
                    continue  # it is there for another service of the same program
                if self._is_shared_build(place[0], service):
                    continue
                if len(targets := self._directory.of_product(product, service)) == 1:
                    linked.add((service, product.name))
                    yield Link(service, targets[0], LINK_KINDS[product.kind], *place, "guessed")

    def _is_shared_build(self, file: str, service: Service) -> bool:
        """One build file above several programs lists the libraries of them all."""
        folder = folder_of(file)
        below = {own.path for own in self._directory.services if own.path and is_within(own.path, folder)} - {folder}
        return service.path in below and len(below) > 1 and folder not in service.includes

    def add_discovered_routes(self, known: list[Link]) -> Iterator[Link]:
        registries = defaultdict(set)
        for link in known:
            if link.kind == "discovery":
                registries[link.source].add(link.target)
        for gateway in self._directory.services:
            if not (setting := routes_every_service(gateway)) or self._lacks_settings(gateway):
                continue
            for service, own in registries.items():
                if service.kind in ("application", "auth") and own & registries.get(gateway, set()):
                    name = next(iter(service.hosts), service.name)
                    route = Route(f"/{name.lower()}", Address("lb", name), "", setting)
                    self.routes[gateway].append((route, service))
                    yield Link(gateway, service, "route", setting.file, setting.line, "guessed")

    def _lacks_settings(self, service: Service) -> bool:
        has_server = any(link.source is service and link.kind == "config" for link in self.links)
        return has_server and uses_config_server(service) and not self._settings.served.get(service)

    def unserved(self) -> Iterator[Gap]:
        reason = "the settings that its config server gives it are not in the repository"
        lacking = (service for service in self._directory.services if self._lacks_settings(service))
        return (Gap("deployment", found.file, found.line, reason, f"service:{found.name}") for found in lacking)

    def unplaced_databases(self, known: list[Link]) -> Iterator[Gap]:
        linked = {link.source for link in known if link.target.kind == "database"}
        for service in (service for service in self._directory.services if service not in linked):
            for _, setting in settings_like(service, _DATABASE_URL):
                if self._settings.fill(setting.value, service) == UNKNOWN and not setting.is_shared:
                    reason = "the address of its database is not in the repository"
                    yield Gap("deployment", setting.file, setting.line, reason, f"service:{service.name}")

    def _link(self, source: Service, address: Address, setting: Setting) -> Link | None:
        product = product_named(address.scheme) or product_named(setting.key)
        if not product and names_a_host(setting.key) and "." not in address.host:
            product = None if self._directory.named(address.host, setting.file) else product_of_image(address.host)
        if not (address.scheme or names_a_host(setting.key)) and (address.is_local or not address.port):
            product = None if address.port else product  # any word may stand before a colon
        found = self._directory.at(address, product, source, setting.file)
        stored = product or (None if found or address.scheme else _client_on_port(source, address.port))
        if found is None and stored and self._is_external(address, stored, setting):
            external = self._directory.external(address, stored, setting.file, setting.line)
            found = Found(external, "resolved" if product else "guessed")
        if found is None or found.service is source or (address.is_local and found.service.has_pages):
            return None
        target = found.service
        if source.kind == "frontend" and target.kind == "database" and not _has_client(source, target, product):
            return None
        if setting.is_shared and LINK_KINDS.get(source.kind) == "data" and not target.product:
            return None  # a store calls no application, whatever file of settings it is handed
        is_doubtful = setting.is_shared and source.is_read and not _has_client(source, target, product)
        if is_doubtful and not (setting.key.isupper() and setting.key in self._names_in(source)):
            return None
        certainty = "guessed" if setting.key == LITERAL or setting.is_shared else found.certainty
        return Link(source, target, _kind(source, target, address), setting.file, setting.line, certainty)

    def _is_external(self, address: Address, product: Product, setting: Setting) -> bool:
        is_address = product_named(address.scheme) or (names_a_host(setting.key) and setting.key != LITERAL)
        is_deployed = bool(self._directory.of_product(product)) and (address.is_local or "." not in address.host)
        return bool(is_address) and product.kind in _EXTERNAL_KINDS and not is_deployed and not setting.is_shared

    def _add_routes(self, gateway: Service) -> None:
        for route in routes_of(gateway, self._settings):
            address, (_, _, file, line, _) = route.address, route.setting
            found = self._directory.at(address, None, gateway, file)
            if found is None and (address.is_local or UNKNOWN in address.host):
                self.gaps.append(Gap("deployment", file, line, "a route whose target is not known"))
                continue
            target, certainty = found or (self._directory.external(address, None, file, line), "resolved")
            self.routes[gateway].append((route, target))
            self.links.append(Link(gateway, target, "route", file, line, certainty))
            if route.setting.key.startswith(PROXY_ROUTE) and not gateway.is_read:
                gateway.kind = "gateway"

    def _of_containers(self, service: Service) -> Iterator[Link]:
        for container in service.containers:
            named = ((self._directory.named(need.value, need.file), need) for need in container.needs)
            needed = {found.service: need for found, need in named if found}
            has_kafka = any(other.product == "kafka" for other in needed)
            for other, need in needed.items():
                if not (has_kafka and other.product == "zookeeper"):  # it waits for that on Kafka's behalf
                    yield Link(service, other, "startup", need.file, need.line, "guessed")
            if service.kind == "gateway" and "traefik" in container.image:
                for other in self._directory.services:
                    labelled = (
                        own for own in other.containers if own.route_line and own.deployment == container.deployment
                    )
                    yield from (Link(service, other, "route", own.file, own.route_line) for own in labelled)
            if service.product == "container-monitor" and _DOCKER_SOCKET in container.mounts:
                for other in self._directory.services:
                    if any(own.file == container.file for own in other.containers):
                        yield Link(service, other, "monitoring", container.file, container.line, "guessed")


def _client_on_port(source: Service, port: str) -> Product | None:
    """The product whose usual port it is, if the service has a library for it."""
    used = filter(None, map(product_used_by, source.markers))
    return next((product for product in used if port and product.port == port), None)


def _has_client(source: Service, target: Service, asked: Product | None) -> bool:
    """Whether it has a library for that product."""
    wanted = {target.product, asked.name if asked else ""} - {""}
    if target.kind == "auth" or (asked and asked.kind == "auth"):
        return any("oauth2" in marker.lower() or "keycloak" in marker for marker in source.markers)
    return any((product := product_used_by(marker)) and product.name in wanted for marker in source.markers)


def _kind(source: Service, target: Service, address: Address) -> LinkKind:
    if target.kind in LINK_KINDS:
        return LINK_KINDS[target.kind]
    if source.kind in ("gateway", "monitoring"):
        return "route" if source.kind == "gateway" else "monitoring"
    return "http" if address.scheme.startswith("http") else "address"
