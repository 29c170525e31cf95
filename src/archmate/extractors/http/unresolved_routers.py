"""Calls that plainly add a route or mount a router, on something that is not known to be one.

They go to a stand-in router. Its prefix is unknown, so its routes are reported, unless its name says that it is the
application itself.
"""

import re
from collections.abc import Sequence

from archmate.extractors.http.access.libraries import is_harmless
from archmate.extractors.http.access.names import saying
from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.recognition import is_routing_method
from archmate.extractors.http.router import Router, RouterLibrary, Site
from archmate.extractors.http.values import Closure, Unknown, flat, name_of
from archmate.languages.registry import traits_at
from archmate.syntax import nodes as d
from archmate.syntax.helpers import dotted, last_name

_APPLICATION = r"(?i)(app|application|server|engine|express|fastify)$"
_is_for_routes = saying(r"routes?|routing|handlers|controllers|endpoints|^(register|mount)$", unless="swagger|static")


def adopt_unresolved_router(site: Site, frameworks: Sequence[RouterLibrary]) -> Router | None:
    """The stand-in that took the call, or the group that the call makes on it."""
    if not isinstance(site.call.callee, d.Attribute):
        return None
    owner = last_name(site.call.callee.owner)
    child = next((argument for argument in site.arguments if isinstance(argument, Router)), None)
    for framework in [child.framework] if child else frameworks:
        is_mount = site.name in framework.mount_methods and bool(child or site.name != "use")
        if is_mount or (not child and (_adds_a_route(site, owner) or _makes_a_group(site, framework))):
            prefix = "" if _is_application(site, site.call.callee.owner) else Unknown(owner)
            stand_in = Router(framework, site.file, prefix=prefix, is_assumed=True)
            made = framework.method(stand_in, site)
            if stand_in.entries:
                return made if isinstance(made, Router) else stand_in
    return None


def hand_over(site: Site) -> None:
    """Note the routers that a call to unknown code is given."""
    given = flat(*site.arguments, *site.keywords.values())
    given += [inner for argument in given if isinstance(argument, dict) for inner in argument.values()]
    has_path = any(isinstance(argument, str) and re.match(r"/\w", argument) for argument in given)
    for router in given:
        if isinstance(router, Router):
            router.hand_over(site)
            router.is_given_a_path |= has_path


def report_escape(site: Site) -> None:
    """Code that is not followed may add a route if it gets a router's method, or a router, a path and a function.

    With only a router, it is told from code that serves one or adds middleware by its name.
    """
    given = flat(*site.arguments, *site.keywords.values())
    has_path = any(isinstance(argument, str) and argument.startswith("/") for argument in given)
    has_handler = site.decorated or (has_path and any(isinstance(argument, Closure) for argument in given))
    may_add = has_handler or (_is_for_routes(site.name) and not is_harmless(site.library))
    if any(is_routing_method(argument) or (may_add and isinstance(argument, Router)) for argument in given):
        reason = f"a router is handed to {site.name or 'a function'}, which cannot be followed"
        site.engine.report(site.file, site.call.line, reason)


def _is_application(site: Site, owner: d.Expression) -> bool:
    """By its own name, or by that of the call that gave it, as in `r := web.GetEngine()`."""
    origin = name_of(site.engine.fold_in(owner, site.scope)) if dotted(owner) else ""
    return any(re.search(_APPLICATION, name) for name in (last_name(owner), origin))


def _makes_a_group(site: Site, framework: RouterLibrary) -> bool:
    path, imports = site.get(0), site.engine.codebase.files[site.file].imports
    is_group = site.name == "Group" and isinstance(path, str) and path.startswith("/")
    return is_group and any(framework.owns(imported.module) for imported in imports)


def _adds_a_route(site: Site, owner: str) -> bool:
    path = site.get(0)
    if not (site.name.upper() in (*VERBS, "ROUTE") and isinstance(path, str) and path[:1] in "/"):
        return False
    if site.decorated or traits_at(site.file).runs_decorators:
        return bool(site.decorated)
    has_handler = len(site.arguments) > 1 and not isinstance(site.arguments[-1], dict | str | None)
    is_named_so = bool(re.search(r"(?i)(router|routes|app|fastify)$", owner))
    return has_handler and bool(path) and (is_named_so or (site.name.isupper() and traits_at(site.file).package_scope))
