"""FastAPI's dependencies, which are given the results of their own."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeGuard

from archmate.extractors.http.access import names
from archmate.extractors.http.access.guard import Guard
from archmate.extractors.http.access.state import ABSENT, OBJECT, REQUEST, UNKNOWN, Datum, Lambda
from archmate.extractors.http.engine import Engine
from archmate.extractors.http.values import Class, Closure, External, Instance, Scope, Unknown, Value, layers, name_of
from archmate.syntax import nodes as d
from archmate.syntax.type_names import plain_name

if TYPE_CHECKING:
    from archmate.extractors.http.access.outside import AnonymousRequest

_MAX_DEPTH = 8


def is_dependency(marker: Value) -> TypeGuard[External]:
    return isinstance(marker, External) and marker.simple_name in ("Depends", "Security")


def markers(engine: Engine, scope: Scope, variable: d.Variable) -> Iterator[Value]:
    """`Depends(...)` and the like: as the default, in `Annotated`, or in an alias or a function that gives one."""
    for written in filter(None, [variable.value, *variable.annotations]):
        yield engine.fold_in(written, scope)
    for name in dict.fromkeys([variable.type, plain_name(variable.type)]):
        if found := re.fullmatch(r"([\w.]+)(\(.*\))?", name, re.S):
            alias = engine.fold_in(d.Call(d.Name(found[1])) if found[2] else d.Name(found[1]), scope)
            yield from layers(alias)[1:] if isinstance(alias, Unknown) else ()


def guard_of(engine: Engine, dependency: Value) -> Guard:
    return Guard(_name(engine, dependency, 3) or name_of(dependency), dependency, "dependency")


def given_to(marker: External) -> Value:
    return next(iter(marker.arguments), marker.keywords.get("dependency"))


def dependencies_of(engine: Engine, function: Closure) -> list[Value]:
    """Those of its parameters and, for a method, those of its class's fields and constructor."""
    variables = [(function.scope, parameter) for parameter in function.function.parameters]
    for of in engine.lineage(function.this.of) if isinstance(function.this, Instance) else ():
        scope = engine.interpreter.names.scope_of(of.file)
        made = [part for method in of.type.functions if method.name == "__init__" for part in method.parameters]
        variables += [(scope, variable) for variable in (*of.type.fields, *made)]
    return [found for scope, variable in variables if (found := _dependency(engine, scope, variable))]


def resolve_dependency(simulation: "AnonymousRequest", dependency: Datum, depth: int = 0) -> Datum:
    code = simulation.code
    made = simulation.resolved(dependency)
    if isinstance(made, External):
        simulation.obey(simulation.access_of(made))
        return ABSENT if "security" in made.name or names.is_credential(made.name) else UNKNOWN
    function = code.method(made, "__init__" if isinstance(made, Class) else "__call__") or made
    if isinstance(function, Instance):
        return simulation.as_inherited(function)
    if isinstance(function, Class):
        return OBJECT
    # A function that a factory made keeps the markers of the one that the route interpreter found.
    declared = function if isinstance(function, Closure) else dependency
    if isinstance(function, Lambda) and not isinstance(declared, Closure) and depth <= _MAX_DEPTH:
        written = (text for part in function.flow.parts[0].walk() for text in (part.text, str(part.value)))
        if not any(re.search("Depend|Security|Dep$", text) for text in written):
            return simulation.invoke(function, [UNKNOWN] * len(function.flow.parts[0].parts))
    if not isinstance(declared, Closure) or depth > _MAX_DEPTH:
        simulation.obey("unknown")
        return UNKNOWN
    keywords = {}
    for parameter in declared.function.parameters:
        if inner := _dependency(code.engine, declared.scope, parameter):
            outcomes = simulation.explore(lambda: resolve_dependency(simulation, inner, depth + 1))
            keywords[parameter.name] = simulation.resume(outcomes)
        elif parameter.name != "self":
            is_request = re.search(r"Request|Connection|WebSocket", parameter.type) or parameter.name == "request"
            is_secret = names.is_secret(parameter.name) or parameter.name.startswith(("authorization", "session"))
            is_secret = is_secret and f"{{{parameter.name}}}" not in simulation.request().path
            keywords[parameter.name] = REQUEST if is_request else ABSENT if is_secret else UNKNOWN
    result = simulation.invoke(function, [], keywords)
    return code.engine.instance_of(made) if isinstance(made, Class) else result


def _dependency(engine: Engine, scope: Scope, variable: d.Variable) -> Value:
    """With nothing in `Depends()`, it is the parameter's class."""
    marker = next(filter(is_dependency, markers(engine, scope, variable)), None)
    if marker is None:
        return None
    return given_to(marker) or engine.fold_in(d.Name(plain_name(variable.type)), scope)


def _name(engine: Engine, dependency: Value, depth: int) -> str:
    """Its own if that says that it authenticates, or else the first such among those that it depends on."""
    if names.is_authentication(name := name_of(dependency)):
        return name
    inner = dependencies_of(engine, dependency) if depth and isinstance(dependency, Closure) else []
    return next(filter(None, (_name(engine, other, depth - 1) for other in inner)), "")
