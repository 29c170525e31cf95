"""Sharing a large extraction among processes.

A worker is forked where that is safe, and is otherwise a fresh interpreter. multiprocessing's other start methods
would run the calling script again.
"""

import marshal
import os
import sys
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from archmate.events import Progress, emit
from archmate.forking import Fork, can_fork
from archmate.phrase import Phrase
from archmate.repository.repository import Repository
from archmate.scanning.extraction import Extracted, Tier, extract

# Roughly the source that one core gets through in twice the time that a fresh interpreter needs to start.
_BYTES_WORTH_A_WORKER = {"dependencies": 4_000_000, "declarations": 400_000, "bodies": 200_000}
_FORKS_PER_FRESH_START = 5
_MAX_PROCESSES = 8
_PROGRESS_EVERY = 50

_Share = tuple[str, str, Tier, list[str]]
"""The repository's root, the language package, the tier and the files."""


def extract_all(repository: Repository, package: str, tier: Tier, sizes: dict[str, int]) -> dict[str, Extracted]:
    paths = list(sizes)
    forks = can_fork()
    worth_a_worker = _BYTES_WORTH_A_WORKER[tier] / (_FORKS_PER_FRESH_START if forks else 1)
    count = max(1, min(_cores(), int(sum(sizes.values()) / worth_a_worker)))
    extracted = _extract_here(repository, package, tier, paths[:1])  # which loads the parser, for forks to inherit
    own, *others = [paths[first::count] for first in range(1, count + 1)]
    with ExitStack() as running:
        workers = []
        for other in others:
            share = str(repository.root), package, tier, other
            workers.append(worker := Fork(partial(_work, share)) if forks else _Spawned(share))
            running.callback(worker.close)
        extracted |= _extract_here(repository, package, tier, own, count)
        for other, worker in zip(others, workers, strict=True):
            extracted |= worker.result() or _extract_here(repository, package, tier, other)
    return extracted


def _extract_here(
    repository: Repository, package: str, tier: Tier, paths: list[str], processes: int = 1
) -> dict[str, Extracted]:
    stage = Phrase("Scanning", "正在扫描") if tier == "dependencies" else Phrase("Parsing", "正在解析")
    extracted = {}
    for done, path in enumerate(paths, 1):
        extracted[path] = extract(repository, package, tier, path)
        if done % _PROGRESS_EVERY == 0:
            emit(Progress(stage, done * processes, len(paths) * processes))
    return extracted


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
