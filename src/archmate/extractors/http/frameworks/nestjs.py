"""NestJS controllers."""

import posixpath
import re
from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from archmate.extractors.http.access.guard import Guard, Request
from archmate.extractors.http.access.judge import Judge
from archmate.extractors.http.access.routes import concluded, with_middleware
from archmate.extractors.http.endpoint import INLINE, Endpoint
from archmate.extractors.http.framework import Framework
from archmate.extractors.http.frameworks.express import METHODS
from archmate.extractors.http.frameworks.nestjs_application import (
    METADATA,
    Application,
    Applications,
    covers,
    decorators,
)
from archmate.extractors.http.paths import express_forms, join, normalise
from archmate.extractors.http.status import code_of, status_codes
from archmate.extractors.http.values import (
    UNREAD,
    Class,
    Closure,
    External,
    Scope,
    Unknown,
    Value,
    depends_on,
    flat,
    is_known,
    name_of,
    simple_name,
)
from archmate.languages.facts import SourceFile
from archmate.syntax import nodes as d
from archmate.syntax.helpers import last_name
from archmate.syntax.type_names import written_arguments

if TYPE_CHECKING:
    from archmate.extractors.http.engine import Engine

_VERBS = {name: name.upper() for name in ("Get", "Post", "Put", "Patch", "Delete", "Head", "Options", "Search")} | {
    "All": "ANY",
    "Sse": "GET",
}
_Decorators = dict[str, list[Value]]


class _Action(NamedTuple):
    """A method that answers requests."""

    controller: Class
    of_class: _Decorators
    handler: Closure
    of_method: _Decorators
    decorator: str

    @property
    def verb(self) -> str:
        return _VERBS[self.decorator]

    @property
    def options(self) -> dict[str, Value]:
        given = self.of_class["Controller"][:1] or [""]
        return given[0] if isinstance(given[0], dict) else {"path": given[0]}

    @property
    def line(self) -> int:
        function = self.handler.function
        return next((call.line for call in function.annotations if last_name(call) == self.decorator), function.line)


class NestJS(Framework):
    name, family = "NestJS", "typescript"

    def read(self, engine: "Engine", files: list[SourceFile]) -> Iterator[Endpoint]:
        search, judge = Applications(engine), Judge(engine)
        applications = search.find()
        for path, declared in engine.codebase.declarations(search.mentioning("Controller("), bodies=True).items():
            _report_local_controllers(engine, path, declared.types)
            for controller in (
                engine.class_of(type_, path) for type_ in declared.types if "abstract" not in type_.modifiers
            ):
                serving = [application for application in applications if controller in application.modules] or [
                    _nearest(applications, path)
                ]
                for action, application in product(_actions(engine, controller), serving):
                    endpoint = _describe(engine, action)._replace(framework=self.name)
                    yield from _placed(judge, endpoint, action, application)
        for call, scope in search.adapter_calls((*METHODS, "route")):
            folder = posixpath.dirname(_nearest(applications, scope.file).file) or "."
            for endpoint in _added_to_adapter(judge, call, scope):
                yield endpoint._replace(framework=self.name, application=folder)


def _added_to_adapter(judge: Judge, call: d.Call, scope: Scope) -> Iterator[Endpoint]:
    """Such a route has neither the global prefix nor the guards."""
    engine = judge.engine
    if last_name(call) == "route":
        engine.report(scope.file, call.line, "it is added through the HTTP adapter")
    elif call.arguments[1:]:
        handler = engine.fold_in(call.arguments[-1], scope)
        codes = status_codes(engine, handler, {"redirect": 302}, 200) if isinstance(handler, Closure) else ()
        guards = [Guard(last_name(written), engine.fold_in(written, scope)) for written in call.arguments[1:-1]]
        for path in flat(engine.fold_in(call.arguments[0], scope)):
            if isinstance(path, str):
                verb, name = METHODS[last_name(call)], name_of(handler) or INLINE
                endpoint = Endpoint(verb, normalise(join(path)), scope.file, call.line, name, tuple(sorted(codes)))
                request = Request(verb, endpoint.path)
                yield concluded(judge, endpoint, judge.verdicts(guards, request), handler, request)
            else:
                engine.report(scope.file, call.line, depends_on("path", path))


def _report_local_controllers(engine: "Engine", path: str, types: list[d.Type]) -> None:
    read = {call.line for type_ in types for call in type_.annotations}
    for number, line in enumerate(engine.interpreter.text(path).split("\n"), 1):
        if number not in read and re.match(r"[^/*'\"`]*@Controller\(", line):
            engine.report(path, number, "its controller is declared inside a function")


def _nearest(applications: list[Application], path: str) -> Application:
    """For a controller that no module can be seen to list."""
    return max(
        applications,
        key=lambda application: (len(posixpath.commonpath([application.file, path])), len(application.modules)),
    )


