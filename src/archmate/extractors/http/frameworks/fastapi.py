"""FastAPI."""

from types import MappingProxyType
from typing import TYPE_CHECKING

from archmate.extractors.http.access.dependencies import dependencies_of, given_to, guard_of, is_dependency, markers
from archmate.extractors.http.access.guard import Guard
from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.framework import Framework
from archmate.extractors.http.handlers import unwrapped
from archmate.extractors.http.recognition import may_be_application
from archmate.extractors.http.router import Router, Site, router_in
from archmate.extractors.http.status import code_of
from archmate.extractors.http.values import Class, Closure, Unknown, Value, flat, name_of, wrapped
from archmate.syntax import nodes as d
from archmate.syntax.helpers import dotted
from archmate.syntax.type_names import written_arguments

if TYPE_CHECKING:
    from archmate.extractors.http.engine import Engine

_NOT_THE_BODY = ("Depends", "Security", "Query", "Path", "Header", "Cookie")


class FastApi(Framework):
    name, family = "FastAPI", "python"
    signs = (
        r"FastAPI\b(?! [a-z]{3})"  # not in prose
        r"|Router\b(?<=\wRouter)|@[\w.]+\.(?:get|post|put|patch|delete|head|options|\w*route)\(|_router?\("
        r"|\.(?:get|post|put|patch|delete|api_route),"  # handed on as a value
    )
    mount_methods = frozenset({"include_router"})
    prefix_fields = frozenset({"prefix"})
    router_types = frozenset({"FastAPI", "APIRouter"})
    status_calls = MappingProxyType({"RedirectResponse": 307})
    strict_slashes = True

    def owns(self, name: str) -> bool:
        """Extensions such as `fastapi_utils` too, whose routers are subclasses of `APIRouter`."""
        return name.startswith("fastapi")

    def call(self, site: Site) -> Value:
        if not site.name.endswith(("FastAPI", "Router")):
            return None
        prefix = "" if site.name == "FastAPI" else site.prefix("prefix", "")
        router = Router(self, site.file, prefix=prefix, is_application=site.name == "FastAPI")
        router.use(site, _guards(site))
        for listed in flat(site.get(None, "middleware", [])):
            router.use(site, _middleware(site, next(iter(wrapped(listed)), listed)), blanket=True)
        return router

    def attribute(self, router: Router, name: str) -> Value:
        return router if name == "router" else None

    def method(self, router: Router, site: Site) -> Value:
        if site.name == "include_router":
            router.mount(site, site.prefix("prefix", ""), site.get(0, "router"), _guards(site))
        elif site.name == "mount" and (router_in(child := site.get(1, "app")) or may_be_application(child)):
            router.mount(site, site.get(0, "path"), child, separate=True)
        elif site.name == "add_middleware":
            router.use(site, _middleware(site, site.get(None, "dispatch", site.get(0))), blanket=True)
        elif site.name == "middleware":
            router.use(site, site.guards(site.decorated), blanket=True)
        elif site.name.upper() in VERBS:
            _add(router, site, [site.name], site.decorated)
        elif site.name in ("api_route", "route", "add_api_route", "add_route"):
            handler = site.decorated or site.get(1, "endpoint", site.get(None, "route"))
            _add(router, site, flat(site.get(None, "methods") or "GET"), handler)
        return None

    def message_types(self, engine: "Engine", handler: Closure) -> tuple[str, str]:
        bodies = (parameter.type for parameter in handler.function.parameters if _is_body(engine, handler, parameter))
        request, response = next(bodies, ""), handler.function.returns
        request = written_arguments(request)[0] if request.startswith("Annotated[") else request
        is_raw = response.endswith("Response") and not engine.class_named(response, handler.file)
        return request, "" if is_raw or response in ("Any", "None") else response


def _add(router: Router, site: Site, methods: list[Value], handler: Value) -> None:
    _, inner = unwrapped(site.engine, handler)
    own = dependencies_of(site.engine, inner) if isinstance(inner, Closure) else []
    guards = [*_guards(site), *(guard_of(site.engine, dependency) for dependency in own)]
    route = router.add(site, methods, site.get(0, "path"), handler, guards)
    if site.name in ("route", "add_route"):  # Starlette's own, which knows nothing of dependencies
        route.guards = []
    responses = site.get(None, "responses")
    listed = [site.get(None, "status_code"), *(responses if isinstance(responses, dict) else ())]
    route.status_codes = list(filter(None, map(code_of, listed)))
    route.response_type = _as_type((route.site.call.keywords | site.call.keywords).get("response_model"))


def _as_type(written: d.Expression | None) -> str:
    if isinstance(written, d.Opaque) and written.inner:
        first, *rest = map(_as_type, written.inner)
        return f"{first}[{', '.join(rest)}]"
    return dotted(written)


def _guards(site: Site) -> list[Guard]:
    return [
        guard_of(site.engine, given_to(marker) if is_dependency(marker) else Unknown(name_of(marker)))
        for marker in flat(site.get(None, "dependencies", []))
        if marker is not None
    ]


def _middleware(site: Site, given: Value) -> list[Guard]:
    if not isinstance(given, Class):
        return site.guards(given)
    instance = site.engine.instance_of(given)
    methods = (site.engine.member(instance, name) for name in ("dispatch", "__call__"))
    bases = site.engine.interpreter.objects.library_bases(given)
    return [
        Guard(given.type.name, next((method for method in methods if isinstance(method, Closure)), [*bases, None][0]))
    ]


def _is_body(engine: "Engine", handler: Closure, parameter: d.Variable) -> bool:
    inner = written_arguments(parameter.type)[:1] if parameter.type.lower().startswith("list[") else []
    model = engine.class_named("".join(inner) or parameter.type, handler.file)
    return (
        isinstance(model, Class)
        and model.type.kind != "enum"
        and not any(name_of(marker).endswith(_NOT_THE_BODY) for marker in markers(engine, handler.scope, parameter))
    )
