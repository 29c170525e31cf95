"""Examining one repository. Tasks and results are plain data, since they cross processes and machines."""

import hashlib
import os
from collections import Counter
from contextlib import suppress
from typing import Any, Literal

import msgspec

from archmate.analysis.checking import check
from archmate.analysis.project_rules import baseline_of, rules_of
from archmate.analysis.recovery import recover_layers
from archmate.analysis.report import Report
from archmate.errors import RulesError
from archmate.fleet.records import Counts, FleetFinding, RepositoryResult, Task
from archmate.graph.codebase import Codebase
from archmate.phrase import translate
from archmate.repository.repository import Repository, open_repository
from archmate.repository.revision import revision_of
from archmate.spec import Spec


def examine(task: Task) -> RepositoryResult | None:
    """None if the repository is as it was at `task.known_state`."""
    repository = open_repository(task.source, task.ref)
    commit = repository.commit
    revision = revision_of(repository)
    state = commit or f"{revision.commit} {_state_of_files(repository)}"
    if state == task.known_state:
        return None
    codebase = Codebase(repository, tests=False)
    result = _inventory(codebase)
    result.commit, result.state = commit, state
    result.head, result.date = None if commit else revision.commit, revision.date
    if task.rules is not None:
        _judge(result, codebase, msgspec.msgpack.decode(task.rules, type=Spec), task)
    _add_libraries(result, codebase)
    return result


def _state_of_files(repository: Repository) -> str:
    """A folder's commit says nothing of its uncommitted edits."""
    state = hashlib.sha256()
    for path in [*repository.paths, "archmate.rules", "archmate.baseline"]:
        with suppress(OSError):
            status = os.lstat(f"{repository.root}/{path}")
            state.update(os.fsencode(f"{path}\0{status.st_size}\0{status.st_mtime_ns}\0{status.st_ctime_ns}\0"))
    return state.hexdigest()


def _inventory(codebase: Codebase) -> RepositoryResult:
    lines: Counter[str] = Counter()
    for file in codebase.production:
        lines[file.language] += file.lines
    scan = codebase.coverage
    counts = Counts(scan.files_read, len(scan.skipped), len(scan.partly_parsed), len(scan.unresolved_imports))
    style = recover_layers(codebase).style
    others = {language.name: language.files for language in scan.other_languages}
    return RepositoryResult(
        "passed", style=style, languages=dict(lines.most_common()), other_languages=others, coverage=counts
    )


def _add_libraries(result: RepositoryResult, codebase: Codebase) -> None:
    """After the check, so that a broken build file which no rule needs is counted but is no finding."""
    manifests = codebase.manifests
    result.libraries = sorted(
        {(manifest.ecosystem, *library[:2]) for manifest in manifests for library in manifest.libraries}
    )
    result.coverage.files_skipped = len(codebase.coverage.skipped)


def _judge(result: RepositoryResult, codebase: Codebase, company: Spec, task: Task) -> None:
    """The two sets of rules never meet, so the repository's can neither override nor ignore the company's."""
    repository = codebase.repository
    baseline = baseline_of(repository)

    def report_on(spec: Spec) -> Report:
        return check(Codebase(repository, tests=True) if spec.include_tests else codebase, spec, None, baseline)

    report = report_on(company)
    _add(result, report, "company", task)
    result.coverage.files_in_no_layer = len(report.coverage.files_in_no_layer)
    try:
        if own := rules_of(repository):
            _add(result, report_on(own), "repository", task)
    except RulesError as error:
        result.error = str(error)
    failed = any(finding.severity == "error" for finding in result.findings)
    if not report.checked:
        result.error = "None of the company's rules had anything to check here."
    elif "layer-dependency" in report.idle and not (failed or result.error):
        result.error = "The company's layers match too little here, so its layer rule checked nothing."
    result.status = "error" if result.error else "failed" if failed else "passed"


def _add(result: RepositoryResult, report: Report, rules: Literal["company", "repository"], task: Task) -> None:
    def worded(values: Any) -> list[Any]:
        return [translate(value, task.lang) if isinstance(value, str) else value for value in values]

    known = {
        (finding.rule, finding.severity, finding.file, finding.line, finding.subject) for finding in result.findings
    }
    fresh = [
        finding
        for finding in report.findings
        if (finding.rule, finding.severity, finding.file, finding.line, finding.subject) not in known
    ]
    result.findings += [FleetFinding._make([*worded(finding), rules]) for finding in fresh]
    result.unchecked += [type(unchecked)._make(worded(unchecked)) for unchecked in report.unchecked]
    result.coverage.baselined += report.coverage.baselined
    result.coverage.suppressed += report.coverage.suppressed
