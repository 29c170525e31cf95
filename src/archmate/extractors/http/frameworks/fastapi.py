"""FastAPI."""

from collections.abc import Iterator
from types import MappingProxyType
from typing import TYPE_CHECKING, TypeGuard

from archmate.extractors.http.authentication import is_authentication
from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.framework import Framework, Router, Site, router_in
from archmate.extractors.http.routers import may_be_application
from archmate.extractors.http.status import code_of
from archmate.extractors.http.values import Class, Closure, External, Unknown, Value, flat, name_of
from archmate.syntax import nodes as d
from archmate.syntax.helpers import dotted
from archmate.syntax.type_names import plain_name, written_arguments

if TYPE_CHECKING:
    from archmate.extractors.http.engine import Engine

_DEPENDENCY_DEPTH = 3
_NOT_THE_BODY = ("Depends", "Security", "Query", "Path", "Header", "Cookie")


class FastApi(Framework):
    name, family = "FastAPI", "python"
    signs = (
        r"FastAPI\b(?! [a-z]{3})"  # not in prose
        r"|Router\b(?<=\wRouter)|@[\w.]+\.(?:get|post|put|patch|delete|head|options|\w*route)\(|_router?\("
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
        router.use(_guards(site))
        return router

    def attribute(self, router: Router, name: str) -> Value:
        return router if name == "router" else None

    def method(self, router: Router, site: Site) -> Value:
        if site.name == "include_router":
            router.mount(site, site.prefix("prefix", ""), site.get(0, "router"), _guards(site))
        elif site.name == "mount" and (router_in(child := site.get(1, "app")) or may_be_application(child)):
            router.mount(site, site.get(0, "path"), child)
        elif site.name == "add_middleware":
            router.use(site.names(site.get(0)), blanket=True)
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
    guards = [*_guards(site), *_guards_of(site.engine, handler, _DEPENDENCY_DEPTH)]
    route = router.add(site, methods, site.get(0, "path"), handler, guards)
    responses = site.get(None, "responses")
    listed = [site.get(None, "status_code"), *(responses if isinstance(responses, dict) else ())]
    route.status_codes = list(filter(None, map(code_of, listed)))
    route.response_type = _as_type(site.call.keywords.get("response_model"))


def _as_type(written: d.Expression | None) -> str:
    if isinstance(written, d.Opaque) and written.inner:
        first, *rest = map(_as_type, written.inner)
        return f"{first}[{', '.join(rest)}]"
    return dotted(written)


def _guards(site: Site) -> list[str]:
    return [
        name
        for dependency in flat(site.get(None, "dependencies"))
        for name in _guard(site.engine, dependency, _DEPENDENCY_DEPTH)
    ]


def _guard(engine: "Engine", marker: Value, depth: int) -> list[str]:
    """The name of what `Depends` is given or, if that says nothing, of the guards that it depends on in turn."""
    if not _is_dependency(marker):
        return []
    dependency = next(iter(marker.arguments), marker.keywords.get("dependency"))
    if is_authentication(name := name_of(dependency)):
        return [name]
    return _guards_of(engine, dependency, depth - 1) if depth else []


def _guards_of(engine: "Engine", function: Value, depth: int) -> list[str]:
    if not isinstance(function, Closure):
        return []
    guards = []
    for parameter in function.function.parameters:
        markers = list(filter(_is_dependency, _markers(engine, function, parameter)))
        found = [name for marker in markers for name in _guard(engine, marker, depth)]
        alias = plain_name(parameter.type)
        guards += [alias] if markers and not found and alias.startswith(("Authoriz", "Authentic")) else found
    return guards


def _is_dependency(marker: Value) -> TypeGuard[External]:
    return isinstance(marker, External) and marker.simple_name in ("Depends", "Security")


def _markers(engine: "Engine", function: Closure, parameter: d.Variable) -> Iterator[Value]:
    """`Depends(...)` and the like: as the default, in `Annotated`, or in an alias of `Annotated`."""
    for written in filter(None, [parameter.value, *parameter.annotations]):
        yield engine.fold_in(written, function.scope)
    if name := plain_name(parameter.type):
        alias = engine.fold_in(d.Name(name), function.scope)
        yield from alias.wraps if isinstance(alias, Unknown) else ()


def _is_body(engine: "Engine", handler: Closure, parameter: d.Variable) -> bool:
    inner = written_arguments(parameter.type)[:1] if parameter.type.lower().startswith("list[") else []
    model = engine.class_named("".join(inner) or parameter.type, handler.file)
    return (
        isinstance(model, Class)
        and model.type.kind != "enum"
        and not any(name_of(marker).endswith(_NOT_THE_BODY) for marker in _markers(engine, handler, parameter))
    )
