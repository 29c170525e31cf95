"""Checking a repository against its rules."""

import os
from typing import TYPE_CHECKING, Literal

from archmate.errors import UsageError
from archmate.files import BASELINE_FILE, RULES_FILE
from archmate.functions.arguments import RepoArguments, argument, show_prompt_argument
from archmate.functions.job import Job
from archmate.functions.project_root import governed_root
from archmate.phrase import Phrase
from archmate.repository.repository import staged

if TYPE_CHECKING:
    from archmate.analysis.report import Report
    from archmate.functions.prompting import ShownPrompts

SPEC_HELP = Phrase(
    "A rules file, or a preset such as preset:ddd (default: the repository's archmate.rules)",
    "规则文件，或 preset:ddd 等预设（默认使用仓库中的 archmate.rules）",
)
BASELINE_HELP = Phrase(
    "A baseline file (default: the repository's archmate.baseline)", "基线文件（默认使用仓库中的 archmate.baseline）"
)


class Arguments(RepoArguments):
    spec: str | None = argument(SPEC_HELP, None)
    only: Literal["foundation", "api"] | None = argument(Phrase("Check only these rules", "只检查这一类规则"), None)
    baseline: str | None = argument(BASELINE_HELP, None, terminal_only=True)
    no_baseline: bool = argument(Phrase("Show baselined findings too", "同时显示已列入基线的问题"), False)
    rules: str | None = argument(Phrase("Rules as text, in place of a file", "规则文本，用来代替规则文件"), None)
    since: str | None = argument(
        Phrase("Report only what has changed since this ref", "只报告相对于此分支或提交的变化"), None
    )
    staged: bool = argument("Check what is staged for the next commit, not the working tree", False, terminal_only=True)
    judge: bool = argument(Phrase("Have a model judge the prose rules", "由模型判定文字描述的规则"), False)
    show_prompt: bool = show_prompt_argument()


def run(arguments: Arguments, job: Job) -> "Report | ShownPrompts":
    if arguments.spec and arguments.rules is not None:
        raise UsageError(
            Phrase("Give either a rules file or the text of rules, not both.", "规则文件和规则文本只能给出其中之一。")
        )
    judge = None
    if arguments.judge and not arguments.show_prompt:
        from archmate.functions.judge import judge_for

        judge = judge_for(job)
    if not arguments.spec and arguments.rules is None:
        arguments.repo = governed_root(arguments.repo, job)
    repository = folder = job.repository(arguments.repo, arguments.ref)
    if arguments.staged:
        repository = staged(folder)
    repository.start_listing()
    # Imported only now, so that git can list the files meanwhile.
    from archmate.analysis.checking import check
    from archmate.functions.effective_rules import baseline_for, codebase_for, spec_for
    from archmate.spec import parse

    # Rules and a baseline that have yet to be added to git still count.
    with_rules = repository if arguments.staged and RULES_FILE in repository else folder
    with_baseline = repository if arguments.staged and (arguments.baseline or BASELINE_FILE in repository) else folder
    spec = (
        spec_for(arguments.spec, with_rules, job)
        if arguments.rules is None
        else parse(arguments.rules, root=repository.root)
    )
    baseline = None if arguments.no_baseline else baseline_for(arguments.baseline, with_baseline, job)
    codebase = codebase_for(repository, spec)
    if arguments.show_prompt:
        from archmate.functions.judge import judge_prompts

        return judge_prompts(codebase, spec, job)
    rules = os.path.basename(arguments.spec or (RULES_FILE if spec and arguments.rules is None else ""))
    if not arguments.since:
        return check(codebase, spec, arguments.only, baseline, judge)._replace(rules=rules)
    from archmate.analysis.changes import check_since
    from archmate.functions.base_revision import base_revision

    base = base_revision(repository, arguments.since, spec, job)
    return check_since(base, codebase, spec, arguments.only, baseline, judge)._replace(rules=rules)
