"""The repositories on offer, their source, and rules that are being edited."""

import posixpath
from collections.abc import Iterable
from itertools import islice

from fastapi import APIRouter

from archmate.conversation.planner import DEFAULT_MODEL
from archmate.files import RULES_FILE
from archmate.functions.init import starter_rules
from archmate.functions.registry import FUNCTIONS
from archmate.graph.codebase import Codebase
from archmate.phrase import Lang, Phrase, translate
from archmate.repository.excerpt import excerpt_of
from archmate.routing.expert import experts_of
from archmate.spec import validate
from archmate.ui.render import blocks_of
from archmate.ui.render.html import fragment
from archmate.ui.web.errors import NotFound
from archmate.ui.web.presenters import ACTIONS, route_view
from archmate.ui.web.schemas import (
    ExcerptsQuery,
    Lines,
    OutcomeView,
    RepositoryRef,
    Rules,
    RulesCheck,
    RulesDraft,
    RulesProblem,
    Setup,
    Source,
    SourceQuery,
)
from archmate.ui.web.served import served_repositories
from archmate.ui.web.server_state import ClientLeft, CurrentState

routes = APIRouter(tags=["repositories"])

_DRAFT = "rules"
_MAX_CANDIDATES = 50
_MAX_EXCERPT_LINE = 400


@routes.get("/setup")
def show_setup(server: CurrentState, lang: Lang = "en") -> Setup:
    """The repositories under the served folders, and where a request can be sent."""
    job = server.job
    models = [*(expert.name for expert in experts_of(job.settings)), *[DEFAULT_MODEL] * job.models.available]
    return Setup(
        repositories=served_repositories(job),
        routes=[route_view(name, lang) for name in [*ACTIONS, *models]],
        has_model=job.models.available,
    )


@routes.post("/source")
def read_source(query: SourceQuery, server: CurrentState, left: ClientLeft) -> Source:
    """A file that the repository lists. One that git ignores is never shown."""
    with server.serving(left):
        repository = server.job.repository(query.repo, query.ref, refresh=False)
        ending = f"/{query.file.removeprefix('./')}"
        fitting = (path for path in repository.paths if f"/{path}".endswith(ending))
        files = [query.file] if query.file in repository else list(islice(fitting, _MAX_CANDIDATES))
        if inside := [] if files else _files_in(query.file, repository.paths):
            return Source(files=inside, text=None, is_folder=True)
        if len(files) > 1:
            return Source(files=files, text=None)
        text = repository.read(files[0]) if files else None
    if text is None:
        reason = next(
            iter(repository.problems.values()), Phrase("{} has no such file", "{} 中没有此文件").fill(repository.name)
        )
        raise NotFound(Phrase("Cannot show {}: {}.", "无法显示 {}：{}。").fill(query.file, reason))
    return Source(files=files, text=text)


@routes.post("/excerpts")
def read_excerpts(query: ExcerptsQuery, server: CurrentState, left: ClientLeft) -> list[Lines | None]:
    """For each place, its line and the one on either side, or null."""
    with server.serving(left):
        repository = server.job.repository(query.repo, query.ref, refresh=False)
        excerpts = [excerpt_of(repository, place.file, place.line, 1) for place in query.places]
    return [
        Lines(line=excerpt.line, text=_clipped(excerpt.text)) if excerpt and excerpt.text else None
        for excerpt in excerpts
    ]


@routes.post("/rules/problems")
def find_problems(draft: RulesDraft, server: CurrentState, lang: Lang = "en") -> list[RulesProblem]:
    with server.slot():
        root = server.job.repository(draft.repo, draft.ref, refresh=False).root if draft.repo else None
        problems = validate(draft.rules, _DRAFT, root)
    return [
        RulesProblem(
            file=None if problem.file == _DRAFT else problem.file,
            line=problem.line,
            column=problem.column,
            severity=problem.severity,
            message=translate(problem.message, lang),
            suggestion=translate(problem.suggestion, lang),
        )
        for problem in problems
    ]


@routes.post("/rules/starter")
def show_starter_rules(where: RepositoryRef, server: CurrentState, left: ClientLeft, lang: Lang = "en") -> Rules:
    """The repository's own rules, or else those that `archmate init` would write."""
    with server.serving(left):
        repository = server.job.repository(where.repo, where.ref, refresh=False)
        own = repository.read(RULES_FILE) if RULES_FILE in repository else None
        return Rules(rules=own or starter_rules(Codebase(repository, tests=False), lang).rules)


@routes.post("/rules/check")
def check_with_rules(query: RulesCheck, server: CurrentState, left: ClientLeft) -> OutcomeView:
    """Checks a repository against rules that are not saved anywhere."""
    check = FUNCTIONS["check"]
    with server.serving(left):
        report = check.run(
            {"repo": query.repo, "ref": query.ref, "rules": query.rules}, server.job.speaking(query.lang)
        )
    html = fragment(blocks_of(check, report), query.lang, "editor")
    where = RepositoryRef(repo=query.repo, ref=query.ref)
    return OutcomeView(kind="result", html=html, where=where, has_findings=bool(report.findings))


def _files_in(folder: str, paths: Iterable[str]) -> list[str]:
    """A Go import names a folder."""
    return [path for path in paths if posixpath.dirname(path) == ("" if folder == "." else folder.rstrip("/"))]


def _clipped(text: str) -> str:
    return "\n".join(line[:_MAX_EXCERPT_LINE] for line in text.split("\n"))
