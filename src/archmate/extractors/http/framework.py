"""The interface of a web framework.

Each is a subclass of `Framework` in `frameworks/`, listed in that package's table, and works in one of two ways.

**It reads declarations** (Spring, JAX-RS, NestJS, Django). Override `read`, which yields endpoints. The `Engine` folds
expressions (`fold`, `fold_in`), gives top-level values (`top_level`), finds types and methods (`class_named`,
`member`), holds the OpenAPI operations (`documented`) and takes what cannot be resolved (`report`). `paths`, `status`,
`authentication` and `syntax` in this package have the rest.

**It says what calls mean** (Express, Gin, Flask, Ktor). The engine interprets each function in which `signs` matches,
and whatever those hand a router to. `call` sees calls to the library and makes a `Router`; `method` sees calls and
decorators on that router, and uses its `add`, `mount`, `group` and `use`:

    class Tiny(Framework):
        name, family = "Tiny", "python"
        signs = r"App\\(|\\.route\\("

        def call(self, site):
            return Router(self, site.file, is_application=True) if site.name == "App" else None

        def method(self, router, site):
            if site.name == "route":
                router.add(site, flat(site.get(1, "methods", "GET")), site.get(0), site.decorated)
            return None
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING

from archmate.extractors.http.authentication import is_authentication
from archmate.extractors.http.endpoint import Endpoint
from archmate.extractors.http.paths import normalise
from archmate.extractors.http.routers import Router
from archmate.extractors.http.values import Closure, Scope, Value, flat, is_known, name_of, option
from archmate.languages.facts import SourceFile
from archmate.syntax import nodes as d
from archmate.syntax.helpers import dotted

if TYPE_CHECKING:
    from archmate.extractors.http.engine import Engine

_WHOLE_APPLICATIONS = (
    "Engine",
    "Echo",
    "App",
    "Express",
    "Application",
    "koa",
    "FastAPI",
    "Flask",
    "Quart",
    "APIFlask",
)


@dataclass(eq=False)
class Site:
    """One call or decorator, with its arguments folded."""

    engine: "Engine"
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

    def names(self, *values: Value) -> list[str]:
        """The names of middleware, also inside lists."""
        return [name for value in flat(*values) if (name := self.name_of(value))]

    def enter(self, callback: Value, *arguments: Value, receiver: Value = None) -> Value:
        """Interpret a function that the library would call back."""
        if not is_known(self.engine.interpreter.names.unwrapped(callback)):
            for router in arguments:
                if isinstance(router, Router):
                    router.hand_over(self)
        return self.engine.interpreter.call_back(callback, list(arguments), receiver)


class Framework:
    name = ""
    family = ""
    """`jvm`, `typescript`, `go` or `python`."""
    signs = ""
    """A regex for the lines that make, fill or mount a router. Empty if the framework only reads declarations."""
    router_types: frozenset[str] = frozenset()
    """The library's types whose values are routers."""
    mount_methods: frozenset[str] = frozenset()
    """The methods that mount a router, even when they are called on something unknown."""
    prefix_fields: frozenset[str] = frozenset()
    """The fields of a router to which code can assign its prefix."""
    extensions: frozenset[str] = frozenset()
    """In Kotlin, what a router in scope lets code call on other values, as in `"/api".nest { }`."""
    strict_slashes = False
    """Whether `/` under the prefix `/a` is `/a/` and not `/a`."""
    status_calls: Mapping[str, int] = MappingProxyType({})
    """Calls in a handler that give a status code without naming one: `{"redirect": 302}`."""

    def __init__(self, libraries: tuple[str, ...]) -> None:
        self.libraries = libraries

    def read(self, engine: "Engine", files: list[SourceFile]) -> Iterable[Endpoint]:
        """The endpoints that declarations give. `files` are the production files that import the library."""
        return ()

    def call(self, site: Site) -> Value:
        """What a call to the library gives, or None if it has nothing to do with routes."""
        return None

    def method(self, router: Router, site: Site) -> Value:
        """The same for a call or decorator on one of this framework's routers."""
        return None

    def attribute(self, router: Router, name: str) -> Value:
        """A property of a router, or None."""
        return None

    def assume(self, type_name: str, file: str) -> Router:
        """The router for a value of one of `router_types` whose origin cannot be seen."""
        return Router(self, file, "application" if type_name in _WHOLE_APPLICATIONS else "", is_assumed=True)

    def guess_type(self, engine: "Engine", function: Closure, parameter: d.Variable) -> str:
        """In a function that nothing visibly calls, the router type of a parameter that declares none."""
        return ""

    def message_types(self, engine: "Engine", handler: Closure) -> tuple[str, str]:
        """The types of a handler's request and response bodies."""
        return "", ""

    def base_path(self, engine: "Engine", file: str) -> str:
        """What deployment settings put before the paths that this file declares."""
        return ""

    def normalise(self, path: str) -> str:
        """A whole path in the framework's syntax, with parameters as `{name}`."""
        return normalise(path)

    def owns(self, name: str) -> bool:
        return name.startswith(self.libraries) and any(
            name.startswith(library) and name[len(library) : len(library) + 1] in "./" for library in self.libraries
        )
