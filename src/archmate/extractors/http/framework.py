"""The interface of a web framework.

Each is a subclass of `Framework` in `frameworks/`, listed in that package's table, and works in one of three ways.

**It annotates methods** (Spring, JAX-RS). Set `is_annotated` and override `handlers`, which stores its own work.

**It reads declarations** (NestJS, Django). Override `read`, which yields endpoints. The `Engine` folds expressions
(`fold`, `fold_in`), gives top-level values (`top_level`), finds types and methods (`class_named`, `member`) and takes
what cannot be resolved (`report`). Look through all files only with `engine.search`, so that the result can be stored.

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
from types import MappingProxyType

from archmate.extractors.http.access.guard import Guard, Request
from archmate.extractors.http.endpoint import Endpoint, Handler, UnresolvedRoute
from archmate.extractors.http.engine import Engine
from archmate.extractors.http.paths import join, normalise, optional_forms
from archmate.extractors.http.router import Router, Site, Wiring
from archmate.extractors.http.search import Search, is_under
from archmate.extractors.http.values import (
    Closure,
    External,
    Value,
)
from archmate.languages.facts import SourceFile
from archmate.languages.registry import LANGUAGES
from archmate.scanning.sources import Sources
from archmate.syntax import nodes as d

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


class Framework:
    name = ""
    family = ""
    """`jvm`, `typescript`, `go` or `python`."""
    is_annotated = False
    signs = ""
    """A regex for the lines that make, fill or mount a router. Empty if the framework only reads declarations."""
    router_types: frozenset[str] = frozenset()
    """The library's types whose values are routers."""
    mount_methods: frozenset[str] = frozenset()
    """The methods that mount a router, even when they are called on something unknown."""
    prefix_fields: frozenset[str] = frozenset()
    """The fields of a router to which code can assign its prefix."""
    wrapped_fields: frozenset[str] = frozenset()
    """The fields of an application to which code can assign a wrapper round it."""
    extensions: frozenset[str] = frozenset()
    """In Kotlin, what a router in scope lets code call on other values, as in `"/api".nest { }`."""
    strict_slashes = False
    """Whether `/` under the prefix `/a` is `/a/` and not `/a`."""
    hides_mount = False
    """Whether middleware sees only the part of the path beneath where it is mounted."""
    status_calls: Mapping[str, int] = MappingProxyType({})
    """Calls in a handler that give a status code without naming one: `{"redirect": 302}`."""

    def __init__(self, libraries: tuple[str, ...]) -> None:
        self.libraries = libraries

    def handlers(self, search: Search, paths: list[str], unresolved: list[UnresolvedRoute]) -> Iterable[Handler]:
        """The annotated methods. `paths` are the production files that import the library."""
        return ()

    def read(self, engine: Engine, files: list[SourceFile]) -> Iterable[Endpoint]:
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

    def has_all_middleware(self, root: Router) -> bool:
        """Whether nothing can stand before a router that is not seen to be made or mounted."""
        return root.is_constructed and root.kind == "application"

    def outer_guards(self, engine: Engine, file: str, request: Request) -> list[Guard]:
        """What stands before a route of that file without being added to a router."""
        return []

    def guess_type(self, engine: Engine, function: Closure, parameter: d.Variable) -> str:
        """In a function that nothing visibly calls, the router type of a parameter that declares none."""
        return ""

    def message_types(self, engine: Engine, handler: Closure) -> tuple[str, str]:
        """The types of a handler's request and response bodies."""
        return "", ""

    def base_path(self, engine: Engine, file: str) -> str:
        """What deployment settings put before the paths that this file declares."""
        return ""

    def forms(self, path: str) -> list[str]:
        """The paths that one with optional parts stands for."""
        return optional_forms(path)

    def normalise(self, path: str) -> str:
        """A whole path in the framework's syntax, with parameters as `{name}`."""
        return normalise(path)

    def owns(self, name: str) -> bool:
        return name.startswith(self.libraries) and any(is_under(name, library) for library in self.libraries)


class Frameworks:
    """The frameworks of one interpretation, and what their calls have built so far."""

    def __init__(self, codebase: Sources, in_use: list[Framework]) -> None:
        self._codebase = codebase
        self._in_use = in_use
        self._base_paths: dict[tuple[Framework, str], str] = {}
        self.wiring = Wiring()

    def of(self, router: Router) -> Framework:
        return next(framework for framework in self._in_use if framework is router.framework)

    def base_path(self, engine: Engine, framework: Framework, file: str) -> str:
        if (framework, file) not in self._base_paths:
            self._base_paths[framework, file] = join(framework.base_path(engine, file)).rstrip("/")
        return self._base_paths[framework, file]

    def of_file(self, file: str) -> list[Framework]:
        family = LANGUAGES[self._codebase.files[file].language].family
        return [framework for framework in self._in_use if framework.family == family]

    def owners(self, external: External, file: str) -> list[Framework]:
        """The frameworks that a library's name may belong to."""
        if "." in external.name or any(framework.owns(external.name) for framework in self._in_use):
            named = [framework for framework in self._in_use if framework.owns(external.name)]
            if named or not external.name[0].isupper():
                return named
        wildcards = [
            imported.module
            for imported in self._codebase.files[file].imports
            if imported.name == "*" or imported.alias == "."
        ]
        return [framework for framework in self._in_use if any(map(framework.owns, wildcards))]
