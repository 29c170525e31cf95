"""The functional routes of Spring WebFlux and Spring MVC, in Java and in the Kotlin DSL."""

from collections.abc import Iterator
from types import MappingProxyType
from typing import TYPE_CHECKING

from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.framework import Framework, Router, Site
from archmate.extractors.http.frameworks.jvm_handlers import spring_base_path
from archmate.extractors.http.frameworks.jvm_project import Project
from archmate.extractors.http.values import Closure, External, Value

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

    def call(self, site: Site) -> Value:
        if site.name not in ("route", "nest", "router", "coRouter"):
            return None
        router = Router(self, site.file)
        if site.name in ("router", "coRouter"):
            site.enter(site.get(0), receiver=router)
            return router
        return self.method(router, site)

    def base_path(self, engine: "Engine", file: str) -> str:
        project = Project(engine, self.libraries)
        settings = project.settings(next(iter(project.applications(file)), ""), file)
        return spring_base_path(settings)

    def method(self, router: Router, site: Site) -> Value:
        *conditions, last = [site.owner, *site.arguments]
        if site.name in ("and", "or") and not isinstance(last, Router):
            return External(site.name, [site.owner, last]) if site.owner is not None else router
        if (
            site.name in _PREDICATES
            and not isinstance(last, Closure)
            and (site.name not in VERBS or not conditions[1:])
        ):
            return External(site.name, site.arguments)
        if site.name in (*VERBS, "route", "andRoute", "invoke") and site.arguments:
            # A third argument may be a callback that documents the route.
            handler = next((argument for argument in site.arguments if isinstance(argument, Closure)), last)
            methods, path = _meaning(conditions)
            router.add(site, [site.name] if site.name in VERBS else methods, path, handler)
        elif site.name in ("nest", "andNest", "path"):
            methods, path = _meaning(conditions)
            child = router.group(site, path)
            child.methods = methods
            made = site.enter(last, child, receiver=child if site.file.endswith(".kt") else None)
            if (inner := last if isinstance(last, Router) else made) is not child and isinstance(inner, Router):
                child.mount(site, "", inner)
        elif site.name in ("add", "and", "andOther"):
            router.mount(site, "", last)
        elif site.name in ("filter", "before"):
            router.use(site.names(last), blanket=True)
        return router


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
