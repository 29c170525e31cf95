"""Links from the callers of gRPC and Dubbo interfaces to their providers."""

from collections import defaultdict

from archmate.extractors.deployment.directory import Found
from archmate.extractors.deployment.model import Link, LinkKind, Service
from archmate.extractors.deployment.settings import settings_like
from archmate.extractors.deployment.system import System
from archmate.extractors.parts import Edge, Gap


class RemoteCalls:
    def __init__(self, system: System) -> None:
        self._system = system
        self.links: list[Link] = []
        self.edges: list[Edge] = []
        self.gaps: list[Gap] = []
        self._providers: dict[tuple[LinkKind, str], list[Service]] = defaultdict(list)
        uses: list[tuple[LinkKind, str, Service, str, str, int]] = []
        for member in system.members:
            for file, rows in member.facts("contracts").items():
                for protocol, provides, name, node, line in rows:
                    if provides:
                        self._providers[protocol, name] += system.including(member.path(file))
                    else:
                        sources = system.running(member, file, node)
                        uses += [(protocol, name, source, node, member.path(file), line) for source in sources]
        for service in system.directory.services:
            for found, setting in settings_like(service, "dubbo:(service|reference)"):
                name = setting.value.rpartition(".")[2]
                if found[1] == "service":
                    self._providers["dubbo", name].append(service)
                else:
                    uses.append(("dubbo", name, service, "", setting.file, setting.line))
        for use in uses:
            self._add(*use)

    def _add(self, protocol: LinkKind, name: str, source: Service, node: str, file: str, line: int) -> None:
        providers = list(dict.fromkeys(self._providers.get((protocol, name), ())))
        targets = [Found(provider, "resolved" if len(providers) == 1 else "guessed") for provider in providers]
        if not targets and (protocol == "dubbo" or name in self._system.contracts):
            named = (self._system.directory.named(host, file) for host in (name, name.removesuffix("Service")))
            targets = [Found(found.service, "guessed") for found in named if found][:1]
            if not targets:
                self.gaps.append(Gap("request", file, line, f"no service is known to provide {name}", node))
        for target, certainty in targets:
            self.links.append(Link(source, target, protocol, file, line, certainty))
            self.edges += [Edge(node, f"service:{target.name}", "requests", file, line, certainty)] if node else []
