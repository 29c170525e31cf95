"""Links from the callers of gRPC and Dubbo interfaces to their providers."""

from collections import defaultdict
from itertools import product

from archmate.extractors.deployment.directory import Found
from archmate.extractors.deployment.model import Link, LinkKind, Service, plain_name
from archmate.extractors.deployment.settings import settings_like
from archmate.extractors.deployment.system import Member, System
from archmate.extractors.parts import Edge, Gap, file_of


class RemoteCalls:
    def __init__(self, system: System) -> None:
        self._system = system
        self.links: list[Link] = []
        self.edges: list[Edge] = []
        self.gaps: list[Gap] = []
        self._providers: dict[tuple[LinkKind, str], list[Service]] = defaultdict(list)
        self._methods: dict[tuple[LinkKind, str, str], list[str]] = defaultdict(list)
        """The ids of the providers' methods, by protocol, interface and plain name."""
        uses: list[tuple[LinkKind, str, Service, str, str, int, str]] = []
        untyped: list[tuple[list[Service], str, str, int, str]] = []
        for member in system.members:
            for file, rows in member.facts("contracts").items():
                for protocol, provides, name, node, line, method in rows:
                    if provides:
                        self._providers[protocol, name] += system.including(member.path(file))
                        self._add_methods(protocol, name, member, node)
                    elif not name:
                        untyped.append((system.including(member.path(file)), node, member.path(file), line, method))
                    else:
                        sources = system.running(member, file, node)
                        uses += [(protocol, name, source, node, member.path(file), line, method) for source in sources]
        for service in system.directory.services:
            for found, setting in settings_like(service, "dubbo:(service|reference)"):
                name = setting.value.rpartition(".")[2]
                if found[1] == "service":
                    self._providers["dubbo", name].append(service)
                else:
                    uses.append(("dubbo", name, service, "", setting.file, setting.line, ""))
        for use in uses:
            self._add(*use)
        stubs = dict.fromkeys((name, source) for protocol, name, source, *_ in uses if protocol == "grpc")
        for (name, source), (services, node, file, line, method) in product(stubs, untyped):
            if source in services and source not in self._providers.get(("grpc", name), ()):
                served = self._methods.get(("grpc", name, plain_name(method)), ())
                self.edges += [Edge(node, target, "requests", file, line, "guessed") for target in served]

    def _add_methods(self, protocol: LinkKind, name: str, member: Member, server: str) -> None:
        start = f"function:{server.removeprefix('type:')}."
        is_type = server.startswith("type:")
        for node in member.linking.code.part(file_of(server)).nodes if member.linking and is_type else ():
            if node.id.startswith(start) and {"private", "constructor"}.isdisjoint(node.tags):
                self._methods[protocol, name, plain_name(node.name)].append(node.id)

    def _add(
        self, protocol: LinkKind, name: str, source: Service, node: str, file: str, line: int, method: str
    ) -> None:
        """A call leads to the provider's method of its name, or else to the service."""
        providers = list(dict.fromkeys(self._providers.get((protocol, name), ())))
        targets = [Found(provider, "resolved" if len(providers) == 1 else "guessed") for provider in providers]
        if not targets and (protocol == "dubbo" or name in self._system.contracts):
            named = (self._system.directory.named(host, file) for host in (name, name.removesuffix("Service")))
            targets = [Found(found.service, "guessed") for found in named if found][:1]
            if not targets:
                self.gaps.append(Gap("request", file, line, f"no service is known to provide {name}", node))
        for target, certainty in targets:
            self.links.append(Link(source, target, protocol, file, line, certainty))
            ends = self._methods.get((protocol, name, plain_name(method))) or [f"service:{target.name}"]
            self.edges += [Edge(node, end, "requests", file, line, certainty) for end in ends if node]
