"""The repositories under the served folders."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from archmate.functions.job import Job
from archmate.ui.web.schemas import Folder

_MAX_REPOSITORIES = 500
_PROJECT_MARKS = (".git", "pom.xml", "build.gradle", "build.gradle.kts", "package.json", "pyproject.toml", "go.mod")


def served_repositories(job: Job) -> list[Folder]:
    folders = (folder for root in job.roots or () for folder in _repositories(root))
    return list(islice({folder.path: folder for folder in folders}.values(), _MAX_REPOSITORIES))


def only_repository(job: Job) -> str | None:
    """Where one project is served and nothing else, there is no choice to ask for."""
    paths = [folder.path for folder in served_repositories(job)]
    return paths[0] if len(paths) == 1 and _is_project(Path(paths[0])) else None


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
