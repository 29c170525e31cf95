"""Code that looks like a route in any framework, so that one which nothing has listed or reported is still a gap."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from archmate.extractors.http.endpoint import UnresolvedRoute
from archmate.extractors.http.search import Search

if TYPE_CHECKING:
    from archmate.extractors.http.engine import Engine

_VERBS = ("get", "post", "put", "patch", "delete", "route", "handle", "handlefunc", "add_get", "add_post", "add_route")
_SIGN = r"""\((?:(?<=[a-zA-Z]{3}\()\s*["'`]/[^"'`\n]*["'`]\s*(?:,|\)[ \t]*\n\s*(?:@|(?:async )?def )))"""
_REQUEST = re.compile(r"_?(?:req|request|c|ctx|context|w|rw)\b|.* .*(?:Context|Ctx|Request|ResponseWriter)\b")
_UNLISTED = "it looks like a route, but no router that is read takes it"


def unlisted_routes(search: Search, families: list[str], accounted: set[str]) -> list[UnresolvedRoute]:
    """`accounted` are the files that have an endpoint or a gap."""
    found = search.derive("unlisted routes", partial(_find, search, families, accounted), [families, sorted(accounted)])
    return [UnresolvedRoute(path, line, _UNLISTED) for path, line in found]


def _find(search: Search, families: list[str], accounted: set[str]) -> list[tuple[str, int]]:
    hits = {path: lines for family in families for path, lines in search.lines(family, _SIGN).items()}
    paths = [
        path
        for path, lines in hits.items()
        if path not in accounted and search.codebase.files[path].role == "production"
        if _names_a_verb(search.text(path).split("\n"), lines)
    ]
    if not paths:
        return []
    from archmate.extractors.http.interpreter import Interpreter

    engine = Interpreter(search, []).engine
    return [(path, line) for path in paths for line in _routes_in(engine, path)]


def _names_a_verb(text: list[str], lines: Iterable[int]) -> bool:
    return any(re.search(rf"(?i)\b(?:{'|'.join(_VERBS)})\(", text[line - 1]) for line in lines)


def _routes_in(engine: "Engine", path: str) -> Iterator[int]:
    """Verbs that are given a path, and either decorate a function or are given one that takes a request."""
    from archmate.extractors.http.handlers import unwrapped
    from archmate.extractors.http.values import Closure
    from archmate.syntax import nodes as d
    from archmate.syntax.helpers import calls_in, last_name

    def has_path(call: d.Call) -> bool:
        match call.arguments:
            case [d.Constant(str(text)), *_]:
                return text.startswith("/") and last_name(call).lower() in _VERBS
        return False

    declared, top = engine.codebase.declarations_of(path, bodies=True), engine.interpreter.names.scope_of(path)
    functions = [Closure(function, top) for function in declared.functions]
    for cls in engine.interpreter.names.classes_of(path):
        functions += [Closure(function, top, engine.instance_of(cls)) for function in cls.type.functions]
    yield from (call.line for closure in functions for call in closure.function.annotations if has_path(call))
    for closure in [Closure(d.Function("", 0, 0, body=declared.statements), top), *functions]:
        for call in filter(has_path, calls_in(closure.function.body)):
            _, handler = unwrapped(engine, engine.fold_in(call.arguments[-1], engine.scope_inside(closure)))
            parameters = handler.function.parameters if isinstance(handler, Closure) else []
            if any(_REQUEST.match(f"{parameter.name} {parameter.type}") for parameter in parameters[:2]):
                yield call.line
