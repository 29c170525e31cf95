"""The checks of the rules in `spec.rule_types`. Each is a function `(rule, facts)` that yields findings."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

from archmate.analysis.rules.outcomes import Outcome
from archmate.spec.model import Rule
from archmate.spec.rule_types import Kind, rule_types

Check = Callable[[Rule, Any], Iterable[Outcome]]


def _checks(*kinds: Kind) -> dict[str, str]:
    return {rule.id: rule.check for rule in rule_types(*kinds)}


GRAPH_RULES = _checks("graph")
"""Whether an import breaks these depends on the other imports too."""
DEPENDENCY_RULES = _checks("dependency", "graph")
"""One new import can break these."""
FOUNDATION_RULES = _checks("dependency", "graph", "foundation")
ENDPOINT_RULES = _checks("endpoint", "uri")
"""These need only an `Api`, where the others need `Facts`."""
PROSE_RULES = _checks("prose")
API_RULES = _checks("endpoint", "uri", "api", "prose")
RULES = FOUNDATION_RULES | API_RULES


def check_of(rule: str) -> Check:
    module, function = RULES[rule].split(".")
    check: Check = getattr(import_module(f"{__name__}.{module}"), function)
    return check
