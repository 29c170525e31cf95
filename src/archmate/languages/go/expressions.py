"""Go's expressions and statements in the neutral syntax."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from archmate.syntax.nodes import (
    Assignment,
    Attribute,
    Call,
    Concatenation,
    Constant,
    Expression,
    Function,
    Items,
    Loop,
    Name,
    Opaque,
    Record,
    Return,
    Spread,
    Statement,
    Variable,
)
from archmate.syntax.parsing import end_line_of, line_of, text_of

_BRANCHES = frozenset(
    {"block", "statement_list", "if_statement", "for_clause", "labeled_statement", "expression_statement", "ERROR"}
    | {"expression_switch_statement", "type_switch_statement", "select_statement", "go_statement", "defer_statement"}
    | {"expression_case", "type_case", "default_case", "communication_case", "expression_list"}
    | {"var_declaration", "var_spec_list", "const_declaration"}
)
_NO_EFFECT = frozenset(
    {"comment", "type_declaration", "break_statement", "continue_statement", "goto_statement", "label_name"}
    | {"fallthrough_statement", "empty_statement", "inc_statement", "dec_statement"}
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", '"': '"', "\\": "\\"}


def parts_of(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra] if node else []


def type_text(node: Node | None) -> str:
    return " ".join(text_of(node).split())


def names_of(node: Node) -> list[Node]:
    return [name for name in node.children_by_field_name("name") if name.is_named]


def function(node: Node, bodies: bool) -> Function:
    field = node.child_by_field_name
    return Function(
        text_of(field("name")),
        line_of(field("name") or node),
        end_line_of(node),
        _parameters(field("parameters")),
        type_text(field("result")),
        receiver=next(iter(_parameters(field("receiver"))), None),
        body=list(statements(field("body"))) if bodies else [],
    )


def _parameters(node: Node | None) -> list[Variable]:
    parameters = []
    for child in parts_of(node):
        dots = "..." if child.type == "variadic_parameter_declaration" else ""
        written = dots + type_text(child.child_by_field_name("type"))
        parameters += [Variable(name, line_of(child), written) for name in list(map(text_of, names_of(child))) or [""]]
    return parameters


def statements(node: Node | None) -> Iterator[Statement]:
    if node is None or (kind := node.type) in _NO_EFFECT:
        return
    field = node.child_by_field_name
    if kind in _BRANCHES:
        for child in node.named_children:
            yield from statements(child)
    elif kind in ("var_spec", "const_spec"):
        yield from _assignments(names_of(node), field("value"), type_text(field("type")), declares=True)
    elif kind in ("short_var_declaration", "assignment_statement"):
        operator = text_of(field("operator"))
        for one in _assignments(parts_of(field("left")), field("right"), "", declares=not operator):
            if len(operator) > 1:
                one.value = (Concatenation if operator == "+=" else Opaque)([one.target, one.value])
            yield one
    elif kind == "return_statement":
        yield from _return([expression(value) for listed in parts_of(node) for value in parts_of(listed)])
    elif kind == "for_statement":
        yield from _loop(node)
    elif not isinstance(alone := expression(node), Constant | Name):
        yield alone


def _assignments(targets: list[Node], listed: Node | None, written: str, declares: bool) -> Iterator[Assignment]:
    """In `a, err := f()`, the call is the value of the first name."""
    values = [expression(value) for value in parts_of(listed)]
    values += [Opaque() for _ in targets[len(values) :]]
    for target, value in zip(targets, values, strict=False):
        yield Assignment(expression(target), value, written, declares)


def _return(values: list[Expression]) -> Iterator[Statement]:
    """To match assignments, the first result is the value. The others stand before it."""
    yield from (value for value in values[1:] if not isinstance(value, Constant | Name))
    yield Return(values[0] if values else Constant(None))


def _loop(node: Node) -> Iterator[Statement]:
    clause = next((child for child in node.named_children if child.type == "range_clause"), None)
    if clause is None:
        for child in node.named_children:
            yield from statements(child)
        return
    names = parts_of(clause.child_by_field_name("left"))
    over, body = expression(clause.child_by_field_name("right")), list(statements(node.child_by_field_name("body")))
    key, variable, *_ = [*map(text_of, names), "_", "_"]
    yield Loop(variable, over, body, key.strip("_") and key)


def expression(node: Node | None) -> Expression:
    if node is None:
        return Opaque()
    if read := _READERS.get(node.type):
        return read(node)
    return Opaque([expression(child) for child in parts_of(node)])


def _first(node: Node) -> Expression:
    return expression(next(iter(parts_of(node)), None))


def _selection(owner: str, member: str) -> Callable[[Node], Expression]:
    return lambda node: Attribute(
        expression(node.child_by_field_name(owner)), text_of(node.child_by_field_name(member))
    )


def _call(node: Node) -> Call:
    field = node.child_by_field_name
    callee, listed, types = field("function"), field("arguments"), parts_of(field("type_arguments"))
    if callee and callee.type == "index_expression":  # the grammar cannot tell f[T]() from fs[i]()
        index = callee.child_by_field_name("index")
        if index and text_of(index).rpartition(".")[2][:1].isupper():
            callee, types = callee.child_by_field_name("operand"), [index]
    arguments = [expression(child) for child in parts_of(listed)]
    return Call(expression(callee), arguments, {}, line_of(listed or node), list(map(type_text, types)))


def _conversion(node: Node) -> Expression:
    target, operand = node.child_by_field_name("type"), expression(node.child_by_field_name("operand"))
    if target and target.type == "generic_type":  # more often a generic function than a generic type
        return Call(expression(target), [operand], {}, line_of(node), _type_arguments(target))
    return operand


def _type_arguments(node: Node | None) -> list[str]:
    return list(map(type_text, parts_of(node.child_by_field_name("type_arguments")))) if node else []


def _literal(written: Node | None, body: Node | None) -> Expression:
    """A composite literal. Inside a slice or map, it may leave its type out."""
    if written and written.type == "pointer_type":
        written = written.named_child(0)
    kind = written.type if written else ""
    inner = written and (written.child_by_field_name("element") or written.child_by_field_name("value"))
    values, entries = [], {}
    for element in parts_of(body):
        if element.type != "keyed_element":
            values.append(_element(inner, element))
            continue
        key = _element(None, element.child_by_field_name("key"))
        value = _element(inner, element.child_by_field_name("value"))
        if isinstance(key, Constant):
            entries[str(key.value)] = value
        elif kind == "map_type":
            entries[f"...{len(entries)}"] = Spread(Items([key, value]))
        elif isinstance(key, Name):
            entries[key.id] = value
        else:
            values.append(value)
    if kind == "map_type":
        return Record(entries)
    if kind.endswith(("slice_type", "array_type")):
        return Items([*values, *entries.values()])
    callee = Opaque() if kind == "struct_type" else expression(written)
    return Call(callee, values, entries, line_of(body) if body else 0, _type_arguments(written))


def _element(written: Node | None, element: Node | None) -> Expression:
    value = next(iter(parts_of(element)), None)
    return _literal(written, value) if value and value.type == "literal_value" else expression(value)


def string_value(node: Node) -> str:
    text = text_of(node)[1:-1]
    if node.type == "raw_string_literal":
        return text
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), text)


def _integer(node: Node) -> Expression:
    text = text_of(node).replace("_", "")
    try:
        value = int(text, 8 if text.startswith("0") and text.isdecimal() else 0)
    except ValueError:
        return Opaque()
    return Constant(value) if value < 2**63 else Opaque()


def _float(node: Node) -> Expression:
    return Opaque() if "x" in text_of(node).lower() else Constant(float(text_of(node).replace("_", "")))


def _binary(node: Node) -> Expression:
    """A chain of one operator, without recursion, as it may be thousands long."""
    operator, operands = text_of(node.child_by_field_name("operator")), []
    left: Node | None = node
    while left and left.type == node.type and text_of(left.child_by_field_name("operator")) == operator:
        operands.append(expression(left.child_by_field_name("right")))
        left = left.child_by_field_name("left")
    return (Concatenation if operator == "+" else Opaque)([expression(left), *reversed(operands)])


def _unary(node: Node) -> Expression:
    operand = expression(node.child_by_field_name("operand"))
    return operand if text_of(node.child_by_field_name("operator")) in ("&", "*") else Opaque([operand])


_READERS: dict[str, Callable[[Node], Expression]] = {
    **dict.fromkeys(("identifier", "type_identifier", "package_identifier"), lambda node: Name(text_of(node))),
    **dict.fromkeys(("interpreted_string_literal", "raw_string_literal"), lambda node: Constant(string_value(node))),
    **dict.fromkeys(("parenthesized_expression", "type_assertion_expression", "generic_type"), _first),
    "type_instantiation_expression": _first,
    "selector_expression": _selection("operand", "field"),
    "qualified_type": _selection("package", "name"),
    "call_expression": _call,
    "type_conversion_expression": _conversion,
    "composite_literal": lambda node: _literal(node.child_by_field_name("type"), node.child_by_field_name("body")),
    "func_literal": lambda node: function(node, bodies=True),
    "variadic_argument": lambda node: Spread(_first(node)),
    "binary_expression": _binary,
    "unary_expression": _unary,
    "int_literal": _integer,
    "float_literal": _float,
    "true": lambda _: Constant(True),
    "false": lambda _: Constant(False),
    "nil": lambda _: Constant(None),
}
