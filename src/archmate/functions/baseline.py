"""Making a baseline, or pruning it."""

from dataclasses import dataclass

from archmate.analysis.baseline import BASELINE_FILE, Baseline, Entry, baseline_text
from archmate.analysis.checking import check
from archmate.analysis.finding import Finding
from archmate.errors import RulesError, UsageError
from archmate.files import write_atomically
from archmate.functions.arguments import argument
from archmate.functions.check import BASELINE_HELP, SPEC_HELP
from archmate.functions.governing import baseline_for, codebase_for, spec_for
from archmate.functions.job import Job
from archmate.functions.project_root import governed_root
from archmate.repository.address import is_url


class Arguments:
    repo: str = argument("A folder", ".")
    spec: str | None = argument(SPEC_HELP, None)
    baseline: str | None = argument(BASELINE_HELP, None, terminal_only=True)
    accept: bool = argument("Also add the findings that are new", False, terminal_only=True)


@dataclass
class BaselineUpdate:
    file: str
    created: bool
    entries: int
    added: list[Entry]
    removed: list[Entry]
    not_accepted: list[Finding]


def run(arguments: Arguments, job: Job) -> BaselineUpdate:
    if is_url(arguments.repo) and not arguments.baseline:
        raise UsageError("A baseline is written into a folder. Clone the repository, or name a file with --baseline.")
    repository = job.repository(arguments.repo if arguments.spec else governed_root(arguments.repo, job))
    spec = spec_for(arguments.spec, repository, job)
    path = job.path(arguments.baseline) if arguments.baseline else repository.root / BASELINE_FILE
    old = baseline_for(arguments.baseline, repository, job) if path.exists() else None
    report = check(codebase_for(repository, spec), spec, None, old)
    if not report.checked:
        raise RulesError(f"Nothing could be checked, so the baseline is left as it is. {report.unchecked[0].reason}")
    accept = arguments.accept or old is None
    kept = Baseline(old) - Baseline(report.coverage.stale)
    added = Baseline(report.entries) - kept if accept else Baseline()
    if (new := kept + added) != old:
        write_atomically(path, baseline_text(new.elements()))
    return BaselineUpdate(
        file=arguments.baseline or BASELINE_FILE,
        created=old is None,
        entries=new.total(),
        added=sorted(added.elements()),
        removed=report.coverage.stale,
        not_accepted=[] if accept else report.findings,
    )
