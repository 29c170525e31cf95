"""The HTTP endpoints that a repository's own code declares."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT")
INLINE = "(inline)"
"""The name of a handler that has none."""
UNKNOWN_PREFIX = "..."
Access = Literal["protected", "open", "unknown"]


class Endpoint(NamedTuple):
    method: str
    """Upper case, or `ANY`."""
    path: str
    """The whole path that a client calls, with parameters as `{name}`."""
    file: str
    line: int
    handler: str
    status_codes: tuple[int, ...] = ()
    request_type: str = ""
    response_type: str = ""
    authentication: tuple[str, ...] = ()
    """The guards that refuse an anonymous caller, and those that may, by their names, but could not be judged."""
    framework: str = ""
    application: str = ""
    """The folder of the application that serves it, where a repository has several."""
    base_path: str = ""
    """The start of `path` that comes from deployment settings, such as a servlet context path."""
    handler_file: str = ""
    """Where the handler is defined, which may not be where the route is."""
    handler_line: int = 0
    operation_id: str = ""
    """With `tags`, from an OpenAPI file."""
    tags: tuple[str, ...] = ()
    handler_end_line: int = 0
    version: str = ""
    """The API version that selects this handler among those of one method and path."""
    access: Access = "unknown"
    """Whether an anonymous caller is refused before the handler. It is `open` only if all before it was read."""
    middleware: tuple[tuple[str, int, int], ...] = ()
    """The file and the first and last line of each function that runs first."""
    identification: tuple[str, ...] = ()
    """What finds out who is calling without being seen to refuse anyone. The handler may rely on it."""


class ChangedEndpoint(NamedTuple):
    was: Endpoint
    now: Endpoint
    aspects: list[str]


class UnresolvedRoute(NamedTuple):
    file: str
    line: int
    reason: str


Catcher = tuple[str, str, int | None]
"""The name of an exception, the id of the function that answers it, and the status that the function declares."""


class Handler(NamedTuple):
    """An endpoint that an annotated method declares, with what its status codes are worked out from."""

    endpoint: Endpoint
    function: str
    """The method's id."""
    default_status: int
    catchers: tuple[Catcher, ...]


class HttpApi(NamedTuple):
    endpoints: list[Endpoint]
    unresolved: list[UnresolvedRoute]
    documented: list[Endpoint]
    """Every operation of the committed OpenAPI files, whether or not the code has it."""
    partial: Sequence[Endpoint] = ()
    """The unresolved routes of which only a prefix is unknown. Two revisions of one can still be compared."""

    def plain(self) -> list[list[tuple[Any, ...]]]:
        """As the store takes it."""
        return [[tuple(row) for row in rows] for rows in self]

    @classmethod
    def of_plain(cls, plain: Any) -> "HttpApi":
        endpoints, unresolved, documented, partial = plain
        return cls(
            list(map(Endpoint._make, endpoints)),
            list(map(UnresolvedRoute._make, unresolved)),
            list(map(Endpoint._make, documented)),
            list(map(Endpoint._make, partial)),
        )
