"""Flask and Quart, with blueprints, class-based views, Flask-RESTful, Flask-RESTX and flask-smorest."""

from types import MappingProxyType
from typing import TYPE_CHECKING

from archmate.extractors.http.access.guard import Guard
from archmate.extractors.http.access.judge import Judge
from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.framework import Framework
from archmate.extractors.http.frameworks.flask_classful import add_classful
from archmate.extractors.http.router import Registration, Router, Site
from archmate.extractors.http.status import code_of
from archmate.extractors.http.values import (
    Class,
    Closure,
    Member,
    Unknown,
    Value,
    flat,
    is_known,
    layers,
    name_of,
    pairs,
    wrapped,
)
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, dotted, last_name

if TYPE_CHECKING:
    from archmate.extractors.http.engine import Engine

_APPLICATIONS = ("Flask", "Quart", "APIFlask")
_HOOKS = ("before_request", "before_app_request", "url_value_preprocessor", "app_url_value_preprocessor")
_REQUEST_SCHEMAS = ("expect", "arguments", "input", "use_kwargs", "use_args", "body")
_RESPONSE_SCHEMAS = ("marshal_with", "marshal_list_with", "output", "response")


class Flask(Framework):
    name, family = "Flask", "python"
    signs = (
        r"(?:Flask|Quart|Blueprint|Api|Namespace|DispatcherMiddleware)\b[()]|@[\w.]+\.(?:get|post|put|patch|delete|\w*route|resource)\("
        r"|\.(?:register_blueprint|add_url_rule|add_resource|add_namespace|namespace|init_app|route)\(|View\.register\("
        r"|\.[aw]sgi_app\b|\.(?:get|post|put|patch|delete|route),"
    )
    mount_methods = frozenset({"register_blueprint", "add_namespace", "register"})
    prefix_fields = frozenset({"url_prefix"})
    wrapped_fields = frozenset({"wsgi_app", "asgi_app"})
    router_types = frozenset({*_APPLICATIONS, "Blueprint", "Api", "Namespace"})
    status_calls = MappingProxyType(
        {"redirect": 302, "render_template": 200, "get_or_404": 404, "first_or_404": 404, "one_or_404": 404}
    )
    strict_slashes = True

    def call(self, site: Site) -> Value:
        if site.name in _APPLICATIONS:
            return Router(self, site.file, is_application=True)
        if site.name in ("Blueprint", "APIBlueprint"):
            return Router(self, site.file, prefix=site.prefix("url_prefix"), name=site.get(0, "name"))
        if site.name == "Namespace":
            return Router(self, site.file, prefix=site.get(2, "path") or site.get(0, "name"))
        if site.name == "DispatcherMiddleware" and isinstance(mounts := site.get(1, "mounts"), dict):
            dispatcher = Router(self, site.file, is_application=True, is_served=True)
            for prefix, application in [("", site.get(0, "app")), *pairs(mounts)]:
                if isinstance(application, Member):  # its `wsgi_app`
                    application = application.owner
                if isinstance(application, Router):
                    dispatcher.mount(site, prefix, application)
            return dispatcher
        if site.name != "Api":
            return None
        api = Router(self, site.file, prefix=site.get(1 if "restful" in site.library else None, "prefix"))
        api.use(site, site.guards(site.get(None, "decorators"), style="decorator"), blanket=True)
        if isinstance(parent := site.get(0, "app"), Router):
            parent.mount(site, "", api)
        return api

    def attribute(self, router: Router, name: str) -> Value:
        return Unknown("config") if name == "config" else None

    def method(self, router: Router, site: Site) -> Value:
        if site.name in ("register_blueprint", "add_namespace"):
            prefix = site.get(1, "path") if site.name == "add_namespace" else site.prefix("url_prefix")
            router.mount(site, prefix, site.get(0, "blueprint"), replace=prefix is not None)
        elif site.name == "init_app" and isinstance(parent := site.get(0, "app"), Router):
            parent.mount(site, "", router)
        elif site.name == "namespace":
            return router.group(site, site.get(2, "path") or site.get(0, "name"))
        elif site.name in _HOOKS:
            self._before_request(router, site, site.decorated or site.get(0))
        elif site.name == "register" and isinstance(parent := site.get(0), Router):
            add_classful(parent, site)
        elif site.name == "add_resource":
            _add(router, site, site.arguments[1:], site.get(0), site.get(None, "methods"))
        elif site.name == "add_url_rule" and (view := site.get(2, "view_func")):
            _add(router, site, site.get(0, "rule"), view, site.get(None, "methods"))
        elif site.name in ("route", "resource"):
            _add(router, site, site.arguments or site.get(None, "rule"), site.decorated, site.get(None, "methods"))
        elif site.name.upper() in VERBS and site.decorated:
            _add(router, site, site.get(0, "rule"), site.decorated, site.name)
        return None

    def _before_request(self, router: Router, site: Site, hook: Value) -> None:
        written = hook.function.annotations if isinstance(hook, Closure) else []
        guards = site.guards(hook, style="result")
        if isinstance(hook, Closure):
            guards += Judge(site.engine).decorators([call for call in written if call is not site.call], hook.scope)
        if "app_" in site.name:
            router.application_guards += guards
            site.wiring.routers[router] = None
        else:
            router.use(site, guards, blanket=True)

    def guess_type(self, engine: "Engine", function: Closure, parameter: d.Variable) -> str:
        body = function.function.body
        decorators = [decorator for inner in body if isinstance(inner, d.Function) for decorator in inner.annotations]
        wanted = {f"{parameter.name}.{name}" for name in ("route", "register_blueprint", "add_url_rule")}
        return "Flask" if any(dotted(call.callee) in wanted for call in calls_in([*body, *decorators])) else ""


