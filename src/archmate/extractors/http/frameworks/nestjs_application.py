"""A NestJS application: what its start-up code sets, and what its modules bring together."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from archmate.extractors.http.values import (
    UNREAD,
    Class,
    Closure,
    External,
    Scope,
    Unknown,
    Value,
    flat,
    is_known,
    name_of,
    simple_name,
    wrapped,
)
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, dotted, last_name, walk

if TYPE_CHECKING:
    from archmate.extractors.http.engine import Engine

METADATA = "metadata "
"""With a key after it, the name under which `decorators` gives what `SetMetadata` sets."""
_SETTERS = ("setGlobalPrefix", "enableVersioning", "useGlobalGuards", "useGlobalInterceptors")
_ADAPTER = ("getHttpAdapter", "httpAdapter")
_SERVES = r"\.(?:listen|init)\(|\breturn app\b"
"""Scripts that seed a database create an application too."""
_WILDCARD = r"\(\.\*\)|\{?\*\w*\}?"
_MAX_NESTING = 10


class Middleware(NamedTuple):
    applied: list[Value]
    routes: list[Value]
    excluded: list[Value]


@dataclass(eq=False)
class Application:
    file: str = ""
    prefix: Value = ""
    excluded: list[Value] = field(default_factory=list)
    """The routes that do without the prefix."""
    version_prefix: Value = None
    """None unless versions are part of the path."""
    default_version: Value = None
    guards: list[Value] = field(default_factory=list)
    interceptors: list[Value] = field(default_factory=list)
    middleware: list[Middleware] = field(default_factory=list)
    modules: dict[Class, list[Class]] = field(default_factory=dict)
    """The modules that list each controller."""
    module_paths: dict[Class, list[Value]] = field(default_factory=dict)


def covers(routes: list[Value], verb: str, path: str, *, beneath: bool = False) -> bool:
    """Whether one of Nest's patterns, `"a/:id"` or `{path, method}`, matches. With `beneath`, a string is a prefix."""
    for route in routes:
        options = route if isinstance(route, dict) else {"path": route}
        method = simple_name(options.get("method"))
        pattern, is_prefix = options.get("path"), beneath and isinstance(route, str)
        if isinstance(pattern, str) and method in ("", "ALL", verb) and _matches(pattern, path.strip("/"), is_prefix):
            return True
    return False


def _matches(pattern: str, path: str, is_prefix: bool) -> bool:
    pattern, optional_tail = re.subn(r"\{/\*\w*\}$", "", pattern)
    glob = re.sub(rf"{_WILDCARD}|:\w+", "*", pattern).strip("/")
    if is_prefix or optional_tail:
        return not glob or fnmatchcase(f"{path}/", f"{glob}/*")
    return fnmatchcase(path, glob) and (bool(re.search(_WILDCARD, pattern)) or path.count("/") == glob.count("/"))


def decorators(engine: "Engine", annotations: list[d.Call], file: str) -> dict[str, list[Value]]:
    """The arguments of each decorator. One of the project's own also gives those of Nest that it applies."""
    found: dict[str, list[Value]] = {}
    for call in annotations:
        found.setdefault(last_name(call), [])
        values = [engine.fold(call, file)]
        for _ in range(_MAX_NESTING):
            applied = [
                value for value in values if isinstance(value, External) and value.simple_name != "applyDecorators"
            ]
            for decorator in applied:
                if decorator.simple_name == "SetMetadata" and decorator.arguments[1:]:
                    key = decorator.arguments[0]
                    found[f"{METADATA}{key if isinstance(key, str) else UNREAD}"] = decorator.arguments[1:]
                found.setdefault(decorator.simple_name, []).extend(decorator.arguments)
            values = flat(*(inner for value in values if value not in applied for inner in wrapped(value)))
    return found


