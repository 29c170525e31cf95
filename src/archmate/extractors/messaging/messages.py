"""What a file's code does with jobs and topics."""

from typing import Literal, NamedTuple

Action = Literal["scheduled", "consumer", "listener", "task", "publishes", "binds"]
"""The first four are the kinds of job."""
IN_PROCESS = "event"
"""The broker of events that never leave the process."""


class Message(NamedTuple):
    action: Action
    function: str
    """The id of the handler, or of the code that publishes."""
    line: int
    broker: str = ""
    topics: tuple[str, ...] = ()
    """With placeholders for settings. Of a binding: the exchange, then the queue."""
    key: str = ""
    """A routing key, or a schedule."""
    span: tuple[int, int] | None = None
    """The lines of a handler that is a lambda, and so has no node."""
    delegates: tuple[str, ...] = ()
    """The abstract methods through which a handler passes its work on. Their implementations are jobs too."""
