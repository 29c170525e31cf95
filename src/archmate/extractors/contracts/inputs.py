"""What a handler's code takes from the request, where its signature does not say."""

import re
from collections.abc import Iterator
from typing import Literal

from archmate.extractors.contracts.code import Bodies, Code
from archmate.extractors.contracts.schemas import Place, Schemas
from archmate.extractors.contracts.shapes import READ_BY_KEY, UNKNOWN, Field, Shape, Shapes
from archmate.semantics.symbols import TypeSymbol
from archmate.syntax import nodes
from archmate.syntax.helpers import last_name, walk

Part = Literal["parameters", "request"]
READS = re.compile(r"(?i)bind|decode|unmarshal|bodyparser|queryparser|readjson|^receive")
_PARTS: dict[Part, re.Pattern[str]] = {
    "parameters": re.compile(r"[qQ]uery|args|GET|query_params|queryParameters|searchParams|QueryParams"),
    "request": re.compile(r"body|data|json|get_json|payload|form|formData|POST|PostForm|receiveParameters"),
}
_READS_A_PARAMETER = re.compile(r"(?i)(get|default)?query(array)?|getparameter|\w*query\w*param\w*")
_READS_A_FORM_FIELD = re.compile(r"(Get|Default)?PostForm(Array)?|(Post)?Form(Value|File)")
_READS_A_KEY = re.compile(r"(?i)get\w*|pop|has")
_LOADS = re.compile(r"load|model_validate|parse_obj")
_STRUCT = re.compile(r"(?:(?P<name>\w+) (?::= )?[&\[\]]*)?struct ?\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}")
_TAGGED = re.compile(r'`[^`]*\bjson:"(\w+)[^`]*`')
_MAX_CALLS_DOWN = 2


class Inputs:
    def __init__(self, shapes: Shapes, schemas: Schemas, bodies: Bodies) -> None:
        self._shapes, self._schemas, self._bodies = shapes, schemas, bodies

    def of(self, code: Code, body: Part, depth: int = _MAX_CALLS_DOWN) -> Iterator[tuple[Part, Shape]]:
        """`body` is the part that a type or a schema describes, unless the code shows which."""
        for node in code.nodes:
            match node:
                case nodes.Assignment(_, value, written) | nodes.Cast(value, written) if written:
                    if (part := _part(value, code)) and (shape := self._shapes.written(written, code.module)).place:
                        yield part, shape
                case nodes.Call():
                    yield from self._taken_by(node, code, body, depth)
                case nodes.Spread(value) | nodes.Element([value]) if part := _part(value, code):
                    yield part, Shape("object", unseen=frozenset({"..."}))
        for part, key, line in _keys(code):
            field = Field(UNKNOWN, None, "", code.module.path, line or code.function.line)
            yield body if part == "request" else part, Shape("object", fields={key: field}, unseen=READ_BY_KEY)

    def _taken_by(self, call: nodes.Call, code: Code, body: Part, depth: int) -> Iterator[tuple[Part, Shape]]:
        given = [*call.arguments, *call.keywords.values()]
        given = [argument.value if isinstance(argument, nodes.Spread) else argument for argument in given]
        part = next(filter(None, (_part(argument, code) for argument in given)), None)
        has_request = any(map(code.is_given, given))
        site = code.site(call)
        if not (site and (part or has_request or any(map(code.is_given, walk([call.callee]))))):
            return
        shapes = []
        if READS.search(site.name):
            shapes = [self._shapes.written(text, site.caller) for text in call.type_arguments]
            shapes += [self._shapes.of(held) for at, held in enumerate(site.arguments) if _is_filled(call, at, code)]
            if not any(shape.place for shape in shapes):
                shapes += local_structs(code, are_read=True)
            part = part or ("parameters" if "query" in site.name.lower() else None)
        elif part and (isinstance(site.target, TypeSymbol) or _LOADS.fullmatch(site.name)):
            held = site.result if isinstance(site.target, TypeSymbol) else site.receiver
            shapes = [shape for shape in [self._shapes.of(held)] if shape.unseen]
        if (part or has_request) and code.module.traits.prototypes:
            receiver = [call.callee.owner] if isinstance(call.callee, nodes.Attribute) else []
            shapes += [self._schemas.of(node, Place(code.module, "", code.assignment)) for node in (*receiver, *given)]
        if found := [shape for shape in shapes if shape.kind == "object" and shape.place]:
            yield part or body, found[0]
        elif part:
            yield part, Shape("object", unseen=frozenset({site.name}))
        elif has_request and depth and (called := self._bodies.of(site.target)) and _takes_a_request(call, code):
            yield from self.of(called, body, depth - 1)


