"""Sharing large jobs among processes.

A worker is forked where that is safe, and is otherwise a fresh interpreter. multiprocessing's other start methods
would run the calling script again.
"""

import marshal
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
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

_Share = tuple[str, str, Tier, list[str]]
"""The repository's root, the language package, the tier and the files."""


def extract_all(repository: Repository, package: str, tier: Tier, sizes: dict[str, int]) -> dict[str, Extracted]:
    paths = list(sizes)
    stage = Phrase("Scanning", "正在扫描") if tier == "dependencies" else Phrase("Parsing", "正在解析")
    work = partial(extract, repository, package, tier)
    worth = sum(sizes.values()) / _BYTES_WORTH_A_WORKER[tier]
    if can_fork():
        return map_in_forks(work, paths, int(worth * _FORKS_PER_FRESH_START), stage)
    return _share(work, paths, int(worth), stage, lambda share: _Spawned((str(repository.root), package, tier, share)))


def map_in_forks(work: Callable[[str], Any], paths: list[str], processes: int, stage: Phrase | None) -> dict[str, Any]:
    """The plain data that `work` gives for each path. All of it is done here if forking is not safe."""

    def start(share: list[str]) -> Fork:
        return Fork(lambda: {path: work(path) for path in share})

    return _share(work, paths, processes if processes > 1 and can_fork() else 1, stage, start)


def _share(
    work: Callable[[str], Any],
    paths: list[str],
    processes: int,
    stage: Phrase | None,
    start: "Callable[[list[str]], Fork | _Spawned]",
) -> dict[str, Any]:
    count = max(1, min(_cores(), processes))
    results = {path: work(path) for path in paths[:1]}  # which loads what the work needs, for forks to inherit
    own, *others = [paths[first::count] for first in range(1, count + 1)]
    with ExitStack() as running:
        workers = [running.enter_context(closing(start(share))) for share in others]
        for done, path in enumerate(own, 1):
            results[path] = work(path)
            if stage and done % _PROGRESS_EVERY == 0:
                emit(Progress(stage, done * count, len(own) * count))
        for share, worker in zip(others, workers, strict=True):
            results |= worker.result() or {path: work(path) for path in share}
    return results


def _work(share: _Share) -> dict[str, Extracted]:
    root, package, tier, paths = share
    repository = Repository(Path(root), "")
    return {path: extract(repository, package, tier, path) for path in paths}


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
