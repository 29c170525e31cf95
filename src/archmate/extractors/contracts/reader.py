"""An endpoint's parameters and bodies: from its handler's signature, or else from what its code reads and answers."""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple, TypeGuard

from archmate.extractors.contracts.fields import is_required, markers, texts, wire_name
from archmate.extractors.contracts.shapes import NOTHING, UNKNOWN, Field, Shape, Shapes
from archmate.extractors.http.endpoint import Endpoint
from archmate.extractors.http.status import code_named
from archmate.semantics.calls import CallSite
from archmate.semantics.program import Program
from archmate.semantics.symbols import FunctionSymbol, Symbol, TypeSymbol, VariableSymbol
from archmate.semantics.usages import Usages
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, last_name, walk

_BY_SIGNATURE = ("Spring", "JAX-RS", "NestJS", "FastAPI")
"""The frameworks that fill a handler's parameters from the request, so that what it takes is declared."""
_FROM_THE_REQUEST = re.compile(r"(Request|Query|Form|Header)(Param|Part)|(Request)?Headers?|Query|Form|File")
_ONLY_DESCRIBES = re.compile(r"Valid\w*|ModelAttribute|BeanParam|Parameter\w*|ApiParam|Not(Null|Blank|Empty)")
_VOID = re.compile(r"(\w+<)?([Vv]oid|Unit|None)>?")
_MAY_NAME_A_PAGE = re.compile(r"String|ModelAndView")
"""The objects that a page's handler takes may come from its model, and not from the request."""
_READS = re.compile(r"(?i)(should|must)?bind\w*|decode\w*|unmarshal|bodyparser|readjson|receive(nullable|ornull)?")
_FAILS = re.compile(r"(?i)error|bad|not|forbidden|unauthori|abort")
_ROUTING = re.compile(r"(?i)get|post|put|patch|delete|route")
"""The call that registers an inline handler stands on its first line."""
_ANSWERS = re.compile(r"(?i)\w*json|jsonify|jsonresponse|response|respond|send|encode|ok|body|json[a-z]+")
_MAP_TYPES = ("gin.H", "echo.Map", "fiber.Map")
_SCALARS = ("string", "integer", "number", "boolean", "enum")


class Contract(NamedTuple):
    parameters: Shape
    """An object whose fields are the query, form and header parameters."""
    request: Shape
    response: Shape


