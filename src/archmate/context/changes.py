"""The files that differ from the last commit.

`git status` and `git diff` pass files through the filters that the repository names, which are programs. So git is
asked only for its index, and the working files are compared with that here.
"""

import hashlib
import os
import re
import stat
from pathlib import Path

from archmate.errors import RepositoryError
from archmate.repository.git import git
from archmate.repository.listing import work_tree_of
from archmate.repository.repository import MAX_FILE_BYTES, Repository

_ENTRY = re.compile(r"\d{6} (\w+) \d\t([^\0]+)\0.*\n +mtime: (\d+):(\d+)\n.*\n.*\n +size: (\d+).*\n")
_SHA1_DIGITS = 40


def changed_files(repository: Repository) -> list[str]:
    """Edited, staged and new files, sorted. There are none in a folder that has no commit."""
    root = repository.root
    if work_tree_of(root) is None:
        return []
    try:
        staged = git(root, "diff-index", "--cached", "--name-only", "--relative", "--no-renames", "-z", "HEAD", "--")
        entries = {entry[2]: entry for entry in _ENTRY.finditer(git(root, "ls-files", "--stage", "--debug", "-z"))}
    except RepositoryError:
        return []
    if not entries:
        return []
    changed = set(staged.split("\0"))
    for path in repository.paths:
        if path in entries:
            if _differs(f"{root}/{path}", entries[path]):
                changed.add(path)
        elif not any(str(folder) in entries for folder in Path(path).parents):  # a submodule's files are not new
            changed.add(path)
    return [path for path in repository.paths if path in changed]


def _differs(file: str, entry: re.Match[str]) -> bool:
    blob, _, seconds, nanoseconds, size = entry.groups()
    try:
        status = os.lstat(file)
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
            return False
        if (status.st_size, status.st_mtime_ns) == (int(size), int(seconds) * 10**9 + int(nanoseconds)):
            return False
        content = Path(file).read_bytes()
    except OSError:
        return False
    algorithm = "sha1" if len(blob) == _SHA1_DIGITS else "sha256"
    return all(
        hashlib.new(algorithm, b"blob %d\0%b" % (len(variant), variant), usedforsecurity=False).hexdigest() != blob
        for variant in (content, content.replace(b"\r\n", b"\n"))
    )
