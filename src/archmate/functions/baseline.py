"""Making a baseline, or pruning it."""

from dataclasses import dataclass

from archmate.analysis.baseline import BASELINE_FILE, Baseline, Entry, baseline_text, parse_baseline
from archmate.analysis.baseline_matching import follow_renames
from archmate.analysis.checking import check
from archmate.analysis.finding import Finding
from archmate.analysis.project_rules import written_baseline_of
from archmate.errors import RulesError, UsageError
from archmate.files import read_user_file, write_atomically
from archmate.functions.arguments import argument
from archmate.functions.check import BASELINE_HELP, SPEC_HELP
from archmate.functions.effective_rules import codebase_for, spec_for
from archmate.functions.job import Job
from archmate.functions.project_root import governed_root
from archmate.repository.address import is_url
from archmate.repository.repository import Repository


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
    renamed: int
    unverified: int
    """Entries that were kept because their code or their rule could not be checked."""
    not_accepted: list[Finding]


def run(arguments: Arguments, job: Job) -> BaselineUpdate:
    if is_url(arguments.repo) and not arguments.baseline:
        raise UsageError("A baseline is written into a folder. Clone the repository, or name a file with --baseline.")
    repository = job.repository(arguments.repo if arguments.spec else governed_root(arguments.repo, job))
    spec = spec_for(arguments.spec, repository, job)
    path = job.path(arguments.baseline) if arguments.baseline else repository.root / BASELINE_FILE
    if not arguments.baseline and repository.is_absent(BASELINE_FILE):
        raise UsageError(f"{BASELINE_FILE} is outside the sparse checkout. Check it out, or its entries would be lost.")
    written = _written(arguments.baseline, repository, job) if path.exists() else None
    old = follow_renames(Baseline(written), repository)
    report = check(codebase_for(repository, spec), spec, None, old)
    if not report.checked:
        raise RulesError(f"Nothing could be checked, so the baseline is left as it is. {report.unchecked[0].reason}")
    accept = arguments.accept or written is None
    kept = old - Baseline(report.coverage.stale)
    added = Baseline(report.entries) - kept if accept else Baseline()
    if (new := kept + added) != written:
        write_atomically(path, baseline_text(new.elements()))
    return BaselineUpdate(
        file=arguments.baseline or BASELINE_FILE,
        created=written is None,
        entries=new.total(),
        added=sorted(added.elements()),
        removed=report.coverage.stale,
        renamed=(kept - Baseline(written)).total(),
        unverified=(kept - Baseline(report.entries)).total(),
        not_accepted=[] if accept else report.findings,
    )


def _written(name: str | None, repository: Repository, job: Job) -> Baseline | None:
    return parse_baseline(read_user_file(job.path(name)), name) if name else written_baseline_of(repository)
