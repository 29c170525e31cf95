"""gorilla/mux, where a route is built by a chain of calls in any order."""

from archmate.extractors.http.frameworks.nethttp import GoFramework, attach
from archmate.extractors.http.router import Router, Site
from archmate.extractors.http.standard_library import concatenate
from archmate.extractors.http.values import Value, flat

_STARTS_A_ROUTE = (
    "Handle", "HandleFunc", "Path", "PathPrefix", "Methods", "NewRoute", "Name", "Host", "Headers", "Queries",
    "Schemes", "MatcherFunc",
)  # fmt: skip


class Gorilla(GoFramework):
    name = "gorilla/mux"
    signs = r"mux\.(?:NewRouter|Router)|\.(?:Handle(?:Func)?|PathPrefix|Methods|Subrouter)\(|func main\("
    router_types = frozenset({"Router"})

    def call(self, site: Site) -> Value:
        return Router(self, site.file, is_application=True) if site.name in ("NewRouter", "Router") else None

    def method(self, router: Router, site: Site) -> Value:
        if site.name == "Use":
            router.use(site, site.guards(*site.arguments), blanket=True)
        if router.kind != "route" and site.name not in _STARTS_A_ROUTE:
            return router
        route = router if router.kind == "route" else router.group(site, kind="route")
        route.served_as = router.served_as or router
        if site.name in ("Path", "PathPrefix", "Handle", "HandleFunc"):
            route.prefix = concatenate([route.prefix, site.get(0)])
        if site.name in ("Handle", "HandleFunc", "Handler", "HandlerFunc") and site.arguments:
            attach(route, site, [], "", site.arguments[-1])
        elif site.name == "Methods":
            route.methods = flat(*site.arguments)
        if site.name != "Subrouter":
            return route
        subrouter = route.group(site)
        subrouter.served_as = router.served_as or router
        return subrouter
