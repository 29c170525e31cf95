"""Python's expressions and statements in the neutral syntax."""

import codecs
import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from archmate.syntax.nodes import (
    Assignment,
    Attribute,
    Binding,
    Call,
    Choice,
    Comprehension,
    Concatenation,
    Constant,
    Element,
    Expression,
    Function,
    Index,
    Items,
    LocalClass,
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
from archmate.syntax.parsing import end_line_of, guarded_until, line_of, text_of
from archmate.syntax.type_refs import MAP, TUPLE

BRANCHES = frozenset(
    {"block", "if_statement", "elif_clause", "else_clause", "while_statement", "try_statement", "except_clause"}
    | {"finally_clause", "with_statement", "with_clause", "match_statement", "case_clause", "ERROR"}
)
SEQUENCES = frozenset({"list", "tuple", "set", "expression_list", "pattern_list", "tuple_pattern", "list_pattern"})
_TUPLES = ("tuple", "expression_list")
_NO_EFFECT = frozenset(
    {"comment", "import_statement", "import_from_statement", "future_import_statement", "pass_statement"}
    | {"break_statement", "continue_statement", "global_statement", "nonlocal_statement", "delete_statement"}
    | {"case_pattern", "line_continuation"}
)


def parts_of(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra] if node else []


def type_text(node: Node | None) -> str:
    """On one line, and without the quotes of a forward reference."""
    text = text_of(node)
    if "\n" in text:
        text = re.sub(r"(?<=[\[(]) |,? (?=[\])])", "", " ".join(re.sub(r"\s#.*", "", text).split()))
    return text[1:-1] if text[:1] in ("'", '"') and text.count(text[0]) == 2 and text[-1] == text[0] else text


def type_parameters(node: Node) -> tuple[list[str], dict[str, str]]:
    listed = [text_of(parameter).partition(":") for parameter in parts_of(node.child_by_field_name("type_parameters"))]
    return [name.strip() for name, _, _ in listed], {name.strip(): bound.strip() for name, _, bound in listed if bound}


def function(node: Node, decorators: list[Call]) -> Function:
    parameters, bounds = type_parameters(node)
    name, field = node.child_by_field_name("name"), node.child_by_field_name
    return Function(
        text_of(name),
        line_of(name or node),
        end_line_of(node),
        _parameters(field("parameters")),
        type_text(field("return_type")),
        decorators,
        ["async"] if text_of(node.child(0)) == "async" else [],
        body=list(statements(field("body"))),
        type_parameters=parameters,
        bounds=bounds,
    )


def undecorated(node: Node) -> tuple[Node, list[Call]]:
    if node.type != "decorated_definition":
        return node, []
    decorators = []
    for child in node.named_children:
        if child.type == "decorator":
            value = _first(child)
            decorators.append(value if isinstance(value, Call) else Call(value, line=line_of(child)))
    return node.child_by_field_name("definition") or node, decorators


def is_fallback(assignment: Node) -> bool:
    """`name = None` under `except`, which would hide what `try` imports or makes."""
    if not re.search(r"=\s*None$", text_of(assignment)):
        return False
    clause: Node | None = assignment  # tree-sitter finds a parent by searching from the root
    for _ in ("statement", "block", "clause"):
        clause = clause and clause.parent
    return bool(clause and clause.type == "except_clause")


def statements(node: Node | None, *, is_local: bool = True) -> Iterator[Statement]:
    if node is None or (kind := node.type) in _NO_EFFECT:
        return
    field = node.child_by_field_name
    if kind in BRANCHES or kind in ("expression_statement", "assert_statement"):
        for child in node.named_children:
            yield from statements(child, is_local=is_local)
    elif kind in ("function_definition", "class_definition", "decorated_definition"):
        if not is_local:
            return
        definition, decorators = undecorated(node)
        if definition.type == "function_definition":
            yield function(definition, decorators)
        else:
            base = type_text(next(iter(parts_of(definition.child_by_field_name("superclasses"))), None))
            body = list(statements(definition.child_by_field_name("body")))
            yield LocalClass([Function("", line_of(node), end_line_of(node), body=body)], base)
    elif kind == "as_pattern" and len(parts := parts_of(node)) == 2:  # after `except`
        yield TypeTest([], _tested(parts[0]), text_of(parts[1]))
    elif kind == "assignment":
        yield from () if is_fallback(node) else assignments(node)
    elif kind == "augmented_assignment":
        operands = [expression(field("left")), expression(field("right"))]
        yield Assignment(operands[0], (Concatenation if text_of(field("operator")) == "+=" else Opaque)(operands))
    elif kind == "raise_statement":
        raised = _first(node)
        is_class = (
            isinstance(raised, Name | Attribute) and text_of(node.named_child(0)).rpartition(".")[2][:1].isupper()
        )
        yield Call(raised, line=line_of(node)) if is_class else raised  # Python calls a class that is raised bare
    elif kind == "type_alias_statement":
        yield Assignment(Name(text_of(field("left"))), expression(field("right")))
    elif kind == "return_statement":
        yield Return(_first(node) if parts_of(node) else Constant(None))
    elif kind == "for_statement":
        yield Loop(text_of(field("left")), expression(field("right")), list(statements(field("body"))))
        yield from statements(field("alternative"))
    elif kind == "with_item":
        value = field("value")
        alias = value.child_by_field_name("alias") if value else None
        is_async = text_of(node.parent and node.parent.parent and node.parent.parent.child(0)) == "async"
        method = "__aenter__" if is_async else "__enter__"
        yield Assignment(_first(alias), _first(value), through=method) if value and alias else expression(value)
    elif type(alone := expression(node)) is not Constant:  # a docstring does nothing
        yield alone


def assignments(node: Node) -> Iterator[Assignment]:
    """`a = b = x` gives the value to `a` and then `a` to `b`, so that a call in it is made once."""
    targets, annotation = [], type_text(node.child_by_field_name("type"))
    right: Node | None = node
    while right and right.type == "assignment":
        targets.append(right.child_by_field_name("left"))
        right = right.child_by_field_name("right")
    value = expression(right)
    for target in map(expression, targets):
        yield from _bind(target, value, annotation)
        value = target


def _bind(target: Expression, value: Expression, annotation: str) -> Iterator[Assignment]:
    if not isinstance(target, Items):
        yield Assignment(target.value if isinstance(target, Spread) else target, value, annotation, bool(annotation))
        return
    values: list[Expression] = [Element([] if position else [value], position) for position in range(len(target.items))]
    if isinstance(value, Items) and len(value.items) == len(target.items):
        values = value.items
    for part, its_value in zip(target.items, values, strict=False):
        yield from _bind(part, its_value, "")


def expression(node: Node | None) -> Expression:
    if node is None:
        return Opaque()
    if read := _READERS.get(node.type):
        return read(node)
    inner = [expression(child) for child in parts_of(node)]
    return Items(inner, TUPLE if node.type in _TUPLES else "") if node.type in SEQUENCES else Opaque(inner)


def metadata(annotation: Node | None) -> list[Call]:
    """The calls in `Annotated[T, Depends(x)]`."""
    if "(" not in text_of(annotation):
        return []
    value = expression(annotation)
    return [inner for inner in value.inner if isinstance(inner, Call)] if isinstance(value, Opaque) else []


def _parameters(node: Node | None) -> list[Variable]:
    parameters = []
    for child in parts_of(node):
        if child.type.endswith("separator"):
            continue
        field = child.child_by_field_name
        written = text_of(field("name") or (child.child(0) if child.type == "typed_parameter" else child))
        name = written.lstrip("*")
        stars = [written.removesuffix(name)] if name != written else []
        annotation, default = field("type"), field("value")
        value = expression(default) if default else None
        parameters.append(Variable(name, line_of(child), type_text(annotation), value, metadata(annotation), stars))
    return parameters


def _first(node: Node) -> Expression:
    return expression(next(iter(parts_of(node)), None))


def _tested(node: Node) -> str:
    """A class, or a tuple of them as their union."""
    return " | ".join(map(type_text, parts_of(node))) if node.type == "tuple" else type_text(node)


def _subscript(node: Node) -> Expression:
    parts = parts_of(node)
    return (Slice if parts[-1].type == "slice" else Index)([expression(child) for child in parts])


def _call(node: Node) -> Expression:
    callee, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    arguments, keywords = [], {}
    for child in [listed] if listed and listed.type == "generator_expression" else parts_of(listed):
        if child.type == "keyword_argument":
            keywords[text_of(child.child_by_field_name("name"))] = expression(child.child_by_field_name("value"))
        else:
            arguments.append(expression(child))
    if len(arguments) == 2 and text_of(callee) == "isinstance":
        return TypeTest(arguments[:1], _tested(parts_of(listed)[1]), "", guarded_until(node))
    return Call(expression(callee), arguments, keywords, line_of(listed or node))


def _string(node: Node) -> Expression:
    opening = text_of(node.child(0)).lower()
    is_raw, is_template = "r" in opening, "f" in opening
    parts: list[Expression] = []
    for child in node.named_children:
        if child.type == "interpolation":
            parts.append(expression(child.child_by_field_name("expression")))
        elif child.type == "string_content":
            text = text_of(child).replace("{{", "{").replace("}}", "}") if is_template else text_of(child)
            parts.append(Constant(text if is_raw or "\\" not in text else _unescaped(text)))
    return _joined(parts)


def _unescaped(text: str) -> str:
    # An unknown escape such as \d stands for itself. Surrogates are left as written, since they cannot be stored.
    escape = r"\\(?:[\\'\"abfnrtv\n]|x[0-9a-fA-F]{2}|u(?![dD][89a-fA-F])[0-9a-fA-F]{4})"
    return re.sub(escape, lambda found: codecs.decode(found[0], "unicode_escape"), text)


def _joined(parts: list[Expression]) -> Expression:
    texts = [part.value for part in parts if type(part) is Constant and isinstance(part.value, str)]
    return Constant("".join(texts)) if len(texts) == len(parts) else Concatenation(parts)


def _number(node: Node) -> Expression:
    try:
        value = int(text_of(node), 0) if node.type == "integer" else float(text_of(node))
    except ValueError:
        return Opaque()
    return Constant(value) if value < 2**63 else Opaque()


def _operands(node: Node) -> tuple[str, list[Expression]]:
    """A chain of one operator, without recursion, as it may be thousands long."""
    operator, operands = text_of(node.child_by_field_name("operator")), []
    left: Node | None = node
    while left and left.type == node.type and text_of(left.child_by_field_name("operator")) == operator:
        operands.append(expression(left.child_by_field_name("right")))
        left = left.child_by_field_name("left")
    return operator, [expression(left), *reversed(operands)]


def _operation(node: Node) -> Expression:
    operator, operands = _operands(node)
    match operator, operands:
        case "+", _:
            return Concatenation(operands)
        case "or", _:
            return Choice(operands)
        case "%", [Constant(str(template)), values] if template.count("%") == template.count("%s"):
            first, *pieces = template.split("%s")
            fillers = values.items if isinstance(values, Items) else [values]
            if len(fillers) == len(pieces):
                pairs = zip(fillers, map(Constant, pieces), strict=True)
                return Concatenation([Constant(first), *(part for pair in pairs for part in pair)])
    return Opaque(operands)


def _dictionary(node: Node) -> Record:
    entries: dict[str, Expression] = {}
    for index, child in enumerate(parts_of(node)):
        key, value = (expression(child.child_by_field_name(side)) for side in ("key", "value"))
        if isinstance(key, Constant):
            entries[str(key.value)] = value
        else:
            entries[f"...{index}"] = Spread(Items([key, value])) if child.type == "pair" else expression(child)
    return Record(entries, MAP)


def _lambda(node: Node) -> Function:
    field = node.child_by_field_name
    body: list[Statement] = [Return(expression(field("body")))]
    return Function("", line_of(node), end_line_of(node), _parameters(field("parameters")), body=body)


def _conditional(node: Node) -> Expression:
    parts = [expression(child) for child in parts_of(node)]
    return Choice(parts[::2], parts[1:2])


def _generic(node: Node) -> Expression:
    """`A[b, c]` in an annotation, shaped as it is elsewhere."""
    owner, *brackets = parts_of(node)
    return Index([expression(owner), *(expression(child) for bracket in brackets for child in parts_of(bracket))])


def _attribute(node: Node) -> Attribute:
    return Attribute(expression(node.child_by_field_name("object")), text_of(node.child_by_field_name("attribute")))


def _spread(node: Node) -> Expression:
    """In a tuple with no brackets, the grammar reads `*a.b()` as `(*a).b()`."""
    is_misread = (
        (parent := node.parent) and parent.child(0) == node and parent.type in ("call", "attribute", "subscript")
    )
    return _first(node) if is_misread else Spread(_first(node))


_READERS: dict[str, Callable[[Node], Expression]] = {
    "identifier": lambda node: Name(text_of(node)),
    "attribute": _attribute,
    "call": _call,
    "string": _string,
    "concatenated_string": lambda node: _joined([_string(child) for child in parts_of(node)]),
    "integer": _number,
    "float": _number,
    "true": lambda _: Constant(True),
    "false": lambda _: Constant(False),
    "none": lambda _: Constant(None),
    "binary_operator": _operation,
    "boolean_operator": _operation,
    "conditional_expression": _conditional,
    "dictionary": _dictionary,
    "lambda": _lambda,
    "subscript": _subscript,
    **dict.fromkeys(
        ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression"),
        lambda node: Comprehension([expression(child) for child in parts_of(node)]),
    ),
    "generic_type": _generic,
    "named_expression": lambda node: Binding(
        [expression(node.child_by_field_name("value"))], text_of(node.child_by_field_name("name"))
    ),
    **dict.fromkeys(("list_splat", "dictionary_splat", "list_splat_pattern"), _spread),
    **dict.fromkeys(("await", "parenthesized_expression", "type", "as_pattern"), _first),
}
