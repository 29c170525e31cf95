"""What the lexers found in each file, kept outside the repository for as long as the file is unchanged."""

import os
import stat
import time
from collections.abc import Iterable

from archmate.repository.repository import Repository
from archmate.store.cache_file import CacheFile
from archmate.store.stamps import Stamp, is_settled, stamp_of

Entry = tuple[Stamp | None, tuple[object, ...] | str]


class FactCache:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._file = CacheFile(repository.root, "dependencies")
        self._entries: dict[str, Entry] = self._file.load() or {}
        self._changed = False

    def get(self, paths: Iterable[str]) -> dict[str, Entry]:
        """What each file holds, in the order asked. A file that no longer exists is left out."""
        root, entries, now = self._repository.root, self._entries, time.time_ns()
        present, stale, unchanged = [], {}, self._repository.unchanged
        for path in paths:
            try:
                status = os.lstat(f"{root}/{path}")
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                entries[path] = None, error.strerror or "unreadable"
            else:
                stamp = unchanged.get(path) or stamp_of(status)
                if stat.S_ISLNK(status.st_mode):
                    entries[path] = None, "a symbolic link"
                elif path not in entries or entries[path][0] != stamp:
                    stale[path] = stamp
            present.append(path)
        if stale and self._repository.twin:
            shared = FactCache(self._repository.twin)._entries
            for path in [path for path, stamp in stale.items() if path in shared and shared[path][0] == stamp]:
                entries[path] = shared[path]
                del stale[path]
        if stale:
            from archmate.scanning.workers import extract_all

            sizes = {path: stamp[0] for path, stamp in stale.items()}
            for path, extracted in extract_all(self._repository, "dependencies", sizes).items():
                entries[path] = stale[path] if is_settled(stale[path], now) else None, extracted
            self._changed = True
        return {path: entries[path] for path in present}

    def save(self) -> None:
        if not self._changed:
            return
        self._changed = False
        kept = {path: entry for path, entry in self._entries.items() if path in self._repository}
        self._file.save(kept)
