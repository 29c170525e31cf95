"""Helpers for reading annotations, arguments and type names."""

import re

from archmate.syntax.nodes import (
    Attribute,
    Call,
    Constant,
    Expression,
    Function,
    Name,
    Record,
    Return,
    Type,
    Variable,
)

_COLLECTION = re.compile(
    r"\[\d*\]|\b(?:\w*(?:List|Set|Map|Collection)|list|set|frozenset|tuple|dict|map|Array|ReadonlyArray|Iterable"
    r"|Sequence|WriteOnlyMapped|DynamicMapped)\s*[<\[]"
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
    return re.findall(r"[^\W\d][\w.]*", written)


def is_collection(written: str) -> bool:
    return _COLLECTION.search(written) is not None
