"""Small questions about the neutral syntax."""

from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import Any

from archmate.syntax import nodes as d


def dotted(expression: d.Statement | None) -> str:
    """`a.b.c` for a chain of plain names, else nothing."""
    if type(expression) is d.Name:
        return expression.id
    if type(expression) is d.Attribute or type(expression) is d.Reference:
        owner = dotted(expression.owner)
        return owner and f"{owner}.{expression.name}"
    return dotted(expression.value) if type(expression) is d.Cast else ""


def last_name(expression: d.Statement | None) -> str:
    """`c` for `c`, `a().b.c` and `a.c(...)`."""
    if type(expression) is d.Name:
        return expression.id
    if type(expression) is d.Attribute or type(expression) is d.Reference:
        return expression.name
    if type(expression) is d.Call:
        return last_name(expression.callee)
    return last_name(expression.value) if type(expression) is d.Cast else ""


def root_name(node: d.Statement | None) -> str:
    """`a` for `a.b().c` and for `a.b = c`."""
    match node:
        case d.Assignment(inner) | d.Call(inner) | d.Attribute(inner) | d.Cast(inner):
            return root_name(inner)
    return node.id if isinstance(node, d.Name) else ""


def walk(nodes: Iterable[d.Statement]) -> Iterator[d.Statement]:
    """These nodes and all that is inside them, lambdas included, outermost first."""
    pending = list(nodes)[::-1]
    while pending:
        node = pending.pop()
        yield node
        if inside := _INSIDE.get(type(node)):
            pending += inside(node)[::-1]


def calls_in(nodes: Iterable[d.Statement]) -> Iterator[d.Call]:
    return (node for node in walk(nodes) if type(node) is d.Call)


_INSIDE: dict[type, Callable[[Any], list[d.Statement]]] = {
    d.Call: lambda node: [node.callee, *node.arguments, *node.keywords.values()],
    d.Function: attrgetter("body"),
    d.Loop: lambda node: [node.over, *node.body],
    d.Choice: lambda node: [*node.conditions, *node.options],
    d.Record: lambda node: [*node.entries.values()],
    d.Concatenation: attrgetter("parts"),
    d.Items: attrgetter("items"),
    **dict.fromkeys((d.Attribute, d.Reference), lambda node: [node.owner]),
    **dict.fromkeys((d.Assignment, d.Return, d.Spread, d.Cast), lambda node: [node.value]),
    **dict.fromkeys((d.Opaque, *d.Opaque.__subclasses__()), attrgetter("inner")),
}
