"""Running asynchronous code from synchronous callers.

The work runs on a thread of its own, which also suits a caller inside a running event loop. Its events are emitted
on the caller's thread, and it is cancelled as soon as the caller raises or stops reading.
"""

import asyncio
from collections.abc import AsyncGenerator, Coroutine, Generator
from concurrent.futures import Future
from contextlib import aclosing, suppress
from contextvars import copy_context
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from archmate.events import Streamed, emit, listening

T = TypeVar("T")

_PULSE_SECONDS = 0.5


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    async def once() -> AsyncGenerator[T]:
        yield await work

    [result] = iterate(once())
    return result


def iterate(source: AsyncGenerator[T]) -> Generator[T]:
    inbox: SimpleQueue[tuple[str, Any]] = SimpleQueue()
    started: Future[asyncio.Task[None]] = Future()
    thread = Thread(target=copy_context().run, args=(_run, source, inbox, started), daemon=True)
    thread.start()
    try:
        while True:
            try:
                kind, value = inbox.get(timeout=_PULSE_SECONDS)
            except Empty:
                # A listener can stop the work only when it is called, so it is called while the model is silent too.
                kind, value = "event", Streamed("answer", "")
            if kind == "event":
                emit(value)
            elif kind == "item":
                yield value
            elif value is None:
                return
            else:
                raise value
    finally:
        task = started.result()
        with suppress(RuntimeError):  # the loop has already closed
            task.get_loop().call_soon_threadsafe(task.cancel)
        thread.join()


def _run(source: AsyncGenerator[T], inbox: SimpleQueue[tuple[str, Any]], started: Future[Any]) -> None:
    async def pump() -> None:
        started.set_result(asyncio.current_task())
        async with aclosing(source):
            async for item in source:
                inbox.put(("item", item))

    try:
        with listening(lambda event: inbox.put(("event", event))):
            asyncio.run(pump())
    except BaseException as error:
        inbox.put(("end", error))
    else:
        inbox.put(("end", None))
