"""The functional routes of Spring WebFlux and Spring MVC, in Java and in the Kotlin DSL."""

from collections.abc import Iterator
from types import MappingProxyType
from typing import TYPE_CHECKING

from archmate.extractors.http.access.guard import Guard, Request
from archmate.extractors.http.access.jvm import JvmAccess
from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.framework import Framework
from archmate.extractors.http.frameworks.jvm_applications import Applications, spring_base_path
from archmate.extractors.http.frameworks.jvm_project import Project
from archmate.extractors.http.router import Router, Site
from archmate.extractors.http.values import Closure, External, Value
from archmate.languages.jvm import module_of
from archmate.languages.registry import traits_at
from archmate.syntax import nodes as d

if TYPE_CHECKING:
    from archmate.extractors.http.engine import Engine

_PREDICATES = (*VERBS, "path", "method", "accept", "contentType")


class RouterFunctions(Framework):
    name, family = "Spring", "jvm"
    signs = r"RouterFunction|\b(?:coRouter|router)\s*\{|RouterFunctionDsl|\broute\("
    router_types = frozenset({"RouterFunctionDsl", "CoRouterFunctionDsl"})
    extensions = frozenset({"nest", "and", "or", "invoke"})
    status_calls = MappingProxyType(
        {"ok": 200, "created": 201, "accepted": 202, "noContent": 204, "seeOther": 303, "temporaryRedirect": 307}
        | {"permanentRedirect": 308, "badRequest": 400, "notFound": 404, "unprocessableEntity": 422}
    )

    _project: Project | None = None
    _access: dict[str, JvmAccess]

    def call(self, site: Site) -> Value:
        if site.name not in ("route", "nest", "router", "coRouter"):
            return None
        router = Router(self, site.file)
        if site.name in ("router", "coRouter"):
            site.enter(site.get(0), receiver=router)
            return router
        return self.method(router, site)

    def base_path(self, engine: "Engine", file: str) -> str:
        applications, module = Applications(engine.search), module_of(file)
        return spring_base_path(applications.settings(applications.running(module)[0], module))

    def has_all_middleware(self, root: Router) -> bool:
        return not root.is_assumed

    def outer_guards(self, engine: "Engine", file: str, request: Request) -> list[Guard]:
        """Spring's filters run for these routes too, in each application that has them."""
        if self._project is None or self._project.search is not engine.search:
            self._project, self._access = Project(engine.search), {}
        applications = Applications(engine.search)
        each = []
        for name in applications.running(module_of(file)):
            if name not in self._access:
                self._access[name] = JvmAccess(self._project, applications, name, is_spring=True)
            each.append(self._access[name].verdicts(request))
        if any(verdicts != each[0] for verdicts in each):
            return [Guard("", access="unknown")]
        return [Guard(name, access=access) for name, access in each[0]]

    def method(self, router: Router, site: Site) -> Value:
        *conditions, last = [site.owner, *site.arguments]
        if site.name in ("and", "or") and not isinstance(last, Router):
            return External(site.name, [site.owner, last]) if site.owner is not None else router
        if (
            site.name in _PREDICATES
            and not (isinstance(last, Closure) or _is_reference(site))
            and (site.name not in VERBS or not conditions[1:])
        ):
            return External(site.name, site.arguments)
        if site.name in (*VERBS, "route", "andRoute", "invoke") and site.arguments:
            # A last argument may be a callback that documents the route.
            written = zip(site.arguments, site.call.arguments, strict=False)
            functions = (
                value for value, node in written if isinstance(value, Closure) or isinstance(node, d.Reference)
            )
            handler = next(functions, last)
            methods, path = _meaning([condition for condition in conditions if condition is not handler])
            router.add(site, [site.name] if site.name in VERBS else methods, path, handler)
        elif site.name in ("nest", "andNest", "path"):
            methods, path = _meaning(conditions)
            child = router.group(site, path)
            child.methods = methods
            made = site.enter(last, child, receiver=child if traits_at(site.file).extension_functions else None)
            if (inner := last if isinstance(last, Router) else made) is not child and isinstance(inner, Router):
                child.mount(site, "", inner)
        elif site.name in ("add", "and", "andOther"):
            router.mount(site, "", last)
        elif site.name in ("filter", "before"):
            router.use(site, site.guards(last, style="chain" if site.name == "filter" else "abort"), blanket=True)
        return router


def _is_reference(site: Site) -> bool:
    """Whether the last argument is a handler such as `orders::add`, even of a class that cannot be seen."""
    return bool(site.call.arguments) and isinstance(site.call.arguments[-1], d.Reference)


def _meaning(conditions: list[Value]) -> tuple[list[Value], Value]:
    """The methods and paths that these predicates ask for."""
    parts = [part for condition in conditions for part in _parts(condition, 8)]
    return [value for kind, value in parts if kind == "method"], [
        value for kind, value in parts if kind == "path"
    ] or ""


def _parts(predicate: Value, depth: int) -> Iterator[tuple[str, Value]]:
    if not isinstance(predicate, External):
        if not isinstance(predicate, Closure | None):
            yield "path", predicate
    elif depth:
        name = predicate.simple_name
        if name in VERBS:
            yield "method", name
        if name in (*VERBS, "path", "method"):
            yield from (("method" if name == "method" else "path", value) for value in predicate.arguments[:1])
        elif name in ("and", "or"):
            for inner in (predicate.owner, *predicate.arguments):
                yield from _parts(inner, depth - 1)
