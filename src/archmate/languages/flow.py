"""Control flow from any of the grammars, whose nodes differ in little but their names."""

import re
from collections.abc import Callable
from functools import cached_property
from importlib import import_module

from tree_sitter import Node

from archmate.languages.registry import LANGUAGES
from archmate.syntax import nodes as d
from archmate.syntax.flow import NOTHING, NULL, SCOPED, Flow, Kind
from archmate.syntax.parsing import end_line_of, line_of, text_of

_FUNCTIONS = (
    "function_definition", "function_declaration", "method_declaration", "method_definition", "function_expression",
    "arrow_function", "func_literal", "lambda", "lambda_expression", "lambda_literal", "anonymous_function",
    "constructor_declaration",
)  # fmt: skip
_BRANCHES = ("if_statement", "if_expression", "elif_clause", "ternary_expression")
_CASES = (
    "switch_case", "switch_default", "expression_case", "default_case", "type_case", "when_entry", "switch_rule",
    "switch_block_statement_group", "case_clause",
)  # fmt: skip
_KEYWORDS = {"true": True, "false": False, "null": None, "nil": None, "none": None, "undefined": None}
_JUNCTIONS: dict[str, Kind] = {"&&": "and", "and": "and", "||": "or", "or": "or", "??": "or", "?:": "or", "+": "add"}
_COMPARISONS = {"===": "==", "is": "==", "!==": "!=", "is not": "!=", "not in": "!in"}
_TEXT_PARTS = ("string_content", "string_fragment", "escape_sequence", "string_start", "string_end")


class FileFlow:
    def __init__(self, text: str, path: str, language: str) -> None:
        package = import_module(f"archmate.languages.{LANGUAGES[language].package}.declarations")
        self._root: Node = package.syntax_tree(text, path)

    def function(self, function: d.Function) -> Flow | None:
        """The same function as one of the declaration tier."""
        names = [parameter.name for parameter in function.parameters]
        around = (node for node in self._around(function.end_line)[::-1] if node.type in _FUNCTIONS)
        ending = [node for node in around if end_line_of(node) == function.end_line]
        # A lambda that is assigned to a name may start on a later line than the name.
        flows = map(_function, sorted(ending, key=lambda node: line_of(node) > function.line))
        return min(flows, key=lambda flow: [part.text for part in flow.parts[0].parts] != names, default=None)

    def assigned_at(self, line: int) -> Flow | None:
        """The value of the assignment that starts on this line."""
        found = (
            node for node in self._around(line) if _READERS.get(node.type) is _assignment and line_of(node) == line
        )
        return next((_assignment(node).parts[1] for node in found), None)

    def branch_around(self, line: int) -> range | None:
        """The lines of the innermost branch that holds this line, other than in a lambda which starts there."""
        return min((lines for lines, start in self._branches if line in lines and line != start), key=len, default=None)

    @cached_property
    def _branches(self) -> list[tuple[range, int]]:
        """Each with the first line of the lambda that it is in."""
        found, pending = [], [(self._root, 0)]
        while pending:
            node, start = pending.pop()
            start = line_of(node) if node.type in _FUNCTIONS and not _field(node, "name") else start
            pending += [(child, start) for child in node.named_children]
            if node.type in _BRANCHES and "__main__" not in text_of(test := _field(node, "condition")):
                found += [(part, start) for part in _parts(node) if test and part.start_byte >= test.end_byte]
            elif node.type in _CASES:
                found.append((node, start))
        return [(range(line_of(node), end_line_of(node) + 1), start) for node, start in found]

    def _around(self, line: int) -> list[Node]:
        found = [self._root]
        for node in found:
            found += [child for child in node.named_children if line_of(child) <= line <= end_line_of(child)]
        return found


def _parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if "comment" not in child.type] if node else []


def _field(node: Node, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None)


def _flow(node: Node | None) -> Flow:
    if node is None:
        return NOTHING
    if (read := _READERS.get(node.type)) and (node.named_child_count or read in _LEAVES):
        return read(node)
    if node.type.endswith("identifier") or not node.named_child_count:
        return _leaf(text_of(node))
    return Flow("other", parts=_each(node))


def _each(node: Node | None) -> tuple[Flow, ...]:
    return tuple(map(_flow, _parts(node)))


def _leaf(text: str) -> Flow:
    if text.lower() in _KEYWORDS:
        return Flow("constant", value=_KEYWORDS[text.lower()])
    if text.isdecimal() and len(text) < 10:
        return Flow("constant", value=int(text))
    if text.rstrip(";") in ("break", "continue"):
        return Flow("break" if text[0] == "b" else "continue")
    return Flow("name", text)


