"""Fiber."""

from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.frameworks.nethttp import GoFramework
from archmate.extractors.http.router import Router, Site
from archmate.extractors.http.values import Value, flat


class Fiber(GoFramework):
    name = "Fiber"
    signs = r"fiber\.(?:New\(|App|Router)|\.(?:Get|Post|Put|Patch|Delete|All|Group)\(\"/|func main\("
    router_types = frozenset({"App", "Router", "Group"})
    strict_slashes = False

    def call(self, site: Site) -> Value:
        is_app = site.name == "New" and "/middleware/" not in site.library
        return Router(self, site.file, is_application=True) if is_app else None

    def method(self, router: Router, site: Site) -> Value:
        first, last = site.get(0), site.get(len(site.arguments) - 1) if site.arguments else None
        if site.name == "Group":
            return router.group(site, first, site.guards(*site.arguments[1:]))
        if site.name == "Route":
            site.enter(site.get(1), child := router.group(site, first))
            return child
        if site.name == "Mount" or (site.name == "Use" and isinstance(last, Router)):
            router.mount(site, "" if first is last else first, last)
        elif site.name == "Use":
            router.use(site, site.guards(*site.arguments), first if isinstance(first, str) else "")
        elif site.name.upper() in (*VERBS, "ALL", "ADD"):
            skip = site.name == "Add"
            methods = flat(first if skip else site.name)
            router.add(site, methods, site.get(skip), last, site.guards(*site.arguments[skip + 1 : -1]))
        return router
