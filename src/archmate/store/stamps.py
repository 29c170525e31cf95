"""Stamps, which tell whether a file has changed without reading it."""

import os

Stamp = tuple[int, int, int, int]
_SECOND = 10**9


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def is_settled(stamp: Stamp, now: int) -> bool:
    """A file changed within the current tick of the file system's clock could change again under the same stamp."""
    changed = max(stamp[1], stamp[2])  # on Windows the second is the time of creation
    tick = 2 * _SECOND if changed % _SECOND == 0 else _SECOND // 50
    return abs(now - changed) > tick
