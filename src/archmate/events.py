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
    lasting: bool = False
    """It bears on the result, so a conversation keeps it."""


class Partial(NamedTuple):
    """A function's result so far. A conversation keeps the last one if the function is stopped or fails."""

    function: str
    result: object


Event = Progress | Streamed | Notice | Partial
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


@contextmanager
def overhearing(listener: Listener) -> Iterator[None]:
    """Hear each event before the present listener does."""
    outer = _listener.get()

    def both(event: Event) -> None:
        listener(event)
        if outer:
            outer(event)

    with listening(both):
        yield


@contextmanager
def keeping(function: str, so_far: Callable[[], object | None]) -> Iterator[None]:
    """If the block is stopped or fails, emit what it has finished, unless that is None."""
    try:
        yield
    except BaseException:
        if (result := so_far()) is not None:
            emit(Partial(function, result))
        raise
