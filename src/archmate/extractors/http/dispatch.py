"""The verbs of a handler that is routed for all of them and tests the request's method itself.

The neutral syntax keeps no conditions, so this reads the handler's text.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.values import Closure, Value, wrapped
from archmate.languages.registry import traits_at
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, last_name

if TYPE_CHECKING:
    from archmate.extractors.http.engine import Engine

_VERB = r"""(?:["']|\.Method|Method\.)((?i:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS))\b"""
_REFUSES = r"\b405\b|NotAllowed|NOT_ALLOWED"
_FAILS = r"\b4\d\d\b|\braise\b|Error\(|BadRequest|NotFound|Forbidden"


def verbs_tested(engine: "Engine", handler: Closure) -> list[str]:
    """Empty if the tests, in it or else in a helper in its file, do not say which verbs are meant."""
    text = engine.interpreter.text(handler.file)
    if verbs := _verbs_handed_on(engine, handler):
        return verbs
    if "ethod" not in text:
        return []
    lines = text.split("\n")
    functions = chain([handler.function], _helpers(engine, handler))
    return next(
        filter(None, (_verbs(function, lines, handler.file) for function in functions if function.parameters)), []
    )


def verbs_allowed(wrappers: list[Value]) -> list[str]:
    """Those that a wrapper is given, or has by default, as in `guarded(handler, {methods: ["POST"]})`."""
    for wrapper in wrappers:
        given = wrapped(wrapper)
        if isinstance(wrapper, Closure) and given:
            given = [*given, *wrapper.scope.names.values()]
        for argument in given:
            listed = argument.get("methods", argument.get("allowedMethods")) if isinstance(argument, dict) else argument
            if isinstance(listed, list) and listed and all(verb in VERBS for verb in listed):
                return [str(verb) for verb in listed if verb != "OPTIONS"]
    return []


def _verbs_handed_on(engine: "Engine", handler: Closure) -> list[str]:
    """As in `answer("GET", request, response)`, where that function refuses the other verbs."""
    requests = [d.Name(parameter.name) for parameter in handler.function.parameters[:2]]
    verbs = []
    for call in calls_in(handler.function.body):
        written = [
            argument.value if isinstance(argument, d.Constant) else last_name(argument) for argument in call.arguments
        ]
        named = [verb for name in written if (verb := str(name).removeprefix("Method").upper()) in VERBS]
        if named and any(request in call.arguments for request in requests):
            helper = engine.fold_in(call.callee, handler.scope)
            if isinstance(helper, Closure):
                lines = engine.interpreter.text(helper.file).split("\n")
                verbs += named if re.search(_REFUSES, _source(helper.function, lines)) else []
    return list(dict.fromkeys(verbs))


def _source(function: d.Function, lines: list[str]) -> str:
    return "\n".join(lines[function.line - 1 : function.end_line])


def _helpers(engine: "Engine", handler: Closure) -> Iterator[d.Function]:
    """The functions in its file to which it hands its first parameter."""
    request = [d.Name(parameter.name) for parameter in handler.function.parameters[:1]]
    for call in calls_in(handler.function.body):
        if isinstance(call.callee, d.Name) and request and call.arguments[:1] == request:
            helper = engine.fold_in(call.callee, handler.scope)
            if isinstance(helper, Closure) and helper.file == handler.file:
                yield helper.function


def _verbs(function: d.Function, lines: list[str], file: str) -> list[str]:
    body = _source(function, lines)
    method = _method_in(function, body)
    tests = list(re.finditer(rf"{method}\s*(===?|!==?|(?:not )?in\b)\s*([(\[{{][^)\]}}]{{0,200}}|[\w.\"']+)", body))
    cases = _cases(body, method)
    named = [verb.upper() for verb in re.findall(_VERB, " ".join([*(test[2] for test in tests), *cases]))]
    if not set(named) - {"HEAD", "OPTIONS"}:
        return []
    guards = (body[test.end() :].split("\n")[:2] for test in tests if test[1].startswith(("!", "not")))
    is_closed = bool(re.search(_REFUSES, body)) or any(re.search(_FAILS, " ".join(lines)) for lines in guards)
    if tests and traits_at(file).prototypes:  # a script that sends nothing leaves the request unanswered
        is_closed = is_closed or not _goes_on(body, tests[-1].start())
    if not (is_closed or (cases and "default" not in cases)):
        if set(named) <= {"GET", "HEAD", "OPTIONS"}:
            return []
        named.append("GET")  # what is left over shows the page, as beside a form's POST
    return list(dict.fromkeys(named))


def _method_in(function: d.Function, body: str) -> str:
    """A regex for the request's method, and for the variables that hold it."""
    owners = "|".join(re.escape(parameter.name) for parameter in function.parameters[:3])
    member = rf"\b(?:{owners})(?:\.[rR]equest(?:\(\))?)?\.[mM]ethod\b"
    variables = re.findall(rf"(?m)\b(\w+) :?= {member};?$", body)
    variables += re.findall(rf"\b(method)\b[^=;]{{0,200}}\}} = (?:{owners})\b", body)
    return "(?:{})".format("|".join([member, *(rf"(?<![\w.]){name}\b" for name in variables)]))


def _goes_on(body: str, test: int) -> bool:
    """Whether an `else` or another statement follows the `if` that has this test."""
    first, *rest = body[body.rfind("\n", 0, test) + 1 :].split("\n")
    depth = len(first) - len(first.lstrip())
    for line in filter(str.strip, rest):
        indent = len(line) - len(line.lstrip())
        if indent < depth:
            break
        if indent == depth and not re.fullmatch(r"[\s)};{]*|\s*//.*", line):
            return True
    return False


def _cases(body: str, method: str) -> list[str]:
    """The labels of a switch on the method."""
    switch = re.search(rf"(?m)^([ \t]*).*\b(?:switch|match) \(?{method}\)?\s*[{{:]", body)
    if not switch:
        return []
    block = re.split(rf"\n{switch[1]}(?!case |default)\S", body[switch.end() :], maxsplit=1)[0]
    return re.findall(r"\b(case [^:\n]+|default(?=:))", block)
