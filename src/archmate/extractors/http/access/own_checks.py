"""Handlers that ask for credentials themselves, in their own code or in what they call."""

import re
from functools import partial

from archmate.extractors.http.access import names
from archmate.extractors.http.access.guard import IN_HANDLER, Request, Verdict
from archmate.extractors.http.access.judge import Judge
from archmate.extractors.http.access.state import ABSENT, FAILURE, INPUT, NEXT, REQUEST, UNKNOWN, Datum, Outcome
from archmate.extractors.http.values import Closure
from archmate.languages.registry import traits_at
from archmate.syntax import nodes as d
from archmate.syntax.helpers import last_name, walk

_REQUEST_TYPE = re.compile(
    r"\b(?:Http\w*|Next\w*|Fastify|Server\w*|Web|WSGI|Auth\w*ed)?(?:Request|Response|Reply)(?:Writer|With\w+)?\b"
    r"|Context\b|Ctx\b|HttpSession|HttpHeaders|WebExchange"
)
_REQUEST_NAME = re.compile(r"_?(?:req|request|res|reply|response|c|ctx|context|r|w)")
_is_carrier = names.saying(r"headers?|cookie|session")
_is_body = names.saying(r"body|form|query|param|model attribute")


def own_check(judge: Judge, handler: Closure, request: Request) -> Verdict:
    """Nothing refuses before such a handler, so it is not `protected`, and yet `open` would mislead."""
    if names.is_login(request.path):
        return "", "open"
    skip = handler.this is not None and traits_at(handler.file).explicit_self
    arguments = [_argument(parameter, handler.file) for parameter in handler.function.parameters[skip:]]
    bare = Closure(handler.function, handler.scope, handler.this)
    outcomes = judge.outcomes(partial(judge.simulation.invoke, bare, arguments), request, "handler")
    if outcomes is None:
        return "", "unknown" if judge.simulation.has_asked or judge.code.asks_for_the_caller(handler) else "open"
    if any(way.trace.asked and way.trace.status > 400 for way in outcomes):
        return IN_HANDLER, "unknown"
    return "", "unknown" if any(map(_may_be_refusal, outcomes)) else "open"


def _may_be_refusal(way: Outcome) -> bool:
    return way.trace.blamed and bool(way.ending == "threw" or way.value is FAILURE or way.trace.status)


def _argument(parameter: d.Variable, file: str) -> Datum:
    """What the framework gives to a parameter, when the request has no credentials."""
    markers = [*parameter.annotations, *([parameter.value] if isinstance(parameter.value, d.Call) else [])]
    for marker in markers:
        name, inner = last_name(marker), list(walk([*marker.arguments, *marker.keywords.values()]))
        keys = [str(node.value) if isinstance(node, d.Constant) else last_name(node) for node in inner]
        if name in ("Depends", "Security"):
            return ABSENT if any(map(names.is_about_the_caller, keys)) else UNKNOWN
        if _is_carrier(name):
            return ABSENT if any(map(names.is_credential, [*keys, parameter.name])) else REQUEST
        if names.is_credential(name) and not name.startswith(("Api", "Valid")):
            return ABSENT
        if _is_body(name):
            return INPUT if "Body" in name else UNKNOWN
    if re.match(r"(?:\w*Principal|\w*Authentication(?:Token)?)\b", parameter.type):
        return ABSENT
    if names.is_next(parameter.name):
        return NEXT
    is_typed = parameter.type and (not traits_at(file).prototypes or parameter.name == "request")
    is_request = _REQUEST_TYPE.search(parameter.type) or (not is_typed and _REQUEST_NAME.fullmatch(parameter.name))
    return REQUEST if is_request else UNKNOWN
