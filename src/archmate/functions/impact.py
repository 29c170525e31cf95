"""What a change to something, or a branch's changes, can affect."""

from archmate.analysis.queries.impact import Impact, impact_of
from archmate.analysis.queries.subjects import Subject, subjects_named
from archmate.analysis.queries.things import Catalogue
from archmate.errors import UsageError
from archmate.functions.arguments import RepoArguments, argument
from archmate.functions.current_facts import current_codebase
from archmate.functions.job import Job
from archmate.phrase import Phrase


class Arguments(RepoArguments):
    target: str | None = argument(
        Phrase("A symbol, file, folder, table or endpoint", "符号、文件、目录、表或接口"), None, positional=True
    )
    since: str | None = argument(
        Phrase("Take what has changed since this branch or commit", "取自该分支或提交以来的改动"), None
    )


def run(arguments: Arguments, job: Job) -> Impact:
    if bool(arguments.target) == bool(arguments.since):
        raise UsageError("Name a target, or give `since`, but not both.")
    with current_codebase(arguments, job) as codebase:
        catalogue = Catalogue(codebase)
        if arguments.since:
            return _since(catalogue, arguments.since, job)
        subjects = subjects_named(catalogue, arguments.target or "")
        return impact_of(catalogue, subjects, subjects[0].name)


def _since(catalogue: Catalogue, ref: str, job: Job) -> Impact:
    from archmate.analysis.queries.changed_code import changed_nodes
    from archmate.functions.base_revision import base_revision

    nodes, gaps = changed_nodes(catalogue, base_revision(catalogue.codebase.repository, ref, None, job))
    name = Phrase("the code changed since {}", "自 {} 以来改动的代码").fill(ref)
    if not nodes:
        return Impact(
            Phrase("No code has changed since {}.", "自 {} 以来代码没有变化。").fill(ref),
            None,
            [],
            [],
            [],
            [],
            [],
            [],
            gaps,
        )
    impact = impact_of(catalogue, [Subject(name, "change", frozenset(nodes))], name)
    return impact._replace(gaps=gaps + impact.gaps)
