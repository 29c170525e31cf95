"""The result of a check.

No field's type is quoted whole: `NamedTuple` would start Python's compiler for it, which slows every check.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from archmate.analysis.baseline import Entry
from archmate.analysis.finding import Finding, Unchecked
from archmate.analysis.rules import DEPENDENCY_RULES
from archmate.analysis.rules.facts import Facts
from archmate.languages.facts import Use
from archmate.scanning.coverage import FileProblem, OtherLanguage, ScanCoverage

if TYPE_CHECKING:
    from archmate.analysis.coupling import Cycle, Link
    from archmate.extractors.http.endpoint import ChangedEndpoint, Endpoint, UnresolvedRoute


class UnusedAllowance(NamedTuple):
    file: str
    line: int
    rule: str


class Coverage(NamedTuple):
    """The fields of `ScanCoverage`, then those of the check."""

    files_read: int
    test_files_left_out: int
    partly_parsed: list[FileProblem]
    skipped: list[FileProblem]
    unresolved_imports: list[Use]
    generated_files: int
    other_languages: list[OtherLanguage]
    scripts_left_out: int
    files_ignored: int
    layers: dict[str, int]
    """The number of files in each."""
    files_in_no_layer: list[str]
    endpoints: int | None
    """None if no rule asked for them."""
    unresolved_routes: list["UnresolvedRoute"]
    baselined: int
    suppressed: int
    stale: list[Entry]
    """Baseline entries whose findings are gone."""
    unused_allowances: list[UnusedAllowance]

    @property
    def scan(self) -> ScanCoverage:
        return ScanCoverage._make(self[: len(ScanCoverage._fields)])


class RuntimeUse(NamedTuple):
    """A service that calls another, or a file that writes a table."""

    from_: str
    to: str
    file: str
    line: int


class ChangedMessage(NamedTuple):
    """A service that starts or stops to publish or consume a topic."""

    topic: str
    action: str
    is_new: bool
    service: str
    file: str
    line: int
    others: list[RuntimeUse]
    """Each service at the other end now, with the topic."""


class ChangedRoute(NamedTuple):
    """Of a gateway. If the names of the filters are the same, their arguments differ."""

    gateway: str
    prefix: str
    service: str
    file: str
    line: int
    old_filters: list[str] | None
    """None for a new route."""
    new_filters: list[str] | None
    """None for a route that is gone."""


class Reached(NamedTuple):
    files: int
    """The number of source files that the change edits."""
    endpoints: list[str]
    jobs: list[str]
    services: list[str]
    """Empty in a repository with only one."""


class Changes(NamedTuple):
    ref: str
    compared: list[str]
    """Besides the findings, those of `layers`, `modules`, `cycles`, `endpoints`, `services` and `tables` that were."""
    fixed: list[Finding]
    new_dependencies: Sequence["Link"] = ()
    """Between layers, or between modules where there are no layers."""
    new_module_dependencies: Sequence["Link"] = ()
    removed_module_dependencies: Sequence["Link"] = ()
    new_cycles: Sequence["Cycle"] = ()
    """Between modules, whether or not a rule forbids them. Each `cut` is the cycle's new dependencies."""
    new_service_calls: Sequence[RuntimeUse] = ()
    removed_service_calls: Sequence[RuntimeUse] = ()
    new_service_cycles: Sequence[Sequence[str]] = ()
    """The services of each cycle that a new call is part of."""
    added_endpoints: Sequence["Endpoint"] = ()
    removed_endpoints: Sequence["Endpoint"] = ()
    changed_endpoints: Sequence["ChangedEndpoint"] = ()
    new_table_writes: Sequence[RuntimeUse] = ()
    removed_table_writes: Sequence[RuntimeUse] = ()
    reaches: Reached | None = None
    changed_messages: Sequence[ChangedMessage] = ()
    changed_gateway_routes: Sequence[ChangedRoute] = ()


class Report(NamedTuple):
    findings: list[Finding]
    """Errors first, then by rule, file and line."""
    unchecked: list[Unchecked]
    coverage: Coverage
    checked: list[str]
    """The ids of the rules that had something to check."""
    presets: list[str]
    """Those that were applied because there were no rules."""
    style: str | None
    """The recovered style that chose the presets."""
    entries: list[Entry]
    """A baseline that would hold all of today's findings, baselined or not."""
    facts: Facts
    since: Changes | None = None
    repository: str = ""
    """The name of the one that was checked."""
    rules: str = ""
    """The name of the rules file or presets. Empty for rules given as text, and where there were none."""

    @property
    def idle(self) -> list[str]:
        """The rules on layers and cycles that checked nothing, which a verdict must not seem to cover."""
        unchecked = dict.fromkeys(rule for rule, _ in self.unchecked)
        return [rule for rule in unchecked if rule in DEPENDENCY_RULES and rule not in self.checked]

    @property
    def for_views(self) -> tuple[str, ...]:
        return "entries", "facts"

    @property
    def exit_code(self) -> int:
        if any(finding.severity == "error" for finding in self.findings):
            return 1
        return 0 if self.checked else 2