def _string(node: Node) -> Flow:
    parts = [
        Flow("constant", value=text_of(part)) if part.type in _TEXT_PARTS[:3] else _flow(next(iter(_parts(part)), None))
        for part in _parts(node)
        if part.type not in _TEXT_PARTS[3:]
    ]
    if all(part.type in _TEXT_PARTS or part.type.endswith("_content") for part in _parts(node)):
        return Flow("constant", value=re.sub(r"^\w*([\"'`])(.*)\1$", r"\2", text_of(node), flags=re.S))
    return Flow("add", parts=tuple(parts))


def _postfix(kind: Kind, text: str, owner: Flow, *rest: Flow) -> Flow:
    """Kotlin's grammar reads `!a.b()` as `(!a).b()`."""
    if owner.kind == "not":
        return Flow("not", parts=(_postfix(kind, text, owner.parts[0], *rest),))
    return Flow(kind, text, (owner, *rest))


def _member(node: Node) -> Flow:
    return _postfix("member", text_of(node.children[-1]), _flow(_parts(node)[0]))


def _conversion(node: Node) -> Flow:
    """Go's grammar reads `steps[i](next)` as a conversion to a generic type."""
    written = _field(node, "type")
    if written is None or written.type != "generic_type":
        return Flow("other", parts=_each(node))
    keys = [_flow(key) for element in _parts(_field(written, "type_arguments")) for key in _parts(element)]
    return Flow("call", parts=(Flow("index", parts=(_flow(written), *keys)), _flow(_field(node, "operand"))))


def _call(node: Node) -> Flow:
    if node.type == "method_invocation":
        name, owner = text_of(_field(node, "name")), _field(node, "object")
        callee = Flow("member", name, (_flow(owner),)) if owner else Flow("name", name)
    else:
        callee = _flow(_field(node, "function", "constructor", "type") or _parts(node)[0])
    lists = [part for part in _parts(node) if re.search("(?<!type_)argument|annotated_lambda", part.type)]
    arguments = [flow for listed in lists for flow in _each(listed)]
    arguments += [_flow(part) for part in _parts(node)[1:] if part.type == "generator_expression"]
    if callee.kind == "call" and [listed.type for listed in lists] == ["annotated_lambda"]:
        return callee._replace(parts=(*callee.parts, *arguments))
    return _postfix("call", "", callee, *arguments)


def _keyword(node: Node) -> Flow:
    *names, value = _parts(node)
    return Flow("keyword", text_of(names[0]).strip("\"'"), (_flow(value),)) if names else _flow(value)


def _record(node: Node) -> Flow:
    return Flow("record", parts=tuple(Flow("keyword", f.text, (f,)) if f.kind == "name" else f for f in _each(node)))


def _literal(node: Node) -> Flow:
    written, items = _field(node, "type"), _each(_field(node, "body"))
    if written and written.type in ("slice_type", "array_type", "map_type"):
        return Flow("record" if written.type == "map_type" else "list", parts=items)
    return Flow("call", parts=(_flow(written), *items))


def _assertion(node: Node) -> Flow:
    """One to an error's type is a test. Others keep the value."""
    value, written = _flow(_parts(node)[0]), text_of(_field(node, "type"))
    return Flow("is", written, (value,)) if written.lower().endswith("error") else value


def _unary(node: Node) -> Flow:
    operator, operand = text_of(node.children[0]), _flow(_parts(node)[-1])
    if operator in ("!", "not"):
        return Flow("not", parts=(operand,))
    return Flow("other", parts=(operand,)) if operator in ("-", "~", "typeof") else operand


def _binary(node: Node) -> Flow:
    first, *_, last = _parts(node) * 2
    operator = " ".join(text_of(child) for child in node.children if not child.is_named)
    if node.type in ("instanceof_expression", "is_expression") or operator == "instanceof":
        test = Flow("is", text_of(_field(node, "right") or last), (_flow(first),))
        return Flow("not", parts=(test,)) if operator.startswith("!") else test
    operands = _flow(first), _flow(last)
    if operator in _JUNCTIONS:
        return Flow(_JUNCTIONS[operator], parts=operands)
    operator = _COMPARISONS.get(operator, operator)
    return Flow("compare" if re.fullmatch(r"[=!]=|[<>]=?|!?in", operator) else "other", operator, operands)


def _if(node: Node) -> Flow:
    condition, start = _field(node, "condition"), _field(node, "initializer")
    then, *others = [part for part in _parts(node) if part not in (condition, start)] or [node.children[-1]]
    otherwise = NOTHING
    for flow in map(_flow, reversed(others)):  # each `elif` takes those after it
        otherwise = flow if otherwise is NOTHING else flow._replace(parts=(*flow.parts[:2], otherwise))
    branch = Flow("if", parts=(_flow(condition), _flow(then), otherwise))
    return Flow("block", SCOPED * (start.type == "short_var_declaration"), (_flow(start), branch)) if start else branch


