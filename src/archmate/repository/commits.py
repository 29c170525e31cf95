"""The recent commits and the files that each changed. Only trees are read, so a clone without blobs will do."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from archmate.errors import RepositoryError
from archmate.repository.git import git, is_shallow
from archmate.repository.history import literal
from archmate.repository.listing import work_tree_of
from archmate.repository.repository import Repository

DAY = 24 * 60 * 60
_FIRST_DEPTH, _DEEPENING = 250, 4
_FIX = re.compile(r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|regression)\b|修复|修正|🐛", re.ASCII)
_COSMETIC = re.compile(r"(?i)\b(?:typos?|spelling|lint\w*|format(?:ting)?|style|docs?|javadoc|comments?|tests?)\b")
_OPTIONS = (
    "--no-merges", "--raw", "--no-abbrev", "--no-renames", "--no-follow", "--no-color", "--no-show-signature", "-z",
    "--encoding=UTF-8", "--format=%x00%x00%ct%n%P%n%aE%n%s",
)  # fmt: skip

Extent = Literal["whole", "capped", "shallow", "none"]
"""Of the period that was asked for: all, as much as the limit allows, as much as the clone has, or nothing."""


class Commit(NamedTuple):
    time: int
    author: str
    subject: str
    paths: list[str]
    """Under the names that they have now. A file that was only moved is not among them."""

    @property
    def is_fix(self) -> bool:
        return bool(_FIX.search(self.subject)) and not _COSMETIC.search(self.subject)


class Log(NamedTuple):
    commits: list[Commit]
    """Newest first, without merges."""
    extent: Extent
    moved: dict[str, str]
    """The present path of each file that was moved."""


def store_of(repository: Repository) -> Path | None:
    """The git repository that has its history."""
    return repository.export.store if repository.export else work_tree_of(repository.root)


def read_log(repository: Repository, limit: int, days: int | None = None) -> Log:
    """Up to `limit` commits, of the `days` before the last one. A URL's clone is deepened until it has them."""
    export, store = repository.export, store_of(repository)
    if store is None:
        return Log([], "none", {})
    prefix = "".join(f"{part}/" for part in repository.root.relative_to(export.top if export else store).parts)

    def read() -> Log:
        return _read(store, repository.commit or "HEAD", prefix, limit, days)

    if not (export and export.url):
        return read()
    from archmate.repository.clone import deepen
    from archmate.repository.export import locked

    with locked(store.parent):  # another run's refresh would make the clone shallow again
        log, depth = read(), _FIRST_DEPTH
        while log.extent == "shallow" and depth <= limit * _DEEPENING:
            try:
                deepen(export, min(depth, limit + 1))
            except RepositoryError:
                break
            log, depth = read(), depth * _DEEPENING
        return log


def _read(store: Path, head: str, prefix: str, limit: int, days: int | None) -> Log:
    folder = [literal(prefix)] if prefix else []
    try:
        last = int(git(store, "rev-list", "--timestamp", "-1", head, "--").split()[0])
        period = [f"--max-age={max(last - days * DAY, 0)}"] if days else []
        output = git(store, "log", *_OPTIONS, f"-{limit}", *period, head, "--", *folder)
        shallow = is_shallow(store)
        is_cut_off = shallow and bool(git(store, "rev-list", "--max-parents=0", *period, head, "--"))
    except RepositoryError:
        return Log([], "none", {})
    commits, moved = [], dict[str, str]()
    entries = [entry.strip("\0") for entry in output.split("\0\0") if entry.strip("\0")]
    for entry in entries:
        header, *fields = entry.split("\0")
        time, parents, author, subject = header.split("\n", 3)
        if parents or not shallow:  # where a shallow clone ends, every file seems to be new
            changes = {path[len(prefix) :]: raw.split() for raw, path in zip(fields[::2], fields[1::2], strict=True)}
            commits.append(Commit(int(time), author.lower(), subject, _edited(changes, moved)))
    return Log(commits, "capped" if len(commits) == limit else "shallow" if is_cut_off else "whole", moved)


def _edited(changes: dict[str, list[str]], moved: dict[str, str]) -> list[str]:
    """A deleted file has moved if the one added file has its contents, or else its name. `moved` learns of it."""
    deleted = {path: raw[2] for path, raw in changes.items() if raw[4] == "D"}
    added = {path: raw[3] for path, raw in changes.items() if raw[4] == "A"}
    moves = _paired(deleted, added, lambda path, blob: path.rpartition("/")[2])
    moves |= _paired(deleted, added, lambda path, blob: blob)
    arrivals = set(moves.values())
    edited = [moved.get(path, path) for path in changes if path not in deleted and path not in arrivals]
    moved |= {old: moved.get(new, new) for old, new in moves.items()}
    return edited


def _paired(deleted: dict[str, str], added: dict[str, str], key: Callable[[str, str], str]) -> dict[str, str]:
    sides: defaultdict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, files in enumerate((deleted, added) if deleted and added else ()):
        for path, blob in files.items():
            sides[key(path, blob)][side].append(path)
    return {old[0]: new[0] for old, new in sides.values() if len(old) == len(new) == 1}
