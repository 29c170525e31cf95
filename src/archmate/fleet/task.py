"""Examining one repository. Tasks and results are plain data, since they cross processes and machines."""

import hashlib
import os
from collections import Counter
from contextlib import suppress
from typing import Any, Literal

import msgspec

from archmate.analysis.checking import check
from archmate.analysis.governance import baseline_of, rules_of
from archmate.analysis.recovery import recover_layers
from archmate.analysis.report import Report
from archmate.errors import RulesError
from archmate.fleet.records import Counts, FleetFinding, Standing, Task
from archmate.graph.codebase import Codebase
from archmate.phrase import translate
from archmate.repository.repository import Repository, open_repository
from archmate.spec import Spec


def examine(task: Task) -> Standing | None:
    """None if the repository is as it was at `task.known_state`."""
    repository = open_repository(task.source, task.ref)
    commit = repository.commit
    state = commit or _state_of_files(repository)
    if state == task.known_state:
        return None
    codebase = Codebase(repository, tests=False)
    standing = _inventory(codebase)
    standing.commit, standing.state = commit, state
    if task.rules is not None:
        _judge(standing, codebase, msgspec.msgpack.decode(task.rules, type=Spec), task)
    _add_libraries(standing, codebase)
    return standing


def _state_of_files(repository: Repository) -> str:
    """A folder's commit says nothing of its uncommitted edits."""
    state = hashlib.sha256()
    for path in [*repository.paths, "archmate.rules", "archmate.baseline"]:
        with suppress(OSError):
            status = os.lstat(f"{repository.root}/{path}")
            state.update(os.fsencode(f"{path}\0{status.st_size}\0{status.st_mtime_ns}\0{status.st_ctime_ns}\0"))
    return state.hexdigest()


def _inventory(codebase: Codebase) -> Standing:
    lines: Counter[str] = Counter()
    for file in codebase.production:
        lines[file.language] += file.lines
    scan = codebase.coverage
    counts = Counts(scan.files_read, len(scan.skipped), len(scan.partly_parsed), len(scan.unresolved_imports))
    style = recover_layers(codebase).style
    others = {language.name: language.files for language in scan.other_languages}
    return Standing("passed", style=style, languages=dict(lines.most_common()), other_languages=others, coverage=counts)


def _add_libraries(standing: Standing, codebase: Codebase) -> None:
    """After the check, so that a broken build file which no rule needs is counted but is no finding."""
    manifests = codebase.manifests
    standing.libraries = sorted(
        {(manifest.ecosystem, *library[:2]) for manifest in manifests for library in manifest.libraries}
    )
    standing.coverage.files_skipped = len(codebase.coverage.skipped)


def _judge(standing: Standing, codebase: Codebase, company: Spec, task: Task) -> None:
    """The two sets of rules never meet, so the repository's can neither override nor ignore the company's."""
    repository = codebase.repository
    baseline = baseline_of(repository)

    def report_on(spec: Spec) -> Report:
        return check(Codebase(repository, tests=True) if spec.include_tests else codebase, spec, None, baseline)

    report = report_on(company)
    _add(standing, report, "company", task)
    standing.coverage.files_in_no_layer = len(report.coverage.files_in_no_layer)
    try:
        if own := rules_of(repository):
            _add(standing, report_on(own), "repository", task)
    except RulesError as error:
        standing.error = str(error)
    failed = any(finding.severity == "error" for finding in standing.findings)
    if not report.checked:
        standing.error = "None of the company's rules had anything to check here."
    elif "layer-dependency" in report.idle and not (failed or standing.error):
        standing.error = "The company's layers match too little here, so its layer rule checked nothing."
    standing.status = "error" if standing.error else "failed" if failed else "passed"


def _add(standing: Standing, report: Report, rules: Literal["company", "repository"], task: Task) -> None:
    def worded(values: Any) -> list[Any]:
        return [translate(value, task.lang) if isinstance(value, str) else value for value in values]

    known = {
        (finding.rule, finding.severity, finding.file, finding.line, finding.subject) for finding in standing.findings
    }
    fresh = [
        finding
        for finding in report.findings
        if (finding.rule, finding.severity, finding.file, finding.line, finding.subject) not in known
    ]
    standing.findings += [FleetFinding._make([*worded(finding), rules]) for finding in fresh]
    standing.unchecked += [type(unchecked)._make(worded(unchecked)) for unchecked in report.unchecked]
    standing.coverage.baselined += report.coverage.baselined
    standing.coverage.suppressed += report.coverage.suppressed
