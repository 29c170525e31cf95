"""Sharing a large extraction among processes.

Workers are fresh interpreters. Forking is unsafe in a threaded server, and multiprocessing's other start methods
would run the calling script again.
"""

import marshal
import os
import sys
from contextlib import ExitStack
from pathlib import Path

from archmate.code.extraction import Extracted, Tier, extract
from archmate.events import Progress, emit
from archmate.phrase import Phrase
from archmate.repository.repository import Repository

# Roughly the source that one core gets through in twice the time that a worker needs to start.
_BYTES_WORTH_A_WORKER = {"dependencies": 4_000_000, "declarations": 400_000, "bodies": 200_000}
_MAX_PROCESSES = 8
_PROGRESS_EVERY = 50


def extract_all(repository: Repository, package: str, tier: Tier, sizes: dict[str, int]) -> dict[str, Extracted]:
    paths = list(sizes)
    count = max(1, min(_cores(), sum(sizes.values()) // _BYTES_WORTH_A_WORKER[tier]))
    own, *shares = [paths[start::count] for start in range(count)]
    if not shares:
        return _extract_here(repository, package, tier, own)
    import subprocess
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(len(shares)) as pipes, ExitStack() as running:
        replies = []
        for share in shares:
            # -P keeps the current folder, which may be the analysed repository, off the import path.
            worker = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            running.callback(worker.kill)
            replies.append(
                pipes.submit(worker.communicate, marshal.dumps((str(repository.root), package, tier, share)))
            )
        extracted = _extract_here(repository, package, tier, own, count)
        for share, reply in zip(shares, replies, strict=True):
            try:
                extracted |= marshal.loads(reply.result()[0])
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


def _cores() -> int:
    if (limit := os.environ.get("ARCHMATE_JOBS", "")).isdecimal():
        return int(limit)
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(available or 1, _MAX_PROCESSES)


def _serve() -> None:
    root, package, tier, paths = marshal.loads(sys.stdin.buffer.read())
    sys.stdout.buffer.write(marshal.dumps(_extract_here(Repository(Path(root), ""), package, tier, paths)))


if __name__ == "__main__":
    _serve()
