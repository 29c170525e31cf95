"""The access to a route that was added to a router: its middleware, its wrappers and its decorators."""

from archmate.extractors.http.access import names
from archmate.extractors.http.access.guard import Guard, Request, Verdict, is_open, judged
from archmate.extractors.http.access.judge import Judge
from archmate.extractors.http.access.own_checks import own_check
from archmate.extractors.http.endpoint import Endpoint
from archmate.extractors.http.handlers import unwrapped
from archmate.extractors.http.router import Registration, Site
from archmate.extractors.http.values import Closure, External, Unknown, Value, layers, name_of
from archmate.languages.registry import traits_at
from archmate.syntax.helpers import last_name

_ROUTING = ("route", "get", "post", "put", "delete", "patch", "head", "options", "api_route", "websocket")


def with_access(
    judge: Judge, endpoint: Endpoint, route: Registration, guards: list[Guard], mounts: list[Site], name: str = ""
) -> Endpoint:
    request = Request(endpoint.method, endpoint.path.removeprefix(endpoint.base_path) or "/", name=name)
    sites = [route.site, *mounts]
    guards = [guard if _always_runs(judge, guard, sites) else guard._replace(is_certain=False) for guard in guards]
    wrappers, handler = unwrapped(judge.engine, route.handler)
    if isinstance(handler, Closure) and traits_at(handler.file).runs_decorators:
        written = handler.function.annotations
        below = written[written.index(route.site.call) + 1 :] if route.site.call in written else written
        guards += judge.decorators([call for call in below if last_name(call) not in _ROUTING], handler.scope)
        request = request._replace(action=handler.function.name)
    verdicts = judge.verdicts(guards, request) + wrapper_verdicts(judge, route.handler, wrappers, handler, request)
    return concluded(judge, with_middleware(judge, endpoint, guards, verdicts), verdicts, handler, request)


def with_middleware(judge: Judge, endpoint: Endpoint, guards: list[Guard], verdicts: list[Verdict]) -> Endpoint:
    """The verdicts start with those of the guards."""
    places, identification = [], []
    for guard, (_, access) in zip(guards, verdicts, strict=False):
        value = judge.code.method(guard.value, "canActivate", "use", "__call__", "ServeHTTP") or guard.value
        function = value.origin[0] if isinstance(value, Closure | Unknown) and value.origin else value
        for code in (function, *layers(value)):  # what makes it, what is made, and what that wraps
            if isinstance(code, Closure):
                places.append((code.file, code.function.line, code.function.end_line))
        # What a whole router runs, such as a logger, may read credentials for reasons of its own.
        reads = access != "protected" and not guard.added_at and judge.reads_credentials(guard)
        if guard.name and (access == "open" if names.is_authentication(guard.name) else reads):
            identification.append(guard.name)
        elif access != "protected" and not names.is_authentication(guard.name):  # an adapter, as in `bind(checkJwt())`
            adapted = (inner for inner in layers(value) if isinstance(inner, Closure) or getattr(inner, "origin", None))
            identification += filter(names.is_authentication, map(name_of, adapted))
    return endpoint._replace(middleware=tuple(dict.fromkeys(places)), identification=tuple(identification))


def concluded(judge: Judge, endpoint: Endpoint, verdicts: list[Verdict], handler: Value, request: Request) -> Endpoint:
    if isinstance(handler, Closure) and is_open(verdicts):
        verdicts = [*verdicts, own_check(judge, handler, request)]
    return judged(endpoint, verdicts)


def wrapper_verdicts(
    judge: Judge, whole: Value, wrappers: list[Value], handler: Value, request: Request
) -> list[Verdict]:
    if wrappers and isinstance(handler, Closure):
        called = [name_of(wrapper) for wrapper in wrappers]
        own = [name_of(wrapper) for wrapper in wrappers if not isinstance(wrapper, External)]
        named = [*filter(names.is_authentication, called)] or (own or called)[:1]
        access = judge.access(Guard(named[0], whole), request, handler)
        return [(name, access) for name in named]
    factory = whole.origin[0] if isinstance(whole, Closure | Unknown) and whole.origin else None
    if isinstance(whole, External) or (
        factory and any(names.is_next(part.type) for part in factory.function.parameters)
    ):
        return judge.verdicts([Guard(name_of(whole), whole)], request)
    return [(name_of(whole), "unknown")] if isinstance(whole, Unknown) and whole.wraps and not factory else []


def _always_runs(judge: Judge, guard: Guard, sites: list[Site]) -> bool:
    """Not if it is added under a condition that the route is not under too."""
    if not guard.added_at:
        return True
    file, line = guard.added_at
    branch = judge.code.branch_around(file, line)
    return branch is None or any(site.file == file and site.call.line in branch for site in sites)
