"""The calls between services, without those to databases, brokers and other infrastructure."""

from collections import defaultdict
from typing import NamedTuple

from archmate.extractors.parts import Edge, Node
from archmate.graph.codebase import Codebase

_OWN_KINDS = ("application", "frontend", "gateway", "other")


class ServiceCall(NamedTuple):
    caller: Node
    called: Node
    evidence: list[Edge]

    @property
    def certain(self) -> list[Edge]:
        return [edge for edge in self.evidence if edge.certainty != "guessed"]


def applications(codebase: Codebase) -> list[Node]:
    """An authorization server is one if the repository builds it."""
    described = ((node, node.details or {}) for node in codebase.graph.nodes("service"))
    return [node for node, its in described if its["kind"] in _OWN_KINDS or (its["kind"] == "auth" and its["path"])]


def service_calls(codebase: Codebase) -> list[ServiceCall]:
    services = {node.id: node for node in applications(codebase)}
    evidence = defaultdict(list)
    for edge in codebase.graph.edges("requests") if len(services) > 1 else ():
        if edge.source in services and edge.target in services and edge.source != edge.target:
            evidence[edge.source, edge.target].append(edge)
    return [
        ServiceCall(services[caller], services[called], edges) for (caller, called), edges in sorted(evidence.items())
    ]


def names_of(service: Node) -> set[str]:
    return {name.lower() for name in (service.name, *(service.details or {}).get("aliases", ()))}