def _add(router: Router, site: Site, path: Value, view: Value, methods: Value) -> None:
    view_class = next((layer for layer in layers(view) if isinstance(layer, Class)), None)  # also of `View.as_view()`
    if not view_class:
        route = router.add(site, flat(methods or "GET"), path, view)
        name = site.get(1 if site.name == "add_url_rule" else None, "endpoint")
        name = name or (isinstance(view, Closure) and not view.origin and view.function.name)
        route.name = name if isinstance(name, str) else ""
        _read_decorators(site, route)
        return
    engine, instance = site.engine, site.engine.instance_of(view_class)
    listed = [engine.member(instance, name) for name in ("decorators", "method_decorators")]
    outer = [layer for layer in layers(view) if view_class.type.name not in name_of(layer) and wrapped(layer)]
    guards = site.guards(*filter(is_known, listed), style="decorator")
    guards += [Guard(name_of(wrapper), _function_of(wrapper), "decorator") for wrapper in outer]
    if any(isinstance(decorators, dict) for decorators in listed):
        guards.append(Guard("", access="unknown"))
    handlers = {verb: member for verb in VERBS if isinstance(member := engine.member(instance, verb.lower()), Closure)}
    declared = engine.member(instance, "methods")
    allowed = flat(methods or (declared if isinstance(declared, list) else [*handlers] or "GET"))
    for verb in allowed:
        handler = handlers.get(str(verb).upper()) or engine.member(instance, "dispatch_request")
        _read_decorators(site, router.add(site, [verb], path, handler, guards))


def _function_of(wrapper: Value) -> Value:
    """The decorator that gave this."""
    return wrapper.origin[0] if isinstance(wrapper, Closure | Unknown) and wrapper.origin else wrapper


def _read_decorators(site: Site, route: Registration) -> None:
    """The schemas and codes that the API extensions declare."""
    if not isinstance(handler := route.handler, Closure):
        return
    for decorator in handler.function.annotations:
        name, arguments = last_name(decorator), [*decorator.arguments, *decorator.keywords.values()]
        schema = next(filter(None, map(last_name, decorator.arguments)), "")
        if name in _REQUEST_SCHEMAS:
            route.request_type = schema
        elif name in (*_RESPONSE_SCHEMAS, "alt_response"):
            codes = [code for argument in arguments if (code := code_of(site.engine.fold_in(argument, handler.scope)))]
            route.status_codes = [*route.status_codes, *codes]
            if (
                schema
                and not code_of(site.engine.fold_in(decorator.arguments[-1], handler.scope))
                and max(codes, default=0) < 300
            ):
                route.response_type = last_name(decorator.arguments[-1]) or schema
