"""Reading the trees and file contents of commits, with git commands that write nothing and fetch nothing."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from archmate.errors import RepositoryError
from archmate.files import MAX_USER_FILE_BYTES
from archmate.repository.git import cause, command_line, git, git_folders_behind, remote_of, start_git
from archmate.repository.listing import GITLINK_MODE, SPARSE, SUBMODULE

NOT_FETCHED = "not fetched by this partial clone"
_LINK_MODE = "120000"
_MAX_BLOB_BYTES = 4 * MAX_USER_FILE_BYTES + 4
"""A longer file is cut off, and is then still too large for anything to read it."""
# No checkout makes these, and they would lead out of an export or make a git repository in it.
_REFUSED_NAMES = {"", ".", "..", ".git"}


class Blob(NamedTuple):
    id: str
    is_link: bool
    store: Path
    """The git repository that has it, which is a submodule's for a file in one."""


class Tree(NamedTuple):
    files: dict[str, Blob]
    absent: dict[str, str]
    """Why each of the other files, and each submodule, is left out."""
    to_fetch: dict[str, str]
    """For those of them that a fetch would bring, the command."""


def read_tree(store: Path, commit: str, leave_out: Callable[[str], bool] = lambda path: False) -> Tree:
    """The files of a commit, with those of each submodule that is on this machine."""
    partial = is_partial(store)
    fetch = command_line(store, "diff", "--cached", "--shortstat", commit) if partial else ""
    try:
        lines = git(store, "ls-tree", "-r", "-z", commit).split("\0")[:-1]
    except RepositoryError:
        if partial:
            raise RepositoryError(f"{store} is a partial clone that lacks {commit}. Fetch it with: {fetch}") from None
        raise
    missing = _missing(store, commit) if partial else set()
    return _tree(store, lines, 2, dict.fromkeys(missing, fetch), leave_out)


def read_index(top: Path) -> Tree:
    """The files that the next commit will have. During `git commit -a`, git names another index to its hooks."""
    given = os.path.realpath(os.environ.get("GIT_INDEX_FILE", ""))
    own = os.path.realpath(git(top, "rev-parse", "--absolute-git-dir").removesuffix("\n"))
    index = given if "GIT_INDEX_FILE" in os.environ and os.path.dirname(given) == own else None
    lines = git(top, "ls-files", "-z", "--stage", index=index).split("\0")[:-1]
    missing = _missing(top, "HEAD") if is_partial(top) else set()
    return _tree(top, lines, 1, dict.fromkeys(missing, ""), lambda path: False)


def _tree(
    store: Path, lines: list[str], id_column: int, to_fetch: dict[str, str], leave_out: Callable[[str], bool]
) -> Tree:
    tree = Tree({}, {}, {})
    for line in lines:
        entry, _, path = line.partition("\t")
        fields = entry.split()
        mode, object_id = fields[0], fields[id_column]
        if not _is_safe(path):
            continue
        if leave_out(path):
            tree.absent[path] = SUBMODULE if mode == GITLINK_MODE else SPARSE
        elif mode == GITLINK_MODE:
            _add_submodule(tree, store, path, object_id, leave_out)
        elif object_id in to_fetch:
            tree.absent[path], tree.to_fetch[path] = NOT_FETCHED, to_fetch[object_id]
        else:
            tree.files[path] = Blob(object_id, mode == _LINK_MODE, store)
    return tree


def read_blobs(store: Path, ids: Iterable[str]) -> Iterator[bytes]:
    """The contents, in order."""
    with TemporaryFile() as requests:
        count = sum(bool(requests.write(f"{blob}\n".encode())) for blob in ids)
        requests.seek(0)
        with start_git(store, "cat-file", "--batch", "--buffer", stdin=requests) as process:
            assert process.stdout
            assert process.stderr
            for _ in range(count):
                header = process.stdout.readline().split()
                content = _read_content(process.stdout, int(header[2])) if header[1:2] == [b"blob"] else None
                if content is None:
                    process.terminate()
                    why = cause(process.stderr.read() or b" ".join(header))
                    raise RepositoryError(f"git cannot read a file's contents in {store}: {why}")
                yield content


def _read_content(stream: IO[bytes], size: int) -> bytes | None:
    """None if the stream ends early."""
    content = stream.read(min(size, _MAX_BLOB_BYTES))
    rest = size - len(content) + len(b"\n")
    while rest and (chunk := stream.read(min(rest, 2**20))):
        rest -= len(chunk)
    return None if rest else content


def _is_safe(path: str) -> bool:
    if os.name == "nt" and ("\\" in path or ":" in path):
        return False
    return _REFUSED_NAMES.isdisjoint(path.lower().split("/"))


def is_partial(store: Path) -> bool:
    with suppress(RepositoryError):
        return bool(git(store, "config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"))
    return False


def _missing(store: Path, commit: str) -> set[str]:
    listed = git(store, "rev-list", "--objects", "--no-object-names", "--missing=print", "--no-walk", commit)
    return {line[1:] for line in listed.splitlines() if line[0] == "?"}


def _add_submodule(tree: Tree, top: Path, path: str, commit: str, leave_out: Callable[[str], bool]) -> None:
    tree.absent[path] = SUBMODULE
    if not (store := _submodule_store(top, path)):
        return
    try:
        git(store, "cat-file", "-e", commit)
    except RepositoryError:
        if store == top / path:
            tree.to_fetch[path] = command_line(store, "fetch", remote_of(store) or "origin", commit)
        return
    del tree.absent[path]
    inner = read_tree(store, commit, lambda name: leave_out(f"{path}/{name}"))
    tree.files.update({f"{path}/{name}": blob for name, blob in inner.files.items()})
    tree.absent.update({f"{path}/{name}": reason for name, reason in inner.absent.items()})
    tree.to_fetch.update({f"{path}/{name}": command for name, command in inner.to_fetch.items()})


def _submodule_store(top: Path, path: str) -> Path | None:
    """The submodule's checkout, or what git keeps of a moved or removed one. Never one outside the repository."""
    own = [Path(os.path.realpath(place)) for place in (top, *git_folders_behind(top))]
    kept = top / git(top, "rev-parse", "--git-path", f"modules/{path}").removesuffix("\n")
    folder = top / path if os.path.lexists(top / path / ".git") else kept
    behind = [Path(os.path.realpath(place)) for place in git_folders_behind(folder)]
    return folder if behind and all(any(map(place.is_relative_to, own)) for place in behind) else None
