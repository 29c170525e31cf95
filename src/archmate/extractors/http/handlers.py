"""Describing an endpoint from its handler, after unwrapping middleware."""

from typing import TYPE_CHECKING

from archmate.extractors.http.access.names import is_next
from archmate.extractors.http.dispatch import verbs_allowed, verbs_tested
from archmate.extractors.http.endpoint import INLINE, Endpoint
from archmate.extractors.http.router import Registration
from archmate.extractors.http.status import status_codes
from archmate.extractors.http.values import Class, Closure, Instance, Unknown, Value, flat, name_of, wrapped
from archmate.syntax import nodes as d
from archmate.syntax.helpers import dotted, last_name, walk

if TYPE_CHECKING:
    from archmate.extractors.http.engine import Engine
    from archmate.extractors.http.framework import Framework


def described(engine: "Engine", framework: "Framework", route: Registration, endpoint: Endpoint) -> list[Endpoint]:
    """One endpoint, or one for each verb that a handler of all verbs tells apart."""
    wrappers, inner = unwrapped(engine, route.handler)
    name = route.handler_name
    if wrappers:
        called = [dotted(argument.callee) for argument in route.site.call.arguments if isinstance(argument, d.Call)]
        name = name_of(inner) or ("" if name in called else name)
    endpoint = endpoint._replace(
        handler=name or INLINE,
        status_codes=tuple(sorted(route.status_codes)),
        request_type=route.request_type,
        response_type=route.response_type,
    )
    if isinstance(inner, Closure):
        default = 0 if any(code < 400 for code in route.status_codes) else 200
        codes = status_codes(engine, inner, framework.status_calls, default)
        request, response = framework.message_types(engine, inner)
        endpoint = endpoint._replace(
            status_codes=tuple(sorted({*codes, *route.status_codes})),
            request_type=route.request_type or request,
            response_type=route.response_type or response,
            handler_file=inner.file,
            handler_line=inner.function.line,
            handler_end_line=inner.function.end_line,
        )
    verbs = []
    if endpoint.method == "ANY" and isinstance(inner, Closure):
        verbs = verbs_allowed(wrappers) or verbs_tested(engine, inner)
    return [endpoint._replace(method=verb) for verb in verbs or [endpoint.method]]


def unwrapped(engine: "Engine", handler: Value) -> tuple[list[Value], Value]:
    """The wrappers, outermost first, and the function inside them."""
    *wrappers, inner = _layers(handler, 5) or [handler]
    if isinstance(inner, Instance) and isinstance(serve := engine.member(inner, "ServeHTTP"), Closure):
        inner = serve
    return wrappers, inner


def written_type(engine: "Engine", expression: d.Expression, handler: Closure) -> str:
    """The type that a call makes or declares, or that of a local variable or parameter which shows one."""
    if isinstance(expression, d.Name):
        for parameter in handler.function.parameters:
            if parameter.name == expression.id:
                return parameter.type
        for node in walk(handler.function.body):
            if isinstance(node, d.Assignment) and dotted(node.target) == expression.id:
                is_made = isinstance(node.value, d.Call) and not node.type
                return written_type(engine, node.value, handler) if is_made else node.type
    if isinstance(expression, d.Call) and (name := dotted(expression.callee)):
        if name == "new" and expression.type_arguments:
            return expression.type_arguments[0]
        callee = engine.fold_in(expression.callee, handler.scope)
        if isinstance(callee, Closure):
            return callee.function.returns.removeprefix("(").removesuffix(", error)")
        looks_so = last_name(expression)[:1].isupper() and not (expression.arguments and "." in name)
        return name if isinstance(callee, Class) or looks_so else ""
    return ""


def _is_middleware(value: Value) -> bool:
    """It takes a handler, and so is none, as in `chain(handler, logged, signedIn)`."""
    parameters = value.function.parameters if isinstance(value, Closure) else []
    return len(parameters) == 1 and is_next(parameters[0].type)


def _layers(value: Value, depth: int) -> list[Value]:
    """`[a, b, handler]` for `a(b(handler))`, or nothing if no function of the project is inside."""
    given = [inner for inner in flat(*wrapped(value)) if not isinstance(inner, Instance | str)] if depth else []
    if isinstance(value, Unknown) and value.origin:  # what it returned comes second to what it was given
        given = [*given[-1:], *given[:-1]]
    for inner in [inner for inner in given if not _is_middleware(inner)][:-5:-1]:
        if (layers := _layers(inner, depth - 1)) and isinstance(layers[-1], Closure):
            return [value, *layers]
    return [value] if isinstance(value, Closure | Instance) else []
