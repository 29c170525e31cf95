"""Sharing large jobs among processes.

A worker is forked where that is safe, and is otherwise a fresh interpreter. multiprocessing's other start methods
would run the calling script again.
"""

import marshal
import os
import sys
from _thread import allocate_lock
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from archmate.events import Progress, emit
from archmate.forking import Fork, can_fork
from archmate.phrase import Phrase
from archmate.repository.repository import Repository
from archmate.scanning.extraction import Extracted, Tier, extract

# Roughly the source that one core gets through in twice the time that a fresh interpreter needs to start.
_BYTES_WORTH_A_WORKER = {"dependencies": 4_000_000, "syntax": 200_000}
_FORKS_PER_FRESH_START = 5
_MAX_PROCESSES = 8
_PROGRESS_EVERY = 50
_MAX_PATHS_A_SHIFT = 750
_BATCHES_PER_SHARE = 256
"""The number of each is one byte."""

_Share = tuple[str, Tier, list[str]]
"""The repository's root, the tier and the files."""
_cores_in_use = allocate_lock()


def extract_all(repository: Repository, tier: Tier, sizes: dict[str, int]) -> dict[str, Extracted]:
    paths = list(sizes)
    stage = Phrase("Scanning", "正在扫描") if tier == "dependencies" else Phrase("Parsing", "正在解析")
    work = partial(extract, repository, tier)
    worth = sum(sizes.values()) / _BYTES_WORTH_A_WORKER[tier]
    if can_fork():
        return map_in_forks(work, paths, int(worth * _FORKS_PER_FRESH_START), stage)
    count = max(1, min(_cores(), int(worth)))
    with ExitStack() as running:
        shares = [(str(repository.root), tier, paths[first::count]) for first in range(1, count)]
        workers = [running.enter_context(closing(_Spawned(share))) for share in shares]
        return _gathered(work, paths, paths[::count], workers, stage)


def map_in_forks(
    work: Callable[[str], Any],
    paths: list[str],
    processes: int,
    stage: Phrase | None,
    meanwhile: Callable[[], object] = lambda: None,
    *,
    loads_much: bool = False,
) -> dict[str, Any]:
    """The plain data that `work` gives for each path. All of it is done here if forking is not safe.

    If there are workers, this process runs `meanwhile` before it joins them. Work that `loads_much` keeps more in
    memory with each path.
    """
    count = min(_cores(), processes, len(paths))
    if count < 2 or _cores_in_use.locked() or not can_fork():
        return _gathered(work, paths, paths, [], stage)
    first, *paths = paths
    results = {first: work(first)}  # which loads what the work needs, for forks to inherit
    with _cores_in_use, ExitStack() as running:
        bounds = [len(paths) * number // count for number in range(count + 1)]
        queues = [running.enter_context(closing(_Queue(paths[start:end]))) for start, end in pairwise(bounds)]

        take_part = _in_shifts if loads_much and len(paths) > 6 * _MAX_PATHS_A_SHIFT else _in_one_go
        parts = [partial(take_part, work, chain(*queues[number:], *queues[:number])) for number in range(1, count)]
        workers = [running.enter_context(closing(Fork(part))) for part in parts]
        meanwhile()
        return results | _gathered(work, paths, chain.from_iterable(chain(*queues)), workers, stage)


def start_aside(work: Callable[[], Any]) -> Fork | None:
    """None if there is no other core, or forking is not safe."""
    return Fork(work) if _cores() > 1 and can_fork() else None


def _in_one_go(work: Callable[[str], Any], batches: Iterable[list[str]]) -> dict[str, Any]:
    return {path: work(path) for batch in batches for path in batch}


def _in_shifts(work: Callable[[str], Any], batches: Iterable[list[str]]) -> dict[str, Any]:
    """Each in a process of its own, whose end frees what it loaded for files that are done with."""

    def shift() -> dict[str, Any]:
        done: dict[str, Any] = {}
        for batch in batches:
            done |= _in_one_go(work, [batch])
            if len(done) >= _MAX_PATHS_A_SHIFT or os.getppid() != worker:  # which was stopped
                break
        return done

    worker, results = os.getpid(), dict[str, Any]()
    while done := Fork(shift).result():
        results |= done
    return results


def _gathered(
    work: Callable[[str], Any],
    paths: list[str],
    own: Iterable[str],
    workers: "Sequence[Fork | _Spawned]",
    stage: Phrase | None,
) -> dict[str, Any]:
    """What a failed worker had taken is done here."""
    results = {}
    for done, path in enumerate(own, 1):
        results[path] = work(path)
        if stage and done % _PROGRESS_EVERY == 0:
            emit(Progress(stage, min(done * (len(workers) + 1), len(paths)), len(paths)))
    for worker in workers:
        results |= worker.result() or {}
    return {path: results[path] if path in results else work(path) for path in paths}


class _Queue:
    """Paths that several processes take in batches, each batch once.

    A process starts on a queue of its own, since neighbouring files need the same declarations, and then helps others.
    """

    def __init__(self, paths: list[str]) -> None:
        self._paths, self._size = paths, len(paths) // _BATCHES_PER_SHARE + 1
        self._numbers, writing = os.pipe()
        os.write(writing, bytes(range(len(paths[:: self._size]))))
        os.close(writing)

    def __iter__(self) -> Iterator[list[str]]:
        while number := os.read(self._numbers, 1):
            start = number[0] * self._size
            yield self._paths[start : start + self._size]

    def close(self) -> None:
        os.close(self._numbers)


def _work(share: _Share) -> dict[str, Extracted]:
    root, tier, paths = share
    repository = Repository(Path(root), "")
    return {path: extract(repository, tier, path) for path in paths}


class _Spawned:
    """The same as a `Fork`, in a fresh interpreter."""

    def __init__(self, share: _Share) -> None:
        from concurrent.futures import ThreadPoolExecutor
        from subprocess import DEVNULL, PIPE, Popen

        # -P keeps the current folder, which may be the analysed repository, off the import path.
        self._process = Popen([sys.executable, "-P", "-m", __name__], stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        self._pipes = ThreadPoolExecutor(1)
        self._reply = self._pipes.submit(self._process.communicate, marshal.dumps(share))

    def result(self) -> Any:
        with suppress(EOFError, ValueError):
            return marshal.loads(self._reply.result()[0])
        return None

    def close(self) -> None:
        self._process.kill()
        self._pipes.shutdown()


def _cores() -> int:
    if (limit := os.environ.get("ARCHMATE_JOBS", "")).isdecimal():
        return int(limit)
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(available or 1, _MAX_PROCESSES)


if __name__ == "__main__":
    sys.stdout.buffer.write(marshal.dumps(_work(marshal.loads(sys.stdin.buffer.read()))))
