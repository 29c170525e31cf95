"""The files of a folder, by git's rules, without following links."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from archmate.repository.folders import INSTALLED, FolderContents

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def list_files(root: Path) -> list[str]:
    tracked = _ask_git(root) if work_tree_of(root) else []
    # Git lists nothing in a folder that an outer repository ignores.
    return sorted(tracked or _walk(root))


def work_tree_of(folder: Path) -> Path | None:
    for candidate in (folder, *folder.parents):
        if (candidate / ".git").is_file() or (candidate / ".git" / "HEAD").exists():
            return candidate
    return None


def _ask_git(root: Path) -> list[str]:
    from archmate.repository.git import git

    excluded = [f"--exclude={name}/" for name in INSTALLED]
    listing = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", *excluded)
    paths = dict.fromkeys(listing.split("\0")[:-1])
    paths.pop("./", None)
    inner = [path for path in paths if path[-1] == "/"]
    if ".gitmodules" in paths:
        inner += [path for path in paths if os.path.lexists(root / path / ".git") and not (root / path).is_symlink()]
    for folder in set(inner):
        del paths[folder]
        paths |= dict.fromkeys(f"{folder.rstrip('/')}/{path}" for path in list_files(root / folder))
    return [path for path in paths if "node_modules/" not in path]


def _walk(root: Path) -> list[str]:
    paths: list[str] = []
    contents = FolderContents(root)
    pending: list[tuple[str, tuple[tuple[str, GitIgnoreSpec], ...]]] = [("", ())]
    while pending:
        folder, ignores = pending.pop()
        try:
            files, folders, has_ignore_file = contents.of(folder)
            if has_ignore_file:
                ignores = ((folder, _read_ignore_file(f"{root}/{folder}.gitignore")), *ignores)
        except OSError:
            paths.append(folder)  # reading it fails later, which puts it in the coverage
            continue
        if ignores:
            files, folders = ([path for path in some if not _is_ignored(path, ignores)] for some in (files, folders))
        paths += files
        for inner in folders:
            pending.append((inner, ignores))
    contents.save()
    return paths


def _read_ignore_file(path: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    lines = Path(path).read_text(encoding="utf-8-sig", errors="replace").splitlines()
    patterns: list[Any] = []
    for line in lines:
        with suppress(ValueError, re.error):  # git lets a broken pattern match nothing
            patterns += GitIgnoreSpec.from_lines([line], backend="simple").patterns
    return GitIgnoreSpec(patterns)


def _is_ignored(path: str, innermost_first: "tuple[tuple[str, GitIgnoreSpec], ...]") -> bool:
    for folder, spec in innermost_first:
        verdict = spec.check_file(path[len(folder) :]).include
        if verdict is not None:
            return verdict
    return False
