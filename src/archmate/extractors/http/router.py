"""The routers that interpretation builds, with their routes and mounts, and the call sites that add them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from archmate.extractors.http.access.guard import Guard, Style
from archmate.extractors.http.access.names import is_authentication
from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.engine import Engine
from archmate.extractors.http.values import (
    Closure,
    External,
    FrameworkObject,
    Instance,
    Scope,
    Value,
    flat,
    is_known,
    layers,
    name_of,
    option,
)
from archmate.syntax import nodes as d
from archmate.syntax.helpers import dotted, walk


class RouterLibrary(Protocol):
    """What a router needs of the framework that made it. `framework.Framework` implements and describes it."""

    mount_methods: frozenset[str]
    prefix_fields: frozenset[str]
    wrapped_fields: frozenset[str]
    extensions: frozenset[str]
    strict_slashes: bool
    hides_mount: bool

    def method(self, router: "Router", site: "Site") -> Value: ...
    def attribute(self, router: "Router", name: str) -> Value: ...
    def owns(self, name: str) -> bool: ...


@dataclass(eq=False)
class Wiring:
    """What one interpretation has built so far."""

    routers: "dict[Router, None]" = field(default_factory=dict)
    shared_routers: "dict[str, Router]" = field(default_factory=dict)
    """Routers that a library keeps for the whole process."""
    callers: "list[Site]" = field(default_factory=list)
    """The calls to the project's functions that are under way."""

    def reassigned(self, earlier: "Router", later: "Router") -> "Router":
        """What a variable holds once a branch may have put another router in it: the guarded one, with that doubt."""
        groups = {mount.child: mount for router in self.routers for mount in router.mounts}
        if mount := groups.get(later):
            place, mount.is_alternative = (mount.site.file, mount.site.call.line), True
            mount.guards = [guard._replace(added_at=guard.added_at or place) for guard in mount.guards]
        is_twin = not earlier.entries and str(earlier.prefix).strip("/") == str(later.prefix).strip("/")
        if is_twin and (other := groups.get(earlier)) and other.is_alternative:
            return earlier if len(other.guards) > len(mount.guards if mount else later.guards) else later
        return later


@dataclass(eq=False)
class Site:
    """One call or decorator, with its arguments folded."""

    engine: Engine
    wiring: Wiring
    scope: Scope
    call: d.Call
    name: str
    """The function or method called, without its owner."""
    arguments: list[Value]
    keywords: dict[str, Value]
    start: int
    """Identifies the function at which interpretation started, or is 0 in top-level code."""
    decorated: Value = None
    owner: Value = None
    """For one of a framework's `extensions`, the value that it is called on."""
    library: str = ""
    """For a call to a library, the qualified name."""
    guess: int = 0
    """Identifies the method under way that was chosen by its name alone, if there is one."""

    @property
    def file(self) -> str:
        return self.scope.file

    def get(self, position: int | None, keyword: str = "", default: Value = None) -> Value:
        if keyword in self.keywords:
            return self.keywords[keyword]
        return self.arguments[position] if position is not None and position < len(self.arguments) else default

    def prefix(self, keyword: str, default: Value = None) -> Value:
        """A keyword argument, which is unknown if it may be among `**options` that cannot be read."""
        spread = (argument.value for argument in self.call.arguments if isinstance(argument, d.Spread))
        unread = [
            value
            for value in (self.engine.fold_in(expression, self.scope) for expression in spread)
            if not is_known(value)
        ]
        return self.get(None, keyword, option(unread[0], keyword) if unread else default)

    def name_of(self, value: Value) -> str:
        """What the code calls an argument."""
        for argument, written in zip(self.arguments, self.call.arguments, strict=False):
            if argument is value and not (isinstance(value, Closure) and value.function.name):
                name = dotted(written.callee if isinstance(written, d.Call) else written).removeprefix("this.")
                says_less = is_authentication(name_of(value)) and not is_authentication(name)
                return name if name and not says_less else name_of(value)
        return name_of(value)

    def guards(self, *values: Value, style: Style = "chain") -> list[Guard]:
        """Middleware, also inside lists. One that a condition chooses is uncertain."""
        written = zip(self.arguments, self.call.arguments, strict=False)
        chosen = flat(*(value for value, node in written if isinstance(node, d.Choice)))
        return [
            self._guard(value)._replace(style=style, is_certain=value not in chosen)
            for value in flat(*values)
            if not isinstance(value, str | dict | None)
        ]

    def _guard(self, value: Value) -> Guard:
        """Wrappers round a router are named after those that authenticate."""
        inner = map(name_of, layers(value)) if router_in(value) else ()
        name, *others = [*filter(is_authentication, inner)] or [self.name_of(value)]
        return Guard(name, value, inner_names=tuple(others))

    def enter(self, callback: Value, *arguments: Value, receiver: Value = None) -> Value:
        """Interpret a function that the library would call back."""
        if not is_known(self.engine.interpreter.names.unwrapped(callback)):
            for router in arguments:
                if isinstance(router, Router):
                    router.hand_over(self)
        return self.engine.interpreter.call_back(callback, list(arguments), receiver)


@dataclass(eq=False)
class Registration:
    """A framework may fill in what the declaration says; the rest is read from the handler."""

    site: Site
    methods: Sequence[Value]
    path: Value
    handler: Value
    guards: list[Guard]
    handler_name: str = ""
    status_codes: Sequence[int] = ()
    request_type: str = ""
    response_type: str = ""
    name: str = ""
    """By which guards can know it, after the names of its routers."""


