"""Express, and what the other JavaScript frameworks have in common with it."""

import re
from types import MappingProxyType
from typing import TYPE_CHECKING

from archmate.extractors.http.access.guard import Guard
from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.framework import Framework
from archmate.extractors.http.paths import express_forms, from_regex
from archmate.extractors.http.router import Router, Site, router_in
from archmate.extractors.http.values import Closure, External, Unknown, Value, flat, is_known, name_of
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, dotted, last_name
from archmate.syntax.type_names import written_arguments

if TYPE_CHECKING:
    from archmate.extractors.http.engine import Engine

METHODS = {verb.lower(): verb for verb in VERBS} | {"all": "ANY", "del": "DELETE"}
_CALLS = r"\s*\.\s*(?:get|post|put|patch|delete|del|all|head|options|use|route|register)\b"
_NAMES_A_PATH = r"(?i)prefix|path|url|uri|base|root|endpoint|version|process\.env|config|route$|^RegExp$|mount"
_NAMES_MIDDLEWARE = (
    r"(?i:middleware|auth|valid|check|limit|cors|pars|guard|verif|ensure|session|handler|protect|jwt|passport|static"
    r"|error|cache|proxy|csrf|upload|permi|access|helmet|compress|context|header|token)"
    r"|(?:^|\.)(?:(?:is|has|can|with|set|require|allow|only|need|must)s?[A-Z]|log|mw)"
)
_NAMES_A_ROUTER = r"(?i)rout(?:er|es?)\b|controller|\b(?:lookup|resolve|require|import|default|an item)\b"
_NO_TYPE = ("any", "unknown", "{}", "never", "object")
SIGNS = (
    rf"(?:[aA]pp|[rR]out(?:er|es?)|[sS]erver|fastify|instance|api){_CALLS}|{_CALLS}(?:<[^()]{{0,500}}>)?\(\s*['\"`]/"
    r"|\b(?:\w*Router|[eE]xpress|[kK]oa|[fF]astify)\b[\w.]{0,20}(?:<[^()]{0,200}>)?[()]|\b(?:app|router)\["
)


class Express(Framework):
    name, family, signs = "Express", "typescript", SIGNS
    mount_methods = frozenset({"use"})
    router_types = frozenset({"Router", "IRouter", "Express", "Application"})
    hides_mount = True
    status_calls = MappingProxyType({"redirect": 302, "render": 200})

    def forms(self, path: str) -> list[str]:
        return express_forms(path)

    def call(self, site: Site) -> Value:
        if site.name in ("Router", "express-promise-router"):
            return Router(self, site.file)
        return Router(self, site.file, is_application=True) if site.name == "express" else None

    def method(self, router: Router, site: Site) -> Value:
        if site.name == "use":
            use(router, site)
        elif site.name == "set" and isinstance(key := site.get(0), str):
            router.fields[f"set {key}"] = site.get(1)
        elif site.name == "get" and len(site.arguments) == 1 and router.kind != "route":
            return router.fields.get(f"set {site.get(0)}")
        elif site.name == "listen":
            router.is_served = True
        elif site.name == "route":
            return router.group(site, site.get(0), kind="route")
        elif site.name in METHODS:
            path, *handlers = ["", *site.arguments] if router.kind == "route" else site.arguments or [None]
            path = [_from_literal(pattern) for pattern in flat(path)] if not isinstance(path, str) else path
            if not (handlers := flat(*handlers)):
                return None
            if site.name == "all" and router.kind == "route" and handlers[1:] == [] and not _responds(handlers[0]):
                router.use(site, site.guards(*handlers))
            elif isinstance(handlers[-1], Router):  # nothing is taken off the path, as it is by `use`
                router.mount(site, "", handlers[-1], site.guards(*handlers[:-1]))
            else:
                router.add(site, [METHODS[site.name]], path, handlers[-1], site.guards(*handlers[:-1]))
        return router

    def attribute(self, router: Router, name: str) -> Value:
        return router.fields.setdefault(name, {"settings": {}}) if name == "locals" else None

    def guess_type(self, engine: "Engine", function: Closure, parameter: d.Variable) -> str:
        return "Router" if parameter.name in ("app", "router") and adds_routes(function, parameter) else ""

    def message_types(self, engine: "Engine", handler: Closure) -> tuple[str, str]:
        request, response = (
            [*map(written_arguments, (parameter.type for parameter in handler.function.parameters)), [], []]
        )[:2]
        body, answer = "".join(request[2:3]), "".join(response[:1] or request[1:2])
        return ("" if body in _NO_TYPE else body), ("" if answer in _NO_TYPE else answer)


