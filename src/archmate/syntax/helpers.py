"""Small questions about the neutral syntax."""

from collections.abc import Iterable, Iterator

from archmate.syntax import nodes as d


def dotted(expression: d.Statement | None) -> str:
    """`a.b.c` for a chain of plain names, else nothing."""
    if isinstance(expression, d.Name):
        return expression.id
    if isinstance(expression, d.Cast):
        return dotted(expression.value)
    if isinstance(expression, d.Attribute) and (owner := dotted(expression.owner)):
        return f"{owner}.{expression.name}"
    return ""


def last_name(expression: d.Statement | None) -> str:
    """`c` for `c`, `a().b.c` and `a.c(...)`."""
    if isinstance(expression, d.Call):
        return last_name(expression.callee)
    if isinstance(expression, d.Cast):
        return last_name(expression.value)
    if isinstance(expression, d.Attribute):
        return expression.name
    return expression.id if isinstance(expression, d.Name) else ""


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
        pending.extend(reversed(_inside(node)))


def calls_in(nodes: Iterable[d.Statement]) -> Iterator[d.Call]:
    return (node for node in walk(nodes) if isinstance(node, d.Call))


def _inside(node: d.Statement) -> list[d.Statement]:
    match node:
        case d.Name() | d.Constant():
            return []
        case d.Call():
            return [node.callee, *node.arguments, *node.keywords.values()]
        case d.Attribute():
            return [node.owner]
        case d.Assignment() | d.Return() | d.Spread() | d.Cast():
            return [node.value]
        case d.Function():
            return node.body
        case d.Loop():
            return [node.over, *node.body]
        case d.Choice():
            return [*node.conditions, *node.options]
        case d.Record():
            return [*node.entries.values()]
        case d.Concatenation(inner) | d.Items(inner) | d.Opaque(inner):
            return [*inner]
    return []
