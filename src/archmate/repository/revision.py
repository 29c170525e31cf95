"""Which commit a repository stands at."""

from contextlib import suppress
from typing import NamedTuple

from archmate.errors import RepositoryError
from archmate.repository.commits import store_of
from archmate.repository.git import git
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
    if store := store_of(repository):
        with suppress(RepositoryError):
            line = git(store, "log", "-1", "--no-show-signature", "--format=%H %cs", repository.commit or "HEAD", "--")
            commit, date = line.split()
            return Revision(repository.name, commit, date, not repository.export)
    return Revision(repository.name)
