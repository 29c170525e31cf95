"""Kotlin's expressions and statements in the neutral syntax."""

from collections.abc import Callable
from itertools import groupby

from tree_sitter import Node

from archmate.languages.jvm.syntax import addends, assigned, child_of, named, negated, number, parts, unescaped, written
from archmate.languages.kotlin.parsing import PLAIN_DOLLAR
from archmate.syntax.nodes import (
    Assignment,
    Attribute,
    Call,
    Choice,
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

TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")
_KEYWORD_VALUES = {"true": True, "false": False, "null": None}
_COLLECTIONS = ("listOf", "setOf", "arrayOf", "mutableListOf", "mutableSetOf")
_BRANCHING = ("if_expression", "when_expression", "try_expression")


def name_of(node: Node | None) -> str:
    return text_of(node).strip("`")


def initializer(node: Node) -> Node | None:
    equals = child_of(node, "=")
    return equals and equals.next_named_sibling


def declared_variable(node: Node) -> Variable:
    name = child_of(node, "identifier") or node
    return Variable(name_of(name), line_of(name), written(child_of(node, *TYPES)))


class Translator:
    """Any Kotlin expression can hold statements. They go, in order, before the statement that holds them."""

    def __init__(self, read_function: Callable[[Node], Function]) -> None:
        self._read_function = read_function
        self._statements: list[Statement] = []

    def body(self, nodes: list[Node], *, returns_last: bool = False) -> list[Statement]:
        outer, self._statements = self._statements, []
        if not returns_last:
            for node in nodes:
                self._statement(node)
        elif (value := self._block(nodes)) is not None:
            self._statements.append(Return(value))
        body, self._statements = self._statements, outer
        return body

    def expression(self, node: Node | None) -> Expression:
        value = node and self._value(node)
        return Opaque() if value is None else value

    def call(self, callee: Expression, node: Node, line: int) -> Call:
        """With the arguments that are among the node's children."""
        call = Call(callee, line=line, type_arguments=list(map(written, parts(child_of(node, "type_arguments")))))
        for argument in parts(child_of(node, "value_arguments")):
            *names, value = parts(argument) or [argument]
            if child_of(argument, "="):
                call.keywords[name_of(names[-1] if names else None)] = self.expression(value)
            else:
                call.arguments.append(self.expression(value))
        return call

    def property_value(self, node: Node) -> Expression | None:
        value = initializer(node) or next(iter(parts(child_of(node, "property_delegate"))), None)
        if getter := child_of(child_of(node, "getter"), "function_body"):
            value = value or initializer(getter)
        return value and self.expression(value)

    def _statement(self, node: Node) -> None:
        self._keep(self._value(node))

    def _keep(self, value: Expression | None) -> None:
        if isinstance(value, Choice):
            for option in value.options:
                self._keep(option)
        elif not isinstance(value, Name | Constant | None):
            self._statements.append(value)

    def _block(self, nodes: list[Node]) -> Expression | None:
        for node in nodes[:-1]:
            self._statement(node)
        return self._value(nodes[-1]) if nodes else None

    def _value(self, node: Node) -> Expression | None:
        """None for what is only a statement."""
        inner = parts(node)
        match node.type:
            case "block":
                return self._block(inner)
            case "property_declaration" | "when_subject" if child_of(node, "val", "var"):
                self._declare(node)
            case "assignment":
                target, operator = self.expression(inner[0]), text_of(node.child_by_field_name("operator"))
                self._statements.append(Assignment(target, assigned(operator, target, self.expression(inner[-1]))))
            case "return_expression":
                if inner and inner[-1] != node.child_by_field_name("label"):
                    self._statements.append(Return(self.expression(inner[-1])))
            case "for_statement" if keyword := child_of(node, "in"):
                over = keyword.next_named_sibling or keyword
                variable = name_of(child_of(child_of(node, "variable_declaration"), "identifier"))
                body = self.body([] if inner[-1] == over else inner[-1:])
                self._statements.append(Loop(variable, self.expression(over), body))
            case "while_statement" | "do_while_statement" | "throw_expression":
                for child in inner:
                    self._statement(child)
            case "function_declaration":
                self._statements.append(self._read_function(node))
            case kind if kind in _BRANCHING:
                options = [value for value in map(self._value, self._branches(node)) if value is not None]
                return Choice(options) if options else None
            case _:
                return self._operation(node, inner)
        return None

    def _declare(self, node: Node) -> None:
        value = self.property_value(node) or Opaque()
        if several := child_of(node, "multi_variable_declaration"):
            self._keep(value)
            value = Opaque()
        for one in (several or node).named_children:
            if one.type == "variable_declaration":
                variable = declared_variable(one)
                self._statements.append(Assignment(Name(variable.name), value, variable.type, declares=True))

    def _branches(self, node: Node) -> list[Node]:
        branches = []
        condition = node.child_by_field_name("condition")
        for child in parts(node):
            if child == condition or child.type in ("when_subject", "finally_block"):
                self._statement(child)
            else:
                branches.extend(parts(child)[-1:] if child.type in ("when_entry", "catch_block") else [child])
        return branches

    def _operation(self, node: Node, inner: list[Node]) -> Expression:
        operator = text_of(node.child_by_field_name("operator"))
        match node.type:
            case "identifier":
                name = name_of(node)
                return Constant(_KEYWORD_VALUES[name]) if name in _KEYWORD_VALUES else Name(name)
            case "this_expression" | "super_expression":
                return Name(node.type.removesuffix("_expression"))
            case "string_literal" | "multiline_string_literal":
                return self._string(node)
            case "character_literal":
                return Constant(unescaped(text_of(node)[1:-1]))
            case "number_literal" | "float_literal":
                return number(node)
            case "call_expression":
                return self._call(node, inner[0])
            case "navigation_expression" | "callable_reference" if inner:
                return self._member(node, inner)
            case "user_type":
                return named(written(node))
            case "infix_expression":
                callee = Attribute(self.expression(inner[0]), name_of(inner[1]))
                return Call(callee, [self.expression(inner[-1])], line=line_of(inner[1]))
            case "lambda_literal":
                return self._lambda(node, inner)
            case "anonymous_function":
                return self._read_function(node)
            case "collection_literal":
                return Items(list(map(self.expression, inner)))
            case "spread_expression":
                return Spread(self.expression(inner[0]))
            case "as_expression":
                return self.expression(inner[0])
            case "parenthesized_expression" | "annotated_expression" | "labeled_expression" | "finally_block" if inner:
                return self.expression(inner[-1])
            case "unary_expression" if operator in ("!!", "-"):
                return self.expression(inner[0]) if operator == "!!" else negated(self.expression(inner[0]))
            case "binary_expression" if operator == "+":
                return Concatenation(list(map(self.expression, addends(node))))
            case "binary_expression" if operator == "?:":
                return Choice([value for value in map(self._value, inner) if value is not None])
        return Opaque([value for value in map(self.expression, inner) if not isinstance(value, Opaque) or value.inner])

    def _member(self, node: Node, inner: list[Node]) -> Expression:
        owner, name = self.expression(inner[0]), name_of(node.children[-1])
        is_class = name == "class" or (name == "java" and text_of(inner[0]).endswith("::class"))
        return owner if is_class or len(inner) == 1 else Attribute(owner, name)

    def _call(self, node: Node, head: Node) -> Expression:
        callee = self.expression(head)
        if isinstance(callee, Call) and head.type == "call_expression" and not child_of(node, "value_arguments"):
            call = callee
        else:
            call = self.call(callee, node, end_line_of(head))
        if trailing := child_of(child_of(node, "annotated_lambda"), "lambda_literal"):
            call.arguments.append(self.expression(trailing))
        return _as_literal(call)

    def _lambda(self, node: Node, inner: list[Node]) -> Function:
        parameters = child_of(node, "lambda_parameters")
        function = Function("", line_of(node), end_line_of(node), list(map(declared_variable, parts(parameters))))
        function.body = self.body([child for child in inner if child != parameters], returns_last=True)
        return function

    def _string(self, node: Node) -> Expression:
        found: list[Expression] = []
        for is_template, children in groupby(parts(node), lambda child: child.type == "interpolation"):
            if is_template:
                found += [self.expression(next(iter(parts(child)), None)) for child in children]
            else:
                text = "".join(map(text_of, children)).replace(PLAIN_DOLLAR, "$")
                found.append(Constant(unescaped(text) if node.type == "string_literal" else text))
        if len(found) == 1 and isinstance(found[0], Constant):
            return found[0]
        return Concatenation(found) if found else Constant("")


def _as_literal(call: Call) -> Expression:
    """Kotlin writes its list and map literals as calls."""
    match call.callee:
        case Name(name) if name in _COLLECTIONS:
            return Items(call.arguments)
        case Name("mapOf" | "mutableMapOf"):
            entries = {}
            for pair in call.arguments:
                match pair:
                    case Call(Attribute(Constant(str(key)), "to"), [value]):
                        entries[key] = value
                    case _:
                        return call
            return Record(entries)
    return call
