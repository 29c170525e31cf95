"""Running git so that nothing in the repository's own configuration can start a program."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import IO

from archmate.errors import RepositoryError
from archmate.phrase import Phrase
from archmate.repository.address import without_credentials

OWN_CLONE = "archmate-clone.git"
"""The name of each bare clone in the cache. Nothing else is ever written to with git."""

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
# Git sets these for its hooks and aliases, where they would point every command at that repository.
_REPOSITORY_VARIABLES = {
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
}


def start_git(
    folder: Path, *arguments: str, remote: bool = False, stdin: IO[bytes] | None = None, index: str | None = None
) -> "subprocess.Popen[bytes]":
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    environment |= _ENVIRONMENT
    if index:
        environment["GIT_INDEX_FILE"] = index
    if remote:
        environment["GIT_ALLOW_PROTOCOL"] = "https:http:ssh:git:file"
    options = [word for setting in _SETTINGS for word in ("-c", setting)]
    if folder.name == OWN_CLONE:
        options.append("--git-dir=.")  # were the clone damaged, git would otherwise look for a repository around it
    try:
        return subprocess.Popen(
            ["git", "-C", str(folder), *options, *arguments],
            stdin=stdin or subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
        )
    except FileNotFoundError:
        raise RepositoryError(
            Phrase("git is not installed, and this repository needs it.", "没有安装 git，而此仓库需要它。")
        ) from None


def git(folder: Path, *arguments: str, index: str | None = None) -> str:
    """The output of a git command that stays on this machine."""
    with start_git(folder, *arguments, index=index) as process:
        output, complaint = process.communicate()
    if process.returncode:
        raise RepositoryError(
            Phrase("git {} failed in {}: {}", "git {} 在 {} 中执行失败：{}").fill(
                arguments[0], folder, cause(complaint)
            )
        )
    return output.decode(errors="surrogateescape")


def commit_named(ref: str, folder: Path) -> str:
    """A checkout made for CI has a branch only as `origin/main`, which `main` then stands for."""
    for name in (ref, f"origin/{ref}"):
        with suppress(RepositoryError):
            return git(folder, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").strip()
    raise RepositoryError(
        Phrase("{} has no branch, tag or commit {!r}.{}", "{} 没有分支、标签或提交 {!r}。{}").fill(
            folder, ref, _how_to_fetch(ref, folder)
        )
    )


def is_shallow(folder: Path) -> bool:
    return git(folder, "rev-parse", "--is-shallow-repository").strip() == "true"


def remote_of(folder: Path, ref: str = "") -> str:
    """The remote that a ref such as `upstream/main` names, or else the usual one. Empty if there is none."""
    remotes = git(folder, "remote").split()
    return next((name for name in (ref.partition("/")[0], "origin", *remotes) if name in remotes), "")


def command_line(folder: Path, *arguments: str) -> str:
    """A git command for the user to copy."""
    import shlex

    return shlex.join(["git", *([] if folder == Path.cwd() else ["-C", str(folder)]), *arguments])


def _how_to_fetch(ref: str, folder: Path) -> str:
    shallow, remote = is_shallow(folder), remote_of(folder, ref)
    if not remote:
        return ""
    name = re.split(r"[~^]|@\{", ref.removeprefix(f"{remote}/"))[0]
    if name in ("HEAD", "@", "") or re.fullmatch("[0-9a-f]{7,39}", name):
        wanted = []
    elif re.fullmatch("[0-9a-f]{40,}", name):
        wanted = [name]
    else:
        wanted = [f"{name}:refs/remotes/{remote}/{name}"]
    command = command_line(folder, "fetch", *(["--unshallow"] if shallow else []), remote, *wanted)
    return Phrase("{} If {} has it, fetch it with: {}", "{}如果 {} 上有，可这样获取：{}").fill(
        " It is a shallow clone." if shallow else "", remote, command
    )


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
