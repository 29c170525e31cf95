"""What a scan concluded from the repository as a whole: each file's place, and what its imports lead to.

It holds while the list of files is the same, and so is every file that was consulted on the way, such as a tsconfig.
"""

import time
from pathlib import Path
from typing import Any

from archmate.config.cache_file import CacheFile, Stamp, is_settled
from archmate.languages.facts import PlainEdge, PlainUse
from archmate.languages.registry import LANGUAGES
from archmate.repository.watched import WatchedRepository
from archmate.scanning.places import Places, find_places

Resolved = tuple[Stamp | None, str, list[PlainEdge], bytes, list[PlainUse]]
"""A file's stamp and outline, then its edges, its uses of libraries (marshalled) and its unresolved imports."""

_HERE = Path(__file__).parent
_PARTS = {part for language in LANGUAGES.values() for part in (language.package, language.family)}
_CODE = [_HERE, _HERE.parent / "repository", *(_HERE.parent / "languages" / part for part in sorted(_PARTS))]


class Memo:
    def __init__(self, repository: WatchedRepository, tests: bool) -> None:
        self._repository, self._tests, self._started = repository, tests, time.time_ns()
        self._file = CacheFile("facts", repository.root, "memo-with-tests" if tests else "memo", _CODE)
        stored: Any = self._file.load() or (None, {}, ({}, [], 0), {})
        self._listing, self._consulted, places, resolved = stored
        self.places = Places(*places)
        self.resolved: dict[str, Resolved] = resolved

    def holds(self) -> bool:
        repository = self._repository
        return self._listing == "\0".join(repository.paths) and all(
            repository.stamp(path) == stamp for path, stamp in self._consulted.items()
        )

    def start_again(self) -> None:
        self._repository.consulted.clear()
        self.places, self.resolved = find_places(self._repository, self._tests), {}

    def save(self) -> None:
        repository = self._repository
        consulted = repository.consulted
        # A broken settings file is named in the coverage only by a run that reads it.
        if consulted.keys().isdisjoint(repository.problems) and all(
            is_settled(stamp, self._started) for stamp in consulted.values() if stamp
        ):
            self._file.save(("\0".join(repository.paths), consulted, tuple(self.places), self.resolved))
