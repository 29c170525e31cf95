"""What stands before a handler, and the request that it is asked about."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Generic, Literal, NamedTuple, TypeVar

from archmate.extractors.http.access.names import is_authentication
from archmate.extractors.http.endpoint import Access, Endpoint
from archmate.extractors.http.values import Value

_Result = TypeVar("_Result")
_MAX_KEPT = 12
Style = Literal["chain", "decorator", "abort", "reply", "result", "permission", "dependency", "handler"]
"""How a guard stops a request, besides by throwing. A `chain` or `decorator` does not call what comes next. Others
call an `abort` method, send a `reply`, return a `result`, or as a `permission` return false. A `dependency` can only
throw, and its parameters are dependencies too. A `handler` is no guard, but may check for itself."""

IN_HANDLER = "(in the handler)"


class Guard(NamedTuple):
    name: str
    value: Value = None
    style: Style = "chain"
    access: Access | None = None
    """Where the framework knows it, with no code to read."""
    path: str = ""
    """It covers only the paths that start with this."""
    mount: str = ""
    """The start of the path, which some frameworks hide from it."""
    added_at: tuple[str, int] | None = None
    """The file and line of a call that adds it to a whole router, perhaps under a condition."""
    is_certain: bool = True
    """False if the deployment decides whether it runs."""
    skipper: Value = None
    """A test of the request that exempts it."""
    inner_names: tuple[str, ...] = ()
    """Of the other authenticating wrappers inside it, which are judged with it as one."""


class Request(NamedTuple):
    """One with no credentials."""

    method: str
    path: str
    marks: Mapping[str, Value] = MappingProxyType({})
    """The handler's annotations or metadata, by name."""
    action: str = ""
    """The name of the view's method that will answer."""
    mount: str = ""
    name: str = ""
    """The route's, after those of its routers: `admin.users`."""

    def part(self, name: str) -> object:
        """A field, or with `@` before its name a mark."""
        return (name[1:] in self.marks, self.marks.get(name[1:])) if name.startswith("@") else getattr(self, name)


ANY_ROUTE = Request("", "")
"""For asking what a guard does whatever the route is."""


class ByRoute(Generic[_Result]):
    """Results of one piece of work, each holding for the requests that agree on the parts which it read."""

    def __init__(self) -> None:
        self._known: list[tuple[dict[str, object], _Result]] = []

    def get(self, request: Request) -> tuple[dict[str, object], _Result] | None:
        fitting = (
            known for known in self._known if all(request.part(name) == value for name, value in known[0].items())
        )
        return next(fitting, None)

    def put(self, request: Request, read: Iterable[str], result: _Result) -> tuple[dict[str, object], _Result]:
        self._known = [({name: request.part(name) for name in read}, result), *self._known[: _MAX_KEPT - 1]]
        return self._known[0]


Verdict = tuple[str, Access]
"""A guard's name, and what the access would be if it stood alone."""


def combined(accesses: Iterable[Access]) -> Access:
    """Of guards in a row."""
    found = set(accesses)
    return "protected" if "protected" in found else "unknown" if "unknown" in found else "open"


def is_protected(verdicts: Iterable[Verdict]) -> bool:
    return any(access == "protected" for _, access in verdicts)


def is_open(verdicts: Iterable[Verdict]) -> bool:
    return all(access == "open" for _, access in verdicts)


def agreed(accesses: Iterable[Access]) -> Access:
    """Of alternatives."""
    found = set(accesses)
    return found.pop() if len(found) == 1 else "unknown"


def judged(endpoint: Endpoint, verdicts: list[Verdict]) -> Endpoint:
    """It names the guards that refuse, and those that could not be judged if their names say that they might."""
    doubtful = [name for name, access in verdicts if access == "unknown" and is_authentication(name)]
    names = (name for name, access in verdicts if access == "protected" or name in (*doubtful, IN_HANDLER))
    return endpoint._replace(
        access=combined(access for _, access in verdicts), authentication=tuple(dict.fromkeys(filter(None, names)))
    )
