"""Which types implement which interfaces, in languages where having the methods is enough."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from archmate.extractors.linking import Linking
from archmate.extractors.parts import Edge, Gap, Part

if TYPE_CHECKING:
    from archmate.semantics.usages import Usages

MAX_IMPLEMENTERS = 300

_MethodSet = tuple[str, int, bool, dict[str, str]]
"""A type's id and line, whether it is an interface, and the id of its method for each signature."""


def facts_in(usages: "Usages") -> list[_MethodSet]:
    if not usages.traits.structural_interfaces:
        return []
    return [
        (
            symbol.id,
            symbol.node.line,
            symbol.node.kind == "interface",
            {key: method.id for key, method in found.items()},
        )
        for symbol in usages.module.types
        if (found := usages.signatures.method_set(symbol))
    ]


def link(linking: Linking) -> Part:
    facts: dict[str, list[Any]] = linking.code.facts("method sets")
    types: list[Any] = [(path, *method_set) for path, found in facts.items() for method_set in found]
    having = defaultdict(list)
    for declared in types:
        for signature in () if declared[3] else declared[4]:
            having[signature].append(declared)
    edges, gaps = {}, []
    for file, interface, start, is_interface, wanted in types:
        candidates = min((having[signature] for signature in wanted), key=len) if is_interface else []
        if len(candidates) > MAX_IMPLEMENTERS:
            gaps.append(Gap("type", file, start, "too many types may implement it", interface))
            continue
        for path, implementer, line, _, methods in candidates:
            if wanted.keys() <= methods.keys():
                edges[implementer, interface] = Edge(implementer, interface, "extends", path, line)
                for signature, method in wanted.items():
                    if (own := methods[signature]) != method:
                        edges.setdefault((own, method), Edge(own, method, "overrides", path, line))
    return Part([], list(edges.values()), gaps)
