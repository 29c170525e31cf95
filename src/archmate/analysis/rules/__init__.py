"""The rules. Each is a function `(rule, facts)` that yields findings, and is imported only when a spec uses it.

A rule with a statement of its own declares that in its module's docstring (see CONTRIBUTING.md). Those named here are
built into the language: `spec.meaning` derives them from the blocks around them.
"""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

from archmate.analysis.rules.outcomes import Outcome
from archmate.spec.grammar import DECLARED_RULES
from archmate.spec.model import Rule

Check = Callable[[Rule, Any], Iterable[Outcome]]


def _declared(kind: str) -> dict[str, str]:
    chosen = (one for one in DECLARED_RULES if one["kind"] == kind)
    return {one["rule"]: f"{one['module']}.{one['statement'].partition('(')[0]}" for one in chosen}


GRAPH_RULES = {"never-reaches": "reach.never_reaches", "cycle": "cycles.cycles", **_declared("graph")}
"""Whether an import breaks these depends on the other imports too."""
DEPENDENCY_RULES = {
    "layer-dependency": "layers.dependencies",
    **GRAPH_RULES,
    **_declared("dependency"),
    "forbidden-library": "libraries.forbidden",
}
"""One new import can break these."""
FOUNDATION_RULES = DEPENDENCY_RULES | {
    "empty-layer": "layers.empty",
    "no-layer": "layers.outside",
    "project-name": "project.name",
    "layer-naming": "naming.in_layer",
    "naming": "naming.at_level",
    **_declared("foundation"),
}
ENDPOINT_RULES = {"uri-construction": "http.construction", **_declared("endpoint"), **_declared("uri")}
"""These need only an `Api`, where the others need `Facts`."""
PROSE_RULES = dict.fromkeys(("security", "misc"), "prose.unjudged")
API_RULES = ENDPOINT_RULES | _declared("api") | PROSE_RULES
RULES = FOUNDATION_RULES | API_RULES


def check_of(rule: str) -> Check:
    module, function = RULES[rule].split(".")
    check: Check = getattr(import_module(f"{__name__}.{module}"), function)
    return check
