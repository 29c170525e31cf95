"""Facts for the tools that an agent calls before each edit. A scan is kept until a file changes."""

import gc
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from archmate.functions.arguments import RepoArguments
from archmate.functions.job import Job
from archmate.graph.codebase import Codebase
from archmate.repository.repository import Repository
from archmate.store.stamps import Stamp, is_settled, stamp_of

if TYPE_CHECKING:
    from archmate.analysis.rules.facts import Facts
    from archmate.spec import Spec

_SCANS_KEPT = 3


class _Scan:
    def __init__(self, repository: Repository, tests: bool) -> None:
        stamps, now = _stamps(repository), time.time_ns()
        self._stamps = stamps if all(is_settled(stamp, now) for stamp in stamps if stamp) else None
        self.codebase = Codebase(repository, tests=tests)
        self._last: tuple[Spec | None, Facts] | None = None

    def holds_for(self, repository: Repository) -> bool:
        """The known files are looked at first, while git is still listing those of now."""
        from concurrent.futures import ThreadPoolExecutor

        known = self.codebase.repository
        with ThreadPoolExecutor(1) as aside:
            listed = aside.submit(lambda: repository.paths)
            return self._stamps == _stamps(known) and known.paths == listed.result()

    def facts_under(self, spec: "Spec | None") -> "Facts":
        from archmate.analysis.checking import facts_for

        if self._last is None or self._last[0] != spec:
            self._last = spec, facts_for(self.codebase, spec, "foundation")
        return self._last[1]


class _Slot:
    def __init__(self) -> None:
        self.lock = Lock()
        self.scan: _Scan | None = None


@lru_cache(_SCANS_KEPT)
def _slot_for(_root: Path, _tests: bool) -> _Slot:
    return _Slot()


@contextmanager
def current_facts(arguments: RepoArguments, spec_name: str | None, job: Job) -> "Iterator[Facts]":
    """Facts that the caller has to itself inside the block, and must not change.

    Reports do not share a scan, because their coverage would then depend on what was asked before.
    """
    from archmate.functions.effective_rules import spec_for

    repository = job.repository(arguments.repo, arguments.ref)
    repository.start_listing()
    spec = spec_for(spec_name, repository, job)
    with _current_scan(repository, spec is not None and spec.include_tests) as scan:
        yield scan.facts_under(spec)


@contextmanager
def current_codebase(arguments: RepoArguments, job: Job) -> Iterator[Codebase]:
    """With its tests. A server keeps it for the next query."""
    repository = job.repository(arguments.repo, arguments.ref)
    if job.roots is None:
        yield Codebase(repository, tests=True)
        return
    repository.start_listing()
    with _current_scan(repository, tests=True) as scan:
        yield scan.codebase


@contextmanager
def _current_scan(repository: Repository, tests: bool) -> Iterator[_Scan]:
    slot = _slot_for(repository.root, tests)
    with slot.lock:
        if slot.scan and slot.scan.holds_for(repository):
            yield slot.scan
            return
        if slot.scan:
            slot.scan = None
            gc.collect()  # its parts refer to each other, so each edit would leave a whole graph behind
        with _without_collections():
            slot.scan = _Scan(repository, tests)
            yield slot.scan


@contextmanager
def _without_collections() -> Iterator[None]:
    """A scan's first query makes millions of objects, and each collection would go through all those that are kept."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # this makes them old without going through them
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()


def _stamps(repository: Repository) -> list[Stamp | None]:
    root = str(repository.root)
    return [_stamp(f"{root}/{path}") for path in repository.paths]


def _stamp(file: str) -> Stamp | None:
    try:
        return stamp_of(os.lstat(file))
    except OSError:
        return None