class Applications:
    def __init__(self, engine: "Engine") -> None:
        self._engine = engine

    def mentioning(self, *words: str) -> list[str]:
        found = self._engine.search.lines("typescript", "|".join(map(re.escape, words))) if words else {}
        return [path for path in found if self._engine.codebase.files[path].role == "production"]

    def find(self) -> list[Application]:
        applications = []
        for call, scope in self._calls("NestFactory", ("create",)):
            if dotted(call.callee).endswith("NestFactory.create") and call.arguments:
                applications.append(application := Application(scope.file))
                self._gather(application, self._engine.fold_in(call.arguments[0], scope))
        serving = [
            application
            for application in applications
            if re.search(_SERVES, self._engine.search.text(application.file))
        ]
        applications = serving or applications or [Application()]
        for call, scope in (found for name in _SETTERS for found in self._calls(name, (name,))):
            own = [application for application in applications if application.file == scope.file]
            for application in own or [
                application for application in applications if self._uses(application.file, scope.file)
            ]:
                _set(application, last_name(call), [self._fold(argument, scope) for argument in call.arguments])
        for call, scope in self._calls("NestFactory", ("use",)):
            given = flat(*(self._fold(argument, scope) for argument in call.arguments))
            paths: list[Value] = [value for value in given if isinstance(value, str)]
            used = Middleware([value for value in given if not isinstance(value, str)], paths or [""], [])
            for application in applications:
                application.middleware += [used] if application.file == scope.file else []
        return applications

    def adapter_calls(self, names: tuple[str, ...]) -> Iterator[tuple[d.Call, Scope]]:
        """Calls on the HTTP adapter, or on the Express or Fastify instance behind it."""
        for call, scope in self._calls("ttpAdapter", names):
            if isinstance(call.callee, d.Attribute) and self._is_adapter(call.callee.owner, scope.file):
                yield call, scope

    def _is_adapter(self, written: d.Expression, file: str, depth: int = 3) -> bool:
        if (
            isinstance(written, d.Call)
            and isinstance(written.callee, d.Attribute)
            and last_name(written) != _ADAPTER[0]
        ):
            return last_name(written) == "getInstance" and self._is_adapter(written.callee.owner, file, depth)
        if last_name(written) in _ADAPTER:
            return True
        declared = self._engine.codebase.declarations_of(file, bodies=True)
        code = [
            *declared.statements,
            *declared.functions,
            *(function for type_ in declared.types for function in type_.functions),
        ]
        return bool(depth and dotted(written)) and any(
            self._is_adapter(node.value, file, depth - 1)
            for node in walk(code)
            if isinstance(node, d.Assignment) and dotted(node.target) == dotted(written)
        )

    def _calls(self, word: str, names: tuple[str, ...]) -> Iterator[tuple[d.Call, Scope]]:
        """Calls by name, each with the local variables that were set before it."""
        for path, declared in self._engine.codebase.declarations(self.mentioning(word), bodies=True).items():
            methods = [method for type_ in declared.types for method in type_.functions]
            top = self._engine.interpreter.names.scope_of(path)
            for function in (d.Function("", 1, 1, body=declared.statements), *declared.functions, *methods):
                if any(last_name(call) in names for call in calls_in(function.body)):
                    scope = self._engine.scope_inside(Closure(function, top))
                    for node in walk(function.body):
                        if isinstance(node, d.Assignment) and isinstance(node.target, d.Name):
                            scope.names[node.target.id] = self._fold(node.value, scope)
                        elif isinstance(node, d.Call) and last_name(node) in names:
                            yield node, scope

    def _fold(self, expression: d.Expression, scope: Scope) -> Value:
        """As the engine does, but knowing the defaults behind `config.get("app.prefix")`."""
        match expression:
            case d.Call(d.Attribute(_, "get" | "getOrThrow"), [d.Constant(str(key)), *rest]):
                value: Value = self._settings
                for name in key.split("."):
                    value = self._engine.member(value, name)
                fallback = self._engine.fold_in(rest[0], scope) if rest else None
                if not is_known(value):
                    value = self._engine.interpreter.settings.resolved(Unknown(f"config.{key}"), scope.file)
                return fallback if isinstance(fallback, str) and not is_known(value) else value
            case d.Attribute(d.Call() as owner, name):
                return self._engine.member(self._fold(owner, scope), name)
        return self._engine.interpreter.settings.resolved(self._engine.fold_in(expression, scope), scope.file)

    @cached_property
    def _settings(self) -> dict[str, Value]:
        settings: dict[str, Value] = {}
        for path, declared in self._engine.codebase.declarations(self.mentioning("registerAs"), bodies=True).items():
            for call in calls_in(declared.statements):
                match call:
                    case d.Call(d.Name("registerAs"), [name, factory]):
                        made = self._engine.fold(factory, path)
                        if isinstance(made, Closure) and isinstance(key := self._engine.fold(name, path), str):
                            settings[key] = self._engine.bounded(partial(self._engine.interpreter.enter, made, [], {}))
        return settings

    def _uses(self, start: str, helper: str) -> bool:
        codebase, reached = self._engine.codebase, {start}
        for _ in range(3):
            for path in reached & codebase.files.keys():
                codebase.inputs.read_outline(path)
                reached.update(codebase.targets_of(path))
        return not start or helper in reached

    def _gather(self, application: Application, root: Value) -> None:
        """A module holds whatever its decorator and its methods name, which covers dynamic modules too."""
        modules = [root] if isinstance(root, Class) else []
        for module in modules:
            code = [*module.type.annotations, *(step for method in module.type.functions for step in method.body)]
            configured = {
                id(node)
                for function in module.type.functions
                if function.name == "configure"
                for node in walk(function.body)
            }
            for node in walk(code):
                if isinstance(node, d.Call | d.Record):
                    self._note(application, node, module)
                elif isinstance(node, d.Name | d.Attribute) and dotted(node) and id(node) not in configured:
                    for named in flat(self._engine.fold(node, module.file)):
                        if isinstance(named, Class) and _is_decorated(named, "Module"):
                            modules += [named] if named not in modules else []
                        elif isinstance(named, Class) and module not in application.modules.setdefault(named, []):
                            application.modules[named].append(module)

    def _made_by(self, provider: Value) -> Value:
        """What a `useFactory` gives."""
        if not isinstance(provider, Closure):
            return provider
        return self._engine.bounded(partial(self._engine.interpreter.enter, provider, [], {}))

    def _is_router_module(self, method: d.Expression, file: str) -> bool:
        """Also when it is imported under another name."""
        return bool(dotted(method)) and "RouterModule" in name_of(self._engine.fold(method, file)).split(".")

    def _note(self, application: Application, node: d.Call | d.Record, module: Class) -> None:
        def folded(expressions: list[d.Expression]) -> list[Value]:
            return flat(*(self._engine.fold(expression, module.file) for expression in expressions))

        if isinstance(node, d.Record):
            lists = {"APP_GUARD": application.guards, "APP_INTERCEPTOR": application.interceptors}
            if (listed := lists.get(last_name(node.entries.get("provide")))) is not None:
                given = folded([value for key, value in node.entries.items() if key.startswith("use")])
                listed += map(self._made_by, given)
        elif last_name(node) in ("register", "forRoutes") and self._is_router_module(node.callee, module.file):
            _place_modules(application, folded(node.arguments), [])
        elif last_name(node) == "forRoutes":
            chain: dict[str, list[Value]] = {}
            link: d.Expression = node
            while isinstance(link, d.Call) and isinstance(link.callee, d.Attribute):
                chain.setdefault(link.callee.name, folded(link.arguments))
                link = link.callee.owner
                if "apply" in chain:
                    application.middleware.append(
                        Middleware(chain["apply"], chain["forRoutes"], chain.get("exclude", []))
                    )
                    break


def _is_decorated(cls: Class, name: str) -> bool:
    return any(last_name(call) == name for call in cls.type.annotations)


def _set(application: Application, setter: str, arguments: list[Value]) -> None:
    options = arguments[-1] if arguments and isinstance(arguments[-1], dict) else {}
    if setter == "useGlobalGuards":
        application.guards += flat(*arguments)
    elif setter == "useGlobalInterceptors":
        application.interceptors += flat(*arguments)
    elif setter == "setGlobalPrefix" and arguments:
        application.prefix, application.excluded = arguments[0], flat(options.get("exclude", []))
    elif setter == "enableVersioning" and simple_name(options.get("type")) in ("", "URI"):
        application.version_prefix = options.get("prefix", "v") or ""
        application.default_version = options.get("defaultVersion")


def _place_modules(application: Application, routes: list[Value], above: list[Value]) -> None:
    for route in routes if len(above) < _MAX_NESTING else ():
        if isinstance(route, Class):
            application.module_paths[route] = above
        elif isinstance(route, dict):
            inner = [route.get("module"), *flat(route.get("children", []))]
            _place_modules(application, inner, [*above, route.get("path", "")])
