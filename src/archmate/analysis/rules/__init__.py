"""The rules. Each is a function `(rule, facts)` that yields findings, and is imported only when a spec uses it.

To add one, write the function, name it here, and give it a spelling in `spec.grammar`.
"""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

from archmate.analysis.rules.outcomes import Outcome
from archmate.spec.model import Rule

Check = Callable[[Rule, Any], Iterable[Outcome]]

DEPENDENCY_RULES = {
    "layer-dependency": "layers.dependencies",
    "never-reaches": "reach.never_reaches",
    "cycle": "cycles.cycles",
    "independent-modules": "modules.independent",
    "public-files": "modules.public_files",
    "forbidden-library": "libraries.forbidden",
}
"""One new import can break these."""
GRAPH_RULES = ("never-reaches", "cycle")
"""Whether it breaks these depends on the other imports too."""
FOUNDATION_RULES = DEPENDENCY_RULES | {
    "empty-layer": "layers.empty",
    "no-layer": "layers.outside",
    "project-name": "project.name",
    "layer-naming": "naming.in_layer",
    "naming": "naming.at_level",
}
ENDPOINT_RULES = {
    "duplicate-route": "duplicates.duplicate_routes",
    "uri-construction": "http.construction",
    "http-action": "http.methods",
    "status-code": "http.status_codes",
    "uri-verb": "uris.verbs",
    "uri-plural": "uris.plurals",
    "uri-case": "uris.case",
    "uri-extension": "uris.extensions",
    "uri-trailing-slash": "uris.trailing_slashes",
    "uri-version": "uris.versions",
}
"""These need only an `Api`, where the others need `Facts`."""
PROSE_RULES = dict.fromkeys(("security", "misc"), "prose.unjudged")
API_RULES = ENDPOINT_RULES | {"entity-in-api": "entities.exposed", "openapi-drift": "openapi.drift"} | PROSE_RULES
RULES = FOUNDATION_RULES | API_RULES


def check_of(rule: str) -> Check:
    module, function = RULES[rule].split(".")
    check: Check = getattr(import_module(f"{__name__}.{module}"), function)
    return check
