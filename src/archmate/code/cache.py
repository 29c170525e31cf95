"""What was extracted from each file, kept outside the repository for as long as the file is unchanged."""

import marshal
import os
import stat
import sys
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from archmate.code.extraction import Extracted, Tier
from archmate.code.workers import extract_all
from archmate.config.folders import cache_folder
from archmate.errors import UsageError
from archmate.files import write_atomically
from archmate.repository.repository import Repository

Stamp = tuple[int, int, int, int]
_SECOND = 10**9


class FactCache:
    """One file on disk for each repository, language package and tier."""

    def __init__(self, repository: Repository, package: str, tier: Tier) -> None:
        self._repository, self._package, self._tier = repository, package, tier
        root = os.fsencode(repository.root)
        self._file = cache_folder() / "facts" / f"{zlib.crc32(root):08x}-{package}-{tier}"
        self._version = (root, sys.version, _code_stamp(package))
        self._entries: dict[str, tuple[Stamp | None, Extracted]] = self._load()
        self._changed = False

    def get(self, paths: Iterable[str]) -> dict[str, Extracted]:
        """What each file holds, in the order asked. A file that no longer exists is left out."""
        root, entries, now = self._repository.root, self._entries, time.time_ns()
        present, stale = [], {}
        for path in paths:
            try:
                status = os.lstat(f"{root}/{path}")
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                entries[path] = None, error.strerror or "unreadable"
            else:
                stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
                if stat.S_ISLNK(status.st_mode):
                    entries[path] = None, "a symbolic link"
                elif path not in entries or entries[path][0] != stamp:
                    stale[path] = stamp
            present.append(path)
        if stale:
            sizes = {path: stamp[0] for path, stamp in stale.items()}
            for path, extracted in extract_all(self._repository, self._package, self._tier, sizes).items():
                entries[path] = stale[path] if _is_settled(stale[path], now) else None, extracted
            self._changed = True
        return {path: entries[path][1] for path in present}

    def save(self) -> None:
        if not self._changed:
            return
        self._changed = False
        kept = {path: entry for path, entry in self._entries.items() if path in self._repository}
        body = marshal.dumps((self._version, kept))
        with suppress(UsageError):  # a full disk or a read-only home costs only speed
            write_atomically(self._file, zlib.crc32(body).to_bytes(4) + body)

    def _load(self) -> dict[str, tuple[Stamp | None, Extracted]]:
        with suppress(OSError, EOFError, ValueError):
            stored = memoryview(self._file.read_bytes())
            if zlib.crc32(stored[4:]).to_bytes(4) == stored[:4]:
                version, entries = marshal.loads(stored[4:])
                if version == self._version:
                    return dict(entries)
        return {}


def _is_settled(stamp: Stamp, now: int) -> bool:
    """A file changed within the current tick of the file system's clock could change again under the same stamp."""
    changed = stamp[2]
    tick = 2 * _SECOND if changed % _SECOND == 0 else _SECOND // 50
    return now - changed > tick


def _code_stamp(package: str) -> list[tuple[str, int]]:
    """Changes with the extractors, so that no other version's facts are believed."""
    here = Path(__file__).parent
    entries = [entry for folder in (here, here / package) for entry in os.scandir(folder) if entry.is_file()]
    return sorted((entry.name, entry.stat().st_mtime_ns) for entry in entries)
