"""Running git so that nothing in the repository's own configuration can start a program."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

from archmate.errors import RepositoryError
from archmate.repository.address import without_credentials

_SETTINGS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "core.quotePath=false",
    "safe.directory=*",  # a checkout that belongs to another user is usual in CI containers
    "gc.auto=0",
    "maintenance.auto=false",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
)
_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LFS_SKIP_SMUDGE": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "LC_ALL": "C",
}
# Git sets these for its hooks, where they would point every command at the hook's repository.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


def start_git(folder: Path, *arguments: str, remote: bool = False) -> "subprocess.Popen[bytes]":
    environment = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES} | _ENVIRONMENT
    if remote:
        environment["GIT_ALLOW_PROTOCOL"] = "https:http:ssh:git:file"
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    try:
        return subprocess.Popen(
            ["git", "-C", str(folder), *settings, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
        )
    except FileNotFoundError:
        raise RepositoryError("git is not installed, and this repository needs it.") from None


def git(folder: Path, *arguments: str) -> str:
    """The output of a git command that stays on this machine."""
    with start_git(folder, *arguments) as process:
        output, complaint = process.communicate()
    if process.returncode:
        raise RepositoryError(f"git {arguments[0]} failed in {folder}: {cause(complaint)}")
    return output.decode(errors="surrogateescape")


def commit_named(ref: str, folder: Path) -> str:
    """A checkout made for CI has a branch only as `origin/main`, which `main` then stands for."""
    for name in (ref, f"origin/{ref}"):
        with suppress(RepositoryError):
            return git(folder, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").strip()
    is_shallow = git(folder, "rev-parse", "--is-shallow-repository").strip() == "true"
    advice = " It is a shallow clone: fetch that ref, or clone with the whole history." if is_shallow else ""
    raise RepositoryError(f"{folder} has no branch, tag or commit {ref!r}.{advice}")


def cause(complaint: bytes) -> str:
    lines = [line for line in complaint.decode(errors="replace").splitlines() if line.strip()]
    telling = next((line for line in lines if line.startswith(("fatal:", "error:", "ssh:"))), "".join(lines[-1:]))
    return without_credentials(telling.removeprefix("fatal: "))


def git_folders_behind(folder: Path) -> list[Path]:
    """Where a clone of this folder would read from, which a link or a `.git` file can put anywhere."""
    if not folder.is_dir():
        return []
    for place in (".git", "."):
        with suppress(RepositoryError):
            found = git(folder, f"--git-dir={place}", "rev-parse", "--git-common-dir", "--git-path", "objects")
            return [folder / line for line in found.splitlines()]
    return []
