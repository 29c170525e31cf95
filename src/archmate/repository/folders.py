"""What each folder holds. Asking whether a folder has changed takes a third of the time of reading it."""

import os
import time
from pathlib import Path

from archmate.store.cache_file import CacheFile
from archmate.store.stamps import Stamp, is_settled, stamp_of

Contents = tuple[list[str], list[str], bool]
"""The paths of its files, those of its folders with a closing `/`, and whether it has a .gitignore."""


class FolderContents:
    def __init__(self, root: Path) -> None:
        self._root, self._now = f"{root}/", time.time_ns()
        self._cache = CacheFile(root, "folders")
        # On Windows and on mounted drives and shares, a folder's times do not always change with its entries.
        self._reliable = os.name == "posix" and os.stat(root).st_dev == os.stat("/").st_dev
        self._known: dict[str, tuple[Stamp, Contents]] = (self._reliable and self._cache.load()) or {}
        self._seen: dict[str, tuple[Stamp, Contents]] = {}
        self._changed = False

    def of(self, folder: str) -> Contents:
        stamp = stamp_of(os.stat(self._root + folder))
        known = self._known.get(folder)
        if known is None or known[0] != stamp:
            known, self._changed = (stamp, self._read(folder)), True
            if not is_settled(stamp, self._now):
                return known[1]
        self._seen[folder] = known
        return known[1]

    def save(self) -> None:
        if self._changed and self._reliable:
            self._cache.save(self._seen)

    def _read(self, folder: str) -> Contents:
        files, folders, has_ignore_file = [], [], False
        for entry in os.scandir(self._root + folder):
            if (name := entry.name) == ".git":
                continue
            if not entry.is_dir(follow_symlinks=False):
                files.append(folder + name)
                if name == ".gitignore":
                    has_ignore_file = entry.is_file(follow_symlinks=False)
            elif name != "site-packages":  # installed, whether or not a .gitignore says so
                folders.append(f"{folder}{name}/")
        return files, folders, has_ignore_file