def _takes_a_request(call: nodes.Call, code: Code) -> bool:
    """A typed handler's other parameters are data, and so is all that a service is given beside a context."""
    site = code.site(call)
    passed = [at for at, argument in enumerate(call.arguments) if code.is_given(argument)]
    parameters = getattr(site.target.node, "parameters", []) if site and site.target else []
    return any(parameter.type != "context.Context" for at, parameter in enumerate(parameters) if at in passed)


def _is_filled(call: nodes.Call, position: int, code: Code) -> bool:
    return position < len(call.arguments) and not code.is_given(call.arguments[position])


def local_structs(code: Code, *, are_read: bool) -> list[Shape]:
    """The Go structs that only the handler knows, since the neutral syntax has no such type.

    Those that the request is read into, or else the others, each with its tagged fields.
    """
    path, first, text = code.module.path, code.function.line, "\n".join(code.lines)
    filled = {last_name(node) for call in code.calls if READS.search(last_name(call)) for node in walk([call])}
    filled |= {name for call in code.calls if READS.search(last_name(call)) for name in call.type_arguments}
    shapes = []
    for struct in _STRUCT.finditer(text):
        variables = re.findall(rf"(\w+) (?::= )?(?:new\(|\W*){struct['name']}\b", text) if struct["name"] else []
        if are_read != filled.isdisjoint([struct["name"] or "?", *variables]):
            lines = enumerate(struct[0].split("\n"), first + text.count("\n", 0, struct.start()))
            fields = {
                found[1]: Field(UNKNOWN, bool(re.search(r'[",]required[",]', found[0])), "", path, number)
                for number, line in lines
                for found in _TAGGED.finditer(line)
            }
            shapes += [Shape("object", fields=fields, place=(path, first))] if fields else []
    return shapes


def _keys(code: Code) -> Iterator[tuple[Part, str, int]]:
    called = {id(call.callee) for call in code.calls}
    for node in code.nodes:
        match node:
            case nodes.Index([owner, nodes.Constant(str(key))]) if part := _part(owner, code):
                yield part, key, 0
            case nodes.Attribute(owner, key) if id(node) not in called and (part := _part(owner, code)):
                yield part, key, 0
            case nodes.Call(nodes.Attribute(owner, name), [nodes.Constant(str(key)), *_]):
                if _READS_A_KEY.fullmatch(name) and (part := _part(owner, code)):
                    yield part, key, node.line
                elif _READS_A_PARAMETER.fullmatch(name) and _is_request(owner, code):
                    yield "parameters", key, node.line
                elif _READS_A_FORM_FIELD.fullmatch(name) and _is_request(owner, code):
                    yield "request", key, node.line
            case nodes.Call(callee, [first, nodes.Constant(str(key)), *_]) if code.is_given(first):
                if _READS_A_PARAMETER.fullmatch(last_name(callee)):
                    yield "parameters", key, node.line


def _part(node: nodes.Statement, code: Code, steps: int = 3) -> Part | None:
    """The part of the request that an expression stands for, such as `req.query` or `request.get_json()`."""
    match node:
        case nodes.Name() if steps and (assignment := code.assignment(node)):
            return _part(assignment.value, code, steps - 1)
        case nodes.Choice([inner, *_]) | nodes.Cast(inner):
            return _part(inner, code, steps)
        case nodes.Call(nodes.Attribute() as callee, [] | [nodes.Constant(bool())]):
            return _part(callee, code, steps)
        case nodes.Attribute(owner, name) if name == "searchParams" or _is_request(owner, code):
            return next((part for part, names in _PARTS.items() if names.fullmatch(name)), None)
    return None


def _is_request(node: nodes.Expression, code: Code) -> bool:
    while (
        not code.is_given(node) and isinstance(node, nodes.Attribute) and node.name.lower() in ("req", "request", "url")
    ):
        node = node.owner
    return code.is_given(node) and last_name(node).lower() in ("req", "request", "r", "c", "ctx", "call", "context")
