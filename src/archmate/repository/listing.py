"""The files of a folder, by git's rules, without following links."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from archmate.config.folders import cache_folder

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

SUBMODULE = "a submodule that is not checked out"
SPARSE = "outside the sparse checkout"
GITLINK_MODE = "160000"
_PLAIN_FILE = "H 100"
_NPM = "node_modules/"

Listing = tuple[list[str], dict[str, str]]
"""The sorted files, and why each tracked file or submodule that is not checked out is absent."""


def list_files(root: Path) -> Listing:
    top = work_tree_of(root)
    in_git = top is not None and top.parent.parent != _clones()  # an export's `.git` only marks its top
    paths, absent = _ask_git(root) if in_git else ([], {})
    if not (paths or absent):  # git lists nothing in a folder that an outer repository ignores
        paths = _walk(root)
        absent = _empty_submodules(root) if ".gitmodules" in paths else {}
    if cache := _cache_inside(root):
        paths = [path for path in paths if not path.startswith(cache)]
    return sorted(paths), absent


def work_tree_of(folder: Path) -> Path | None:
    for candidate in (folder, *folder.parents):
        if (candidate / ".git").is_file() or (candidate / ".git" / "HEAD").exists():
            return candidate
    return None


def prefix_of(folder: Path) -> str:
    """The path from the top of the git repository, with a closing `/`. Empty at the top, and outside git."""
    return "".join(f"{part}/" for part in folder.relative_to(work_tree_of(folder) or folder).parts)


def _ask_git(root: Path) -> Listing:
    from archmate.repository.git import git

    untracked = ["--others", "--exclude-standard", "--exclude=site-packages/", f"--exclude=**/{_NPM}*/"]
    lines = git(root, "ls-files", "-z", "-v", "--stage", *untracked).split("\0")[:-1]
    # In git's order, which leaves little to sort.
    paths = {line.partition("\t")[2]: None for line in lines if line.startswith(_PLAIN_FILE)}
    inner, absent = set(), {}
    for line in [line for line in lines if not line.startswith(_PLAIN_FILE)]:
        path = line[2:] if line[0] == "?" else line.partition("\t")[2]
        if path == "./":
            continue
        if path[-1] == "/" or (line[0] != "?" and line.startswith(GITLINK_MODE, 2)):
            inner.add(path.rstrip("/"))
            continue
        paths[path] = None
        if line[0] in "Ssh" and not os.path.lexists(f"{root}/{path}"):
            absent[path] = SPARSE
    for folder in without_installed(sorted(inner)):
        is_folder = os.path.isdir(root / folder) and not os.path.islink(root / folder)
        files, missing = list_files(root / folder) if is_folder else ([], {})
        paths |= {f"{folder}/{path}": None for path in files}
        absent |= {f"{folder}/{path}": reason for path, reason in missing.items()}
        if not (files or missing or os.path.lexists(root / folder / ".git" / "HEAD")):
            absent[folder] = SUBMODULE
    return without_installed(list(paths)), absent


def without_installed(paths: list[str]) -> list[str]:
    """Npm puts no source directly into `node_modules`, so a folder of that name with some is the project's own."""
    inside = {
        path: path[: f"/{path}".index(f"/{_NPM}") + len(_NPM)]
        for path in paths
        if _NPM in path and f"/{_NPM}" in f"/{path}"
    }
    if not inside:
        return paths
    from archmate.repository.ignored_source import is_outside_npm

    own = {folder for path, folder in inside.items() if "/" not in path[len(folder) :] and is_outside_npm(path)}
    return [path for path in paths if path not in inside or inside[path] in own]


def _empty_submodules(root: Path) -> dict[str, str]:
    """An archive of a repository has an empty folder in place of each submodule."""
    file = root / ".gitmodules"
    if file.is_symlink() or not file.is_file():
        return {}
    folders = re.findall(r'(?m)^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]*[^"\s])', file.read_text("utf-8", "replace"))
    inside = (folder for folder in folders if Path(os.path.realpath(root / folder)).is_relative_to(root))
    return {folder: SUBMODULE for folder in inside if (root / folder).is_dir() and not os.listdir(root / folder)}


def _clones() -> Path:
    return Path(os.path.realpath(cache_folder() / "clones"))


def _cache_inside(root: Path) -> tuple[str, ...]:
    """Where the project is itself Archmate's home, its `cache` may hold its own code too."""
    cache = Path(os.path.realpath(cache_folder()))
    folders = [_clones(), *([] if cache.parent == root else [cache])]
    return tuple(f"{folder.relative_to(root).as_posix()}/" for folder in folders if root in folder.parents)


def _walk(root: Path) -> list[str]:
    """By git's rules, except that ignored source is kept unless its folder holds a tool's output."""
    from archmate.repository.folders import FolderContents
    from archmate.repository.ignored_source import holds_output, is_emitted, is_outside_npm, is_source

    paths: list[str] = []
    contents = FolderContents(root)
    pending: list[tuple[str, tuple[tuple[str, GitIgnoreSpec], ...], list[str], bool, bool]] = [
        ("", (), [], False, False)
    ]
    while pending:
        folder, ignores, beside, is_hidden, is_output = pending.pop()
        is_hidden = is_hidden or _is_ignored(folder, ignores)
        try:
            files, folders, has_ignore_file = contents.of(folder)
            if f"/{folder}".endswith(f"/{_NPM}") and not any(map(is_outside_npm, files)):
                continue
            if has_ignore_file and not is_hidden:
                ignores = ((folder, _read_ignore_file(f"{root}/{folder}.gitignore")), *ignores)
        except OSError:
            if not is_hidden:
                paths.append(folder)  # reading it fails later, which puts it in the coverage
            continue
        kept = [] if is_hidden else [path for path in files if not _is_ignored(path, ignores)] if ignores else files
        if folder and (is_hidden or _is_ignored(f"{folder}any", ignores)):
            is_output = is_output or holds_output(folder, files + folders, beside)
            if is_output and is_hidden:
                continue
        if not is_output and len(kept) < len(files):
            kept = list({*kept, *(path for path in files if is_source(path) and not is_emitted(path, files))})
        paths += kept
        pending += [(inner, ignores, files, is_hidden, is_output) for inner in folders]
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
