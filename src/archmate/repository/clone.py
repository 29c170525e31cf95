"""Shallow clones in the cache, refreshed on every use."""

import hashlib
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from archmate.config.folders import cache_folder
from archmate.errors import RepositoryError
from archmate.events import Progress, emit
from archmate.phrase import Phrase
from archmate.repository.address import project_name, without_credentials
from archmate.repository.git import cause, git, start_git
from archmate.store.eviction import HEX, sweep

_RECEIVED = re.compile(rb"Receiving objects: +\d+% \((\d+)/(\d+)\)")
_ABBREVIATED_COMMIT = re.compile(r"[0-9a-f]{6,39}")


def clone(url: str, ref: str | None, refresh: bool = True) -> Path:
    """A working tree of `ref`. The URL is never stored, so its credentials are not either."""
    shown = without_credentials(url)
    digest = hashlib.sha256(os.fsencode(f"{shown}\0{ref or ''}")).hexdigest()[:16]
    label = re.sub(r"[^\w-]", "_", project_name(url))[:40]
    folder = cache_folder() / "clones" / f"{label}-{digest}"
    draft = folder.with_suffix(".partial")
    with suppress(OSError):
        os.utime(folder)
    sweep(folder.parent, f"*-{HEX * 16}*")
    if not refresh and (folder / ".git").is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            try:
                if (folder / ".git").is_dir():
                    _update(folder, url, ref)
                else:
                    for leftover in (draft, folder):
                        shutil.rmtree(leftover, ignore_errors=True)
                    git(folder.parent, "init", "--quiet", "--template=", draft.name)
                    _update(draft, url, ref)
                    draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    except (OSError, RepositoryError) as error:
        raise RepositoryError(f"Cannot clone {shown}: {error}") from None
    return folder


def _update(folder: Path, url: str, ref: str | None) -> None:
    # We hold the clone's lock, so any lock of git's was left by a run that was killed.
    for lock in (folder / ".git").glob("*.lock"):
        lock.unlink()
    revision = "FETCH_HEAD"
    try:
        _fetch(folder, url, "--depth=1", "--", url, ref or "HEAD")
    except RepositoryError:
        if not (ref and _ABBREVIATED_COMMIT.fullmatch(ref)):
            raise
        # Servers look up only whole commit ids, so an abbreviated one needs the history.
        _fetch(folder, url, "--", url, "+refs/heads/*:refs/remotes/origin/*")
        revision = ref
    commit = git(folder, "rev-parse", "--verify", f"{revision}^{{commit}}").strip()
    git(folder, "checkout", "--quiet", "--force", "--detach", commit)
    git(folder, "clean", "--quiet", "-ffdx")


def _fetch(folder: Path, url: str, *arguments: str) -> None:
    stage = Phrase("Fetching {}", "正在获取 {}").fill(without_credentials(url))
    emit(Progress(stage))
    complaint = b""
    with start_git(folder, "fetch", "--progress", "--no-tags", *arguments, remote=True) as process:
        assert process.stderr
        try:
            while chunk := os.read(process.stderr.fileno(), 4096):
                complaint = (complaint + chunk)[-8192:]
                for done, total in _RECEIVED.findall(chunk)[-1:]:
                    emit(Progress(stage, int(done), int(total)))
        except BaseException:
            process.terminate()
            raise
    if process.returncode:
        raise RepositoryError(cause(complaint))
