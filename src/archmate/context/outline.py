"""The types and functions of a file, flattened."""

from collections.abc import Iterator

from archmate.syntax.nodes import Declarations, Function, Type
from archmate.syntax.type_refs import parse_type


def declared_in(owner: Declarations | Type, prefix: str = "") -> Iterator[tuple[str, Type | Function]]:
    """Each with its dotted name. A Go method or a Kotlin extension is named after its receiver."""
    for type_ in owner.types:
        yield prefix + type_.name, type_
        yield from declared_in(type_, f"{prefix}{type_.name}.")
    for function in owner.functions:
        receiver = f"{parse_type(function.receiver.type).name}." if function.receiver else ""
        yield (prefix or receiver) + function.name, function
