"""An endpoint's parameters and bodies: from its handler's signature, or else from what its code reads and answers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from archmate.extractors.contracts.answers import Answers
from archmate.extractors.contracts.code import Bodies, Code
from archmate.extractors.contracts.fields import is_required, markers, texts, wire_name
from archmate.extractors.contracts.inputs import Inputs, Part
from archmate.extractors.contracts.schemas import Place, Schemas
from archmate.extractors.contracts.shapes import NOTHING, READ_BY_KEY, UNKNOWN, Contract, Field, Shape, Shapes, merged
from archmate.extractors.http.endpoint import Endpoint
from archmate.semantics.program import Program
from archmate.semantics.symbols import FunctionSymbol, Symbol, TypeSymbol, VariableSymbol
from archmate.syntax.helpers import dotted, last_name

_BY_SIGNATURE = ("Spring", "JAX-RS", "NestJS", "FastAPI")
"""The frameworks that fill a handler's parameters from the request, so that what it takes is declared."""
_FROM_THE_REQUEST = re.compile(r"(Request|Query|Form|Header)(Param|Part)|(Request)?Headers?|Query|Form|File")
_ONLY_DESCRIBES = re.compile(r"Valid\w*|ModelAttribute|BeanParam|Parameter\w*|ApiParam|Not(Null|Blank|Empty)")
_VOID = re.compile(r"(\w+<)?([Vv]oid|Unit|None)>?")
_MAY_NAME_A_PAGE = re.compile(r"String|ModelAndView")
"""The objects that a page's handler takes may come from its model, and not from the request."""
_CLASS_LITERAL = re.compile(r"(\w+)(?:\.|::)class\b")
_NO_BODY = re.compile(r"(?i)param|header|cookie")
_SCALARS = ("string", "integer", "number", "boolean", "enum")


