"""A cache file about one repository, and the stamps that tell whether a source file has changed."""

import marshal
import os
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from archmate.config.cache_eviction import HEX, sweep
from archmate.config.folders import cache_folder
from archmate.errors import UsageError
from archmate.files import write_atomically

Stamp = tuple[int, int, int, int]
_SECOND = 10**9


class CacheFile:
    """It is replaced whole, and ignored if it is damaged or if any file in the `code` folders has changed."""

    def __init__(self, kind: str, root: Path, name: str, code: list[Path]) -> None:
        place = os.fsencode(root)
        self._file = cache_folder() / kind / f"{zlib.crc32(place):08x}-{name}"
        sources = (entry for folder in code for entry in os.scandir(folder) if entry.is_file())
        self._version = place, sys.version, sorted((entry.name, stamp_of(entry.stat())) for entry in sources)

    def load(self) -> Any:
        with suppress(OSError, EOFError, ValueError):
            stored = memoryview(self._file.read_bytes())
            if zlib.crc32(stored[4:]).to_bytes(4) == stored[:4]:
                version, content = marshal.loads(stored[4:])
                return content if version == self._version else None
        return None

    def save(self, content: Any) -> None:
        body = marshal.dumps((self._version, content))
        with suppress(UsageError):  # a full disk or a read-only home costs only speed
            write_atomically(self._file, zlib.crc32(body).to_bytes(4) + body)
        sweep(self._file.parent, f"{HEX * 8}-*")


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def is_settled(stamp: Stamp, now: int) -> bool:
    """A file changed within the current tick of the file system's clock could change again under the same stamp."""
    changed = max(stamp[1], stamp[2])  # on Windows the second is the time of creation
    tick = 2 * _SECOND if changed % _SECOND == 0 else _SECOND // 50
    return abs(now - changed) > tick
