"""The names in a written type, for code that shows or matches them without resolving them."""

from archmate.syntax.type_refs import MAP, QUOTED, RECORD, TUPLE, UNION, parse_type

_STAND_FOR_THE_FIRST = ("Optional", "Promise", "Annotated", QUOTED, TUPLE, UNION, "&")


def plain_name(written: str) -> str:
    """`gin.Engine` for `*gin.Engine`, `Router` for `Router<State> | null` and `Optional[Router]`. Empty for `A[]`."""
    ref = parse_type(written)
    while ref.name in _STAND_FOR_THE_FIRST and ref.arguments and not (ref.name == "Optional" and "<" in written):
        ref = ref.arguments[0]
    return ref.name if ref.name[:1].isidentifier() else ""


def names_in(written: str) -> list[str]:
    """`Page` and `shop.Order` for `Page<{ order: shop.Order }>`."""
    parts = [parse_type(written)]
    for part in parts:
        parts += [field.arguments[0] for field in part.arguments] if part.name == RECORD else part.arguments
    return list(dict.fromkeys(part.name for part in parts if part.name[:1].isidentifier() and part.name != MAP))


def written_arguments(written: str) -> list[str]:
    """`["A", "B<C, D>"]` for `T<A, B<C, D>>` or `T[A, B<C, D>]`, spelled as they are there."""
    parts, depth, start = [], 0, 0
    for index, character in enumerate(written):
        depth += (character in "<[({") - (character in ">])}")
        if (character in "<[" and depth == 1) or (character == "," and depth == 1) or (character in ">]" and not depth):
            if start:
                parts.append(written[start:index].strip())
            start = index + 1
    return parts
