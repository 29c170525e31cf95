"""Choosing where interpretation starts: files that seem to declare routes, then their uncalled functions."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from archmate.extractors.http.engine import TOO_COMPLEX
from archmate.extractors.http.framework import Framework
from archmate.extractors.http.interpreter import Interpreter
from archmate.extractors.http.values import Class, Closure, Unknown, Value
from archmate.languages.registry import traits_at
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in

MAX_TOTAL_STEPS = 5_000_000
_CONTAINERS = ("go.uber.org/fx", "go.uber.org/dig")
_CALLER_LEVELS = 2
_MAX_CALLERS = 40
"""A name that is in more files than this is too common to say who calls a function."""


def explore(interpreter: Interpreter, frameworks: list[Framework]) -> None:
    for family in sorted({framework.family for framework in frameworks}):
        _mark_signs(
            interpreter,
            family,
            "|".join(dict.fromkeys(framework.signs for framework in frameworks if framework.family == family)),
        )
    for file in interpreter.signs:
        interpreter.uncalled |= {
            id(closure.function): closure for closure in _functions(interpreter, file) if interpreter.has_signs(closure)
        }
    spent = 0
    for file, line, work in _starts(interpreter, frameworks):
        if spent > MAX_TOTAL_STEPS or interpreter.engine.bounded(work) is TOO_COMPLEX:
            interpreter.engine.report(file, line, "the code here is too complex to follow to its end")
        spent += interpreter.steps
    interpreter.start = 0


def _starts(interpreter: Interpreter, frameworks: list[Framework]) -> Iterator[tuple[str, int, Callable[[], Value]]]:
    for file in interpreter.signs:
        yield file, 1, partial(interpreter.names.run, file)
    for file in interpreter.signs:
        for owner, field in _router_fields(interpreter, file):
            yield file, field.line, partial(_start_at_field, interpreter, owner, field)
    tried: set[int] = set()
    while waiting := [closure for key, closure in interpreter.uncalled.items() if key not in tried]:
        for closure in sorted(waiting, key=_outermost_first):
            tried.add(id(closure.function))
            if id(closure.function) not in interpreter.entered:
                yield closure.file, closure.function.line, partial(_start_at, interpreter, closure, frameworks)


def _router_fields(interpreter: Interpreter, file: str) -> Iterator[tuple[Class, d.Variable]]:
    """Such as `val server = embeddedServer(...) { routing { ... } }`, which no code needs to read."""
    lines = set(interpreter.signs[file])
    for owner in _classes(interpreter, file):
        for field in owner.type.fields:
            calls = list(calls_in([field.value])) if isinstance(field.value, d.Call) else []
            if len(calls) > 1 and any(call.line in lines for call in calls):
                yield owner, field


def _start_at_field(interpreter: Interpreter, owner: Class, field: d.Variable) -> Value:
    interpreter.start = 0
    return interpreter.objects.member(interpreter.objects.shared_instance(owner), field.name)


def _outermost_first(closure: Closure) -> tuple[bool, ...]:
    function = closure.function
    is_method = closure.this is not None or function.receiver is not None
    return function.name != "init", function.name != "main", is_method, "constructor" not in function.modifiers


def _start_at(interpreter: Interpreter, closure: Closure, frameworks: list[Framework]) -> Value:
    interpreter.start = id(closure.function)
    closure = interpreter.objects.bound(closure)
    guessed: dict[str, Value] = {}
    for parameter in closure.function.parameters:
        if isinstance(interpreter.objects.typed(parameter.type, closure.scope, Unknown()), Unknown):
            for framework in frameworks:
                if type_name := framework.guess_type(interpreter.engine, closure, parameter):
                    guessed.setdefault(parameter.name, framework.assume(type_name, closure.file))
    if traits_at(closure.file).structural_interfaces and interpreter.search.importing(_CONTAINERS):
        guessed |= _provided(interpreter, closure)
    if not guessed and id(closure.function) in interpreter.entered:
        return None  # making the instance has run it, and a second run would leave the first one's routers unmounted
    return interpreter.enter(closure, [], guessed)


def _provided(interpreter: Interpreter, closure: Closure) -> dict[str, Value]:
    """What a Go container injects: for each parameter, the router of the only function that returns its type."""
    provided = {}
    for parameter in closure.function.parameters:
        providers = [closure for closure in interpreter.uncalled.values() if closure.function.returns == parameter.type]
        if len(providers) == 1 and providers[0] is not closure and not providers[0].function.receiver:
            with interpreter.deeper():
                provided[parameter.name] = interpreter.enter(providers[0], [], _provided(interpreter, providers[0]))
    return provided


def _mark_signs(interpreter: Interpreter, family: str, pattern: str) -> None:
    """Mark the lines that match, then those that name a function with such a line, since they give its arguments."""
    hits = interpreter.search.lines(family, pattern)
    named: set[str] = set()
    for level in range(_CALLER_LEVELS + 1):
        interpreter.codebase.declarations(hits, bodies=True)
        for path, lines in hits.items():
            interpreter.signs[path] = sorted({*interpreter.signs.get(path, ()), *lines})
        marked = (
            closure.function
            for path in hits
            for closure in _functions(interpreter, path)
            if interpreter.has_signs(closure)
        )
        names = {
            function.name
            for function in marked
            if any(_may_shape_routes(parameter) for parameter in function.parameters)
        } - named
        named |= names
        hits = _mentions(interpreter.search.words(family, names)) if names and level < _CALLER_LEVELS else {}


def _may_shape_routes(parameter: d.Variable) -> bool:
    """A path or a router, by its name or its type."""
    written = f"{parameter.name} {parameter.type}"
    return bool(
        re.search(r"(?i)path|prefix|url|pattern|rule|base|version|rout|group|mux|engine|echo\.Echo|\bapp", written)
    )


def _mentions(found: dict[str, dict[str, list[int]]]) -> dict[str, list[int]]:
    files = Counter(name for words in found.values() for name in words)
    hits = {
        path: [line for name, lines in words.items() if files[name] <= _MAX_CALLERS for line in lines]
        for path, words in found.items()
    }
    return {path: lines for path, lines in hits.items() if lines}


def _functions(interpreter: Interpreter, file: str) -> Iterator[Closure]:
    scope = interpreter.names.scope_of(file)
    for function in interpreter.codebase.declarations_of(file, bodies=True).functions:
        yield Closure(function, scope, name=function.name)
    for cls in _classes(interpreter, file):
        for function in cls.type.functions:
            yield Closure(function, scope, cls, f"{cls.type.name}.{function.name}")


def _classes(interpreter: Interpreter, file: str) -> list[Class]:
    classes = [value for value in interpreter.names.scope_of(file).names.values() if isinstance(value, Class)]
    for cls in classes:
        classes += interpreter.objects.nested(cls)
    return classes
