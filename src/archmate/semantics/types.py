"""Resolved types. None stands for one that is not known."""

from collections.abc import Iterable, Mapping

import msgspec

from archmate.languages.traits import CLASS, NULL, SELF
from archmate.semantics.symbols import Symbol, TypeParameter
from archmate.syntax.type_refs import UNION

FOREIGN = "foreign"
"""What a library gave, where its signature is not known. The argument is the value that the chain started from."""
MAX_SIZE = 60
"""Of a type, in all its parts. Generic code can double a type at each step."""


class Type(msgspec.Struct, frozen=True, gc=False):
    head: "Symbol | TypeParameter | str"
    """A type of the repository or of a language's `library` file, a type parameter, or a string.

    A string is a library's name as imported, or a constant here, in `languages.traits` or in `syntax.type_refs`.
    The head of a function or a module that is used as a value is its symbol.
    """
    arguments: "tuple[Type | None, ...]" = ()


Bindings = dict[TypeParameter | str, Type | None]
"""For type parameters, and for `SELF`."""


def class_of(instance: Type | None) -> Type:
    return Type(CLASS, (instance,))


def foreign(source: Type) -> Type:
    return source if source.head == FOREIGN else Type(FOREIGN, (source,))


def origin(value: Type | None) -> Type | None:
    """The type itself, that of a class's instances, or that which a chain of library calls started from."""
    while value and value.head in (FOREIGN, CLASS) and value.arguments:
        value = value.arguments[0]
    return value


def name_of(value: Type | None) -> str:
    """Of its origin: the plain name of a type of the repository, or a library's as imported. Empty if unknown."""
    source = origin(value)
    return "" if source is None else source.head if isinstance(source.head, str) else source.head.name


def union(options: Iterable[Type | None]) -> Type | None:
    """Without what is unknown or null."""
    known: dict[Type, None] = {}
    for option in options:
        for part in option.arguments if option and option.head == UNION else (option,):
            if part and part.head != NULL:
                known[part] = None
    return bounded(Type(UNION, tuple(known)[: MAX_SIZE // 2])) if len(known) > 1 else next(iter(known), None)


def is_generic(value: Type | None) -> bool:
    if value is None:
        return False
    if type(value.head) is TypeParameter or value.head == SELF:
        return True
    return any(map(is_generic, value.arguments)) if value.arguments else False


def substitute(value: Type | None, bindings: Mapping[TypeParameter | str, Type | None]) -> Type | None:
    if value is None:
        return None
    if value.arguments:
        arguments = [substitute(argument, bindings) for argument in value.arguments]
        return union(arguments) if value.head == UNION else bounded(Type(value.head, tuple(arguments)))
    return bindings.get(value.head) or value  # type: ignore[arg-type]


def bounded(value: Type) -> Type | None:
    """Without its arguments if it is too large."""
    parts: list[Type | None] = [value]
    for part in parts:
        if part and part.arguments:
            parts += part.arguments
            if len(parts) > MAX_SIZE:
                return None if isinstance(value.head, str) else Type(value.head)
    return value
