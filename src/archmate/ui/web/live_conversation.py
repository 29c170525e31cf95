"""An open conversation's running task and its event log."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby
from typing import Any, NamedTuple

from archmate.conversation.session import Session
from archmate.errors import Stopped, describe
from archmate.events import Event, Notice, Partial, Progress, Streamed
from archmate.functions.registry import FUNCTIONS
from archmate.phrase import Lang, Phrase, translate
from archmate.repository.address import without_credentials
from archmate.ui.blocks import Block, Prose
from archmate.ui.render import blocks_of
from archmate.ui.render.html import fragment
from archmate.ui.web.errors import Conflict
from archmate.ui.web.schemas import Activity, EventView

_JOINED = ("answer", "reasoning", "choice", "dsl")
_REDRAW_SECONDS = 0.08


class Entry(NamedTuple):
    kind: Any
    text: str = ""
    done: int = 0
    total: int = 0
    blocks: Sequence[Block] = ()
    lasting: bool = False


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

    async def follow(self, lang: Lang, with_html: bool) -> AsyncIterator[EventView]:
        loop, grown, read = asyncio.get_running_loop(), asyncio.Event(), 0
        answer = ""

        def wake() -> None:
            loop.call_soon_threadsafe(grown.set)

        self._wakers.add(wake)
        try:
            while True:
                grown.clear()
                unread = self._entries[read:]
                read += len(unread)
                for kind, text, done, total, blocks, lasting in _condensed(unread):
                    answer = answer + text if kind == "answer" else answer if kind == "progress" else ""
                    html = fragment([Prose(answer)] if kind == "answer" else blocks, lang) if with_html else ""
                    yield EventView(
                        kind=kind, text=translate(text, lang), html=html, done=done, total=total, lasting=lasting
                    )
                    if kind == "end":
                        return
                if with_html and answer:
                    await asyncio.sleep(_REDRAW_SECONDS)  # the whole answer is drawn each time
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
            raise Conflict(
                Phrase("This conversation is busy. Wait for it, or stop it.", "此对话正忙。请等待，或先停止。")
            )
        self.log = log = Log()
        self._stopping, self.pending, self.activity = False, pending, activity
        try:
            yield
        except Stopped:
            raise Conflict(Phrase("The work was stopped.", "已停止。")) from None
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
            case Notice(text, lasting):
                self.log.add(Entry("notice", text, lasting=lasting))
            case Partial(function, result):
                self.log.add(Entry("partial", blocks=blocks_of(FUNCTIONS[function], result)))
            case Streamed(kind, text) if text:
                self.log.add(Entry(kind, text))
