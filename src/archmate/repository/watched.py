"""A repository that notes which files are consulted, so that what was worked out from them can be kept."""

import os
from functools import cached_property

from archmate.repository.listing import Listing
from archmate.repository.repository import Repository
from archmate.store.stamps import Stamp, stamp_of


class WatchedRepository(Repository):
    def __init__(self, repository: Repository) -> None:
        super().__init__(repository.root, repository.name, repository.export)
        self._whole = repository
        self.problems = repository.problems
        self.consulted: dict[str, Stamp | None] = {}
        """How each file stood when it was first consulted. None if it was missing."""

    @cached_property
    def listing(self) -> Listing:
        return self._whole.listing

    def read_strictly(self, path: str) -> str:
        self.stamp(path)
        return super().read_strictly(path)

    def exists(self, path: str) -> bool:
        return path in self and self.stamp(path) is not None

    def stamp(self, path: str) -> Stamp | None:
        if path not in self.consulted:
            try:
                self.consulted[path] = stamp_of(os.stat(f"{self.root}/{path}"))
            except OSError:
                self.consulted[path] = None
        return self.consulted[path]
