"""The results of a rule: a finding, or the reason why it was not checked."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "info"]


class Finding(NamedTuple):
    rule: str
    severity: Severity
    file: str
    line: int
    message: str
    target: str | None = None
    """For a dependency, the file that is depended on."""
    fix: str = ""
    because: str = ""
    subject: str = ""
    """The names that it is about. With the rule and the file, this identifies it when lines move."""


class Unchecked(NamedTuple):
    rule: str
    reason: str