def _actions(engine: "Engine", controller: Class) -> Iterator[_Action]:
    if "Controller" not in decorators(engine, controller.type.annotations, controller.file):
        return
    lineage = engine.lineage(controller)
    of_class: _Decorators = {}
    for ancestor in reversed(lineage):
        own = decorators(engine, ancestor.type.annotations, ancestor.file)
        of_class |= own | {use: of_class.get(use, []) + own.get(use, []) for use in ("UseGuards", "UseInterceptors")}
        if any("(" in base.partition("<")[0] for base in ancestor.type.supertypes):
            engine.report(ancestor.file, ancestor.type.line, "its base class is made by a function, and may add routes")
    for name in dict.fromkeys(
        method.name for ancestor in lineage for method in ancestor.type.functions if method.annotations
    ):
        if isinstance(handler := engine.member(engine.instance_of(controller), name), Closure):
            of_method = decorators(engine, handler.function.annotations, handler.file)
            # Each of these decorators overwrites the one below it.
            if decorator := next((decorator for decorator in of_method if decorator in _VERBS), None):
                yield _Action(controller, of_class, handler, of_method, decorator)


def _describe(engine: "Engine", action: _Action) -> Endpoint:
    function = action.handler.function
    stated = action.of_method.get("HttpCode", [])[:1]
    if "Redirect" in action.of_method:
        stated = action.of_method["Redirect"][1:2] or [302]
    usual = 0 if stated else 201 if action.verb == "POST" else 200
    codes = {*status_codes(engine, action.handler, {"redirect": 302}, usual), *filter(None, map(code_of, stated))}
    return Endpoint(
        action.verb,
        "",
        action.handler.file,
        action.line,
        action.handler.name,
        tuple(sorted(codes)),
        next(
            (parameter.type for parameter in function.parameters if "Body" in map(last_name, parameter.annotations)), ""
        ),
        _response_type(function),
        handler_file=action.handler.file,
        handler_line=function.line,
        handler_end_line=function.end_line,
    )


def _response_type(function: d.Function) -> str:
    written = function.returns
    while written.startswith(("Promise<", "Observable<")) and written_arguments(written):
        written = written_arguments(written)[0]
    return "" if written == "void" else written


def _placed(judge: Judge, endpoint: Endpoint, action: _Action, application: Application) -> Iterator[Endpoint]:
    mounts = [application.module_paths.get(module, []) for module in application.modules.get(action.controller, [])]
    roots, ends = flat(action.options.get("path", "")), flat(*action.of_method[action.decorator][:1]) or [""]
    for version, mount, root, end in product(_versions(action, application), mounts or [[]], roots, ends):
        route = [*mount, root, end]
        is_excluded = covers(application.excluded, action.verb, _joined(route))
        parts = ["" if is_excluded else application.prefix, version, *route]
        if unknown := [part for part in parts if not isinstance(part, str | None)]:
            judge.engine.report(endpoint.file, endpoint.line, depends_on("path", unknown[0]))
            continue
        for form in express_forms(_joined(parts)):
            placed = endpoint._replace(path=normalise(form), application=posixpath.dirname(application.file) or ".")
            request = Request(action.verb, placed.path, _metadata(action))
            guards = list(_guards(judge, action, application, _joined(route)))
            verdicts = judge.verdicts(guards, request)
            yield concluded(judge, with_middleware(judge, placed, guards, verdicts), verdicts, action.handler, request)


def _joined(parts: list[Value]) -> str:
    return join(*(part.strip("/") for part in parts if isinstance(part, str)))


def _versions(action: _Action, application: Application) -> Iterator[Value]:
    """The part of the path for each version that the action serves."""
    prefix = application.version_prefix
    for version in flat(
        action.of_method.get("Version") or action.options.get("version") or application.default_version
    ):
        if prefix is None or version is None or name_of(version).endswith("VERSION_NEUTRAL"):
            yield ""
        elif isinstance(prefix, str) and isinstance(version, str):
            yield prefix + version
        else:
            yield Unknown(name_of(version) or name_of(prefix))


def _metadata(action: _Action) -> dict[str, Value]:
    """By key, and by the decorator's own name for those that `Reflector.createDecorator` makes."""
    marks = action.of_class | action.of_method
    return {name.removeprefix(METADATA): values[0] if values else True for name, values in marks.items()}


def _guards(judge: Judge, action: _Action, application: Application, route: str) -> Iterator[Guard]:
    for applied, routes, excluded in application.middleware:
        is_covered = action.controller in routes or covers(routes, action.verb, route, beneath=True)
        if (is_covered or not all(map(is_known, routes))) and not covers(excluded, action.verb, route):
            is_certain = is_covered and all(map(is_known, excluded))
            yield from (Guard(simple_name(value), value, is_certain=is_certain) for value in applied)
    marks = action.of_class | action.of_method
    for value in flat(*application.guards, *action.of_class["UseGuards"], *action.of_method.get("UseGuards", [])):
        check = judge.code.method(value, "canActivate") or value
        yield Guard(simple_name(value), check, "permission", is_certain=METADATA + UNREAD not in marks)
    own = [*action.of_class["UseInterceptors"], *action.of_method.get("UseInterceptors", [])]
    for value in flat(*application.interceptors, *own):
        yield Guard(
            simple_name(value), judge.code.method(value, "intercept") or judge.code.library_base(value) or value
        )
    for call in (call for parameter in action.handler.function.parameters for call in parameter.annotations):
        made = judge.engine.fold(call.callee, action.handler.file)
        if isinstance(made, External) and made.simple_name == "createParamDecorator" and made.arguments:
            yield Guard(last_name(call), made.arguments[0], "abort")
