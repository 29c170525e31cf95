"""Making a baseline, or pruning it."""

from dataclasses import dataclass

from archmate.analysis.baseline import Baseline, Entry, baseline_text, parse_baseline, parse_fingerprints
from archmate.analysis.baseline_matching import fingerprints_for, proven_fixed, read_baseline
from archmate.analysis.checking import check
from archmate.analysis.finding import Finding
from archmate.analysis.project_rules import baseline_text_of
from archmate.errors import RulesError, UsageError
from archmate.files import BASELINE_FILE, read_user_file, write_atomically
from archmate.functions.arguments import argument
from archmate.functions.check import BASELINE_HELP, SPEC_HELP
from archmate.functions.effective_rules import codebase_for, spec_for
from archmate.functions.job import Job
from archmate.functions.project_root import governed_root
from archmate.repository.address import is_url
from archmate.repository.moves import missing_files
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
    missing: int
    """Those of them whose files are gone, though git still tracks them."""
    not_accepted: list[Finding]


def run(arguments: Arguments, job: Job) -> BaselineUpdate:
    if is_url(arguments.repo) and not arguments.baseline:
        raise UsageError("A baseline is written into a folder. Clone the repository, or name a file with --baseline.")
    repository = job.repository(arguments.repo if arguments.spec else governed_root(arguments.repo, job))
    spec = spec_for(arguments.spec, repository, job)
    path = job.path(arguments.baseline) if arguments.baseline else repository.root / BASELINE_FILE
    if not arguments.baseline and repository.is_absent(BASELINE_FILE):
        raise UsageError(f"{BASELINE_FILE} is outside the sparse checkout. Check it out, or its entries would be lost.")
    name = arguments.baseline or BASELINE_FILE
    text = _written(arguments.baseline, repository, job) if path.exists() else None
    written, known = parse_baseline(text or "", name), parse_fingerprints(text or "")
    old = read_baseline(text or "", name, repository)
    report = check(codebase_for(repository, spec), spec, None, old)
    if not report.checked:
        raise RulesError(f"Nothing could be checked, so the baseline is left as it is. {report.unchecked[0].reason}")
    accept = arguments.accept or text is None
    stale = report.coverage.stale
    fixed = proven_fixed(stale, repository, missing_files(repository)) if stale else []
    kept = old - Baseline(fixed)
    added = Baseline(report.entries) - kept if accept else Baseline()
    new = kept + added
    fingerprints = fingerprints_for(new, repository, known)
    if text is None or (new, fingerprints) != (written, known):
        write_atomically(path, baseline_text(new.elements(), fingerprints))
    return BaselineUpdate(
        file=name,
        created=text is None,
        entries=new.total(),
        added=sorted(added.elements()),
        removed=fixed,
        renamed=(kept - written).total(),
        unverified=(kept - Baseline(report.entries)).total(),
        missing=len(stale) - len(fixed),
        not_accepted=[] if accept else report.findings,
    )


def _written(name: str | None, repository: Repository, job: Job) -> str | None:
    return read_user_file(job.path(name)) if name else baseline_text_of(repository)
