"""Koa, with @koa/router, koa-mount, koa-compose, koa-route and the router of Lin CMS."""

import posixpath
from collections.abc import Iterator
from types import MappingProxyType
from typing import TYPE_CHECKING

from archmate.extractors.http.framework import Framework
from archmate.extractors.http.frameworks.express import METHODS, SIGNS, adds_routes, use
from archmate.extractors.http.paths import express_forms
from archmate.extractors.http.router import Router, Site
from archmate.extractors.http.values import Closure, Value, flat, option
from archmate.syntax import nodes as d

if TYPE_CHECKING:
    from archmate.extractors.http.engine import Engine

_ROUTERS = ("@koa/router", "koa-router", "Router", "SwaggerRouter", "LinRouter")


class Koa(Framework):
    name, family, signs = "Koa", "typescript", SIGNS
    mount_methods = frozenset({"use"})
    router_types = frozenset({"koa", *_ROUTERS})
    status_calls = MappingProxyType({"redirect": 302})

    def forms(self, path: str) -> list[str]:
        return express_forms(path)

    def call(self, site: Site) -> Value:
        if site.name == "koa":
            return Router(self, site.file, is_application=True)
        if site.name in _ROUTERS:
            return Router(self, site.file, prefix=option(site.get(0), "prefix"))
        if site.name in ("koa-mount", "koa-compose", "koa-combine-routers"):
            use(holder := Router(self, site.file), site)
            return holder if any(entry.child for entry in holder.mounts) else None
        if site.library == "lin-mizar.Loader" and isinstance(application := site.get(1), Router):
            for router in _lin_routers(site):
                application.mount(site, "", router)
        if site.library.startswith("koa-route.") and site.name in METHODS:
            return self.method(Router(self, site.file), site)
        return None

    def method(self, router: Router, site: Site) -> Value:
        if site.name == "allowedMethods":
            return "allowedMethods"
        if site.name == "use":
            use(router, site)
        elif site.name == "prefix":
            router.prefix = site.get(0)
        elif site.name == "register":
            router.add(
                site, flat(site.get(1)), site.get(0), flat(site.get(2))[-1], site.guards(*flat(site.get(2))[:-1])
            )
        elif site.name == "redirect":
            router.add(site, [], site.get(0), None).status_codes = [301]
        elif (verb := site.name.removeprefix("lin").lower()) in METHODS and len(site.arguments) > 1:
            path, *handlers = site.arguments[isinstance(site.arguments[1], str) :]  # a route may be named first
            *middleware, handler = flat(*handlers) or [None]
            router.add(site, [METHODS[verb]], path, handler, site.guards(*middleware))
        return router

    def guess_type(self, engine: "Engine", function: Closure, parameter: d.Variable) -> str:
        return "Router" if parameter.name in ("app", "router") and adds_routes(function, parameter) else ""


def _lin_routers(site: Site) -> Iterator[Router]:
    """Lin CMS mounts every router in the folder `api`."""
    codebase, folder = site.engine.codebase, posixpath.join(posixpath.dirname(site.file), "api/")
    for path in (file.path for file in codebase.production if file.path.startswith(folder)):
        values = (site.engine.top_level(path, variable.name) for variable in codebase.declarations_of(path).variables)
        yield from (value for value in values if isinstance(value, Router))