class Contracts:
    def __init__(self, program: Program) -> None:
        self._program, self._shapes = program, Shapes(program)
        self._usages = cache(partial(Usages, program))

    def of(self, endpoint: Endpoint) -> Contract:
        if endpoint.handler_file not in self._program.sources.files:
            return Contract(UNKNOWN, UNKNOWN, UNKNOWN)
        module = self._program.module(endpoint.handler_file)
        here = (symbol for symbol in module.declared if symbol.node.line == endpoint.handler_line)
        scope: Symbol = max(here, key=lambda symbol: isinstance(symbol, FunctionSymbol), default=module)
        # The types of an operation are named in its OpenAPI file, which the code need not follow.
        written = ("", "") if endpoint.operation_id else (endpoint.request_type, endpoint.response_type)
        request, response = (self._shapes.written(text, scope) for text in written)
        parameters = UNKNOWN
        if (
            isinstance(scope, FunctionSymbol)
            and endpoint.framework.startswith(_BY_SIGNATURE)
            and scope.node.annotations
        ):
            parameters = Shape("object", fields=dict(self._parameters(scope, endpoint)))
            request = request if endpoint.request_type else NOTHING
            response = NOTHING if not written[1] and _VOID.fullmatch(scope.node.returns) else response
        schema = self._schema_class(scope)
        if not request.kind:
            request = NOTHING if endpoint.method in ("GET", "HEAD") else schema or self._read(endpoint)
        if response.kind in ("", "map") and (answered := schema or self._answered(endpoint, scope)).kind:
            response = answered
        return Contract(parameters, request, response)

    def _parameters(self, handler: FunctionSymbol, endpoint: Endpoint) -> Iterator[tuple[str, Field]]:
        traits = handler.module.traits
        for parameter in handler.node.parameters:
            calls = [call for call in markers(parameter) if not _ONLY_DESCRIBES.fullmatch(last_name(call))]
            source = next((call for call in calls if _FROM_THE_REQUEST.fullmatch(last_name(call))), None)
            if not source and (calls or f"{{{parameter.name}}}" in endpoint.path):
                continue
            shape = self._shapes.written(parameter.type, handler)
            if shape.kind == "object" and (source or not traits.explicit_self):
                is_bound = bool(source) or not _MAY_NAME_A_PAGE.fullmatch(handler.node.returns)
                yield from shape.fields.items() if is_bound and parameter.type != endpoint.request_type else ()
            elif source or (shape.kind in _SCALARS and not self._is_alias(parameter.type, handler)):
                stated = next(texts(source, "value", "name"), "") if source in parameter.annotations and source else ""
                name = stated or wire_name(parameter.name, calls)
                yield name, Field(shape, is_required(parameter, traits), "", handler.module.path, parameter.line)

    def _is_alias(self, written: str, handler: FunctionSymbol) -> bool:
        """An alias may stand for something that is injected."""
        meaning = self._program.names.lookup(handler.module, written) if written.isidentifier() else None
        return isinstance(meaning, list) and any(
            isinstance(found, TypeSymbol) and found.node.kind == "alias" for found in meaning
        )

    def _schema_class(self, scope: Symbol) -> Shape | None:
        """That of a Django REST framework view, for the handlers that it inherits."""
        members = self._program.hierarchy.members(scope, "serializer_class") if isinstance(scope, TypeSymbol) else []
        named = (member for member in members if isinstance(member, VariableSymbol))
        return next((self._shapes.written(dotted(member.node.value), member.module) for member in named), None)

    def _calls(self, endpoint: Endpoint, names: re.Pattern[str]) -> list[CallSite]:
        """With those of the one function that the handler only hands the request to."""
        sites = self._sites(endpoint.handler_file, endpoint.handler_line, endpoint.handler_end_line)
        targets = [site.target for site in sites if not _ROUTING.fullmatch(site.name) or _is_own(site.target)]
        if len(targets) == 1 and _is_own(target := targets[0]):
            sites = self._sites(target.module.path, target.node.line, target.node.end_line)
        return [site for site in sites if names.fullmatch(site.name)]

    def _sites(self, path: str, first: int, last: int) -> list[CallSite]:
        return [site for site in self._usages(path).calls if first <= site.call.line <= last] if last else []

    def _read(self, endpoint: Endpoint) -> Shape:
        sites = self._calls(endpoint, _READS)
        shapes = [self._shapes.written(text, site.caller) for site in sites for text in site.call.type_arguments]
        shapes += [self._shapes.of(argument) for site in sites for argument in site.arguments]
        return next((shape for shape in shapes if shape.kind == "object" and shape.place), UNKNOWN)

    def _answered(self, endpoint: Endpoint, scope: Symbol) -> Shape:
        """The answers that are no errors, if all are one type or all are literal objects."""
        path = endpoint.handler_file
        answers = [
            self._literal(site.call.arguments[-1], site.caller.module.path, site.call.line)
            or self._shapes.of(site.arguments[-1])
            for site in self._calls(endpoint, _ANSWERS)
            if site.call.arguments and len(site.arguments) >= len(site.call.arguments) and not _is_error(site.call)
            if not (_FAILS.search(site.name) or _READS.fullmatch(site.name))
        ]
        if isinstance(scope, FunctionSymbol):
            returned = [step.value for step in self._program.definition(scope).body if isinstance(step, nodes.Return)]
            literals = [self._literal(value, path, scope.node.line) for value in returned]
            if not answers and any(literals):
                answers = [literal or UNKNOWN for literal in literals]
            elif not answers and endpoint.framework.startswith(_BY_SIGNATURE):
                result = self._shapes.of(self._program.result_of(scope))
                answers = [result] if result.place or (result.item and result.item.place) else []
        if answers and all(answer.kind == "object" and not answer.name for answer in answers):
            fields = {name: found for answer in answers for name, found in answer.fields.items()}
            unseen = frozenset().union(*(answer.unseen for answer in answers))
            return Shape("object", fields=fields, unseen=unseen)
        is_one_type = len({(answer.kind, answer.name) for answer in answers}) == 1
        return answers[0] if is_one_type and answers[0].kind in ("object", "list") else UNKNOWN

    def _literal(self, value: nodes.Expression, path: str, line: int) -> Shape | None:
        """The keys of an object literal. Of its values, only literals and calls have a known shape."""
        if isinstance(value, nodes.Call) and value.keywords and dotted(value.callee) in _MAP_TYPES:
            value = nodes.Record(value.keywords)
        if not isinstance(value, nodes.Record):
            return None
        spreads = {key for key, entry in value.entries.items() if isinstance(entry, nodes.Spread)}
        fields = {
            key: Field(self._literal(entry, path, line) or self._result(entry, path), False, "", path, line)
            for key, entry in value.entries.items()
            if key not in spreads
        }
        return Shape("object", fields=fields, unseen=frozenset({"..."} if spreads else ()))

    def _result(self, value: nodes.Expression, path: str) -> Shape:
        sites = self._usages(path).calls if isinstance(value, nodes.Call) else []
        return next((self._shapes.of(site.result) for site in sites if site.call == value), UNKNOWN)


def _is_own(target: Symbol | None) -> TypeGuard[FunctionSymbol]:
    return isinstance(target, FunctionSymbol) and bool(target.module.path)


def _is_error(call: nodes.Call) -> bool:
    """As in `res.status(404).json(...)`, `c.JSON(http.StatusNotFound, ...)` and `Response(..., status=404)`."""
    beside = [call.callee, *call.arguments[:-1], *call.keywords.values()]
    codes = (node.value if isinstance(node, nodes.Constant) else code_named(dotted(node)) for node in walk(beside))
    return any(isinstance(code, int) and code >= 400 for code in codes)
