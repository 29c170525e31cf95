"""The `requests` edges: from code to the endpoint or service that it reaches, and from service to service."""

from archmate.extractors.linking import Linking
from archmate.extractors.parts import Edge, Part
from archmate.extractors.service_map import service_map_of


def link(linking: Linking) -> Part:
    found = linking.shared(service_map_of)
    between = [
        Edge(f"service:{source.name}", f"service:{target.name}", "requests", file, line, certainty)
        for source, target, _, file, line, certainty in found.links
    ]
    return Part([], list(dict.fromkeys([*found.reached.edges, *found.remote.edges, *between])), found.request_gaps)
