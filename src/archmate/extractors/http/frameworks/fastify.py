"""Fastify, with plugins and @fastify/autoload."""

import posixpath
import re
from collections.abc import Iterator
from types import MappingProxyType
from typing import TYPE_CHECKING

from archmate.extractors.http.access.guard import Guard
from archmate.extractors.http.access.names import is_authentication
from archmate.extractors.http.framework import Framework
from archmate.extractors.http.frameworks.express import METHODS, SIGNS, adds_routes
from archmate.extractors.http.loaders import folder_of
from archmate.extractors.http.paths import join
from archmate.extractors.http.router import Router, Site
from archmate.extractors.http.status import code_of
from archmate.extractors.http.values import Closure, External, Value, flat, name_of, option
from archmate.languages.file_kinds import declares_only_types
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, dotted, last_name

if TYPE_CHECKING:
    from archmate.extractors.http.engine import Engine

_HOOKS = ("onRequest", "preValidation", "preHandler", "beforeHandler")
_ONLY_DECORATES = r"fastify[/-](?:jwt|auth|basic-auth|oauth2|passport)\b"
_CHAINS = ("withTypeProvider", "after", "ready", "decorate", "decorateRequest", "setErrorHandler", "setNotFoundHandler")


class Fastify(Framework):
    name, family, signs = "Fastify", "typescript", SIGNS
    router_types = frozenset({"FastifyInstance"})
    status_calls = MappingProxyType(
        {"redirect": 302, "badRequest": 400, "unauthorized": 401, "forbidden": 403, "notFound": 404, "conflict": 409}
        | {"callNotFound": 404, "unprocessableEntity": 422, "internalServerError": 500}
    )

    def call(self, site: Site) -> Value:
        return Router(self, site.file, is_application=True) if site.name in ("fastify", "Fastify") else None

    def method(self, router: Router, site: Site) -> Value:
        options = next((value for value in site.arguments if isinstance(value, dict)), {})
        if site.name == "register":
            given = site.get(1, default={})
            given = site.enter(given, router) if isinstance(given, Closure) else given
            self._register(
                router, site, site.get(0), given if isinstance(given, dict) else {"prefix": option(given, "prefix")}
            )
        elif site.name == "decorate" and isinstance(name := site.get(0), str) and isinstance(site.get(1), Closure):
            router.fields[name] = site.get(1)
        elif site.name == "addHook":
            router.use(site, _hooks(site, site.get(1)) if site.get(0) in _HOOKS else [], blanket=True)
        elif site.name == "route":
            for argument in flat(site.get(0)):
                options = argument if isinstance(argument, dict) else {"url": argument}
                _add(router, site, flat(options.get("method", "ALL")), options.get("url", options.get("path")), options)
        elif site.name in METHODS and len(site.arguments) > 1:
            _add(router, site, [METHODS[site.name]], site.get(0), {"handler": site.arguments[-1]} | options)
        elif site.name not in _CHAINS:
            return None
        return router

    def assume(self, type_name: str, file: str) -> Router:
        return Router(self, file, "plugin", is_assumed=True)

    def guess_type(self, engine: "Engine", function: Closure, parameter: d.Variable) -> str:
        is_named = parameter.name in ("fastify", "app", "server", "instance")
        return "FastifyInstance" if is_named and adds_routes(function, parameter) else ""

    def _register(self, router: Router, site: Site, plugin: Value, options: dict[str, Value]) -> None:
        if isinstance(plugin, External) and "autoload" in plugin.name:
            self._autoload(router, site, options)
        elif isinstance(plugin, External) and plugin.name.startswith("fastify-plugin"):
            inner, settings, *_ = [*plugin.arguments, None, None]
            if option(settings, "encapsulate") is True:
                self._register(router, site, inner, options)
            else:
                site.enter(inner, router, options)  # it shares the scope and takes no prefix
        elif not isinstance(plugin, External) or plugin.name.partition(".")[0] in ("require", "import"):
            child = router.group(site, options.get("prefix", ""))
            if not isinstance(plugin, Closure):
                child.mount(site, "", None)
            site.enter(plugin, child, options)
        elif is_authentication(plugin.name) and not re.search(_ONLY_DECORATES, plugin.name):
            router.use(site, [Guard(name_of(plugin), access="unknown")], blanket=True)

    def _autoload(self, router: Router, site: Site, options: dict[str, Value]) -> None:
        """Each file under `dir` is a plugin, under the names of its folders."""
        top = folder_of(options.get("dir"), site.file)
        files = [file.path for file in site.engine.codebase.production if file.path.startswith(f"{top}/")]
        shared = options.get("options")
        shared = shared if isinstance(shared, dict) else {}
        base = router.group(site, shared.get("prefix", options.get("prefix", "")))
        indexed = {posixpath.dirname(file) for file in files if re.search(r"/index\.\w+$", file)}
        for file in files if top is not None else ():
            folder, name = posixpath.split(file)
            prefix = "" if options.get("dirNameRoutePrefix") is False else join(folder.removeprefix(top or ""))
            if options.get("routeParams"):
                prefix = prefix.replace("__", ":").replace("/_", "/:")
            plugin = site.engine.top_level(file, "default")
            if re.match(r"[_.]?auto_?hooks\.", name):
                hooks = Router(self, file)
                site.enter(plugin, hooks, shared)
                base.use(site, hooks.blanket_guards, prefix, blanket=True)
            elif (folder not in indexed or name.startswith("index.")) and not declares_only_types(name):
                own = site.engine.top_level(file, "autoPrefix")
                self._register(base, site, plugin, shared | {"prefix": own if isinstance(own, str) else prefix})


def _add(router: Router, site: Site, methods: list[Value], path: Value, options: dict[str, Value]) -> None:
    middleware = [guard for hook in _HOOKS for guard in _hooks(site, options.get(hook))]
    route = router.add(site, methods, path, options.get("handler"), middleware)
    schema = options.get("schema")
    if isinstance(schema, dict) and isinstance(responses := schema.get("response"), dict):
        route.status_codes = list(filter(None, map(code_of, responses)))
    declared = dict(re.findall(r"\b(Body|Reply)\s*:\s*([\w.]+(?:\[\])?)", " ".join(site.call.type_arguments)))
    route.request_type, route.response_type = declared.get("Body", ""), declared.get("Reply", "")


def _hooks(site: Site, hooks: Value) -> Iterator[Guard]:
    """An inline hook is known by what it calls, such as `request.jwtVerify()`."""
    for guard in site.guards(hooks, style="reply"):
        calls = calls_in(guard.value.function.body) if isinstance(guard.value, Closure) else ()
        called = filter(is_authentication, (dotted(call.callee) or last_name(call) for call in calls))
        yield guard._replace(name=(name_of(guard.value) and guard.name) or next(called, guard.name))
