"""Where interpretation starts: the files with signs of routes, then their functions that nothing has called."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from archmate.code.languages import LANGUAGES
from archmate.code.routes.engine import TOO_COMPLEX, Engine
from archmate.code.routes.framework import Framework
from archmate.code.routes.values import Class, Closure, Unknown, Value

MAX_TOTAL_STEPS = 5_000_000


def explore(engine: Engine, frameworks: list[Framework]) -> None:
    interpreter = engine.interpreter
    interpreter.signs = dict(_signs(engine, frameworks))
    engine.codebase.declarations(interpreter.signs, bodies=True)
    for file in interpreter.signs:
        interpreter.uncalled |= {
            id(one.function): one for one in _functions(engine, file) if interpreter.has_signs(one)
        }
    spent = 0
    for file, line, work in _starts(engine, frameworks):
        if spent > MAX_TOTAL_STEPS or engine.bounded(work) is TOO_COMPLEX:
            engine.report(file, line, "the code here is too complex to follow to its end")
        spent += interpreter.steps
    interpreter.start = 0


def _starts(engine: Engine, frameworks: list[Framework]) -> Iterator[tuple[str, int, Callable[[], Value]]]:
    interpreter = engine.interpreter
    for file in interpreter.signs:
        yield file, 1, partial(interpreter.names.run, file)
    tried: set[int] = set()
    while waiting := [one for key, one in interpreter.uncalled.items() if key not in tried]:
        for closure in sorted(waiting, key=_outermost_first):
            tried.add(id(closure.function))
            if id(closure.function) not in interpreter.entered:
                yield closure.file, closure.function.line, partial(_start_at, engine, closure, frameworks)


def _outermost_first(closure: Closure) -> tuple[bool, bool, bool]:
    function = closure.function
    is_method = closure.this is not None or function.receiver is not None
    return function.name not in ("init", "main"), is_method, "constructor" not in function.modifiers


def _start_at(engine: Engine, closure: Closure, frameworks: list[Framework]) -> Value:
    interpreter = engine.interpreter
    interpreter.start = id(closure.function)
    if isinstance(closure.this, Class):
        closure = Closure(closure.function, closure.scope, engine.instance_of(closure.this), closure.name)
    guessed: dict[str, Value] = {}
    for parameter in closure.function.parameters:
        if isinstance(interpreter.objects.typed(parameter.type, closure.scope, Unknown()), Unknown):
            for framework in frameworks:
                if type_name := framework.guess_type(engine, closure, parameter):
                    guessed.setdefault(parameter.name, framework.assume(type_name, closure.file))
    return interpreter.enter(closure, [], guessed)


def _signs(engine: Engine, frameworks: list[Framework]) -> Iterator[tuple[str, list[int]]]:
    for family in sorted({framework.family for framework in frameworks}):
        pattern = re.compile("|".join(dict.fromkeys(one.signs for one in frameworks if one.family == family)))
        for file in engine.codebase.files.values():
            if file.role != "test" and LANGUAGES[file.language].family == family:
                text = engine.interpreter.text(file.path)
                lines, line, offset = [], 1, 0
                for found in pattern.finditer(text):
                    line += text.count("\n", offset, found.start())
                    offset = found.start()
                    lines.append(line)
                if lines:
                    yield file.path, lines


def _functions(engine: Engine, file: str) -> Iterator[Closure]:
    scope = engine.interpreter.names.scope_of(file)
    for function in engine.codebase.declarations_of(file, bodies=True).functions:
        yield Closure(function, scope, name=function.name)
    classes = [value for value in scope.names.values() if isinstance(value, Class)]
    for one in classes:
        classes += engine.interpreter.objects.nested(one)
        for function in one.type.functions:
            yield Closure(function, scope, one, f"{one.type.name}.{function.name}")
