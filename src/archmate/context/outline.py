"""The types and functions of a file, flattened."""

import re
from collections.abc import Iterator

from archmate.syntax.nodes import Declarations, Function, Type


def declared_in(owner: Declarations | Type, prefix: str = "") -> Iterator[tuple[str, Type | Function]]:
    """Each with its dotted name. A Go method or a Kotlin extension is named after its receiver."""
    for type_ in owner.types:
        yield prefix + type_.name, type_
        yield from declared_in(type_, f"{prefix}{type_.name}.")
    for function in owner.functions:
        receiver = f"{plain_type(function.receiver.type)}." if function.receiver else ""
        yield (prefix or receiver) + function.name, function


def plain_type(written: str) -> str:
    """`*store.Orders`, `Orders<T>?` and `Optional["Orders"]` without what surrounds the name."""
    found = re.search(r"\w[\w.]*", re.sub(r"^(?:Optional|Annotated)\[|^Promise<", "", written))
    return found[0] if found else ""
