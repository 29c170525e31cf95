"""Gin."""

from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.frameworks.nethttp import GoFramework, attach
from archmate.extractors.http.router import Router, Site
from archmate.extractors.http.values import Value, flat


class Gin(GoFramework):
    name = "Gin"
    signs = r"gin\.(?:New|Default|Engine|RouterGroup|IRoute)|\.(?:GET|POST|PUT|PATCH|DELETE|Any|Group)\(|func main\("
    router_types = frozenset({"Engine", "RouterGroup", "IRouter", "IRoutes"})

    def call(self, site: Site) -> Value:
        is_engine = site.library.endswith(("/gin.New", "/gin.Default"))
        return Router(self, site.file, is_application=True) if is_engine else None

    def attribute(self, router: Router, name: str) -> Value:
        return router if name in ("RouterGroup", "Engine") else None

    def method(self, router: Router, site: Site) -> Value:
        if site.name == "Group":
            return router.group(site, site.get(0), site.guards(*site.arguments[1:], style="abort"))
        if site.name == "Use":
            router.use(site, site.guards(*site.arguments, style="abort"))
        elif site.name in (*VERBS, "Any", "Handle", "Match"):
            skip = site.name in ("Handle", "Match")
            *middleware, handler = flat(*site.arguments[skip + 1 :]) or [None]
            methods = flat(site.get(0) if skip else site.name)
            attach(router, site, methods, site.get(skip), handler, site.guards(*middleware, style="abort"))
        elif site.name != "Handler":
            return None
        return router
