"""Mongoose schemas that `new Schema({...})` builds."""

import posixpath
from collections.abc import Iterator

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.expressions import last_name, name_in, option, text
from archmate.extractors.storage.model import Field, Link
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, walk


def read(classes: Classes) -> list[Draft]:
    return list(_drafts(classes.path, [*classes.code.statements, *classes.code.functions]))


def _drafts(path: str, code: list[d.Statement]) -> Iterator[Draft]:
    variables = {name_in(node.target): node.value for node in walk(code) if isinstance(node, d.Assignment)}
    variables.pop("", None)  # what is assigned to an index has no name
    schemas = {call.line: call for call in calls_in(code) if last_name(call) == "Schema" and call.arguments}
    models = {}
    for call in calls_in(code):
        if last_name(call) in ("model", "discriminator") and call.arguments[1:]:
            given = variables.get(name_in(call.arguments[1]), call.arguments[1])
            if isinstance(given, d.Call) and (
                name := text(variables.get(name_in(call.arguments[0]), call.arguments[0]))
            ):
                models[given.line] = name, "".join(map(text, call.arguments[2:3]))
    bound = {value.line: name for name, value in variables.items() if isinstance(value, d.Call) and name != "default"}
    stem = posixpath.basename(path).partition(".")[0]
    names = {line: models[line][0] if line in models else _name(bound.get(line, "")) or _name(stem) for line in schemas}
    parts = {bound[line]: names[line] for line in schemas if line in bound}
    for line, schema in schemas.items():
        shape = variables.get(name_in(schema.arguments[0]), schema.arguments[0])
        if isinstance(shape, d.Record) and (line in models or line in bound or len(schemas) == 1):
            written = {name: entry for name, entry in shape.entries.items() if not isinstance(entry, d.Spread)}
            fields = [Field(name, _type(entry, parts), name == "_id") for name, entry in written.items()]
            links = [link for name, entry in written.items() for link in _references(name, entry)]
            links += _virtuals(code, bound.get(line, ""))
            options = d.Call(schema.callee, schema.arguments[1:])
            table = models.get(line, ("", ""))[1] or text(option(options, "collection"))
            origin = Class(path, d.Type(names[line], "class", line, line))
            yield Draft(
                origin, "Mongoose", fields, links, "value" if models and line not in models else "entity", table
            )


def _virtuals(code: list[d.Statement], schema: str) -> Iterator[Link]:
    for call in calls_in(code):
        if name_in(call) == f"{schema}.virtual" and (target := last_name(option(call, "ref"))):
            yield Link(text(call.arguments[0]), target, "one-to-many", text(option(call, "foreignField")), owns=False)


def _name(variable: str) -> str:
    name = variable.rpartition(".")[2].removesuffix("Schema").removesuffix("schema").strip("_")
    return name[:1].upper() + name[1:]


def _type(written: d.Expression, parts: dict[str, str]) -> str:
    match written:
        case d.Items(items):
            return f"{_type(items[0], parts) if items else 'Mixed'}[]"
        case d.Record(entries):
            return _type(entries["type"], parts) if _has_options(written) else "Object"
    return parts.get(name_in(written)) or last_name(written)


def _has_options(record: d.Record) -> bool:
    """A nested object can have a field that is called `type`."""
    return "type" in record.entries and not isinstance(record.entries["type"], d.Record)


def _references(path: str, written: d.Expression, *, is_many: bool = False) -> Iterator[Link]:
    match written:
        case d.Items([item, *_]):
            yield from _references(path, item, is_many=True)
        case d.Record(entries) if _has_options(written):
            if target := last_name(entries.get("ref")):
                is_many = is_many or isinstance(entries["type"], d.Items)
                yield Link(path, target, "many-to-many" if is_many else "many-to-one")
            else:
                yield from _references(path, entries["type"], is_many=is_many)
        case d.Record(entries):
            for name, inner in entries.items():
                yield from _references(f"{path}.{name}", inner, is_many=is_many)
