"""The relations that a serializer or a mapper of objects loads when it copies an entity."""

import re
from collections.abc import Iterator
from itertools import islice

from archmate.extractors.storage.access.file_code import FileCode
from archmate.extractors.storage.access.own_code import returned
from archmate.extractors.storage.access.records import Access, Subject
from archmate.extractors.storage.classes import key_of
from archmate.extractors.storage.expressions import annotation, name_in, option, text
from archmate.semantics.symbols import FunctionSymbol, Symbol, TypeSymbol
from archmate.semantics.types import Type
from archmate.syntax import nodes
from archmate.syntax.helpers import calls_in, dotted, last_name, walk

_COPIES = ("map", "copyProperties", "convertValue", "model_validate", "from_orm", "dump")
_TAKES_SCHEMA = ("response", "paginated_response", "marshal_with")
_ANSWERS = ("get", "post", "put", "patch", "delete", *_TAKES_SCHEMA)
_SHOWS_LOADED = ("GetMapping", "PutMapping", "PatchMapping", "RequestMapping")
_MAX_DEPTH = 3
_MAX_FIELDS = 300
_GETTERS = re.compile(r"(\w+)((?:\.get\w+\(\))+)")


def copies_in(code: FileCode) -> Iterator[Access]:
    if code.imports("org.mapstruct"):
        yield from _mapstruct(code)
    for site in code.usages.calls if code.is_near or code.usages.traits.explicit_self else ():
        if site.name in _COPIES and site.call.arguments and not (site.target and site.target.module.path):
            shape = site.receiver if code.usages.traits.dynamic else next(iter(site.arguments[1:]), None)
            subjects = code.subjects.of(site.call.arguments[0], site.caller, site.call.line)
            subjects = (*code.subjects.of_type(site.arguments[0] if site.arguments else None), *subjects)
            yield from _copy(code, site.caller, site.call.line, subjects, shape)
    for function, body in code.bodies.items():
        if isinstance(function, FunctionSymbol) and function.node.annotations:
            yield from _response(code, function, body)


def _response(code: FileCode, handler: FunctionSymbol, body: list[nodes.Statement]) -> Iterator[Access]:
    resolve, node = code.usages.names.resolve, handler.node
    if code.usages.traits.explicit_self:
        for mark in (mark for mark in node.annotations if last_name(mark) in _ANSWERS):
            stated = mark.arguments[:2] if last_name(mark) in _TAKES_SCHEMA else [mark.keywords.get("response_model")]
            for name in filter(None, list(map(dotted, walk(filter(None, stated)))) or [node.returns]):
                shape = resolve(name, handler) or code.subjects.type_of(nodes.Name(name), handler)
                yield from _copy(code, handler, node.line, returned(code, handler, body), shape)
    elif code.is_near and annotation(node, *_SHOWS_LOADED) and "RestController" in code.usages.text:
        for entity in _classes_in(resolve(node.returns, handler)):
            yield Access(handler.id, node.line, "copy", "json", (Subject((key_of(entity),)),))


def _copy(
    code: FileCode, inside: Symbol, line: int, subjects: tuple[Subject, ...], shape: Type | None
) -> Iterator[Access]:
    for made in _classes_in(shape)[:1] if subjects else ():
        if code.classes.kind_of(made) != "entity":
            yield Access(inside.id, line, "copy", "", subjects, tuple(islice(fields_of(code, [made]), _MAX_FIELDS)))


def fields_of(code: FileCode, nesting: list[TypeSymbol]) -> Iterator[tuple[str, ...]]:
    """Those of the last class, and the paths to those of the classes that they hold."""
    nested = []
    for owner in code.usages.hierarchy.lineage(nesting[-1]):
        for field in owner.node.fields if owner.module.path else ():
            yield (field.name,)
            held = _classes_in(code.usages.names.resolve(field.type or _nested_schema(code, owner, field), owner))
            nested += [(field.name, inner) for inner in held if inner not in nesting and len(nesting) < _MAX_DEPTH]
    for name, inner in nested:
        if code.classes.kind_of(inner) != "entity":
            yield from ((name, *path) for path in fields_of(code, [*nesting, inner]))


def _nested_schema(code: FileCode, owner: TypeSymbol, field: nodes.Variable) -> str:
    """The class in marshmallow's `fields.List(fields.Nested(TagSchema()))`."""
    code.usages.program.inputs.read_content(owner.module.path)
    nested = (call for call in calls_in(filter(None, [field.value])) if last_name(call) == "Nested" and call.arguments)
    return next((name_in(call.arguments[0]) for call in nested), "")


def _classes_in(value: Type | None) -> list[TypeSymbol]:
    parts = [value]
    for part in parts:
        parts += part.arguments if part else ()
    heads = (part.head for part in parts if part)
    return [head for head in heads if type(head) is TypeSymbol and head.module.path and head.node.kind != "enum"]


def _mapstruct(code: FileCode) -> Iterator[Access]:
    """What a `@Mapping` names."""
    for method in code.bodies:
        if not isinstance(method, FunctionSymbol):
            continue
        paths, parameters = list(_sources(method)), method.node.parameters
        for parameter in parameters if paths else ():
            own = [path[1:] for path in paths if path[0] == parameter.name]
            own += [path for path in paths if path[0] != parameter.name and len(parameters) == 1]
            subjects = tuple(code.subjects.of_type(code.usages.names.resolve(parameter.type, method)))
            yield Access(method.id, method.node.line, "copy", "", subjects, tuple(map(_without_key, own)))


def _sources(method: FunctionSymbol) -> Iterator[tuple[str, ...]]:
    for mapping in calls_in(method.node.annotations):
        if source := text(option(mapping, "source")):
            yield tuple(source.split("."))
        for start, getters in _GETTERS.findall(text(option(mapping, "expression"))):
            yield start, *(name[0].lower() + name[1:] for name in re.findall(r"\.get(\w+)", getters))


def _without_key(path: tuple[str, ...]) -> tuple[str, ...]:
    """A lazy reference knows its key without being loaded."""
    return path[:-2] if path[1:] and path[-1] in ("id", f"{path[-2]}Id") else path
