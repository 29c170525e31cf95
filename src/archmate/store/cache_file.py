"""One file of the store."""

import marshal
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from archmate.config.folders import cache_folder
from archmate.errors import UsageError
from archmate.files import write_atomically
from archmate.store.eviction import HEX, sweep
from archmate.store.fingerprint import own_fingerprint


class CacheFile:
    """Plain data about one repository. It is replaced whole, and ignored if it is damaged or other code wrote it.

    So there are no locks: two runs at once, a killed run and a network drive can cost only time.
    """

    def __init__(self, root: Path, name: str) -> None:
        place = os.fsencode(root)
        self._file = cache_folder() / f"facts/{zlib.crc32(place):08x}-{name}"
        self._version = place, name, own_fingerprint()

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
