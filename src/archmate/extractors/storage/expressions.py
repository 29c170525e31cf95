"""Helpers for reading annotations, arguments and written types."""

import re
from collections.abc import Iterator

from archmate.syntax.nodes import (
    Attribute,
    Call,
    Constant,
    Expression,
    Function,
    Items,
    Name,
    Record,
    Return,
    Type,
    Variable,
)
from archmate.syntax.type_refs import ARRAY, MAP, RECORD, TypeRef, parse_type

_COLLECTION = re.compile(
    r"\w*(?:List|Set|Map|Collection)|list|set|frozenset|tuple|dict|Array|ReadonlyArray|Iterable|Sequence"
    r"|WriteOnlyMapped|DynamicMapped"
)


def name_in(value: Expression | None) -> str:
    """The name in `a.b`, `a.b(...)` or `"a.b"`, or nothing."""
    match value:
        case Name(name) | Constant(str(name)):
            return name
        case Attribute(owner, name):
            return f"{name_in(owner)}.{name}"
        case Call(callee):
            return name_in(callee)
    return ""


def name_returned(value: Expression) -> str:
    """The name in `() => User`, `user => user.posts` or `"User"`."""
    match value:
        case Function(body=[*_, Return(result)]):
            return name_in(result)
    return name_in(value)


def last_name(value: Expression | None) -> str:
    return name_in(value).rpartition(".")[2]


def annotation(owner: Type | Variable | Function, *names: str) -> Call | None:
    return next((call for call in owner.annotations if last_name(call) in names), None)


def option(call: Call | None, *names: str) -> Expression | None:
    """A keyword argument, or an entry of an options object."""
    if call is None:
        return None
    tables = [call.keywords, *(given.entries for given in call.arguments if isinstance(given, Record))]
    return next((table[name] for name in names for table in tables if name in table), None)


def argument(call: Call | None, *names: str) -> Expression | None:
    """The option of one of these names, else the first argument."""
    return option(call, *names) or (call.arguments[0] if call and call.arguments else None)


def text(value: Expression | None) -> str:
    return value.value if isinstance(value, Constant) and isinstance(value.value, str) else ""


def is_true(value: Expression | None) -> bool:
    return value == Constant(True)


def type_names(written: str) -> list[str]:
    """`Map<String, shop.Order>` has three."""
    return [part.name for part in _parts(parse_type(written)) if part.name[:1].isidentifier() and part.name != MAP]


def is_collection(written: str) -> bool:
    return any(
        part.name in (ARRAY, MAP) or (part.arguments and _COLLECTION.fullmatch(part.name.rpartition(".")[2]))
        for part in _parts(parse_type(written))
    )


def texts(value: Expression | None) -> list[str]:
    """The names or strings in `a`, `{a, b}` or `"a, b"`."""
    listed = value.items if isinstance(value, Items) else [value] if value else []
    return [word.strip() for item in listed for word in (text(item) or last_name(item)).split(",")]


def _parts(ref: TypeRef) -> Iterator[TypeRef]:
    yield ref
    for inner in () if ref.name == RECORD else ref.arguments:
        yield from _parts(inner)