def _conditional(node: Node) -> Flow:
    then, condition, otherwise, *_ = (*_each(node), NOTHING, NOTHING)
    return Flow("if", parts=(condition, then, otherwise))


def _switch(node: Node) -> Flow:
    """As a chain of conditions, in a loop of one turn so that `break` leaves it."""
    subject = _field(node, "value", "condition", "subject") or next(
        (_parts(part)[-1] for part in _parts(node) if part.type == "when_subject"), None
    )
    chain = body = NOTHING
    for case in reversed([case for case in _parts(_field(node, "body") or node) if case.type in _CASES]):
        labels = [part for part in _parts(case) if part.type in ("switch_label", "case_pattern")]
        labels += [label for name in ("value", "condition", "type") for label in case.children_by_field_name(name)]
        steps = tuple(_flow(part) for part in _parts(case) if part not in labels)
        body = Flow("block", parts=steps) if steps or case.type == "expression_case" else body
        are_lists = ("switch_label", "case_pattern", "expression_list")
        tests = [test for label in labels for test in (_each(label) if label.type in are_lists else [_flow(label)])]
        for test in tests:
            asked = Flow("compare", "==", (_flow(subject), test)) if subject else test
            chain = Flow("if", parts=(asked, body, chain))
        chain = chain if tests else body
    once = Flow("loop", parts=(Flow("list"), Flow("list", parts=(NULL,)), chain))
    return Flow("block", parts=(_flow(_field(node, "initializer")), chain if node.type == "when_expression" else once))


def _targets(node: Node | None) -> Flow:
    if node and node.type == "object_pattern":
        pairs = ((_field(part, "key", "left") or part, _field(part, "value", "left") or part) for part in _parts(node))
        return Flow("record", parts=tuple(Flow("keyword", text_of(key), (_flow(name),)) for key, name in pairs))
    is_several = node and re.search("_list$|_pattern$|^multi_", node.type)
    return Flow("list", parts=_each(node) if is_several else (_flow(node),))


def _assignment(node: Node) -> Flow:
    parts = [part for part in _parts(node) if part.type != "modifiers"]
    value = _field(node, "right", "value") or (parts[-1] if node.type == "property_declaration" and parts[1:] else None)
    targets, flow = _targets(_field(node, "left", "name") or parts[0]), _flow(value) if value else NULL
    if (names := [name for name in node.children_by_field_name("name") if name.is_named])[1:]:  # Go's `var a, b = f()`
        targets = Flow("list", parts=tuple(map(_flow, names)))
    if text_of(_field(node, "operator")) not in ("", "=") and node.type != "assignment_expression":
        flow = Flow("other", parts=(flow,))
    return Flow("assign", parts=(targets, flow))


def _try(node: Node) -> Flow:
    """What is under `finally` comes after it, and so is missed on the ways that leave early."""
    body, handlers, last = [], [], list[Flow]()
    for part in _parts(node):
        if part.type.startswith(("catch", "except")):
            names = re.findall(r"\w+", text_of(part).partition("\n")[0].partition("{")[0].partition("#")[0])[1:]
            handlers.append(Flow("keyword", " ".join(names), _each(part)[-1:]))
        elif part.type.startswith("finally"):
            last += _each(part)
        else:
            body.append(_flow(part))
    attempt = Flow("try", parts=(Flow("block", parts=tuple(body)), *handlers))
    return Flow("block", parts=(attempt, *last)) if last else attempt


def _loop(node: Node) -> Flow:
    parts = _parts(node)
    head = next((part for part in parts if part.type == "range_clause"), node)
    target, over = _field(head, "left", "name"), _field(head, "right", "value")
    if "variable_declaration" in parts[0].type and len(parts) == 3 and not _field(node, "body"):
        target, over = parts[:2]
    body = _flow(_field(node, "body") or parts[-1])
    return Flow("loop", parts=(_targets(target), _flow(over) if over else Flow("other"), body))


def _function(node: Node) -> Flow:
    children = _parts(node)
    listed = _field(node, "parameters", "parameter") or next((c for c in children if "_parameters" in c.type), None)
    written = [listed] if listed and listed.type == "identifier" else _parts(listed)
    parameters = tuple(flow for parameter in written for flow in _parameters(parameter))
    if node.type == "lambda_literal":
        body = Flow("block", parts=tuple(_flow(child) for child in children if child != listed))
        parameters = parameters or (Flow("keyword", "it"),)
    else:
        block = _field(node, "body") or next((_parts(c)[-1] for c in children if c.type == "function_body"), None)
        body = _flow(block)
        if block is None or block.type.endswith(("block", "_body")):
            body = Flow("block", parts=(body, NULL))
    flow = Flow("function", text_of(_field(node, "name")), (Flow("list", parts=parameters), body))
    return flow._replace(value=text_of(_field(node, "result")))


