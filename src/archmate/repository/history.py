"""The state of a repository at the point where its current work began."""

from archmate.errors import RepositoryError
from archmate.repository.git import commit_named, git
from archmate.repository.listing import work_tree_of
from archmate.repository.repository import Repository


def fork_point(repository: Repository, ref: str, head: str | None) -> str:
    """Where `head` left `ref`, so that later work on `ref` does not count. In a shallow clone, `ref` itself."""
    root = repository.root
    if work_tree_of(root) is None:
        return ref
    try:
        return git(root, "merge-base", *(commit_named(one, root) for one in (ref, head or "HEAD"))).strip()
    except RepositoryError:
        return ref
