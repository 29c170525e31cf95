"""An HTTP request as a file's code writes it."""

from typing import NamedTuple

VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")


class Request(NamedTuple):
    function: str
    line: int
    method: str
    """Empty if it is not known."""
    urls: list[str]
    """What its URL can be, with placeholders for settings."""
    wrapper: str = ""
    """The repository's own function that is given the URL. It is a request only if that function makes one."""
    is_sure: bool = True
    """False where only the look of the call says that it is a request."""
    is_base: bool = False
    """It only sets a client up."""
    has_fallback: bool = False
    """The last URL is by the client's name, and holds only where the first names no service."""