class Contracts:
    def __init__(self, program: Program) -> None:
        self._program, self._schemas, self._bodies = program, Schemas(program), Bodies(program)
        self._shapes = Shapes(program, self._schemas.named)
        self._inputs = Inputs(self._shapes, self._schemas, self._bodies)
        self._answers = Answers(program, self._shapes, self._bodies)

    def of(self, endpoint: Endpoint) -> Contract:
        if endpoint.handler_file not in self._program.sources.files:
            return Contract(UNKNOWN, UNKNOWN, [])
        module = self._program.module(endpoint.handler_file)
        here = (symbol for symbol in module.declared if symbol.node.line == endpoint.handler_line)
        scope: Symbol = max(here, key=lambda symbol: isinstance(symbol, FunctionSymbol), default=module)
        # The types of an operation are named in its OpenAPI file, which the code need not follow.
        written = ("", "") if endpoint.operation_id else (endpoint.request_type, endpoint.response_type)
        request, response = (self._written(text, scope, endpoint) for text in written)
        schema, stated = self._schema_class(scope), self._stated(endpoint)
        if (
            isinstance(scope, FunctionSymbol)
            and endpoint.framework.startswith(_BY_SIGNATURE)
            and scope.node.annotations
        ):
            parameters = Shape("object", fields=dict(self._parameters(scope, endpoint)))
            request = request if endpoint.request_type else NOTHING
            response = NOTHING if not written[1] and _VOID.fullmatch(scope.node.returns) else response
        else:
            code = None if isinstance(scope, TypeSymbol) else self._code(endpoint)
            for part, shape in self._inputs.of(code, _body_of(endpoint)) if code else ():
                stated[part].append(shape)
            parameters = _combined(stated["parameters"]) if code else UNKNOWN
            is_local = request.kind == "library" and any(shape.place for shape in stated["request"])
            if not request.kind or is_local or (request.kind == "object" and not request.place and stated["request"]):
                request = NOTHING if _body_of(endpoint) != "request" else schema or _combined(stated["request"])
        responses = [response] if response.kind else []
        if response.kind in ("", "map") or (response.kind == "library" and not response.item):
            code = None if isinstance(scope, TypeSymbol) else self._code(endpoint)
            answered = [schema] if schema else stated["response"][:1] or (self._answers.of(code) if code else [])
            responses = [shape for shape in answered if shape.kind] or responses
        elif _hides_its_payload(response) and (code := self._code(endpoint)):
            responses += self._answers.wrapped_by(code)
        return Contract(parameters, request, responses)

    def _written(self, text: str, scope: Symbol, endpoint: Endpoint) -> Shape:
        """An inherited handler's type arguments are named in the class that inherits it."""
        heir, shape = endpoint.handler.partition(".")[0], self._shapes.written(text, scope)
        is_inherited = isinstance(scope.owner, TypeSymbol) and "." in endpoint.handler and heir != scope.owner.name
        if not (text and is_inherited and (path := self._by_stem.get(heir))):
            return shape
        return max(shape, self._shapes.written(text, self._program.module(path)), key=_size)

    @cached_property
    def _by_stem(self) -> dict[str, str]:
        return {path.rpartition("/")[2].partition(".")[0]: path for path in self._program.sources.files}

    def _code(self, endpoint: Endpoint) -> Code | None:
        """The handler's own, or that of the function that it wraps or only hands the request to."""
        code = self._bodies.between(endpoint.handler_file, endpoint.handler_line, endpoint.handler_end_line)
        is_a_wrapper = code and not code.function.name and endpoint.handler_file != endpoint.file
        if is_a_wrapper and endpoint.file in self._program.sources.files:
            sites = self._bodies.calls_on(endpoint.file, endpoint.line)
            given = (self._bodies.of(held.head) for site in sites for held in site.arguments[-1:] if held)
            code = next(filter(None, given), code)
        site = code.site(code.calls[0]) if code and len(code.calls) == 1 else None
        return (site and self._bodies.of(site.target)) or code

    def _stated(self, endpoint: Endpoint) -> defaultdict[str, list[Shape]]:
        """The schemas that the route is registered with."""
        stated = defaultdict[str, list[Shape]](list)
        if endpoint.file not in self._program.sources.files:
            return stated
        place = Place(self._program.module(endpoint.file))
        sites = self._bodies.calls_on(endpoint.file, endpoint.line) if place.module.traits.prototypes else []
        given = (
            node for site in sites if site.name.upper() in (endpoint.method, "ROUTE") for node in site.call.arguments
        )
        for key, shape in (part for node in given for part in self._schemas.parts(node, place)):
            if "query" in key.lower():
                stated["parameters"].append(shape)
            elif not _NO_BODY.search(key):
                stated[key if key == "response" else _body_of(endpoint)].append(shape)
        return stated

    def _parameters(self, handler: FunctionSymbol, endpoint: Endpoint) -> Iterator[tuple[str, Field]]:
        traits = handler.module.traits
        for parameter in handler.node.parameters:
            calls = [call for call in markers(parameter) if not _ONLY_DESCRIBES.fullmatch(last_name(call))]
            source = next((call for call in calls if _FROM_THE_REQUEST.fullmatch(last_name(call))), None)
            is_injected = parameter.type.rstrip("?").partition(".")[0] in self._resolved_types
            if not source and (calls or is_injected or f"{{{parameter.name}}}" in endpoint.path):
                continue
            shape = self._shapes.written(parameter.type, handler)
            if shape.kind == "object" and (source or not traits.explicit_self):
                is_bound = bool(source) or not _MAY_NAME_A_PAGE.fullmatch(handler.node.returns)
                yield from shape.fields.items() if is_bound and parameter.type != endpoint.request_type else ()
            elif source or (shape.kind in _SCALARS and not self._is_alias(parameter.type, handler)):
                stated = next(texts(source, "value", "name"), "") if source in parameter.annotations and source else ""
                name = stated or wire_name(parameter.name, calls)
                yield name, Field(shape, is_required(parameter, traits), "", handler.module.path, parameter.line)

    @cached_property
    def _resolved_types(self) -> set[str]:
        """The classes for which the application gives Spring its own way to fill a parameter."""
        sources = self._program.sources
        resolvers = {use.file for use in sources.external_imports if use.name.endswith("MethodArgumentResolver")}
        texts = (sources.repository.read(path) or "" for path in resolvers)
        return {name for text in texts for name in _CLASS_LITERAL.findall(text)} - {"String", "Long", "Integer", "Int"}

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


def _body_of(endpoint: Endpoint) -> Part:
    """Where its data comes from."""
    return "parameters" if endpoint.method in ("GET", "HEAD") else "request"


def _combined(shapes: list[Shape]) -> Shape:
    """A declared type or schema says more than the keys that the code goes on to read."""
    declared = list(dict.fromkeys(shape for shape in shapes if shape.place))
    if not declared:
        return merged([Shape("object", unseen=READ_BY_KEY), *shapes])
    keys = [Shape("object", fields=shape.fields) for shape in shapes if not shape.place and shape.fields]
    return merged([*keys, *declared])


def _hides_its_payload(shape: Shape) -> bool:
    """An envelope whose type does not say what it holds, as with `Object data`, `List<?>` or a map."""
    parts = [shape, *(found.shape for found in shape.fields.values())]
    is_a_map = any(name.endswith("Map") for name in shape.unseen)
    return is_a_map or any((part.item or part).name == "Object" or not (part.item or part).kind for part in parts)


def _size(shape: Shape) -> int:
    """How much is known of it, near the top."""
    inner = [found.shape for found in shape.fields.values()] + ([shape.item] if shape.item else [])
    return sum(1 + len(part.fields) + len(part.item.fields if part.item else ()) for part in inner)
