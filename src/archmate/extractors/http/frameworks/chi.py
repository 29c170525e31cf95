"""chi."""

from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.frameworks.nethttp import GoFramework, attach, router_of, split_pattern
from archmate.extractors.http.recognition import may_be_application
from archmate.extractors.http.router import Router, Site
from archmate.extractors.http.standard_library import concatenate
from archmate.extractors.http.values import Unknown, Value


class Chi(GoFramework):
    name = "chi"
    signs = r"chi\.(?:NewRouter|NewMux|Router|Mux)|\.(?:Get|Post|Put|Patch|Delete|Route|Mount)\(\"/|func main\("
    mount_methods = frozenset({"Mount"})
    router_types = frozenset({"Router", "Mux"})
    strict_slashes = False

    def call(self, site: Site) -> Value:
        return Router(self, site.file, is_application=True) if site.name in ("NewRouter", "NewMux") else None

    def method(self, router: Router, site: Site) -> Value:
        if site.name in ("Route", "Group"):
            child = router.group(site, site.get(0) if site.name == "Route" else "")
            site.enter(site.get(site.name == "Route"), child)
            return child
        if site.name == "With":
            return router.group(site, "", site.guards(*site.arguments))
        if site.name == "Use":
            router.use(site, site.guards(*site.arguments))
        elif site.name == "Mount":
            self._mount(router, site, site.get(0), site.get(1))
        elif site.name in ("Handle", "HandleFunc"):
            attach(router, site, *split_pattern(site.get(0)), site.get(1))
        elif site.name in ("Method", "MethodFunc"):
            attach(router, site, [site.get(0)], site.get(1), site.get(2))
        elif site.name.upper() in VERBS:
            attach(router, site, [site.name], site.get(0), site.get(1))
        return None

    def _mount(self, router: Router, site: Site, prefix: Value, handler: Value) -> None:
        if handler is router:  # its routes so far are served under the prefix too
            handler = Router(self, router.file, entries=[*router.entries])
        child = router_of(handler)
        if (child and child.framework is self) or (not child and isinstance(handler, Unknown)):
            router.mount(site, prefix, child, site.guards(handler) if child is not handler else ())
        else:
            if not child and may_be_application(handler):
                router.mount(site, prefix, None)
            attach(router, site, [], concatenate([prefix, "/*"]), handler)