def _parameters(node: Node) -> list[Flow]:
    default, written = _field(node, "value", "right"), text_of(_field(node, "type")).lstrip(": ")
    names = node.children_by_field_name("name") or [_field(node, "pattern", "left") or (*_parts(node), node)[0]]
    stars = "*" if re.match(r"\*|\.\.\.", text_of(node)) or node.type.startswith("variadic") else ""
    parts = (_flow(default),) if default else ()
    return [Flow("keyword", text_of(name).lstrip("*."), parts, stars or written) for name in names]


def _definition(node: Node) -> Flow:
    flow = _function(node)
    is_statement = node.type.endswith(("_definition", "_declaration")) and node.type != "method_definition"
    return Flow("assign", parts=(Flow("list", parts=(Flow("name", flow.text),)), flow)) if is_statement else flow


def _decorated(node: Node) -> Flow:
    *decorators, definition = _parts(node)
    if (flow := _flow(definition)).kind != "assign":
        return NOTHING
    targets, value = flow.parts
    for decorator in reversed(decorators):
        value = Flow("call", parts=(*_each(decorator)[:1], value))
    return Flow("assign", parts=(targets, value))


def _comprehension(node: Node) -> Flow:
    """As a call of `map`, unless it has a filter or several loops."""
    item, clause, *others = _parts(node)
    function = Flow(
        "function", parts=(Flow("list", parts=(Flow("keyword", text_of(_field(clause, "left"))),)), _flow(item))
    )
    mapping = Flow("call", parts=(Flow("member", "map", (_flow(_field(clause, "right")),)), function))
    return Flow("other") if others else mapping


def _of(kind: Kind) -> Callable[[Node], Flow]:
    return lambda node: Flow(kind, parts=_each(node))


def _return(node: Node) -> Flow:
    return Flow("return", parts=tuple(_flow(part) for part in _parts(node) if part != _field(node, "label")))


def _several(node: Node) -> Flow:
    parts = _each(node)
    return parts[0] if len(parts) == 1 else Flow("list", "several", parts)


_block, _list, _throw = _of("block"), _of("list"), _of("throw")
_LEAVES = (_string, _block, _list, _throw, _return, _record)
_TABLE: tuple[tuple[str, Callable[[Node], Flow]], ...] = (
    (" ".join(_FUNCTIONS), _definition),
    (" ".join(_BRANCHES), _if),
    ("decorated_definition", _decorated),
    ("generator_expression list_comprehension", _comprehension),
    ("conditional_expression", _conditional),
    ("string string_literal template_string interpreted_string_literal raw_string_literal", _string),
    ("regex", lambda node: Flow("call", parts=(_leaf("RegExp"), Flow("constant", value=text_of(_parts(node)[0]))))),
    ("attribute member_expression selector_expression field_access navigation_expression qualified_type", _member),
    ("subscript subscript_expression index_expression array_access", _of("index")),
    ("call call_expression new_expression method_invocation object_creation_expression", _call),
    ("type_conversion_expression", _conversion),
    ("keyword_argument pair keyed_element value_argument", _keyword),
    ("object dictionary", _record),
    ("list tuple set array array_initializer", _list),
    ("expression_list", _several),
    ("type_assertion_expression", _assertion),
    ("composite_literal", _literal),
    ("unary_expression not_operator", _unary),
    ("binary_expression boolean_operator comparison_operator binary_operator in_expression", _binary),
    ("instanceof_expression is_expression", _binary),
    ("switch_statement switch_expression expression_switch_statement type_switch_statement", _switch),
    ("when_expression match_statement", _switch),
    ("assignment assignment_expression assignment_statement short_var_declaration var_spec const_spec", _assignment),
    ("variable_declarator property_declaration named_expression", _assignment),
    ("try_statement try_expression try_with_resources_statement", _try),
    ("for_statement for_in_statement enhanced_for_statement while_statement", _loop),
    ("return_statement return_expression", _return),
    ("throw_statement raise_statement throw_expression", _throw),
    ("block statement_block statement_list constructor_body expression_statement else_clause with_statement", _block),
    ("parenthesized_expression lexical_declaration var_declaration local_variable_declaration", _block),
    ("synchronized_statement", _block),
    ("defer_statement go_statement", lambda _: NOTHING),
    ("variable_declaration", lambda node: _block(node) if node.children[0].type == "var" else _each(node)[0]),
    ("await await_expression as_expression non_null_expression satisfies_expression", lambda node: _each(node)[0]),
    ("literal_element class_literal generic_type", lambda node: _each(node)[0]),
    ("spread_element list_splat variadic_argument", lambda node: Flow("other", "*", _each(node))),
    ("cast_expression array_creation_expression", lambda node: _flow(_parts(node)[-1])),
)
_READERS = {kind: read for kinds, read in _TABLE for kind in kinds.split()}
