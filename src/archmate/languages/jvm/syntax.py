"""What the two translations into the neutral syntax share."""

import re

from tree_sitter import Node

from archmate.syntax.nodes import Attribute, Concatenation, Constant, Expression, Name, Opaque
from archmate.syntax.parsing import text_of

_ESCAPE = re.compile(r"\\(?:u+([0-9a-fA-F]{4})|(.))", re.DOTALL)
_ANNOTATION = re.compile(r"@[\w.]++(?:\([^()]*+\))? ")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "s": " ", "\n": ""}
_LARGEST_INTEGER = 2**63


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra or child.is_error] if node else []


def child_of(node: Node | None, *kinds: str) -> Node | None:
    return next((child for child in node.children if child.type in kinds), None) if node else None


def written(node: Node | None) -> str:
    """A type, on one line and without annotations."""
    text = " ".join(text_of(node).split())
    return _ANNOTATION.sub("", text).replace("< ", "<").replace(" >", ">") if " " in text else text


def named(type_name: str) -> Expression:
    """`a.B<C>` as the expression `a.B`."""
    if type_name.isidentifier():
        return Name(type_name)
    head, *members = type_name.partition("<")[0].replace(" ", "").split(".")
    expression: Expression = Name(head)
    for member in members:
        expression = Attribute(expression, member)
    return expression


def unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else _ESCAPED.get(found[2], found[2]), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins escaped surrogate pairs


def number(node: Node) -> Expression:
    digits = text_of(node).lower().replace("_", "").rstrip("lu")
    try:
        if "float" in node.type:
            return Constant(float(digits.rstrip("fd")))
        value = int(digits, 8 if digits[:1] == "0" and digits.isdigit() else 0)
    except ValueError:
        return Opaque()
    return Constant(value) if value < _LARGEST_INTEGER else Opaque()


def negated(value: Expression) -> Expression:
    if isinstance(value, Constant) and isinstance(value.value, int | float):
        return Constant(-value.value)
    return Opaque([value])


def addends(node: Node) -> list[Node]:
    """The operands of `a + b + c`, or just the node. A long sum is too deep to follow by recursion."""
    found = []
    while node.type == "binary_expression" and text_of(node.child_by_field_name("operator")) == "+":
        node, *_, right = parts(node)
        found.append(right)
    return [node, *reversed(found)]


def assigned(operator: str, target: Expression, value: Expression) -> Expression:
    """The target's new value."""
    if operator == "=":
        return value
    return Concatenation([target, value]) if operator == "+=" else Opaque([target, value])
