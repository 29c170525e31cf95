"""julienschmidt/httprouter."""

from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.frameworks.nethttp import GoFramework, attach
from archmate.extractors.http.router import Router, Site
from archmate.extractors.http.values import Value


class HttpRouter(GoFramework):
    name = "httprouter"
    signs = r"httprouter\.(?:New|Router)|\.(?:GET|POST|PUT|PATCH|DELETE|Handle(?:r|rFunc)?)\("
    router_types = frozenset({"Router"})

    def call(self, site: Site) -> Value:
        return Router(self, site.file, is_application=True) if site.name in ("New", "Router") else None

    def method(self, router: Router, site: Site) -> Value:
        if site.name in VERBS:
            attach(router, site, [site.name], site.get(0), site.get(1))
        elif site.name in ("Handle", "Handler", "HandlerFunc"):
            attach(router, site, [site.get(0)], site.get(1), site.get(2))
        return None
