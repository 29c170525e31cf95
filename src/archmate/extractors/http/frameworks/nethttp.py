"""Go's net/http, and what the other Go frameworks have in common with it."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from archmate.extractors.http.access.guard import Guard
from archmate.extractors.http.framework import Framework
from archmate.extractors.http.handlers import written_type
from archmate.extractors.http.router import Router, Site, router_in
from archmate.extractors.http.standard_library import concatenate
from archmate.extractors.http.status import code_named
from archmate.extractors.http.values import Closure, External, Instance, Unknown, Value, layers
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, dotted, last_name

if TYPE_CHECKING:
    from archmate.extractors.http.engine import Engine

_READS_BODY = r"(Should|Must)?[bB]ind(Body\w*|JSON|XML|With)?|[dD]ecode(JSON)?|[rR]eadJSON|BodyParser"


class GoFramework(Framework):
    family = "go"
    strict_slashes = True

    def message_types(self, engine: "Engine", handler: Closure) -> tuple[str, str]:
        request = response = ""
        for call in calls_in(handler.function.body):
            name, last = last_name(call), call.arguments[-1] if call.arguments else d.Opaque()
            if re.fullmatch(_READS_BODY, name):
                is_own = name.lower() == "bind" and len(call.arguments) > 1
                # In `request.bind(c, &model)`, the body is what does the binding.
                owner = [call.callee.owner] if isinstance(call.callee, d.Attribute) and is_own else []
                types = (written_type(engine, argument, handler) for argument in [*owner, *call.arguments])
                request = request or next(
                    (type_ for type_ in types if type_ and not re.search("http|Context", type_)), ""
                )
            elif re.search("JSON$|^Encode$", name) and not any(
                (code_named(dotted(argument)) or 0) >= 400 for argument in call.arguments
            ):
                written = written_type(engine, last, handler)
                if engine.class_named(written.removeprefix("[]"), handler.file) and "err" not in written.lower():
                    response = written
        return request.lstrip("*"), response.lstrip("*")


class NetHttp(GoFramework):
    name = "net/http"
    signs = r"ServeMux\b|\.Handle(?:Func)?\("
    router_types = frozenset({"ServeMux"})

    def call(self, site: Site) -> Value:
        if site.library in ("net/http.NewServeMux", "net/http.ServeMux"):
            return Router(self, site.file, is_application=True)
        if site.name in ("Handle", "HandleFunc"):
            default = site.wiring.shared_routers.setdefault(
                self.name, Router(self, site.file, "application", is_assumed=True)
            )
            return self.method(default, site)
        return None

    def has_all_middleware(self, root: Router) -> bool:
        return root.kind == "application"

    def method(self, router: Router, site: Site) -> Value:
        if site.name not in ("Handle", "HandleFunc"):
            return router if site.name == "ServeHTTP" else None
        if not isinstance(pattern := site.get(0), str) or "/" in pattern:  # any other would panic, so it is never used
            attach(router, site, *split_pattern(pattern), site.get(1))
        return router


def split_pattern(pattern: Value) -> tuple[list[Value], Value]:
    """The method and path of `[METHOD ][host]/path`."""
    if not isinstance(pattern, str):
        return [], pattern
    *methods, path = pattern.split() or [""]
    return [*methods], "/" + path.partition("/")[2].removesuffix("{$}")


def attach(
    router: Router, site: Site, methods: Sequence[Value], path: Value, handler: Value, middleware: Sequence[Guard] = ()
) -> None:
    """Add a handler. If it is itself a router, it sees the whole path, less what `StripPrefix` takes off."""
    parts = layers(handler)
    child = next(filter(None, map(router_of, parts)), None)
    stripping = [part for part in parts if isinstance(part, External) and _strips(part)]
    if child or (stripping and isinstance(inner := stripping[-1].arguments[-1], Unknown) and not inner.wraps):
        prefix = concatenate([wrapper.arguments[0] for wrapper in stripping])
        router.mount(
            site, prefix, child, [*middleware, *site.guards(handler if handler is not child else None)], absolute=True
        )
    if not child:
        router.add(site, methods, path, handler, middleware)


def router_of(handler: Value) -> Router | None:
    """Also of a struct that keeps a router and serves through it."""
    if isinstance(handler, Instance):
        return next(filter(None, map(router_in, handler.fields.values())), None)
    return router_in(handler)


def _strips(call: External) -> bool:
    return call.simple_name == "StripPrefix" and bool(call.arguments)
