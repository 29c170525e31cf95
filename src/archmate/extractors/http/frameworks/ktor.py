"""Ktor's routing, with type-safe resources."""

import re
from types import MappingProxyType
from typing import TYPE_CHECKING

from archmate.extractors.http.access.code import Code
from archmate.extractors.http.access.guard import Guard
from archmate.extractors.http.access.names import is_authentication
from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.framework import Framework
from archmate.extractors.http.handlers import written_type
from archmate.extractors.http.router import Router, Site
from archmate.extractors.http.standard_library import concatenate
from archmate.extractors.http.values import Class, Closure, External, Unknown, Value, name_of, wrapped
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, last_name
from archmate.syntax.type_names import plain_name

if TYPE_CHECKING:
    from archmate.extractors.http.engine import Engine

_HOLDS_NO_ROUTES = r"intercept|static.*|webSocket.*|swagger.*|openAPI|singlePageApplication|launch|lazy"
_VERB_VARIANT = r"[a-z]\w*(Get|Post|Put|Patch|Delete)"
"""A library's own `get`, such as `securedGet`."""


class Ktor(Framework):
    name, family = "Ktor", "jvm"
    signs = r"\b(?:Application|Rout(?:e|ing))\.\w|: Rout(?:e|ing)\b|\brouting\b|embeddedServer\(|\broute\("
    router_types = frozenset({"Application", "Route", "Routing", "RoutingRoot"})
    status_calls = MappingProxyType({"respondRedirect": 302})

    def call(self, site: Site) -> Value:
        if site.name not in ("embeddedServer", "routing"):
            return None
        application = Router(self, site.file, is_assumed=True)
        site.enter(site.get(None, "module", _block(site)), receiver=application)
        return application

    def attribute(self, router: Router, name: str) -> Value:
        return router if name == "application" else None

    def method(self, router: Router, site: Site) -> Value:
        block, first = _block(site), site.get(0, "path")
        path: Value = "" if isinstance(first, Closure | None) else first
        if site.name == "createChild":
            return router.group(site, "", [_unread(site.name_of(first))])
        if site.name == "intercept" and isinstance(block, Closure):
            router.use(site, [Guard(site.name, block, "reply")], blanket=True)
        elif site.name == "intercept" or (site.name == "install" and _may_refuse(site, first)):
            router.use(site, [Guard(site.name_of(first), access="unknown")], blanket=True)
        if not isinstance(block, Closure) or re.fullmatch(_HOLDS_NO_ROUTES, site.name):
            return None
        guards = []
        if (variant := re.fullmatch(_VERB_VARIANT, site.name)) and (site.call.type_arguments or path):
            guards, site.name = [_unread(site.name)], variant[1]
        if site.name.upper() in VERBS or site.name in ("handle", "sse"):
            methods: list[Value] = [] if site.name == "handle" else ["GET" if site.name == "sse" else site.name]
            types = list(site.call.type_arguments)
            if types and (resource := _resource_path(site, _class_named(site, types[0]))) is not None:
                path, types = resource, types[1:]
            elif types and first is block and site.name.upper() not in ("POST", "PUT", "PATCH", "HANDLE"):
                path = Unknown(types[0])
            router.add(site, methods, path, block, guards).request_type = "" if guards else "".join(types[:1])
            return router
        if site.name == "install" and not (isinstance(first, External) and first.simple_name.startswith("Routing")):
            return None
        child = self._child(router, site, path)
        site.enter(block, receiver=child)
        return child

    def has_all_middleware(self, root: Router) -> bool:
        return root.kind != "route"

    def assume(self, type_name: str, file: str) -> Router:
        return Router(
            self, file, "route" if type_name == "Route" else super().assume(type_name, file).kind, is_assumed=True
        )

    def base_path(self, engine: "Engine", file: str) -> str:
        settings = engine.interpreter.settings
        configured = settings.values_of("rootPath") if settings.has_section("deployment") else set()
        return configured.pop() if len(configured) == 1 else ""

    def message_types(self, engine: "Engine", handler: Closure) -> tuple[str, str]:
        request = response = ""
        for call in calls_in(handler.function.body):
            if last_name(call) in ("receive", "receiveNullable", "receiveOrNull"):
                request = request or "".join(call.type_arguments[:1])
            elif last_name(call) == "respond" and call.arguments:
                written = written_type(engine, call.arguments[-1], handler)
                response = response if "Error" in written else written or response
        return request, response

    def _child(self, router: Router, site: Site, path: Value) -> Router:
        if site.name in ("resource", "location") and site.call.type_arguments:
            resource = _class_named(site, site.call.type_arguments[0])
            return router.group(site, _resource_path(site, resource) or Unknown(site.call.type_arguments[0]))
        if site.name == "authenticate" and site.get(None, "optional") is True:
            return router.group(site)
        child = router.group(site, path if site.name == "route" else "", [_block_guard(site)])
        method = site.get(1, "method") if site.name == "route" else path if site.name == "method" else None
        if isinstance(method, External):
            child.methods = [method]
        return child


def _block_guard(site: Site) -> Guard:
    if site.name != "authenticate":
        return _unread(site.name)
    is_plain = site.get(None, "optional", False) is False and "Optional" not in name_of(site.get(None, "strategy"))
    return Guard(site.name, access="protected" if is_plain else "unknown")


def _unread(name: str) -> Guard:
    return Guard(name, access="unknown" if is_authentication(name) or name.startswith(("with", "require")) else "open")


def _may_refuse(site: Site, plugin: Value) -> bool:
    """Ktor's own plugins refuse nothing by being installed."""
    if isinstance(plugin, External) and re.fullmatch(r"create\w+Plugin", plugin.simple_name):
        bodies = (given for given in wrapped(plugin) if isinstance(given, Closure))
        return any(map(Code(site.engine).asks_for_the_caller, bodies))
    if isinstance(plugin, External) and (plugin.name.startswith("io.ktor") or "." not in plugin.name):
        return False
    return is_authentication(site.name_of(plugin))


def _class_named(site: Site, written: str) -> Class | None:
    value = site.engine.fold_in(d.Name(plain_name(written)), site.scope)
    return value if isinstance(value, Class) else None


def _block(site: Site) -> Value:
    return site.arguments[-1] if site.arguments else None


def _resource_path(site: Site, resource: Class | None, depth: int = 10) -> Value:
    """The path of a `@Resource` class, after that of the resource which it holds as its parent. None if it is none."""
    annotations = resource.type.annotations if resource and depth else []
    marks = [annotation for annotation in annotations if last_name(annotation) in ("Resource", "Location")]
    if not (resource and marks):
        return None
    engine = site.engine
    own = engine.fold(next(iter([*marks[0].arguments, *marks[0].keywords.values()]), d.Constant("")), resource.file)
    held = (engine.class_named(field.type, resource.file, resource.type) for field in resource.type.fields)
    outer = [resource.outer] if last_name(marks[0]) == "Location" else []
    parents = (_resource_path(site, parent, depth - 1) for parent in [*held, *outer])
    parent = next((parent for parent in parents if parent is not None), "")
    return concatenate(
        [
            parent.rstrip("/") if isinstance(parent, str) else parent,
            "/",
            own.lstrip("/") if isinstance(own, str) else own,
        ]
    )
