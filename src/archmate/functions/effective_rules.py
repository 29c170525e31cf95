"""Finding the rules and the baseline that apply: those that a request names, or else the repository's own."""

from archmate.analysis.baseline import Baseline
from archmate.analysis.project_rules import baseline_of, rules_of
from archmate.files import read_user_file
from archmate.functions.job import Job
from archmate.graph.codebase import Codebase
from archmate.repository.repository import Repository
from archmate.spec import Spec, load, preset
from archmate.spec.loading import PRESET


def named_spec(name: str, job: Job) -> Spec:
    """What `--spec` names: a file, or presets as in `preset:ddd,rest`."""
    if name.startswith(PRESET):
        return preset(*name.removeprefix(PRESET).split(","))
    return load(job.path(name), job.roots, name)


def spec_for(name: str | None, repository: Repository, job: Job) -> Spec | None:
    return named_spec(name, job) if name else rules_of(repository)


def baseline_for(name: str | None, repository: Repository, job: Job) -> Baseline | None:
    if not name:
        return baseline_of(repository)
    from archmate.analysis.baseline_matching import read_baseline

    return read_baseline(read_user_file(job.path(name)), name, repository)


def codebase_for(repository: Repository, spec: Spec | None) -> Codebase:
    return Codebase(repository, tests=spec is not None and spec.include_tests)
