"""The process's entry point."""

import atexit
import gc
import io
import os
import sys

_BRIEF_COMMANDS = {"check", "graph", "find", "depends", "impact", "trace"}


def run() -> None:
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        # Arguments and file names have already been misread, and only a fresh start can change that.
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})
    # Facts hold no cycles, and collecting after every 700 allocations would take a third of a warm run.
    gc.set_threshold(200_000)
    code = None
    # Our arrays are small, and a process with the threads that NumPy would start for them cannot fork workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if _BRIEF_COMMANDS.intersection(sys.argv[1:2]):
        from archmate.repository.head_start import list_before_parsing

        gc.disable()  # it is over before any garbage could matter
        atexit.register(lambda: _end_without_freeing(code))  # the first handler runs last
        list_before_parsing(sys.argv[2:])
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if (stream := getattr(sys, name)) is None:  # the caller closed it
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    try:
        from archmate.ui.cli.main import main
    except KeyboardInterrupt:
        sys.exit(130)
    code = main(sys.argv[1:])
    gc.freeze()  # spares the exit a last collection
    sys.exit(code)


def _end_without_freeing(code: int | None) -> None:
    if code is not None:
        sys.stdout.flush()
        os._exit(code)


if __name__ == "__main__":
    run()
