"""The service map: services, and the links between them from settings and from code."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

from archmate.extractors.clients.matching import UNDEPLOYED, Endpoints, Target
from archmate.extractors.clients.remote_calls import RemoteCalls
from archmate.extractors.clients.requests import Reached, calls_of, links_of
from archmate.extractors.deployment.addresses import UNKNOWN, Address
from archmate.extractors.deployment.model import Link, Service, Setting
from archmate.extractors.deployment.products import PRODUCTS
from archmate.extractors.deployment.system import Member, System, system_of
from archmate.extractors.linking import Linking
from archmate.extractors.messaging.messages import IN_PROCESS, Message
from archmate.extractors.parts import Certainty, Gap, Node, Part

_CONTEXT_PATH = "${server.servlet.context-path:${server.context-path:}}"


class TopicUse(NamedTuple):
    broker: str
    topic: str
    action: str
    """`publishes` or `consumes`."""
    service: str
    """Empty if no service includes the code."""
    file: str
    line: int


class ServiceMap:
    """Only `reached`, `links` and `gaps` need the endpoints."""

    def __init__(self, system: System) -> None:
        self.system = system
        declared = system.declared
        self._calls = calls_of(system)
        self.remote = RemoteCalls(system)
        known = [*declared.links, *links_of(self._calls), *self.remote.links, *self._connections(), *self._brokers()]
        known += self._direct_messages(known)
        known += declared.implied([link for link in known if link.kind != "startup"])
        known += declared.add_discovered_routes(known)
        self._known = known
        self.services = sorted(system.directory.services, key=lambda service: service.name)

    @cached_property
    def reached(self) -> Reached:
        is_needed = self._calls or self.system.declared.routes
        return Reached(self.system, self._calls, self.endpoints if is_needed else Endpoints(()), self._known)

    @cached_property
    def endpoints(self) -> Endpoints:
        return Endpoints(self._targets())

    def _targets(self) -> Iterator[Target]:
        """A config server or a container may put a service's endpoints under a path."""
        system = self.system
        bases = {service: system.settings.fill(_CONTEXT_PATH, service).rstrip("/") for service in self.services}
        for member in system.members:
            for node in member.linking.part("endpoints").nodes if member.linking else ():
                (method, _, path), file = node.name.partition(" "), member.path(node.file)
                for service in system.including(file) or [UNDEPLOYED]:
                    base = bases.get(service, "")
                    yield Target(
                        node.id, method, path if f"{path}/".startswith(f"{base}/") else base + path, file, service
                    )

    @property
    def links(self) -> list[Link]:
        return [link for link in dict.fromkeys(self._known + self.reached.links) if link.source is not link.target]

    @property
    def deployment_gaps(self) -> list[Gap]:
        declared = self.system.declared
        return [*self.system.gaps, *declared.gaps, *declared.unserved(), *declared.unplaced_databases(self._known)]

    @property
    def request_gaps(self) -> list[Gap]:
        return list(dict.fromkeys(self.reached.gaps + self.remote.gaps))

    def _connections(self) -> Iterator[Link]:
        system = self.system
        for member in system.members:
            for file, rows in member.facts("connections").items():
                for key, value, node, line in rows:
                    for source in system.running(member, file, node):
                        yield from system.declared.of_settings(source, [Setting(key, value, member.path(file), line)])

    def _direct_messages(self, known: list[Link]) -> list[Link]:
        """With no broker between them, Nest's clients connect to the services that handle their patterns."""
        system, sent, handling = self.system, [], defaultdict(list)
        brokered = {link.source for link in known if link.target.kind in ("broker", "cache")}
        for member in system.members:
            for file, rows in member.facts("messages").items():
                for message in (found for found in map(Message._make, rows) if found.broker == "nest"):
                    for service, topic in product(system.including(member.path(file)), message.topics):
                        if message.action == "publishes":
                            sent.append((service, topic, member.path(file), message.line))
                        elif UNKNOWN not in topic:
                            handling[topic].append(service)
        return [
            Link(source, target, "messaging", file, line)
            for source, topic, file, line in sent
            for target in handling[topic]
            if source not in brokered or target not in brokered
        ]

    def _brokers(self) -> Iterator[Link]:
        """Sending or listening shows a link to the broker that the service's settings name, or to the only one.

        Where none is deployed, services that use one product must meet at an external broker.
        """
        system, uses = self.system, defaultdict[str, list[tuple[Service, str, int]]](list)
        for member in system.members:
            for file, rows in member.facts("messages").items():
                for message in (found for found in map(Message._make, rows) if found.broker in PRODUCTS):
                    sources = self._running(member, file, message.function, message.action)
                    uses[message.broker] += [(source, member.path(file), message.line) for source in sources]
        for name, places in uses.items():
            known = system.directory.of_product(PRODUCTS[name])
            if not known and len({source for source, *_ in places}) > 1:
                known = [service for service in system.directory.services if service.product == name]
                known = known or [system.directory.external(Address("", UNKNOWN), PRODUCTS[name], *places[0][1:])]
            for source, file, line in places:
                linked = [link.target for link in system.declared.links if link.source is source]
                brokers = [target for target in linked if target.product == name]
                for broker in brokers[:1] or (known if len(known) == 1 else ()):
                    certainty: Certainty = "resolved" if brokers else "guessed"
                    yield Link(source, broker, "messaging", file, line, certainty)

    def topic_uses(self) -> list[TopicUse]:
        """Without the events that stay inside a process."""
        uses = []
        for member in self.system.members:
            for edge in member.linking.part("messages").edges if member.linking else ():
                if edge.kind in ("publishes", "consumes") and not edge.target.startswith(f"topic:{IN_PROCESS}:"):
                    _, broker, topic = edge.target.split(":", 2)
                    services = self._running(member, edge.file, edge.source, edge.kind)
                    place = member.path(edge.file), edge.line
                    names = [service.name for service in services] or [""]
                    uses += [TopicUse(broker, topic, edge.kind, name, *place) for name in names]
        return list({use[:4]: use for use in sorted(uses, reverse=True)}.values())[::-1]

    def _running(self, member: Member, file: str, function: str, action: str) -> list[Service]:
        """A listener runs wherever it is included, and code that sends only where it is called."""
        if action == "publishes":
            return self.system.running(member, file, function)
        return self.system.including(member.path(file))


def service_map_of(linking: Linking) -> ServiceMap:
    return ServiceMap(linking.shared(system_of))


def prepare(linking: Linking) -> None:
    Member(linking.sources.repository, linking).declared()


def link(linking: Linking) -> Part:
    found = linking.shared(service_map_of)
    return Part([_node(service) for service in found.services], [], found.deployment_gaps)


def _node(service: Service) -> Node:
    details = {
        "aliases": service.aliases,
        "kind": service.kind,
        "product": service.product,
        "path": None if service.path is None else service.path or ".",
        "external": service.external,
        "includes": service.includes,
        "excludes": service.excludes,
    }
    return Node(f"service:{service.name}", "service", service.name, service.file, service.line, details=details)
