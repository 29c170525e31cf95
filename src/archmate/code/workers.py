"""Sharing a large extraction among processes.

A worker is forked where that is safe, and is otherwise a fresh interpreter. multiprocessing's other start methods
would run the calling script again.
"""

import marshal
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from archmate.code.extraction import Extracted, Tier, extract
from archmate.events import Progress, emit
from archmate.phrase import Phrase
from archmate.repository.repository import Repository

# Roughly the source that one core gets through in twice the time that a fresh interpreter needs to start.
_BYTES_WORTH_A_WORKER = {"dependencies": 4_000_000, "declarations": 400_000, "bodies": 200_000}
_FORKS_PER_FRESH_START = 5
_MAX_PROCESSES = 8
_PROGRESS_EVERY = 50

_Share = tuple[str, str, Tier, list[str]]
"""The repository's root, the language package, the tier and the files."""


def extract_all(repository: Repository, package: str, tier: Tier, sizes: dict[str, int]) -> dict[str, Extracted]:
    paths = list(sizes)
    start, discount = (_forked, _FORKS_PER_FRESH_START) if _can_fork() else (_spawned, 1)
    count = max(1, min(_cores(), sum(sizes.values()) * discount // _BYTES_WORTH_A_WORKER[tier]))
    extracted = _extract_here(repository, package, tier, paths[:1])  # which loads the parser, for forks to inherit
    own, *shares = [paths[first::count] for first in range(1, count + 1)]
    with ExitStack() as running:
        replies = [running.enter_context(start((str(repository.root), package, tier, share))) for share in shares]
        extracted |= _extract_here(repository, package, tier, own, count)
        for share, reply in zip(shares, replies, strict=True):
            try:
                extracted |= marshal.loads(reply())
            except (EOFError, ValueError):  # the worker died
                extracted |= _extract_here(repository, package, tier, share)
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


def _work(share: _Share) -> bytes:
    root, package, tier, paths = share
    repository = Repository(Path(root), "")
    return marshal.dumps({path: extract(repository, package, tier, path) for path in paths})


def _can_fork() -> bool:
    """A lock that another thread holds would stay locked in the copy. Only Linux tells of libraries' own threads."""
    with suppress(OSError):
        return len(os.listdir("/proc/self/task")) == 1
    return False


@contextmanager
def _forked(share: _Share) -> Iterator[Callable[[], bytes]]:
    from signal import SIGKILL

    reading, writing = os.pipe()
    with open(reading, "rb") as reply:
        with open(writing, "wb") as output:
            if not (worker := os.fork()):
                try:
                    reply.close()
                    output.write(_work(share))
                    output.close()
                finally:
                    os._exit(0)
        try:
            yield reply.read
        finally:
            with suppress(OSError):  # a program that ignores SIGCHLD has no children to wait for
                os.kill(worker, SIGKILL)
                os.waitpid(worker, 0)


@contextmanager
def _spawned(share: _Share) -> Iterator[Callable[[], bytes]]:
    from concurrent.futures import ThreadPoolExecutor
    from subprocess import DEVNULL, PIPE, Popen

    # -P keeps the current folder, which may be the analysed repository, off the import path.
    worker = Popen([sys.executable, "-P", "-m", __name__], stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    with ThreadPoolExecutor(1) as pipes:
        try:
            reply = pipes.submit(worker.communicate, marshal.dumps(share))
            yield lambda: reply.result()[0]
        finally:
            worker.kill()


def _cores() -> int:
    if (limit := os.environ.get("ARCHMATE_JOBS", "")).isdecimal():
        return int(limit)
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(available or 1, _MAX_PROCESSES)


if __name__ == "__main__":
    sys.stdout.buffer.write(_work(marshal.loads(sys.stdin.buffer.read())))
