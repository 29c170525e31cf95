"""Progress events from long-running work. A listener cancels the work by raising `Stopped`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, NamedTuple


class Progress(NamedTuple):
    stage: str
    done: int = 0
    total: int = 0  # 0 when unknown


class Streamed(NamedTuple):
    """A piece of something that a model is still writing. The function's result has the verified whole."""

    kind: Literal["answer", "reasoning", "choice", "dsl"]
    text: str


class Notice(NamedTuple):
    text: str


Event = Progress | Streamed | Notice
Listener = Callable[[Event], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def emit(event: Event) -> None:
    if listener := _listener.get():
        listener(event)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
