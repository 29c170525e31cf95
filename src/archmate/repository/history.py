"""What git's history says: where work left a branch, and where files have gone."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from archmate.errors import RepositoryError
from archmate.repository.git import git, is_shallow
from archmate.repository.listing import GITLINK_MODE
from archmate.repository.objects import read_blobs
from archmate.repository.renames import match_renames

_MAX_COMMITS_FOLLOWED = 100
_MAX_PATHSPECS = 200


def fork_point(store: Path, base: str, head: str) -> str | None:
    """The commit where `head` left `base`, so that later work on `base` does not count.

    None if a shallow clone lacks the history to tell. With no history in common, it is `base`.
    """
    if base == head:
        return base
    found = None
    with suppress(RepositoryError):
        found = git(store, "merge-base", base, head).strip()
    if found in (base, head) or not is_shallow(store):
        return found or base
    for parent, child in ((base, head), (head, base)):
        # A shallow clone hides the parents that a commit still names, as in the merge that CI makes of a pull request.
        if f"parent {parent}" in git(store, "cat-file", "commit", child).partition("\n\n")[0].split("\n"):
            return parent
    if found is None:
        return None
    # History that is cut off after the commit that was found may hide a later one.
    time = git(store, "rev-list", "--timestamp", "-1", found).split()[0]
    return None if git(store, "rev-list", "--max-parents=0", f"--max-age={time}", base, head, f"^{found}") else found


def changed_paths(store: Path, start: str, head: str | None) -> list[str]:
    """The files and submodules that differ between `start` and `head`, or else the index."""
    command = ("diff-tree", "-r", start, head) if head else ("diff-index", "--cached", start)
    return git(store, *command, "--name-only", "--no-renames", "--ignore-submodules=none", "-z", "--").split("\0")[:-1]


def was_checked_out(top: Path) -> bool:
    """Whether the index ever held a whole commit. After `clone --no-checkout`, git shows the rest as deleted.

    A checkout or a commit leaves the tree cache in the index, and `git rm` only marks it out of date.
    """
    index = top / git(top, "rev-parse", "--git-path", "index").removesuffix("\n")
    return index.is_file() and re.search(rb"(?s)TREE.{4}\0-?\d+ \d+\n", index.read_bytes()) is not None


def staged_renames(store: Path, start: str) -> dict[str, str]:
    """What `git mv` has recorded since `start`, which holds however the files were edited afterwards."""
    options = ("--cached", "--find-renames", "--diff-filter=R", "--name-status", "-z")
    try:
        fields = git(store, "diff-index", *options, start, "--").split("\0")
    except RepositoryError:
        return {}  # as in a partial clone, which lacks the contents to compare
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def committed_renames(store: Path, head: str, pathspecs: Collection[str]) -> list[dict[str, str | None]]:
    """For each commit that deleted a matching file, oldest first, where each file that it deleted went, if anywhere.

    The commits that moved those files again are included.
    """
    steps: dict[str, dict[str, str | None]] = {}
    wanted, seen = set(pathspecs), set[str]()
    while wanted and len(steps) < _MAX_COMMITS_FOLLOWED:
        seen |= wanted
        specs = sorted(wanted) if len(wanted) <= _MAX_PATHSPECS else []
        options = ("--no-renames", "--diff-filter=D", "--format=%H", "--no-patch", "--no-show-signature", "--no-follow")
        commits = git(store, "log", *options, f"-{_MAX_COMMITS_FOLLOWED}", head, "--", *specs).split()
        found = {commit: _renames_in(store, commit) for commit in reversed(commits) if commit not in steps}
        steps |= found
        targets = {new for step in found.values() for new in step.values() if new}
        present = set(git(store, "ls-tree", "-r", "-z", "--name-only", head).split("\0")) if targets else set()
        wanted = {literal(path) for path in targets - present} - seen
    order = git(store, "rev-list", "--topo-order", "--reverse", head).split() if len(steps) > 1 else steps
    return [steps[commit] for commit in order if commit in steps]


def literal(path: str) -> str:
    return f":(literal){path}"


def texts_of(store: Path, blobs: dict[str, str]) -> dict[str, str]:
    """The text of each path's blob. Where a partial clone lacks some, ids stand in, which still shows equal files."""
    try:
        contents: Iterable[bytes] = list(read_blobs(store, blobs.values()))
    except RepositoryError:
        return blobs
    return {path: content.decode("utf-8-sig", "replace") for path, content in zip(blobs, contents, strict=True)}


def _renames_in(store: Path, commit: str) -> dict[str, str | None]:
    fields = git(store, "diff-tree", "-r", "-z", "--no-renames", "--no-commit-id", commit).split("\0")[:-1]
    deleted, added = {}, {}
    for change, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old, new, status = change[1:].split()
        if status == "D" and old_mode != GITLINK_MODE:
            deleted[path] = old
        elif status == "A" and new_mode != GITLINK_MODE:
            added[path] = new
    renames = match_renames(texts_of(store, deleted), texts_of(store, added)) if added else {}
    return {path: renames.get(path) for path in deleted}
