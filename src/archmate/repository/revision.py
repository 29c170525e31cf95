"""Which commit a repository stands at, and how often its files have changed."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from archmate.errors import RepositoryError
from archmate.repository.git import git
from archmate.repository.listing import work_tree_of
from archmate.repository.repository import Repository


class Revision(NamedTuple):
    repository: str
    commit: str | None = None
    """None outside git, and before the first commit."""
    date: str | None = None
    """The commit's, as YYYY-MM-DD."""
    is_working_tree: bool = False
    """A folder was read as it stands, so it may hold edits that the commit lacks."""


def revision_of(repository: Repository) -> Revision:
    commit, _, date = _log(repository, "-1", "--format=%H %cs").strip().partition(" ")
    return Revision(repository.name, commit or None, date or None, bool(commit) and not repository.export)


def recent_changes(repository: Repository, limit: int) -> tuple[int, Counter[str]]:
    """How many of the latest commits were read, without merges, and how many of them changed each file."""
    top = repository.export.top if repository.export else _store(repository)
    if top is None:
        return 0, Counter()
    prefix = "".join(f"{part}/" for part in repository.root.relative_to(top).parts)
    # The first commit, or the oldest of a shallow clone, would count as a change to every file.
    options = (f"-{limit}", "--no-merges", "--min-parents=1", "--no-renames", "--name-only", "-z", "--format=%x01")
    commits = _log(repository, *options).split("\x01")[1:]
    paths = (path.lstrip("\n") for commit in commits for path in commit.split("\0"))
    return len(commits), Counter(path.removeprefix(prefix) for path in paths if path and path.startswith(prefix))


def _store(repository: Repository) -> Path | None:
    return repository.export.store if repository.export else work_tree_of(repository.root)


def _log(repository: Repository, *options: str) -> str:
    store = _store(repository)
    try:
        return git(store, "log", "--no-show-signature", *options, repository.commit or "HEAD", "--") if store else ""
    except RepositoryError:
        return ""
