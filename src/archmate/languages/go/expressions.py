"""Go's expressions and statements in the neutral syntax."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from archmate.syntax.nodes import (
    Assignment,
    Attribute,
    Call,
    Cast,
    Concatenation,
    Constant,
    Element,
    Expression,
    Function,
    Index,
    Items,
    Loop,
    Name,
    Opaque,
    Record,
    Return,
    Slice,
    Spread,
    Statement,
    TypeTest,
    Variable,
)
from archmate.syntax.parsing import end_line_of, line_of, text_of

_BRANCHES = frozenset(
    {"block", "statement_list", "if_statement", "for_clause", "labeled_statement", "expression_statement", "ERROR"}
    | {"expression_switch_statement", "select_statement", "go_statement", "defer_statement"}
    | {"expression_case", "default_case", "communication_case", "expression_list"}
    | {"var_declaration", "var_spec_list", "const_declaration"}
)
_NO_EFFECT = frozenset(
    {"comment", "type_declaration", "break_statement", "continue_statement", "goto_statement", "label_name"}
    | {"fallthrough_statement", "empty_statement", "inc_statement", "dec_statement"}
)
_STATEMENTS = frozenset(
    {"var_spec", "const_spec", "short_var_declaration", "assignment_statement", "type_switch_statement"}
    | {"receive_statement", "return_statement", "for_statement"}
)
_SWITCHED = "(switched)"
_NAMES = frozenset({"identifier", "type_identifier", "package_identifier"})
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", '"': '"', "\\": "\\"}


def parts_of(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra] if node else []


def type_text(node: Node | None) -> str:
    """An anonymous struct is written as a record, since its fields would run together on one line."""
    if node is None:
        return ""
    if node.type == "struct_type":
        members = parts_of(node.named_child(0))
        fields = [
            (name, type_text(member.child_by_field_name("type"))) for member in members for name in names_of(member)
        ]
        return "{" + "; ".join(f"{text_of(name)}: {written}" for name, written in fields) + "}"
    text = text_of(node)
    if "struct" in text and node.type in ("slice_type", "pointer_type", "map_type"):
        element = node.named_children[-1]
        return text.removesuffix(text_of(element)) + type_text(element)
    return " ".join(text.split())


def names_of(node: Node) -> list[Node]:
    return [name for name in node.children_by_field_name("name") if name.is_named]


def type_parameters(node: Node) -> tuple[list[str], dict[str, str]]:
    if not (listed := parts_of(node.child_by_field_name("type_parameters"))):
        return [], {}
    bounds = {
        text_of(name): type_text(group.child_by_field_name("type")) for group in listed for name in names_of(group)
    }
    return list(bounds), bounds


def function(node: Node) -> Function:
    field = node.child_by_field_name
    parameters, bounds = type_parameters(node)
    return Function(
        text_of(field("name")),
        line_of(field("name") or node),
        end_line_of(node),
        _parameters(field("parameters")),
        type_text(field("result")),
        receiver=next(iter(_parameters(field("receiver"))), None),
        body=[*_named_results(field("result")), *statements(field("body"))],
        type_parameters=parameters,
        bounds=bounds,
    )


def _named_results(node: Node | None) -> list[Statement]:
    results = _parameters(node) if node and node.type == "parameter_list" else []
    return [TypeTest([], result.type, result.name) for result in results if result.name]


def _parameters(node: Node | None) -> list[Variable]:
    parameters = []
    for child in parts_of(node):
        dots = "..." if child.type == "variadic_parameter_declaration" else ""
        written = dots + type_text(child.child_by_field_name("type"))
        parameters += [Variable(name, line_of(child), written) for name in list(map(text_of, names_of(child))) or [""]]
    return parameters


def statements(node: Node | None) -> Iterator[Statement]:
    pending = [node] if node else []
    while pending:
        node = pending.pop()
        if (kind := node.type) in _BRANCHES:
            pending += node.named_children[::-1]
        elif kind in _STATEMENTS:
            yield from _statement(node, kind)
        elif kind not in _NO_EFFECT and type(alone := expression(node)) not in (Constant, Name):
            yield alone


def _statement(node: Node, kind: str) -> Iterator[Statement]:
    field = node.child_by_field_name
    if kind in ("var_spec", "const_spec"):
        yield from _assignments(names_of(node), field("value"), type_text(field("type")), declares=True)
    elif kind in ("short_var_declaration", "assignment_statement"):
        operator = text_of(field("operator"))
        for assignment in _assignments(parts_of(field("left")), field("right"), "", declares=not operator):
            if len(operator) > 1:
                assignment.value = (Concatenation if operator == "+=" else Opaque)(
                    [assignment.target, assignment.value]
                )
            yield assignment
    elif kind == "type_switch_statement":
        yield from _type_switch(node)
    elif kind == "receive_statement":
        left = parts_of(field("left"))
        yield (
            Assignment(expression(left[0]), expression(field("right")), declares=True)
            if left
            else expression(field("right"))
        )
    elif kind == "return_statement":
        yield from _return([expression(value) for listed in parts_of(node) for value in parts_of(listed)])
    else:
        yield from _loop(node)


def _type_switch(node: Node) -> Iterator[Statement]:
    field = node.child_by_field_name
    value, alias = expression(field("value")), text_of(field("alias"))
    yield from statements(field("initializer"))
    yield Assignment(Name(_SWITCHED), value, declares=True)
    for case in parts_of(node):
        if case.type in ("type_case", "default_case"):
            types = case.children_by_field_name("type")
            if alias:
                is_exact = len(types) == 1
                yield (
                    TypeTest([], type_text(types[0]), alias)
                    if is_exact
                    else Assignment(Name(alias), Name(_SWITCHED), declares=True)
                )
            for child in case.named_children:
                yield from () if child in types else statements(child)


def _assignments(targets: list[Node], listed: Node | None, written: str, declares: bool) -> Iterator[Assignment]:
    """In `a, err := f()`, the call is the value of the first name."""
    values = [expression(value) for value in parts_of(listed)]
    values += [Element([], position) if listed else Opaque() for position in range(len(values), len(targets))]
    for target, value in zip(targets, values, strict=False):
        yield Assignment(expression(target), value, written, declares)


def _return(values: list[Expression]) -> Iterator[Statement]:
    """To match assignments, the first result is the value. The others stand before it."""
    yield from (value for value in values[1:] if type(value) not in (Constant, Name))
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
    if (kind := node.type) in _NAMES:
        return Name(text_of(node))
    if read := _READERS.get(kind):
        return read(node)
    return Opaque([expression(child) for child in parts_of(node)])


def _first(node: Node) -> Expression:
    return expression(_first_part(node))


def _first_part(node: Node | None) -> Node | None:
    for child in node.named_children if node else ():
        if not child.is_extra:
            return child
    return None


def _selection(owner: str, member: str) -> Callable[[Node], Expression]:
    return lambda node: Attribute(
        expression(node.child_by_field_name(owner)), text_of(node.child_by_field_name(member))
    )


def _call(node: Node) -> Call:
    field = node.child_by_field_name
    callee, listed, types = field("function"), field("arguments"), parts_of(field("type_arguments"))
    kind = callee.type if callee else ""
    if callee and kind == "index_expression":  # the grammar cannot tell f[T]() from fs[i]()
        index = callee.child_by_field_name("index")
        if index and text_of(index).rpartition(".")[2][:1].isupper():
            callee, types = callee.child_by_field_name("operand"), [index]
    given = parts_of(listed)
    if given and kind != "selector_expression" and text_of(callee) in ("make", "new"):
        types, given = given[:1], given[1:]
    return Call(
        expression(callee), list(map(expression, given)), {}, line_of(listed or node), list(map(type_text, types))
    )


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
        if type(key) is Constant:
            entries[str(key.value)] = value
        elif kind == "map_type":
            entries[f"...{len(entries)}"] = Spread(Items([key, value]))
        elif isinstance(key, Name):
            entries[key.id] = value
        else:
            values.append(value)
    if kind == "map_type":
        return Record(entries, type_text(written))
    if kind.endswith(("slice_type", "array_type")):
        return Items([*values, *entries.values()], type_text(written))
    line = line_of(body) if body else 0
    if kind == "struct_type":
        return Cast(Call(Opaque(), values, entries, line), type_text(written))
    return Call(expression(written), values, entries, line, _type_arguments(written))


def _element(written: Node | None, element: Node | None) -> Expression:
    value = _first_part(element)
    return _literal(written, value) if value and value.type == "literal_value" else expression(value)


def string_value(node: Node) -> str:
    text = text_of(node)[1:-1]
    if "\\" not in text or node.type == "raw_string_literal":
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
    operator = text_of(node.child_by_field_name("operator"))
    return operand if operator in ("&", "*") else Index([operand]) if operator == "<-" else Opaque([operand])


def _assertion(node: Node) -> Cast:
    return Cast(_first(node), type_text(node.child_by_field_name("type")))


_READERS: dict[str, Callable[[Node], Expression]] = {
    **dict.fromkeys(("interpreted_string_literal", "raw_string_literal"), lambda node: Constant(string_value(node))),
    **dict.fromkeys(("parenthesized_expression", "generic_type"), _first),
    "type_instantiation_expression": _first,
    "selector_expression": _selection("operand", "field"),
    "qualified_type": _selection("package", "name"),
    "call_expression": _call,
    "type_conversion_expression": _conversion,
    "composite_literal": lambda node: _literal(node.child_by_field_name("type"), node.child_by_field_name("body")),
    "func_literal": function,
    "variadic_argument": lambda node: Spread(_first(node)),
    "binary_expression": _binary,
    "unary_expression": _unary,
    "type_assertion_expression": _assertion,
    "index_expression": lambda node: Index([expression(child) for child in parts_of(node)]),
    "slice_expression": lambda node: Slice([expression(child) for child in parts_of(node)]),
    "int_literal": _integer,
    "float_literal": _float,
    "true": lambda _: Constant(True),
    "false": lambda _: Constant(False),
    "nil": lambda _: Constant(None),
}
