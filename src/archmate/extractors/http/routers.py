"""Routers as the code builds them: each holds routes, middleware and the routers mounted on it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.values import Closure, External, Instance, Unknown, Value, flat, layers
from archmate.syntax import nodes as d
from archmate.syntax.helpers import dotted, walk

if TYPE_CHECKING:
    from archmate.extractors.http.framework import Framework, Site

_LIBRARY_PAGES = r"(?i)FileServer|swagger|Profiler|static(Files)?$"


class Guard(NamedTuple):
    name: str
    path: str = ""
    """It covers only the paths that start with this."""


@dataclass(eq=False)
class Registration:
    """A framework may fill in what the declaration says; the rest is read from the handler."""

    site: "Site"
    methods: Sequence[Value]
    path: Value
    handler: Value
    guards: list[Guard]
    handler_name: str = ""
    status_codes: Sequence[int] = ()
    request_type: str = ""
    response_type: str = ""


@dataclass(eq=False)
class Mount:
    site: "Site"
    prefix: Value
    child: "Router | None"
    """None when the code mounts something that cannot be followed."""
    guards: list[Guard]
    replaces_prefix: bool = False
    """The child's own prefix does not count."""
    is_absolute: bool = False
    """The prefixes above it do not count."""
    is_handover: bool = False
    """The router is given to code that cannot be seen, which may add routes to it."""

    @property
    def is_lost(self) -> bool:
        return not self.child or (self.child.is_assumed and not self.child.entries)


@dataclass(eq=False)
class Router:
    framework: "Framework"
    file: str
    kind: str = ""
    """The framework's own word for it. A `plugin` is a parameter whose prefix is given by whatever mounts it,
    and an `application` is one whose type rules a prefix out."""
    prefix: Value = ""
    is_application: bool = False
    """It is served even when nothing mounts it."""
    is_assumed: bool = False
    """Only its type is known, as with an injected parameter."""
    is_served: bool = False
    """A library or `listen` is seen to run it, so it is not what a lost mount holds."""
    is_given_a_path: bool = False
    """Code that cannot be seen is handed it together with a path."""
    methods: Sequence[Value] = ()
    """The verbs of the routes under it that name none."""
    entries: list[Registration | Mount] = field(default_factory=list)
    guards: list[Guard] = field(default_factory=list)
    """Middleware so far, which covers what is added after it."""
    blanket_guards: list[Guard] = field(default_factory=list)
    """Middleware that covers everything, whenever it was added."""
    fields: dict[str, Value] = field(default_factory=dict)

    def add(
        self, site: "Site", methods: Sequence[Value], path: Value, handler: Value, middleware: Iterable[str] = ()
    ) -> Registration:
        """A route for each method, or `ANY` for none. `path` may be a list."""
        path = site.engine.interpreter.settings.resolved(path, site.file)
        caller = _where_written(site, path)
        given = [argument for argument in flat(*caller.arguments) if isinstance(argument, Closure)]
        if caller is not site and given and isinstance(handler, Closure) and handler.scope is site.scope:
            handler, middleware = given[0], [*middleware, *caller.names(*given[1:])]  # not the helper's own adapter
        route = Registration(caller, methods, path, handler, self._with(middleware), caller.name_of(handler))
        if not _is_for_another_verb(site):
            self.entries.append(route)
        site.engine.interpreter.routers[self] = None
        return route

    def mount(
        self,
        site: "Site",
        prefix: Value,
        child: Value,
        middleware: Iterable[str] = (),
        *,
        replace: bool = False,
        absolute: bool = False,
    ) -> None:
        router = router_in(child)
        if router and router.reaches(self):  # middleware that was handed the application
            return
        prefix = site.engine.interpreter.settings.resolved(prefix, site.file)
        self.entries.append(Mount(site, prefix, router, self._with(middleware), replace, absolute))
        site.engine.interpreter.routers[self] = None

    def hand_over(self, site: "Site") -> None:
        self.entries.append(Mount(site, "", None, [], is_handover=True))

    @property
    def mounts(self) -> list[Mount]:
        return [entry for entry in self.entries if isinstance(entry, Mount)]

    def reaches(self, other: "Router") -> bool:
        seen, pending = {self}, [self]
        while pending:
            children = {mount.child for mount in pending.pop().mounts if mount.child} - seen
            seen |= children
            pending += children
        return other in seen

    def group(self, site: "Site", prefix: Value = "", middleware: Iterable[str] = (), kind: str = "") -> "Router":
        """A new router, mounted on this one."""
        child = Router(self.framework, site.file, kind, prefix)
        self.mount(site, "", child, middleware)
        return child

    def use(self, middleware: Iterable[str], path: str = "", *, blanket: bool = False) -> None:
        (self.blanket_guards if blanket else self.guards).extend(Guard(name, path) for name in middleware)

    def _with(self, middleware: Iterable[str]) -> list[Guard]:
        return [*self.guards, *map(Guard, middleware)]


def verb_of(method: Value) -> str:
    """From `"get"`, `http.MethodGet` or `HttpMethod.Get`."""
    if isinstance(method, External):
        verb = method.simple_name.upper().removeprefix("METHOD")
        return verb if verb in VERBS else ""
    if isinstance(method, str):
        return "ANY" if method.upper() in ("ALL", "*") else method.upper()
    return ""


def _is_for_another_verb(site: "Site") -> bool:
    """Every branch is read, so `case GET: router.GET(row.path)` is also reached with a row that says POST."""
    if site.name.upper() not in VERBS:
        return False
    for node in walk(site.call.arguments[:1]):
        if isinstance(node, d.Attribute) and (name := dotted(node.owner)):
            row = site.engine.interpreter.names.lookup(site.scope, name)
            fields = row.fields if isinstance(row, Instance) else row if isinstance(row, dict) else {}
            if (verb := verb_of(fields.get("method") or fields.get("Method"))) in VERBS:
                return verb != site.name.upper()
    return False


def _where_written(site: "Site", path: Value) -> "Site":
    """A route that a helper adds is declared where the helper is given the path."""
    paths = [value for value in flat(path) if isinstance(value, str)]
    for caller in [site, *reversed(site.engine.interpreter.callers)]:
        written = [*caller.call.arguments, *caller.call.keywords.values()]
        written += [item for expression in written if isinstance(expression, d.Items) for item in expression.items]
        texts = [
            expression.value
            for expression in written
            if isinstance(expression, d.Constant) and isinstance(expression.value, str)
        ]
        if any(
            candidate == text or (len(text) > 1 and candidate.endswith(text)) for candidate in paths for text in texts
        ):
            return caller if caller.start == site.start else site
    return site


def router_in(value: Value) -> Router | None:
    """The router that a value is, or that wrappers were put round: `logged(cors(router))`."""
    return next((layer for layer in layers(value) if isinstance(layer, Router)), None)


def is_library_page(handler: Value) -> bool:
    return any(
        re.search(_LIBRARY_PAGES, layer.name) if isinstance(layer, External) else layer.name.endswith(".FileServer")
        for layer in layers(handler)
        if isinstance(layer, External | Unknown)
    )


def may_be_application(handler: Value) -> bool:
    """Whether something that is mounted may be one of the project's applications, as what a container gives is."""
    return isinstance(handler, External | Unknown) and not is_library_page(handler)


def holds_router(value: Value, depth: int = 2) -> bool:
    if isinstance(value, Router):
        return True
    inner = value.fields if isinstance(value, Instance) else value
    if not (depth and isinstance(inner, dict | list)):
        return False
    return any(
        holds_router(item, depth - 1) for item in islice(inner.values() if isinstance(inner, dict) else inner, 50)
    )
