"""The terminal: results on stdout; progress, notices and a model's drafts on stderr."""

import os
import sys
import time
from typing import Any, TextIO

from archmate.events import Event, Notice, Progress, Streamed
from archmate.phrase import Lang, translate
from archmate.ui.render.text import printable

_QUIET_SECONDS = 0.5
_NO_BAR = "{desc}..."


def wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")


class Console:
    def __init__(self, lang: Lang, format: str) -> None:
        self.lang, self.format = lang, format
        self.chosen_lang: Lang | None = None
        """What `--lang` says."""
        self.colour = wants_colour(sys.stdout)
        self.answers_on_stdout = False
        """Set while a model's answer is itself the output, not a draft of a result that follows."""
        self._started = time.monotonic()
        self._stage = ""
        self._bar: Any = None
        self._open_line: tuple[TextIO, str] | None = None

    def __call__(self, event: Event) -> None:
        match event:
            case Progress():
                self._progress(event)
            case Notice(text):
                self.note(text)
            case Streamed(_, ""):
                pass
            case Streamed("answer", text) if self.answers_on_stdout:
                self._stream(sys.stdout, "answer", text)
            case Streamed(kind, text) if sys.stderr.isatty():
                self._stream(sys.stderr, kind, text)

    def show(self, text: str) -> None:
        self.settle()
        print(text.removesuffix("\n"), flush=True)

    def note(self, text: str) -> None:
        self.settle()
        try:
            print(printable(translate(text, self.lang)), file=sys.stderr, flush=True)
        except OSError:  # a full or closed log must not change the result or the exit code
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())

    def settle(self) -> None:
        """Take the progress bar away and end a streamed line."""
        if self._bar is not None:
            self._bar.close()
        if self._open_line:
            print(file=self._open_line[0], flush=True)
        self._bar = self._open_line = None

    def _stream(self, stream: TextIO, kind: str, text: str) -> None:
        if self._open_line != (stream, kind):
            self.settle()
        self._open_line = stream, kind
        shown = printable(text)
        stream.write(f"\x1b[2m{shown}\x1b[0m" if stream is sys.stderr and wants_colour(stream) else shown)
        stream.flush()

    def _progress(self, progress: Progress) -> None:
        # Work of unknown size is announced at once, since it may stay silent for long.
        if progress.total and time.monotonic() - self._started < _QUIET_SECONDS:
            return
        stage = printable(translate(progress.stage, self.lang))
        if not sys.stderr.isatty():
            if stage != self._stage:
                self.note(f"{stage}...")
        else:
            if stage != self._stage or self._bar is None:
                from tqdm import tqdm

                self.settle()
                self._bar = tqdm(desc=stage, leave=False, unit="", unit_scale=True, file=sys.stderr, bar_format=_NO_BAR)
            self._bar.total, self._bar.bar_format = progress.total or None, None if progress.total else _NO_BAR
            self._bar.update(progress.done - self._bar.n)
        self._stage = stage
