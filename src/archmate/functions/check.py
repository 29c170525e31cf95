"""Checking a repository against its rules."""

from dataclasses import dataclass
from typing import Literal

from archmate.analysis.baseline import Baseline, parse_baseline
from archmate.analysis.checking import check
from archmate.analysis.governance import baseline_of, rules_of
from archmate.analysis.report import Report
from archmate.code.codebase import Codebase
from archmate.files import read_user_file
from archmate.functions.arguments import RepoArguments, argument
from archmate.functions.job import Job
from archmate.phrase import Phrase
from archmate.repository.repository import Repository
from archmate.spec import Spec, load, preset
from archmate.spec.loading import PRESET

SPEC_HELP = Phrase(
    "A rules file, or a preset such as preset:ddd (default: the repository's archmate.rules)",
    "规则文件，或 preset:ddd 等预设（默认使用仓库中的 archmate.rules）",
)
BASELINE_HELP = Phrase(
    "A baseline file (default: the repository's archmate.baseline)", "基线文件（默认使用仓库中的 archmate.baseline）"
)


@dataclass(kw_only=True, eq=False, repr=False)
class Arguments(RepoArguments):
    spec: str | None = argument(SPEC_HELP, None)
    only: Literal["foundation", "api"] | None = argument(Phrase("Check only these rules", "只检查这一类规则"), None)
    baseline: str | None = argument(BASELINE_HELP, None, terminal_only=True)
    no_baseline: bool = argument(Phrase("Show baselined findings too", "同时显示已列入基线的问题"), False)


def run(arguments: Arguments, job: Job) -> Report:
    repository = job.repository(arguments.repo, arguments.ref)
    spec = spec_for(arguments.spec, repository, job)
    baseline = None if arguments.no_baseline else baseline_for(arguments.baseline, repository, job)
    return check(codebase_for(repository, spec), spec, arguments.only, baseline)


def named_spec(name: str, job: Job) -> Spec:
    """What `--spec` names: a file, or presets as in `preset:ddd,rest`."""
    if name.startswith(PRESET):
        return preset(*name.removeprefix(PRESET).split(","))
    return load(job.path(name), job.roots, name)


def spec_for(name: str | None, repository: Repository, job: Job) -> Spec | None:
    return named_spec(name, job) if name else rules_of(repository)


def baseline_for(name: str | None, repository: Repository, job: Job) -> Baseline | None:
    return parse_baseline(read_user_file(job.path(name)), name) if name else baseline_of(repository)


def codebase_for(repository: Repository, spec: Spec | None) -> Codebase:
    return Codebase(repository, tests=spec is not None and spec.include_tests)
