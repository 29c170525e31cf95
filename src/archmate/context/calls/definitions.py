"""The functions and types that a file defines, and the calls that stand in them."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from archmate.context.outline import declared_in
from archmate.syntax.nodes import Assignment, Attribute, Call, Declarations, Function, Name, Node, Record, Type

TOP_LEVEL = "(top level)"


class Definition(NamedTuple):
    file: str
    name: str
    """Dotted, as in `OrderService.cancel`."""
    node: Type | Function

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def owner(self) -> str:
        """The plain name of the type that it belongs to, if any."""
        return self.name.rpartition(".")[0].rpartition(".")[2]

    @property
    def key(self) -> tuple[str, int, str]:
        return self.file, self.node.line, self.name


def definitions_in(file: str, declared: Declarations) -> list[Definition]:
    """Also the functions that top-level code hands out, as in `exports.a = () => {}`, and that code itself."""
    found = [Definition(file, name, node) for name, node in declared_in(declared)]
    lines = {definition.node.line for definition in found}
    for node in nodes_in(declared.statements, into_functions=False):
        for name, value in _bindings(node):
            if isinstance(value, Function) and value.line not in lines:
                found.append(Definition(file, name, value))
    return [*found, Definition(file, TOP_LEVEL, Function(TOP_LEVEL, 1, 1, body=declared.statements))]


def nodes_in(root: object, *, into_functions: bool = True) -> Iterator[Node]:
    pending = [root]
    while pending:
        value = pending.pop()
        if isinstance(value, Node):
            yield value
            if into_functions or not isinstance(value, Function):
                pending += reversed(msgspec.structs.astuple(value))
        elif isinstance(value, list | dict):
            pending += reversed(value.values() if isinstance(value, dict) else value)


def dotted(expression: object) -> str:
    """`a.b.c`, or nothing if it is more than names."""
    if isinstance(expression, Attribute):
        return f"{owner}.{expression.name}" if (owner := dotted(expression.owner)) else ""
    return expression.id if isinstance(expression, Name) else ""


def _bindings(node: Node) -> list[tuple[str, object]]:
    if isinstance(node, Assignment):
        # A wrapper stands for its only argument, as in `const login = catchErrors(() => {})`.
        wraps = isinstance(node.value, Call) and len(node.value.arguments) == 1 and isinstance(node.value.callee, Name)
        value = node.value.arguments[0] if isinstance(node.value, Call) and wraps else node.value
        return [(dotted(node.target).rpartition(".")[2], value)]
    return list(node.entries.items()) if isinstance(node, Record) else []
