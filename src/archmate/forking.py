"""Doing a piece of work in a copy of this process, which starts many times sooner than a fresh interpreter."""

import marshal
import os
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

_SIGKILL = 9


def can_fork() -> bool:
    """A lock that another thread holds would stay locked in the copy. Only Linux tells of libraries' own threads."""
    with suppress(OSError):
        return len(os.listdir("/proc/self/task")) == 1
    return False


class Fork:
    """Starts at once. `work` returns plain data, and the copy ends with its result, or when it is no longer wanted."""

    _process = 0

    def __init__(self, work: Callable[[], Any]) -> None:
        reading, writing = os.pipe()
        self._reply = open(reading, "rb")  # noqa: SIM115
        with open(writing, "wb") as output, suppress(OSError):
            self._process = os.fork()
            if not self._process:
                try:
                    self._reply.close()
                    output.write(marshal.dumps(work()))
                    output.close()
                finally:
                    os._exit(0)

    def result(self) -> Any:
        """None if the work failed, or the copy could not start or was killed."""
        with closing(self), suppress(EOFError, ValueError):
            return marshal.loads(self._reply.read())
        return None

    def close(self) -> None:
        process, self._process = self._process, 0
        if process:
            with suppress(OSError):  # a program that ignores SIGCHLD has no children to wait for
                os.kill(process, _SIGKILL)
                os.waitpid(process, 0)
        self._reply.close()

    __del__ = close
