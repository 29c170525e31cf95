"""The tasks that are sent to workers, and their results."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from archmate.analysis.finding import Severity, Unchecked
from archmate.phrase import Lang


class Task(NamedTuple):
    source: str
    ref: str | None
    rules: bytes | None
    """The company's Spec as MessagePack, since a worker on another machine cannot read its files."""
    lang: Lang
    known_state: str | None
    seconds: int


class FleetFinding(NamedTuple):
    """A Finding, and whose rules it breaks."""

    rule: str
    severity: Severity
    file: str
    line: int
    message: str
    target: str | None
    fix: str
    because: str
    subject: str
    rules: Literal["company", "repository"]


class Change(NamedTuple):
    was: str | None
    """The earlier status, or None if the earlier run did not have this repository."""
    new: int
    fixed: int


@dataclass
class Counts:
    files_read: int = 0
    files_skipped: int = 0
    files_partly_parsed: int = 0
    unresolved_imports: int = 0
    files_in_no_layer: int = 0
    baselined: int = 0
    suppressed: int = 0


@dataclass
class RepositoryResult:
    status: Literal["passed", "failed", "error"]
    repo: str = ""
    ref: str | None = None
    team: str | None = None
    commit: str | None = None
    head: str | None = None
    """For a folder, which is read as it stands: the commit that it has checked out."""
    date: str | None = None
    """Of either commit."""
    error: str | None = None
    style: str | None = None
    languages: dict[str, int] = field(default_factory=dict)
    """Lines of production code."""
    other_languages: dict[str, int] = field(default_factory=dict)
    """Production files in each language that is not read."""
    findings: list[FleetFinding] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)
    coverage: Counts = field(default_factory=Counts)
    change: Change | None = None
    libraries: list[tuple[str, str, str]] = field(default_factory=list, repr=False)
    """Ecosystem, name and version."""
    state: str | None = field(default=None, repr=False)
    """What was examined: a commit, or a digest of a folder's files. None for a failure that is worth another try."""
