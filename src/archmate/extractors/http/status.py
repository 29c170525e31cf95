"""Status codes: their names in each language, and those that a handler can be seen to return."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from http import HTTPStatus
from typing import TYPE_CHECKING

from archmate.extractors.http.values import Closure, External, Scope, Value
from archmate.languages.registry import traits_at
from archmate.syntax import nodes as d
from archmate.syntax.helpers import dotted, last_name, root_name, walk

if TYPE_CHECKING:
    from archmate.extractors.http.engine import Engine

COMPUTED = 0
"""A status is set, but to a value that cannot be seen there."""

Thrown = tuple[tuple[str, ...], tuple[int, ...], bool, tuple[int, ...]]
"""An exception's type and supertypes, the codes that are sent if nothing catches it, whether the framework itself
answers it, and the codes that it holds for a catcher to send."""
Call = tuple[str, bool, tuple[int, ...] | None]
"""A callee's id, whether it is abstract, and if it makes a response, the codes that it is given."""
Outcome = tuple[tuple[int, ...], tuple[Thrown, ...], tuple[Call, ...], int]
"""What a function sends, throws and calls, and whether it redirects never (0), sometimes (1) or always (2)."""

_HELPER_DEPTH = 2
_STATUS_KEYS = {"status", "status_code", "statusCode", "StatusCode", "code", "Code", "http_status"}
_TAKES_A_CODE = (
    r"(?i)status|^code$|abort|^throw$|^write(head|header)$|json|^(xml|yaml|html|string|data|blob|render|nocontent)$"
    r"|redirect|error|exception|respon|reply|^send|^fail"
)
_OTHER_NAMES = {
    "payloadtoolarge": 413, "contenttoolarge": 413, "requestentitytoolarge": 413, "uritoolong": 414,
    "unprocessableentity": 422, "unprocessablecontent": 422, "teapot": 418, "iamateapot": 418,
    "movedtemporarily": 302, "internalserver": 500,
}  # fmt: skip


def code_named(name: str) -> int | None:
    """201 for `CREATED`, `Created`, `StatusCreated`, `SC_CREATED` and `HTTP_201_CREATED`, with or without an owner."""
    name = name.rpartition(".")[2]
    if numbered := re.match(r"HTTP_([1-5]\d\d)(_|$)", name):
        return int(numbered[1])
    return _codes().get(re.sub(r"^(Status|SC_|HTTP_STATUS_|HTTP_)|_", "", name).lower())


def code_of(value: Value) -> int | None:
    """The code that a folded value stands for."""
    if isinstance(value, External):
        return code_of(value.owner) if value.owner else code_named(value.name.removesuffix(".value"))
    if isinstance(value, str) and re.fullmatch(r"\d{3}", value):
        value = int(value)
    return value if isinstance(value, int) and 100 <= value < 600 else None


def status_codes(engine: "Engine", handler: Closure, calls: Mapping[str, int], default: int = 200) -> tuple[int, ...]:
    """The codes in a handler and in the helpers that it hands a parameter to, or that share its file.

    `calls` names those that imply a code, such as `notFound`. `default` is added when no success shows; 0 adds none.
    """
    codes = set(_Reader(engine, calls).read(handler, _HELPER_DEPTH))
    if default and not any(code < 400 for code in codes):
        codes.add(default)
    return tuple(sorted(codes))


class _Reader:
    def __init__(self, engine: "Engine", calls: Mapping[str, int]) -> None:
        self._engine = engine
        self._calls = calls
        self._seen: set[int] = set()

    def read(self, handler: Closure, depth: int) -> Iterator[int]:
        self._seen.add(id(handler.function))
        scope = self._engine.scope_inside(handler)
        for node in walk(handler.function.body):
            if isinstance(node, d.Call):
                yield from self._in_call(node, scope)
                if depth and (helper := self._helper(node, handler, scope)):
                    yield from self.read(helper, depth - 1)
            elif isinstance(node, d.Assignment):
                yield from self._in(node.value, scope, numbers=last_name(node.target) in _STATUS_KEYS)
            elif (
                isinstance(node, d.Return)
                and isinstance(node.value, d.Items)
                and not traits_at(handler.file).writes_responses
            ):
                for second in node.value.items[1:2]:
                    yield from self._in(second, scope, numbers=True)

    def _in_call(self, call: d.Call, scope: Scope) -> list[int]:
        name = last_name(call)
        numbers = bool(re.search(_TAKES_A_CODE, name))
        codes = [code for argument in call.arguments for code in self._in(argument, scope, numbers=numbers)]
        for key, value in call.keywords.items():
            codes += self._in(value, scope, numbers=key in _STATUS_KEYS and (numbers or key.lower() != "code"))
        for options in call.arguments[1:] if _builds_response(call) else ():
            if isinstance(options, d.Record) and "status" in options.entries:
                codes += self._in(options.entries["status"], scope, numbers=True)
        if codes:
            return codes
        if code := self._calls.get(name):
            return [code]
        # A library's exceptions are named for their codes. What a project's own lead to cannot be seen here.
        code = code_named(re.sub(r"(Http)?(Exception|Error)$", "", name)) if name[:1].isupper() else None
        is_library = code and code >= 400 and isinstance(self._engine.fold_in(call.callee, scope), External)
        return [code] if code and is_library else []

    def _in(self, expression: d.Expression, scope: Scope, *, numbers: bool) -> list[int]:
        if isinstance(expression, d.Choice):
            return [code for option in expression.options for code in self._in(option, scope, numbers=numbers)]
        name = dotted(expression).removesuffix(".value")
        code = None
        if isinstance(expression, d.Constant) and numbers and isinstance(expression.value, int):
            code = code_of(expression.value)
        elif name and code_named(name) and (numbers or re.search(r"(?i)status|http", name)):
            value = self._engine.fold_in(expression, scope)
            code = code_of(value) or (code_named(name) if "httpstatus" in name.lower() else None)
        return [code] if code else []

    def _helper(self, call: d.Call, handler: Closure, scope: Scope) -> Closure | None:
        if not dotted(call.callee):
            return None
        exchange = {"call", "this.call", "this.context"}
        traits = traits_at(handler.file)
        if not traits.extension_functions:
            exchange = {parameter.name for parameter in handler.function.parameters[:2]}
        is_handed = traits.writes_responses and not exchange.isdisjoint(map(dotted, call.arguments))
        if not (is_handed or dotted(call.callee).removeprefix("this.").removeprefix("self.").isidentifier()):
            return None
        helper = self._engine.fold_in(call.callee, scope)
        if isinstance(helper, Closure) and id(helper.function) not in self._seen:
            return helper if is_handed or helper.file == handler.file or _returns_response(helper) else None
        return None


def _builds_response(call: d.Call) -> bool:
    """That of the Fetch standard, as in `Response.json(body, { status: 201 })`."""
    return root_name(call) in ("Response", "NextResponse")


def _returns_response(helper: Closure) -> bool:
    returned = (statement.value for statement in helper.function.body if isinstance(statement, d.Return))
    return traits_at(helper.file).writes_responses and any(
        isinstance(value, d.Call) and _builds_response(value) for value in returned
    )


@cache
def _codes() -> dict[str, int]:
    return {name.replace("_", "").lower(): int(code) for name, code in HTTPStatus.__members__.items()} | _OTHER_NAMES
