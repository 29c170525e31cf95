"""Keeping the cache from growing for ever, as each `--since` adds a checkout and what was read from it."""

import os
import time
from contextlib import suppress
from pathlib import Path

_DAY = 24 * 60 * 60
_DAYS_KEPT = 30
HEX = "[0-9a-f]"


def sweep(folder: Path, names: str) -> None:
    """At most once a day, delete the entries that match a glob and have not been touched for long."""
    marker, now = folder / ".swept", time.time()
    with suppress(OSError):
        if marker.exists() and now - marker.stat().st_mtime < _DAY:
            return
        marker.touch()
        for entry in list(folder.glob(names)):
            if now - entry.lstat().st_mtime > _DAYS_KEPT * _DAY:
                _delete(entry)


def _delete(entry: Path) -> None:
    from shutil import rmtree

    if entry.is_dir():
        # Half a checkout must never be found under its own name.
        rmtree(entry.rename(entry.with_suffix(f".{os.urandom(4).hex()}")), ignore_errors=True)
    else:
        entry.unlink()
