"""The HTTP endpoints that a repository's own code declares."""

from typing import NamedTuple

VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT")
INLINE = "(inline)"
"""The name of a handler that has none."""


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
    """The guards, annotations and middleware that can be seen. Empty does not mean that it is open."""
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


class ChangedEndpoint(NamedTuple):
    was: Endpoint
    now: Endpoint
    aspects: list[str]


class UnresolvedRoute(NamedTuple):
    file: str
    line: int
    reason: str


class HttpApi(NamedTuple):
    endpoints: list[Endpoint]
    unresolved: list[UnresolvedRoute]
    documented: list[Endpoint]
    """Every operation of the committed OpenAPI files, whether or not the code has it."""
