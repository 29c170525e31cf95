"""The answers to queries in as few tokens as they take, and the schemas of what tools give."""

from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from archmate.analysis.queries.answer import Item
from archmate.functions.registry import Function
from archmate.functions.results import plain

_PAGE_SIZE = 25
_SHORT_TOOLS = ("find", "impact", "depends", "split", "may_import", "where_does_it_belong")
"""The others give a command's whole report, whose schema would cost an agent more than it tells."""
_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}
_TEXT = {"type": "string"}
_ITEM = {
    "type": "object",
    "properties": {
        **dict.fromkeys(("name", "kind", "file", "detail", "of", "path"), _TEXT),
        "line": {"type": "integer"},
        "members": {"type": "array", "items": _TEXT},
    },
    "required": ["name", "kind"],
}


def is_answer(result: type) -> bool:
    return {"headline", "items", "gaps"} <= set(getattr(result, "_fields", ()))


def short_answer(result: Any, page: int) -> dict[str, Any]:
    """One page of each list of items. An item has only the fields that say something, and its path as one line."""
    shown: dict[str, Any] = {}
    totals: dict[str, int] = {}
    for name, value in result._asdict().items():
        if isinstance(value, list) and value and isinstance(value[0], Item):
            is_cut = len(value) > _PAGE_SIZE
            totals |= {name: len(value)} if is_cut else {}
            shown[name] = list(map(_short, value[(page - 1) * _PAGE_SIZE :][:_PAGE_SIZE] if is_cut else value))
        else:
            shown[name] = plain(value)
    if totals:
        shown["paging"] = {"page": page, "pages": -(-max(totals.values()) // _PAGE_SIZE), "totals": totals}
    return shown


def _short(item: Item) -> dict[str, Any]:
    path = " -> ".join(step.name for step in item.path)
    return {name: plain(value) for name, value in (item._asdict() | {"path": path}).items() if value}


def output_schema(function: Function) -> dict[str, Any] | None:
    return _schema(function.result_type) if function.name in _SHORT_TOOLS else None


def _schema(kind: Any) -> dict[str, Any]:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Item:
        return _ITEM
    if kind in _JSON_TYPES:
        return {"type": _JSON_TYPES[kind]}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (Union, UnionType):
        return {"anyOf": list(map(_schema, arguments))}
    if origin:
        return {"type": "array", "items": _schema(arguments[0])}
    if issubclass(kind, str):
        return _TEXT
    properties = {name.removesuffix("_"): _schema(field) for name, field in get_type_hints(kind).items()}
    return {"type": "object", "properties": properties}
