"""What a scan concluded from the repository as a whole: each file's place, and what its imports lead to.

It holds while the list of files is the same, and so is every file that was consulted on the way, such as a tsconfig.
"""

import time
from typing import Any

from archmate.files import OWN_FILES
from archmate.languages.facts import PlainEdge, PlainUse
from archmate.repository.watched import WatchedRepository
from archmate.scanning.places import Places, find_places, no_places
from archmate.store.cache_file import CacheFile
from archmate.store.stamps import Stamp, is_settled

Resolved = tuple[Stamp | None, str, list[PlainEdge], bytes, list[PlainUse]]
"""A file's stamp and outline, then its edges, its uses of libraries (marshalled) and its unresolved imports."""


class Memo:
    def __init__(self, repository: WatchedRepository, tests: bool) -> None:
        self.repository, self._tests, self._started = repository, tests, time.time_ns()
        self._file = CacheFile(repository.root, "imports-with-tests" if tests else "imports")
        stored: Any = self._file.load() or (None, {}, no_places(), {})
        self._listing, self._consulted, places, resolved = stored
        self.places = Places(*places)
        self.resolved: dict[str, Resolved] = resolved

    def holds(self) -> bool:
        repository = self.repository
        return self._listing == self._listed() and all(
            repository.stamp(path) == stamp for path, stamp in self._consulted.items()
        )

    def start_again(self) -> None:
        self.repository.consulted.clear()
        self.places, self.resolved = find_places(self.repository, self._tests), {}

    def save(self) -> None:
        repository = self.repository
        consulted = repository.consulted
        # A broken settings file is named in the coverage only by a run that reads it.
        if consulted.keys().isdisjoint(repository.problems) and all(
            is_settled(stamp, self._started) for stamp in consulted.values() if stamp
        ):
            self._file.save((self._listed(), consulted, tuple(self.places), self.resolved))

    def _listed(self) -> str:
        listed = "\0".join(("", *self.repository.paths, ""))
        for name in OWN_FILES:
            listed = listed.replace(f"\0{name}\0", "\0")
        return listed
