"""An open conversation's running task and its event log."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from typing import Any, NamedTuple

from archmate.conversation.session import Session
from archmate.errors import Stopped, describe
from archmate.events import Event, Notice, Progress, Streamed
from archmate.phrase import Lang, translate
from archmate.repository.address import without_credentials
from archmate.ui.web.errors import Conflict
from archmate.ui.web.schemas import Activity, EventView

_JOINED = ("answer", "reasoning", "choice", "dsl")


class Entry(NamedTuple):
    kind: Any
    text: str = ""
    done: int = 0
    total: int = 0


class Log:
    """Written by a worker thread, and read from its start by any number of pages, so that a reload misses nothing."""

    def __init__(self, *entries: Entry) -> None:
        self._entries = list(entries)
        self._wakers: set[Callable[[], object]] = set()

    def add(self, entry: Entry) -> None:
        self._entries.append(entry)
        for wake in self._wakers.copy():
            with suppress(RuntimeError):  # the server is shutting down
                wake()

    async def follow(self, lang: Lang) -> AsyncIterator[EventView]:
        loop, grown, read = asyncio.get_running_loop(), asyncio.Event(), 0

        def wake() -> None:
            loop.call_soon_threadsafe(grown.set)

        self._wakers.add(wake)
        try:
            while True:
                grown.clear()
                unread = self._entries[read:]
                read += len(unread)
                for kind, text, done, total in _condensed(unread):
                    yield EventView(kind=kind, text=translate(text, lang), done=done, total=total)
                    if kind == "end":
                        return
                await grown.wait()
        finally:
            self._wakers.discard(wake)


def _condensed(entries: list[Entry]) -> Iterator[Entry]:
    for kind, same in groupby(entries, lambda entry: entry.kind):
        run = list(same)
        if kind in _JOINED:
            yield Entry(kind, "".join(entry.text for entry in run))
        else:
            yield from run[-1:] if kind == "progress" else run


class LiveConversation:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.activity: Activity = "idle"
        self.pending = ""
        self.log = Log(Entry("end"))
        self._working = threading.Lock()
        self._stopping = False

    @contextmanager
    def claimed(self, activity: Activity, pending: str = "") -> Iterator[None]:
        if not self._working.acquire(blocking=False):
            raise Conflict("This conversation is busy. Wait for it, or stop it.")
        self.log = log = Log()
        self._stopping, self.pending, self.activity = False, pending, activity
        try:
            yield
        except Stopped:
            raise Conflict("The work was stopped.") from None
        except Exception as error:
            log.add(Entry("error", without_credentials(describe(error))))
            raise
        finally:
            self.activity, self.pending = "idle", ""
            self._working.release()
            log.add(Entry("end"))

    def stop(self) -> None:
        self._stopping = True

    def hear(self, event: Event) -> None:
        if self._stopping:
            raise Stopped
        self.note(event)

    def note(self, event: Event) -> None:
        match event:
            case Progress(stage, done, total):
                self.log.add(Entry("progress", stage, done, total))
            case Notice(text):
                self.log.add(Entry("notice", text))
            case Streamed(kind, text) if text:
                self.log.add(Entry(kind, text))