def use(router: Router, site: Site) -> None:
    """`use([path,] ...middleware and routers)`."""
    path, rest = (site.arguments[0], site.arguments[1:]) if _starts_with_path(site) else ("", site.arguments)
    pending: list[Guard] = []
    has_routes = False
    for value in (_delegate(site, handler) for handler in flat(*rest)):
        if isinstance(value, Router) and value.guards and not value.entries:  # a router that only holds middleware
            pending += value.guards
            router.mount(site, path, value)
        elif router_in(value):
            router.mount(site, path, value, pending)
            has_routes = True
        else:
            pending += site.guards(value)
        if not router_in(value) and _may_be_router(site, value, path):
            router.mount(site, path, None)
    for pattern in flat(path):
        if isinstance(pattern, str) and not has_routes:
            router.use(site, pending, pattern)
        else:  # a request that the mounted routers do not answer has been through the middleware too
            router.use(
                site,
                [guard._replace(is_certain=False) for guard in pending],
                pattern if isinstance(pattern, str) else "",
            )


def _delegate(site: Site, middleware: Value) -> Value:
    """The router in `(req, res, next) => router(req, res, next)`, else the middleware itself."""
    if isinstance(middleware, Closure):
        parameters = [parameter.name for parameter in middleware.function.parameters]
        for call in calls_in(middleware.function.body) if parameters[1:] else ():
            if list(map(dotted, call.arguments)) == parameters:
                is_method = isinstance(call.callee, d.Attribute) and call.callee.name == "handle"
                written = call.callee.owner if is_method and isinstance(call.callee, d.Attribute) else call.callee
                called = site.engine.fold_in(written, middleware.scope)
                if isinstance(router := site.engine.interpreter.names.unwrapped(called), Router):
                    return router
    return middleware


def _from_literal(path: Value) -> Value:
    """The path of a regex that is anchored and has no alternatives."""
    match path:
        case External("RegExp", [str(pattern), *_]) if re.fullmatch(r"\^[^|]*\$", pattern):
            return from_regex(pattern)
    return path


def _may_be_router(site: Site, value: Value, path: Value) -> bool:
    """Most of what is used with no path is middleware, so there its name must say otherwise."""
    name = f"{site.name_of(value)} {name_of(value)}"
    if is_known(value):
        return False
    if re.search(_NAMES_A_ROUTER, name):
        return True
    return bool(path) and isinstance(value, Unknown) and not re.search(_NAMES_MIDDLEWARE, name)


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
        return any(isinstance(argument, str) for argument in flat(first))
    is_computed = isinstance(written, d.Concatenation | d.Opaque | d.Choice) or last_name(written).isdecimal()
    if is_computed or re.search(_NAMES_A_PATH, name := site.name_of(first)):
        return True
    is_from_library = isinstance(first, External) and first.line
    is_middleware = is_from_library or re.search(_NAMES_MIDDLEWARE, f"{name} {name_of(first)}")
    is_router = router_in(first) or re.search(_NAMES_A_ROUTER, name)
    return not (is_middleware or is_router) and any(map(router_in, flat(*site.arguments[1:])))


def _responds(handler: Value) -> bool:
    return isinstance(handler, Closure) and len(handler.function.parameters) < 3 and not handler.wraps
