"""Replies as server-sent events."""

import asyncio
from collections.abc import AsyncIterator

import msgspec
from starlette.types import Send

from archmate.errors import ArchmateError
from archmate.llm.chunks import Json
from archmate.ui.gateway.errors import error_body

BUSY_STREAMS = 8
TICK_SECONDS = 0.05
_BACKLOG_CHUNKS = 16
_HEADERS = {"content-type": "text/event-stream", "cache-control": "no-cache", "x-accel-buffering": "no"}
_EVENT = b"data: %b\n\n"


class Streams:
    """A write costs far more than the chunk in it. So when many streams are open, each writes at most once a tick."""

    def __init__(self) -> None:
        self._open = 0
        self._tick: asyncio.Event | None = None

    async def relay(
        self, first: list[Json], rest: AsyncIterator[list[Json]], with_usage: bool, headers: dict[str, str], send: Send
    ) -> None:
        encoded = [(name.encode(), value.encode()) for name, value in (_HEADERS | headers).items()]
        await send({"type": "http.response.start", "status": 200, "headers": encoded})
        batch: list[Json] | None = first
        last = b"[DONE]"
        self._open += 1
        try:
            while batch is not None:
                # A client that did not ask for usage may assume that every chunk has a choice.
                events = [_EVENT % msgspec.json.encode(chunk) for chunk in batch if with_usage or chunk.get("choices")]
                await send({"type": "http.response.body", "body": b"".join(events), "more_body": True})
                if self._open >= BUSY_STREAMS and 0 < len(batch) < _BACKLOG_CHUNKS:
                    await self._next_tick().wait()
                batch = await anext(rest, None)
        except ArchmateError as error:
            last = msgspec.json.encode(error_body(error))
        finally:
            self._open -= 1
        await send({"type": "http.response.body", "body": _EVENT % last})

    def _next_tick(self) -> asyncio.Event:
        if self._tick is None or self._tick.is_set():
            self._tick = asyncio.Event()
            asyncio.get_running_loop().call_later(TICK_SECONDS, self._tick.set)
        return self._tick