@dataclass(eq=False)
class Mount:
    site: Site
    prefix: Value
    child: "Router | None"
    """None when the code mounts something that cannot be followed."""
    guards: list[Guard]
    replaces_prefix: bool = False
    """The child's own prefix does not count."""
    is_absolute: bool = False
    """The prefixes above it do not count."""
    is_separate: bool = False
    """The child is an application of its own, which the dependencies above it do not cover."""
    is_handover: bool = False
    """The router is given to code that cannot be seen, which may add routes to it."""
    is_alternative: bool = False
    """The child is put in a variable that outlives this branch, so its routes may be added without it."""

    @property
    def is_lost(self) -> bool:
        return not self.child or (self.child.is_assumed and not self.child.entries)


@dataclass(eq=False)
class Router(FrameworkObject):
    framework: RouterLibrary
    file: str
    kind: str = ""
    """The framework's own word for it. A `plugin` is a parameter whose prefix is given by whatever mounts it,
    and an `application` is one whose type rules a prefix out."""
    prefix: Value = ""
    is_application: bool = False
    """It is served even when nothing mounts it."""
    is_assumed: bool = False
    """Only its type is known, as with an injected parameter."""
    is_constructed: bool = False
    """It is an instance of the project's own subclass, which is seen to be made."""
    is_served: bool = False
    """A library or `listen` is seen to run it, so it is not what a lost mount holds."""
    is_given_a_path: bool = False
    """Code that cannot be seen is handed it together with a path."""
    name: Value = ""
    served_as: "Router | None" = None
    """The router whose paths it keeps wherever it is mounted."""
    methods: Sequence[Value] = ()
    """The verbs of the routes under it that name none."""
    entries: list[Registration | Mount] = field(default_factory=list)
    guards: list[Guard] = field(default_factory=list)
    """Middleware so far, which covers what is added after it."""
    blanket_guards: list[Guard] = field(default_factory=list)
    """Middleware that covers everything, whenever it was added."""
    application_guards: list[Guard] = field(default_factory=list)
    """Middleware that it adds to the whole application that it is part of."""
    wrappers: list[Guard] = field(default_factory=list)
    """Middleware that was put round it. Unless it is seen to be served or mounted, any of these may run."""
    fields: dict[str, Value] = field(default_factory=dict)

    def add(
        self, site: Site, methods: Sequence[Value], path: Value, handler: Value, middleware: Iterable[Guard] = ()
    ) -> Registration:
        """A route for each method, or `ANY` for none. `path` may be a list."""
        path = site.engine.interpreter.settings.resolved(path, site.file)
        caller = _where_written(site, path)
        given = [argument for argument in flat(*caller.arguments) if isinstance(argument, Closure)]
        is_adapter = caller is not site and isinstance(handler, Closure) and handler.scope is site.scope
        if is_adapter and given and not caller.decorated:
            handler, middleware = given[0], [*middleware, *caller.guards(*given[1:])]  # not the helper's own adapter
        route = Registration(caller, methods, path, handler, self._with(middleware), caller.name_of(handler))
        if not _is_for_another_verb(site):
            self.entries.append(route)
        site.wiring.routers[self] = None
        return route

    def mount(
        self,
        site: Site,
        prefix: Value,
        child: Value,
        middleware: Iterable[Guard] = (),
        *,
        replace: bool = False,
        absolute: bool = False,
        separate: bool = False,
    ) -> None:
        router = router_in(child)
        router = router.served_as or router if router and absolute else router
        if router and router.reaches(self):  # middleware that was handed the application
            return
        prefix = site.engine.interpreter.settings.resolved(prefix, site.file)
        self.entries.append(Mount(site, prefix, router, self._with(middleware), replace, absolute, separate))
        site.wiring.routers[self] = None

    def hand_over(self, site: Site) -> None:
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

    def group(self, site: Site, prefix: Value = "", middleware: Iterable[Guard] = (), kind: str = "") -> "Router":
        """A new router, mounted on this one."""
        child = Router(self.framework, site.file, kind, prefix)
        self.mount(site, "", child, middleware)
        return child

    def use(self, site: Site, middleware: Iterable[Guard], path: str = "", *, blanket: bool = False) -> None:
        added = (
            guard._replace(path=path, added_at=guard.added_at or (site.file, site.call.line)) for guard in middleware
        )
        (self.blanket_guards if blanket else self.guards).extend(added)

    def wrap(self, wrapper: Value, file: str, line: int) -> None:
        """What an object that is put round the application does when it is called."""
        if isinstance(wrapper, External):
            wrapper = External(wrapper.name)
        if not isinstance(wrapper, Router):
            self.blanket_guards.append(Guard(name_of(wrapper), wrapper, added_at=(file, line)))

    def _with(self, middleware: Iterable[Guard]) -> list[Guard]:
        return [*self.guards, *middleware]


def verb_of(method: Value) -> str:
    """From `"get"`, `http.MethodGet` or `HttpMethod.Get`."""
    if isinstance(method, External):
        verb = method.simple_name.upper().removeprefix("METHOD")
        return verb if verb in VERBS else ""
    if isinstance(method, str):
        return "ANY" if method.upper() in ("ALL", "*") else method.upper()
    return ""


def _is_for_another_verb(site: Site) -> bool:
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


def _where_written(site: Site, path: Value) -> Site:
    """A route that a helper adds is declared where the helper is given the path, or where it decorates."""
    if decorator := next((caller for caller in reversed(site.wiring.callers) if caller.decorated), None):
        return decorator
    paths = [value for value in flat(path) if isinstance(value, str)]
    for caller in [site, *reversed(site.wiring.callers)]:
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
