"""The values that a function gives its locals, its loops' variables and its lambdas' parameters."""

from collections.abc import Iterable, Iterator

from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, walk

_GIVES_ITEMS = ("then", "map", "forEach", "flatMap", "ifPresent", "let", "also", "onEach")

Assignments = dict[str, list[tuple[int, nodes.Expression, str]]]
"""By dotted name: the line of the last call before it, the value, and the type as written."""


def assignments_in(body: Iterable[nodes.Statement]) -> Assignments:
    assigned: Assignments = {}
    line = 0
    for node in walk(body):
        if isinstance(node, nodes.Call):
            line = node.line
            for name, value in _callback_parameters(node):
                assigned.setdefault(name, []).append((line, value, ""))
        elif isinstance(node, nodes.Assignment):
            assigned.setdefault(dotted(node.target), []).append((line, node.value, node.type))
        elif isinstance(node, nodes.Loop):
            assigned.setdefault(node.variable, []).append((line, nodes.Spread(node.over), node.type))
        elif isinstance(node, nodes.Comprehension):
            for clause in node.inner[1:]:
                match clause:
                    case nodes.Opaque([nodes.Name(name), over]):
                        assigned.setdefault(name, []).append((line, nodes.Spread(over), ""))
    return assigned


def _callback_parameters(call: nodes.Call) -> Iterator[tuple[str, nodes.Expression]]:
    """What `find().then(row => ...)` and `find((error, row) => ...)` give their lambdas."""
    callback = call.arguments[-1] if call.arguments else None
    if isinstance(callback, nodes.Function) and isinstance(call.callee, nodes.Attribute):
        names = [parameter.name for parameter in callback.parameters if not parameter.type]
        names += ["it"] * ("trailing" in callback.modifiers and not callback.parameters)
        if call.callee.name in _GIVES_ITEMS and names:
            yield names[0], nodes.Spread(call.callee.owner)
        elif names[1:] and names[0] in ("err", "error"):
            yield names[1], nodes.Call(call.callee)
