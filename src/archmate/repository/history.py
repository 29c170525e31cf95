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
        return git(root, "merge-base", *(commit_named(name, root) for name in (ref, head or "HEAD"))).strip()
    except RepositoryError:
        return ref


def renames_since(repository: Repository, start: str, head: str | None) -> dict[str, str]:
    """The new path of each file that git sees as renamed, up to `head` or else the index.

    Comparing the working tree would run the repository's filters.
    """
    root = repository.root
    options = ("--find-renames", "--diff-filter=R", "--name-status", "--relative", "-z")
    try:
        commits = [commit_named(name, root) for name in (start, head) if name]
        fields = git(
            root, *(("diff-tree", "-r") if head else ("diff-index", "--cached")), *options, *commits, "--"
        ).split("\0")
    except RepositoryError:
        return {}  # as in a partial clone, which lacks the contents to compare
    return dict(zip(fields[1::3], fields[2::3], strict=True))
