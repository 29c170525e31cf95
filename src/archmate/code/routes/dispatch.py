"""The verbs of a handler that is routed for all of them and tests the request's method itself.

The neutral syntax keeps no conditions, so this reads the handler's text.
"""

import re
from typing import TYPE_CHECKING

from archmate.code.routes.values import Closure

if TYPE_CHECKING:
    from archmate.code.routes.engine import Engine

_VERB = r"""(?:["']|\.Method|Method\.)((?i:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS))\b"""
_REFUSES = r"\b405\b|NotAllowed|NOT_ALLOWED"
_FAILS = r"\b4\d\d\b|\braise\b|Error\(|BadRequest|NotFound|Forbidden"


def verbs_tested(engine: "Engine", handler: Closure) -> list[str]:
    """Empty if the tests do not say which verbs are meant."""
    function, text = handler.function, engine.interpreter.text(handler.file)
    if not function.parameters or "ethod" not in text:
        return []
    body = "\n".join(text.split("\n")[function.line - 1 : function.end_line])
    owners = "|".join(re.escape(one.name) for one in function.parameters[:3])
    method = rf"\b(?:{owners})(?:\.[rR]equest(?:\(\))?)?\.[mM]ethod\b"
    tests = list(re.finditer(rf"{method}\s*(===?|!==?|(?:not )?in\b)\s*([(\[{{][^)\]}}]{{0,200}}|[\w.\"']+)", body))
    cases = _cases(body, method)
    named = [verb.upper() for verb in re.findall(_VERB, " ".join([*(test[2] for test in tests), *cases]))]
    if not set(named) - {"HEAD", "OPTIONS"}:
        return []
    guards = (body[test.end() :].split("\n")[:2] for test in tests if test[1].startswith(("!", "not")))
    is_closed = re.search(_REFUSES, body) or any(re.search(_FAILS, " ".join(lines)) for lines in guards)
    if not (is_closed or (cases and "default" not in cases)):
        if set(named) <= {"GET", "HEAD", "OPTIONS"}:
            return []
        named.append("GET")  # what is left over shows the page, as beside a form's POST
    return list(dict.fromkeys(named))


def _cases(body: str, method: str) -> list[str]:
    """The labels of a switch on the method."""
    switch = re.search(rf"(?m)^([ \t]*).*\b(?:switch|match) \(?{method}\)?\s*[{{:]", body)
    if not switch:
        return []
    block = re.split(rf"\n{switch[1]}(?!case |default)\S", body[switch.end() :], maxsplit=1)[0]
    return re.findall(r"\b(case [^:\n]+|default(?=:))", block)
