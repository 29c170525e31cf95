"""Each repository in a process of its own, so that one that hangs, crashes or bloats harms no other."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import msgspec

from archmate.errors import describe
from archmate.fleet.records import RepositoryResult, Task
from archmate.phrase import translate
from archmate.repository.address import without_credentials

_running: set["subprocess.Popen[bytes]"] = set()


def examine_apart(task: Task) -> RepositoryResult | None:
    # -P keeps the current folder, which may be an analysed repository, off the import path.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"ARCHMATE_JOBS": "1"},
        start_new_session=True,
    ) as process:
        assert process.stdin and process.stdout
        timer = threading.Timer(task.seconds, _kill, [process.pid])
        _running.add(process)
        timer.start()
        try:
            with suppress(BrokenPipeError):
                process.stdin.write(msgspec.json.encode(task) + b"\n")
                process.stdin.flush()
            reply = process.stdout.read()
            process.wait()
            timed_out = process.returncode != 0 and _has_fired(timer)
        finally:
            timer.cancel()
            _running.discard(process)
    if process.returncode == 0:
        result: RepositoryResult | None = msgspec.json.decode(reply, type=RepositoryResult | None)
        return result
    _kill(process.pid)  # whatever it started
    crashed = f"The worker crashed, with exit status {process.returncode}."
    return RepositoryResult(
        "error", error=f"Stopped after {task.seconds} seconds (see --timeout)." if timed_out else crashed
    )


def stop_all() -> None:
    for process in list(_running):
        _kill(process.pid)


def _has_fired(timer: threading.Timer) -> bool:
    return timer.finished.wait(0.05)


def _kill(pid: int) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)


def _serve() -> None:
    import gc
    import json

    from archmate.fleet.task import examine

    gc.set_threshold(200_000)
    task = msgspec.json.decode(sys.stdin.buffer.readline(), type=Task)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    try:
        result = examine(task)
    except Exception as error:
        result = RepositoryResult("error", error=without_credentials(translate(describe(error), "en")))
    # Unlike msgspec, json takes the lone surrogates of a file name that is not UTF-8.
    reply = json.dumps(msgspec.to_builtins(result), ensure_ascii=False)
    sys.stdout.buffer.write(reply.encode(errors="replace"))
    sys.stdout.flush()
    os._exit(0)


def _die_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the parent's end closes
    _kill(os.getpid())


if __name__ == "__main__":
    _serve()
