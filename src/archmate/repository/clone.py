"""Shallow bare clones of git URLs in the cache, refreshed on every use and replaced when they are damaged."""

import os
import re
from contextlib import suppress
from pathlib import Path

from archmate.errors import RepositoryError
from archmate.events import Progress, emit
from archmate.phrase import Phrase
from archmate.repository.address import project_name, without_credentials
from archmate.repository.export import Export, cache_place, locked
from archmate.repository.git import OWN_CLONE, cause, git, start_git
from archmate.repository.history import fork_point
from archmate.repository.mirror import remove
from archmate.repository.objects import read_tree

_RECEIVED = re.compile(rb"Receiving objects: +\d+% \((\d+)/(\d+)\)")
_ABBREVIATED_COMMIT = re.compile(r"[0-9a-f]{6,39}")
_HEAD, _BASE = "refs/archmate/head", "refs/archmate/base"
_RECENT_COMMITS, _ALL_COMMITS = 64, 2**31 - 1
_SHA256_DIGITS = 64


def clone(url: str, ref: str | None, refresh: bool = True) -> Export:
    """The files of `ref`. The URL is never stored, so its credentials are not either."""
    shown = without_credentials(url)
    try:
        with cache_place(project_name(url), f"{shown}\0{ref or ''}") as place:
            store = place / OWN_CLONE
            if _is_self_contained(store):
                # Whatever is wrong with the clone, a new one either works or fails for the true cause.
                with suppress(RepositoryError):
                    if refresh:
                        _fetch_ref(store, url, ref or "HEAD", _HEAD)
                    return _export(store, url, _commit(store, _HEAD))
            _clone_afresh(store, url, ref or "HEAD")
            return _export(store, url, _commit(store, _HEAD))
    except (OSError, RepositoryError) as error:
        raise RepositoryError(Phrase("Cannot clone {}: {}", "无法克隆 {}：{}").fill(shown, error)) from None


def clone_fork_point(head: Export, url: str, ref: str) -> Export:
    """The files of the commit where `head` left `ref`, with no more history fetched than it takes to find that."""
    store = head.store

    def find(depth: int) -> str | None:
        _fetch(store, url, f"--depth={depth}", "--", url, head.commit)
        _fetch_ref(store, url, ref, _BASE, depth)
        return fork_point(store, _commit(store, _BASE), head.commit)

    def export() -> Export:
        if start := find(_RECENT_COMMITS) or find(_ALL_COMMITS):
            return _export(store, url, start)
        raise RepositoryError("it is a shallow clone itself, without the commit where the two parted")

    try:
        with locked(store.parent):
            with suppress(RepositoryError):
                return export()
            _clone_afresh(store, url, head.commit)
            return export()
    except (OSError, RepositoryError) as error:
        raise RepositoryError(
            Phrase("Cannot fetch {!r} from {}: {}", "无法从 {1} 获取 {0!r}：{2}").fill(
                ref, without_credentials(url), error
            )
        ) from None


def deepen(head: Export, depth: int) -> None:
    """Fetch the history behind a URL's commit. Call it with the clone locked."""
    assert head.url
    _fetch(head.store, head.url, f"--depth={depth}", "--", head.url, head.commit)


def _export(store: Path, url: str, commit: str) -> Export:
    return Export(store.parent, store, commit, read_tree(store, commit), url)


def _is_self_contained(store: Path) -> bool:
    """Through a link or a `commondir` file, a fetch would write into another repository."""
    if store.is_symlink() or not store.is_dir():
        return False
    return not any(entry.is_symlink() or entry.name == "commondir" for entry in os.scandir(store))


def _clone_afresh(store: Path, url: str, ref: str) -> None:
    """The old clone stays until the new one is whole, as the fault may be the network's."""
    draft = store.parent / "partial" / OWN_CLONE

    def fill(object_format: str) -> None:
        remove(draft.parent)
        draft.mkdir(parents=True)
        git(draft, "init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
        _fetch_ref(draft, url, ref, _HEAD)

    try:
        try:
            fill("sha1")
        except RepositoryError as error:
            if "mismatched algorithms" not in str(error) and len(ref) != _SHA256_DIGITS:
                raise
            fill("sha256")
        remove(store)
        draft.rename(store)
    finally:
        remove(draft.parent)


def _commit(store: Path, name: str) -> str:
    return git(store, "rev-parse", "--verify", f"{name}^{{commit}}").strip()


def _fetch_ref(store: Path, url: str, ref: str, destination: str, depth: int = 1) -> None:
    try:
        _fetch(store, url, f"--depth={depth}", "--", url, f"+{ref}:{destination}")
    except RepositoryError:
        if not _ABBREVIATED_COMMIT.fullmatch(ref):
            raise
        # Servers look up only whole commit ids, so an abbreviated one needs the history.
        _fetch(store, url, f"--depth={_ALL_COMMITS}", "--", url, "+refs/heads/*:refs/remotes/origin/*")
        git(store, "update-ref", destination, _commit(store, ref))


def _fetch(store: Path, url: str, *arguments: str) -> None:
    stage = Phrase("Fetching {}", "正在获取 {}").fill(without_credentials(url))
    emit(Progress(stage))
    complaint = b""
    options = ("--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
    with start_git(store, "fetch", *options, *arguments, remote=True) as process:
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
