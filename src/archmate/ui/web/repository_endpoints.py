"""The repositories on offer, their source, and rules that are being edited."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from fastapi import APIRouter

from archmate.functions.registry import FUNCTIONS, ROUTED
from archmate.phrase import Lang
from archmate.repository.excerpt import excerpt_of
from archmate.routing.expert import experts_of
from archmate.spec import validate
from archmate.ui.render import blocks_of
from archmate.ui.render.html import fragment
from archmate.ui.web.errors import NotFound
from archmate.ui.web.presenters import route_view
from archmate.ui.web.schemas import (
    ExcerptsQuery,
    Folder,
    Lines,
    OutcomeView,
    RepositoryRef,
    Rules,
    RulesCheck,
    RulesProblem,
    Setup,
    Source,
    SourceQuery,
)
from archmate.ui.web.server_state import ClientLeft, CurrentState

routes = APIRouter(tags=["repositories"])

_MAX_REPOSITORIES = 500
_MAX_CANDIDATES = 50
_MAX_EXCERPT_LINE = 400
_PROJECT_MARKS = (".git", "pom.xml", "build.gradle", "build.gradle.kts", "package.json", "pyproject.toml", "go.mod")


@routes.get("/setup")
def show_setup(server: CurrentState, lang: Lang = "en") -> Setup:
    """The repositories under the served folders, and where a request can be sent."""
    job = server.job
    folders = (folder for root in job.roots or () for folder in _repositories(root))
    return Setup(
        repositories=list(islice({folder.path: folder for folder in folders}.values(), _MAX_REPOSITORIES)),
        routes=[route_view(name, lang) for name in [*ROUTED, *(expert.name for expert in experts_of(job.settings))]],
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
        if len(files) > 1:
            return Source(files=files, text=None)
        text = repository.read(files[0]) if files else None
    if text is None:
        reason = next(iter(repository.problems.values()), f"{repository.name} has no such file")
        raise NotFound(f"Cannot show {query.file}: {reason}.")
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
def find_problems(rules: Rules, server: CurrentState) -> list[RulesProblem]:
    with server.slot():
        problems = validate(rules.rules)
    return [
        RulesProblem(**{name: getattr(problem, name) for name in RulesProblem.model_fields}) for problem in problems
    ]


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


def _repositories(root: Path) -> Iterator[Folder]:
    """The root, the projects in it, and those one level further down, as in `owner/name`."""
    yield Folder(name=root.name or str(root), path=str(root))
    for child in _subfolders(root):
        for folder in filter(_is_project, [child] if _is_project(child) else _subfolders(child)):
            yield Folder(name=folder.relative_to(root).as_posix(), path=str(folder))


def _subfolders(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []
    return [folder / name for name in sorted(names) if not name.startswith(".") and name != "node_modules"]


def _is_project(folder: Path) -> bool:
    return any(os.path.lexists(folder / mark) for mark in _PROJECT_MARKS)


def _clipped(text: str) -> str:
    return "\n".join(line[:_MAX_EXCERPT_LINE] for line in text.split("\n"))
