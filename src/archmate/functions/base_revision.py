"""The code that `check --since` compares with."""

from archmate.errors import RepositoryError
from archmate.functions.arguments import RepoArguments
from archmate.functions.governing import codebase_for
from archmate.functions.job import Job
from archmate.graph.codebase import Codebase
from archmate.repository.address import is_url
from archmate.repository.git import commit_named, git
from archmate.repository.history import fork_point, renames_since
from archmate.repository.listing import work_tree_of
from archmate.repository.repository import Repository
from archmate.spec import Spec


def state_at_fork(
    arguments: RepoArguments, since: str, spec: Spec | None, job: Job
) -> tuple[Codebase | None, dict[str, str]]:
    """The code then, which is None if the folder did not exist or held no source, and the files renamed since.

    A URL has no renames, as its clones have no history.
    """
    folder = None if is_url(arguments.repo) else job.repository(arguments.repo)
    start = fork_point(folder, since, arguments.ref) if folder else since
    try:
        earlier = job.repository(arguments.repo, start)
    except RepositoryError:
        if folder and _is_newer_than(start, folder):
            return None, {}
        raise
    try:
        codebase = codebase_for(earlier, spec)
    except RepositoryError:
        return None, {}
    return codebase, renames_since(folder, start, arguments.ref) if folder else {}


def _is_newer_than(ref: str, folder: Repository) -> bool:
    if ref.startswith("-") or "\0" in ref or not work_tree_of(folder.root):
        return False
    return not git(folder.root, "ls-tree", commit_named(ref, folder.root))
