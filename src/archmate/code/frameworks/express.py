"""Express, and what the other JavaScript frameworks have in common with it."""

import re
from types import MappingProxyType
from typing import TYPE_CHECKING

from archmate.code import declarations as d
from archmate.code.endpoint import VERBS
from archmate.code.routes.framework import Framework, Site
from archmate.code.routes.routers import Router, router_in
from archmate.code.routes.syntax import calls_in, dotted, last_name, type_arguments
from archmate.code.routes.values import Closure, Unknown, Value, flat, is_known

if TYPE_CHECKING:
    from archmate.code.routes.engine import Engine

METHODS = {verb.lower(): verb for verb in VERBS} | {"all": "ANY", "del": "DELETE"}
_CALLS = r"\s*\.\s*(?:get|post|put|patch|delete|del|all|head|options|use|route|register)\b"
_NAMES_A_PATH = r"(?i)prefix|path|url|uri|base|root|endpoint|version|process\.env|config|route$|^RegExp$"
_NO_TYPE = ("any", "unknown", "{}", "never", "object")
SIGNS = (
    rf"(?:[aA]pp|[rR]out(?:er|es?)|[sS]erver|fastify|instance|api){_CALLS}|{_CALLS}(?:<[^()]{{0,500}}>)?\(\s*['\"`]/"
    r"|\b(?:\w*Router|[eE]xpress|[kK]oa|[fF]astify)\b[\w.]{0,20}(?:<[^()]{0,200}>)?[()]|\b(?:app|router)\["
)


class Express(Framework):
    name, family, signs = "Express", "typescript", SIGNS
    libraries: tuple[str, ...] = ("express", "express-promise-router", "express-serve-static-core")
    mount_methods = frozenset({"use"})
    router_types = frozenset({"Router", "IRouter", "Express", "Application"})
    status_calls = MappingProxyType({"redirect": 302, "render": 200})

    def call(self, site: Site) -> Value:
        if site.name in ("Router", "express-promise-router"):
            return Router(self, site.file)
        return Router(self, site.file, is_application=True) if site.name == "express" else None

    def method(self, router: Router, site: Site) -> Value:
        if site.name == "use":
            use(router, site)
        elif site.name == "route":
            return router.group(site, site.get(0), kind="route")
        elif site.name in METHODS:
            path, *handlers = ["", *site.arguments] if router.kind == "route" else site.arguments or [None]
            if not (handlers := flat(*handlers)):
                return None
            if site.name == "all" and router.kind == "route" and handlers[1:] == [] and not _responds(handlers[0]):
                router.use(site.names(*handlers))
            else:
                router.add(site, [METHODS[site.name]], path, handlers[-1], site.names(*handlers[:-1]))
        return router

    def guess_type(self, engine: "Engine", function: Closure, parameter: d.Variable) -> str:
        return "Router" if parameter.name in ("app", "router") and adds_routes(function, parameter) else ""

    def message_types(self, engine: "Engine", handler: Closure) -> tuple[str, str]:
        request, response = ([*map(type_arguments, (one.type for one in handler.function.parameters)), [], []])[:2]
        body, answer = "".join(request[2:3]), "".join(response[:1] or request[1:2])
        return ("" if body in _NO_TYPE else body), ("" if answer in _NO_TYPE else answer)


def use(router: Router, site: Site) -> None:
    """`use([path,] ...middleware and routers)`."""
    path, rest = (site.arguments[0], site.arguments[1:]) if _starts_with_path(site) else ("", site.arguments)
    pending: list[str] = []
    has_routes = False
    for value in (_delegate(site, one) for one in flat(*rest)):
        if isinstance(value, Router) and value.guards and not value.entries:  # a router that only holds middleware
            pending += [guard.name for guard in value.guards] + site.names(value)
            router.mount(site, path, value)
        elif router_in(value):
            router.mount(site, path, value, pending)
            has_routes = True
        else:
            pending += site.names(value)
        if isinstance(value, Unknown) and not router_in(value):
            router.mount(site, path, None)
    if not has_routes:
        for one in flat(path):
            if isinstance(one, str):
                router.use(pending, one)


def _delegate(site: Site, middleware: Value) -> Value:
    """The router in `(req, res, next) => router(req, res, next)`, else the middleware itself."""
    if isinstance(middleware, Closure):
        parameters = [one.name for one in middleware.function.parameters]
        for call in calls_in(middleware.function.body) if parameters[1:] else ():
            if (name := dotted(call.callee)) and list(map(dotted, call.arguments)) == parameters:
                called = site.engine.fold_in(d.Name(name.removesuffix(".handle")), middleware.scope)
                if isinstance(router := site.engine.interpreter.names.unwrapped(called), Router):
                    return router
    return middleware


def adds_routes(function: Closure, parameter: d.Variable) -> bool:
    """Whether the body uses the parameter as a server's router, and not as an HTTP client."""
    return any(
        dotted(call.callee) == f"{parameter.name}.{last_name(call)}"
        and (
            last_name(call) in ("use", "route", "register")
            or (last_name(call) in METHODS and call.arguments[1:] and not isinstance(call.arguments[-1], d.Record))
        )
        for call in calls_in(function.function.body)
    )


def _starts_with_path(site: Site) -> bool:
    if len(site.arguments) < 2:
        return False
    first, written = site.arguments[0], site.call.arguments[0]
    if is_known(first):
        return any(isinstance(one, str) for one in flat(first))
    is_computed = isinstance(written, d.Concatenation | d.Opaque | d.Choice) or last_name(written).isdecimal()
    return is_computed or bool(re.search(_NAMES_A_PATH, site.name_of(first)))


def _responds(handler: Value) -> bool:
    return isinstance(handler, Closure) and len(handler.function.parameters) < 3 and not handler.wraps
