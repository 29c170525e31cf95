"""Echo."""

from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.frameworks.nethttp import GoFramework, attach
from archmate.extractors.http.router import Router, Site
from archmate.extractors.http.values import Value, flat


class Echo(GoFramework):
    name = "Echo"
    signs = r"echo\.(?:New\(|Echo|Group)|\.(?:GET|POST|PUT|PATCH|DELETE|Any|Group)\(|func main\("
    router_types = frozenset({"Echo", "Group"})

    def call(self, site: Site) -> Value:
        return Router(self, site.file, is_application=True) if site.name == "New" else None

    def method(self, router: Router, site: Site) -> Value:
        if site.name in ("Group", "Host"):
            return router.group(site, site.get(0) if site.name == "Group" else "", site.guards(*site.arguments[1:]))
        if site.name in ("Use", "Pre"):
            router.use(site, site.guards(*site.arguments), blanket=router.is_application)
        elif site.name in (*VERBS, "Any", "Add", "Match"):
            skip = site.name in ("Add", "Match")
            methods = flat(site.get(0) if skip else site.name)
            attach(router, site, methods, site.get(skip), site.get(skip + 1), site.guards(*site.arguments[skip + 2 :]))
        return None
