"""Types as any of the languages write them, parsed into one structure. No name is resolved here."""

import re
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

ARRAY = "[]"
MAP = "map"
TUPLE = "()"
UNION = "|"
INTERSECTION = "&"
FUNCTION = "->"
"""Its arguments are the parameters, then the result."""
RECEIVER_FUNCTION = ".->"
"""The same, with the receiver first: Kotlin's `A.(B) -> C`."""
RECORD = "{}"
"""Each argument is named for a field, and holds that field's type."""
QUOTED = '"'
TYPE_OF = "typeof"
MEMBER = "."
"""The type of a member, as in `A<B>["c"]`. Its arguments are the owner and the quoted name."""


class TypeRef(NamedTuple):
    name: str
    """Dotted as written, one of the constants above, or empty where it is not understood."""
    arguments: tuple["TypeRef", ...] = ()


class _Group(NamedTuple):
    bracket: str
    items: list["_Item"]


_Item = str | _Group
_UNKNOWN = TypeRef("")
_MAX_LENGTH = 4000
_MAX_DEPTH = 24
_TOKEN = re.compile(r"""/\*.*?\*/|\.\.\.|=>|->|<-|"[^"]*"|'[^']*'|[\w$]+(?:\.[\w$]+)*|\S""")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_PREFIXES = ("*", "~", "<-", "out", "in", "readonly", "suspend", "?", "extends", "super")


@lru_cache(maxsize=20_000)
def parse_type(written: str) -> TypeRef:
    if written.isidentifier():
        return TypeRef(written)
    if len(written) > _MAX_LENGTH:
        return _UNKNOWN
    stack = [_Group("", [])]
    for token in _TOKEN.findall(written):
        if token in _CLOSERS:
            stack.append(_Group(token, []))
            stack[-2].items.append(stack[-1])
        elif token == _CLOSERS.get(stack[-1].bracket):
            stack.pop()
        elif not token.startswith("/*"):
            stack[-1].items.append(token)
    return _parse(stack[0].items, _MAX_DEPTH)


def _parse(items: list[_Item], depth: int) -> TypeRef:
    if not depth:
        return _UNKNOWN
    depth -= 1
    while len(items) > 1 and items[0] in _PREFIXES:
        items = items[1:]
    if "extends" in items:  # a conditional type, which is one of its branches
        branches = (part[part.index("?") + 1 :] if "?" in part else part for part in _split(items, ":"))
        return TypeRef(UNION, tuple(_parse(branch, depth) for branch in branches if "extends" not in branch))
    for arrow in ("=>", "->"):
        if arrow in items:
            at = items.index(arrow)
            return _function(items[:at], _parse(items[at + 1 :], depth), depth)
    for operator in (UNION, INTERSECTION):
        if operator in items:
            return TypeRef(operator, tuple(_parse(part, depth) for part in _split(items, operator)))
    match items:
        case ["func", _Group("(") as parameters, *result]:
            return _function([parameters], _parse(result, depth), depth)
        case ["map", _Group("[", key), *value] if value:
            return TypeRef(MAP, (_parse(key, depth), _parse(value, depth)))
        case [_Group("["), *element] if element and not _is_suffix(element):
            return TypeRef(ARRAY, (_parse(element, depth),))
        case ["chan", *element] if element:
            return TypeRef("chan", (_parse(element, depth),))
        case ["...", *element] | [*element, "..." | _Group("[", [])] if element:
            return TypeRef(ARRAY, (_parse(element, depth),))
        case [*inner, "?" | "!"]:
            return _parse(inner, depth)
        case ["typeof", str(name)]:
            return TypeRef(TYPE_OF, (TypeRef(name),))
        case [str(text)] if text[0] in "\"'":
            return TypeRef(QUOTED, (parse_type(text[1:-1]),))
        case [str(name)] if name[0].isalpha() or name[0] in "_$":
            return TypeRef(name)
        case [str(name), _Group("<" | "[", arguments)]:
            return TypeRef(name, tuple(_parse(part, depth) for part in _split(arguments, ",")))
        case [_, _, *_, _Group("[", [str(key)])] | [_Group("("), _Group("[", [str(key)])] if key[0] in "\"'":
            return TypeRef(MEMBER, (_parse(items[:-1], depth), _parse([key], depth)))
        case [_Group("(" | "[" as bracket, inner)]:
            listed = _parameters(inner, depth)
            return listed[0] if bracket == "(" and len(listed) == 1 else TypeRef(TUPLE, listed)
        case [_Group("{", members)]:
            return _record(members, depth)
    return _UNKNOWN


def _is_suffix(items: list[_Item]) -> bool:
    """Tells TypeScript's `[A, B][]` from Go's `[][]A`."""
    return all(item == _Group("[", []) for item in items)


def _function(head: list[_Item], result: TypeRef, depth: int) -> TypeRef:
    match head:
        case [*receiver, ".", _Group("(", parameters)]:
            return TypeRef(RECEIVER_FUNCTION, (_parse(receiver, depth), *_parameters(parameters, depth), result))
        case ["new" | "abstract", *_]:
            return TypeRef("new", (result,))
        case [*_, _Group("(", parameters)]:
            return TypeRef(FUNCTION, (*_parameters(parameters, depth), result))
    return _UNKNOWN


def _parameters(items: list[_Item], depth: int) -> tuple[TypeRef, ...]:
    """Without their names: `a: A`, `a A`, and `a, b A`."""
    found: list[TypeRef] = []
    shared = None
    for part in reversed(_split(items, ",")):
        if ":" in part:
            found.append(_parse(part[part.index(":") + 1 :], depth))
        elif (whole := _parse(part, depth)) == _UNKNOWN and len(part) > 1:
            found.append(shared := _parse(part[1:], depth))
        else:
            found.append(shared or whole)
    return tuple(reversed(found))


def _record(items: list[_Item], depth: int) -> TypeRef:
    """Members may be separated by nothing but a line break, so each starts at the name before its colon."""
    colons = [at for at, item in enumerate(items) if item == ":"]
    starts = [at - 2 if items[at - 1] == "?" or _is_group(items[at - 1], "(") else at - 1 for at in colons]
    fields = []
    for start, colon, end in zip(starts, colons, [*starts[1:], len(items)], strict=False):
        value = _parse([item for item in items[colon + 1 : end] if item not in (",", ";", "readonly")], depth)
        name = items[max(start, 0)]
        if _is_group(items[colon - 1], "("):
            value = _function(items[colon - 1 : colon], value, depth)
        if _is_group(name, "["):
            return TypeRef(MAP, (_UNKNOWN, value))
        if isinstance(name, str):
            fields.append(TypeRef(name, (value,)))
    return TypeRef(RECORD, tuple(fields))


def _is_group(item: _Item, bracket: str) -> bool:
    return isinstance(item, _Group) and item.bracket == bracket


def _split(items: list[_Item], separator: str) -> list[list[_Item]]:
    return [list(part) for is_separator, part in groupby(items, lambda item: item == separator) if not is_separator]
