"""The files of a commit, as a private folder in the cache.

Each repository has numbered folders there. One is locked for as long as it is read, and the first that is free is
brought to the wanted commit in place, so a nearby commit costs only the files that differ.
"""

import gc
import hashlib
import os
import re
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from archmate.config.folders import cache_folder
from archmate.errors import RepositoryError
from archmate.files import OWN_FILES
from archmate.repository.listing import SUBMODULE, Listing, without_installed
from archmate.repository.mirror import make_real_folder, mirror
from archmate.repository.objects import Tree, read_index, read_tree
from archmate.store.eviction import HEX, sweep


class _Lease:
    """The right to a numbered folder, which ends when nothing refers to it any more."""

    def __init__(self, top: Path, tree: Tree) -> None:
        self.top, self.files = top, tree.files
        lock = FileLock(top.with_suffix(".lock"), thread_local=False)
        lock.acquire(blocking=False)
        weakref.finalize(self, lock.release)


_leases: "weakref.WeakValueDictionary[Path, _Lease]" = weakref.WeakValueDictionary()


class Export:
    def __init__(self, place: Path, store: Path, commit: str, tree: Tree, url: str | None = None) -> None:
        """Make it inside `cache_place`."""
        self.store = store
        """The git repository that has the commit: the top of the user's, or the clone of `url`."""
        self.commit = commit
        """Empty for the files that are staged."""
        self.url = url
        self._tree = tree
        self._lease = _lease(place, tree)
        self.top = self._lease.top
        mirror(tree.files, self.top)

    def listing(self, folder: Path) -> Listing:
        start = self._prefix(folder)
        absent = {path[len(start) :]: why for path, why in self._tree.absent.items() if path.startswith(start)}
        paths = [path[len(start) :] for path in self._tree.files if path.startswith(start)]
        paths += [path for path, why in absent.items() if why != SUBMODULE]
        return sorted(without_installed(paths)), absent

    def blob_ids(self, folder: Path) -> dict[str, str]:
        """Of the folder's files, without links."""
        start, files = self._prefix(folder), self._tree.files.items()
        return {path[len(start) :]: blob.id for path, blob in files if path.startswith(start) and not blob.is_link}

    def digest(self, folder: Path) -> int:
        """Of all but the folder's rules and baseline. Another commit of the same code has the same."""
        own = {self._prefix(folder) + name for name in OWN_FILES}
        files = (f"{path}\0{blob.id}{blob.is_link:d}" for path, blob in self._tree.files.items() if path not in own)
        described = "\0".join((*files, *map(repr, self._tree.absent.items())))
        return int.from_bytes(hashlib.sha256(os.fsencode(described)).digest()[:7])

    def require_contents(self, folder: Path) -> None:
        """Say what to fetch if a partial clone, or a shallow submodule, lacks some of the folder's files."""
        start = self._prefix(folder)
        lacking = {path: command for path, command in self._tree.to_fetch.items() if path.startswith(start)}
        if lacking:
            what = min(lacking) + (f" and {len(lacking) - 1} more" if len(lacking) > 1 else "")
            commands = " && ".join(dict.fromkeys(lacking.values()))
            raise RepositoryError(
                f"{self.store} is a partial or shallow clone that lacks {what} as of commit {self.commit[:12]}. "
                f"Fetch what is missing with: {commands}"
            )

    def _prefix(self, folder: Path) -> str:
        return "".join(f"{part}/" for part in folder.relative_to(self.top).parts)


def export_local(top: Path, commit: str, leave_out: Callable[[str], bool] = lambda path: False) -> Export:
    """A commit of the user's own repository, which is only read."""
    return _export(top, commit, read_tree(top, commit, leave_out))


def export_staged(top: Path) -> Export:
    return _export(top, "", read_index(top))


def _export(top: Path, commit: str, tree: Tree) -> Export:
    try:
        with cache_place(top.name, str(top)) as place:
            return Export(place, top, commit, tree)
    except OSError as error:
        what = f"commit {commit[:12]}" if commit else "the staged files"
        raise RepositoryError(f"Cannot put {what} of {top} in the cache: {error}") from None


@contextmanager
def cache_place(name: str, identity: str) -> Iterator[Path]:
    """A repository's folder in the cache, which only this user can enter and no other run is changing meanwhile."""
    clones = Path(os.path.realpath(cache_folder() / "clones"))
    clones.mkdir(0o700, parents=True, exist_ok=True)
    label, digest = re.sub(r"[^\w-]", "_", name)[:40], hashlib.sha256(os.fsencode(f"export\0{identity}")).hexdigest()
    place = clones / f"{label}-{digest[:16]}"
    with suppress(OSError):
        os.utime(place)
    sweep(clones, f"*-{HEX * 16}*")
    with locked(place):
        make_real_folder(place)
        place.chmod(0o700)
        try:
            yield place
        finally:
            if not os.listdir(place):
                place.rmdir()
            elif not os.path.lexists(place / ".gitignore"):
                (place / ".gitignore").write_text("*\n")  # the cache may lie inside a project


def locked(place: Path) -> FileLock:
    return FileLock(place.with_suffix(".lock"))


def _lease(place: Path, tree: Tree) -> _Lease:
    for number in count():
        top = place / str(number)
        if (held := _leases.get(top)) and held.files == tree.files:
            return held
        if held:
            del held
            gc.collect()  # a reference cycle may be all that keeps it
        if top not in _leases:
            with suppress(Timeout):
                _leases[top] = lease = _Lease(top, tree)
                return lease
    raise AssertionError
