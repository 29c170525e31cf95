"""An earlier revision shares the stored facts of the current one, so that only what differs is worked out again.

A file with the same text in both goes by its current stamp, and so whatever was read from it holds for both.
"""

import os
import stat
import time
from contextlib import suppress

from archmate.repository.repository import Repository, UnreadableError
from archmate.store.cache_file import CacheFile
from archmate.store.stamps import Stamp, is_settled, stamp_of


def share_facts(earlier: Repository, now: Repository) -> None:
    """Call it before anything is read from `earlier`, which is a commit's export."""
    assert earlier.export
    stored, started = CacheFile(earlier.root, "same files"), time.time_ns()
    known, compared = stored.load() or {}, {}
    for path, blob in earlier.export.blob_ids(earlier.root).items():
        if stamp := _stamp(now, path):
            entry = known.get(path, ())
            if entry[:2] != (blob, stamp):
                entry = blob, stamp if is_settled(stamp, started) else None, _has_same_text(earlier, now, path)
            compared[path] = entry
    if compared != known:
        stored.save(compared)
    earlier.twin, earlier.tree_digest = now, earlier.export.digest(earlier.root)
    earlier.unchanged = {path: stamp for path, (_, stamp, is_same) in compared.items() if is_same}


def _stamp(repository: Repository, path: str) -> Stamp | None:
    with suppress(OSError):
        if stat.S_ISREG((status := os.lstat(f"{repository.root}/{path}")).st_mode):
            return stamp_of(status)
    return None


def _has_same_text(earlier: Repository, now: Repository, path: str) -> bool:
    with suppress(UnreadableError, FileNotFoundError):
        return earlier.read_strictly(path) == now.read_strictly(path)
    return False
