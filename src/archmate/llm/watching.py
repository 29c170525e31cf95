"""Observing outbound requests, and recording who decided on each, from outside the code that makes the call."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple


class Sent(NamedTuple):
    """A request as it left, after redaction."""

    purpose: str
    model: str | None
    """Its name in the settings. None in a preview when no model is set up."""
    body: Mapping[str, Any]
    redacted: Mapping[str, int]
    """How many values of each kind were replaced."""

    @property
    def text(self) -> str:
        """The messages, for a person to read."""
        return "\n\n".join(map(_readable, self.body["messages"]))

    @property
    def shown(self) -> dict[str, Any]:
        """As a conversation keeps it."""
        return {"model": self.model, "text": self.text, "redacted": dict(self.redacted)}


def _readable(message: Mapping[str, Any]) -> str:
    calls = (f"{call['function']['name']} {call['function']['arguments']}" for call in message.get("tool_calls") or ())
    return "\n".join(filter(None, [f"[{message['role']}]", str(message.get("content") or ""), *calls]))


_watcher: ContextVar[list[Sent] | None] = ContextVar("watcher", default=None)
decider: ContextVar[str] = ContextVar("decider", default="user")


@contextmanager
def watching() -> Iterator[list[Sent]]:
    """A list that gains each request sent inside the block, with every retry, fallback and repair."""
    sent: list[Sent] = []
    token = _watcher.set(sent)
    try:
        yield sent
    finally:
        _watcher.reset(token)


@contextmanager
def decided_by(who: str) -> Iterator[None]:
    """Record the block's calls as decided by `local`, `model` or `default`. Outside one, the `user` decided."""
    token = decider.set(who)
    try:
        yield
    finally:
        decider.reset(token)


def note_sent(sent: Sent) -> None:
    if (watched := _watcher.get()) is not None:
        watched.append(sent)
