"""The table of extractors. A module is imported only when the graph needs what it yields.

An extractor of *facts* reads one file: `facts_in(usages) -> list`, of plain data, often empty. It runs on every file
as its calls are resolved, so it must be quick to find nothing, and must read only through `usages.program`.

A *linker* sees the whole repository: `link(linking) -> Part`. It runs again after any edit, so it leaves the slow work
to facts, or to `linking.inputs.derive`.
"""

from collections.abc import Mapping
from typing import NamedTuple

from archmate.extractors.parts import EdgeKind, NodeKind


class Linker(NamedTuple):
    module: str
    nodes: tuple[NodeKind, ...] = ()
    edges: tuple[EdgeKind, ...] = ()
    """The kinds that it yields, by which a query knows whether it needs it."""
    prepares: bool = False
    """It has `prepare(linking)`, for slow steps that need no resolved call, and whose results are stored or shared."""
    starts: bool = False
    """It has `start(linking)`, which begins such a step on another core when an edit leaves few calls to resolve."""


FACTS: Mapping[str, str] = {
    "method sets": "code.implementations",
    "receivers": "receivers",
    "type arguments": "type_arguments",
    "callbacks": "http.callbacks",
    "jvm callbacks": "jvm_callbacks",
    "jvm hooks": "jvm_hooks",
    "method branches": "http.method_branches",
    "table accesses": "storage.access.facts",
    "starts": "deployment.starts",
    "requests": "clients.http",
    "contracts": "clients.contracts",
    "connections": "clients.connections",
    "messages": "messaging.facts",
}
LINKERS: Mapping[str, Linker] = {
    "structure": Linker("structure", ("module", "package", "file", "library"), ("imports",), prepares=True),
    "implementations": Linker("code.implementations", edges=("extends", "overrides")),
    "callbacks": Linker("http.callbacks", edges=("calls",)),
    "jvm callbacks": Linker("jvm_callbacks", edges=("calls",)),
    "jvm hooks": Linker("jvm_hooks", edges=("calls",)),
    "storage": Linker(
        "storage.linker",
        ("entity", "table"),
        ("maps", "relates", "reads", "writes", "calls", "references"),
        prepares=True,
    ),
    "endpoints": Linker("http.linker", ("endpoint",), ("handles", "calls", "references"), prepares=True, starts=True),
    "services": Linker("service_map", ("service",), prepares=True),
    "requests": Linker("clients.linker", edges=("requests",)),
    "messages": Linker(
        "messaging.linker", ("job", "topic"), ("handles", "publishes", "consumes", "calls", "references")
    ),
}
