"""The values that a rule's check yields."""

from collections.abc import Callable

from archmate.analysis.finding import Finding, Unchecked
from archmate.spec.model import Rule


class NothingToCheck(Exception):
    """The rule selects nothing, which is not a pass. The argument is the reason."""


class KeyedFinding:
    """A finding that a baseline knows by other names than its file and subject.

    It is new if any of its `keys` is, and `describe` is given the positions of the new ones.
    """

    def __init__(self, keys: list[tuple[str, str]], describe: Callable[[list[int]], Finding]) -> None:
        self.keys = keys
        self.describe = describe


class DeferredFix:
    """A finding whose fix is costly, and so is worked out only if the finding is shown."""

    def __init__(self, finding: Finding, fix: Callable[[], str]) -> None:
        self.finding = finding
        self.fix = fix

    def keyed(self) -> KeyedFinding:
        return KeyedFinding(
            [(self.finding.file, self.finding.subject)], lambda _: self.finding._replace(fix=self.fix())
        )


Outcome = Finding | DeferredFix | KeyedFinding | Unchecked
"""An `Unchecked` is a part that the rule could not see, when it did check the rest."""


def finding(
    rule: Rule, file: str, line: int, message: str, fix: str, subject: str, target: str | None = None
) -> Finding:
    return Finding(rule.id, rule.severity, file, line, message, target, fix, rule.because, subject)


def keyed(found: Finding, place: str) -> KeyedFinding:
    """For a finding whose file is only where it is shown."""
    return KeyedFinding([(place, found.subject)], lambda _: found)
