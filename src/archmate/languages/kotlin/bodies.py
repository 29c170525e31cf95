"""Kotlin's expressions and statements in the neutral syntax."""

from itertools import groupby
from typing import Protocol

from tree_sitter import Node

from archmate.languages.jvm.syntax import addends, assigned, child_of, named, negated, number, parts, unescaped, written
from archmate.languages.kotlin.parsing import PLAIN_DOLLAR
from archmate.syntax.helpers import dotted
from archmate.syntax.nodes import (
    DELEGATED,
    Assignment,
    Attribute,
    Call,
    Cast,
    Choice,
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
    Reference,
    Return,
    Spread,
    Statement,
    Type,
    TypeTest,
    Variable,
)
from archmate.syntax.parsing import end_line_of, line_of, text_of
from archmate.syntax.type_refs import MAP

TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")
_KEYWORD_VALUES = {"true": True, "false": False, "null": None}
_COLLECTIONS = ("listOf", "setOf", "arrayOf", "mutableListOf", "mutableSetOf")
_BRANCHING = ("if_expression", "when_expression", "try_expression")
_UNPACKED = "<unpacked>"
_POSTFIX = ("navigation_expression", "call_expression", "index_expression")


def name_of(node: Node | None) -> str:
    return text_of(node).strip("`")


def initializer(node: Node) -> Node | None:
    equals = child_of(node, "=")
    return equals and equals.next_named_sibling


def declared_variable(node: Node) -> Variable:
    name = child_of(node, "identifier") or node
    return Variable(name_of(name), line_of(name), written(child_of(node, *TYPES)))


class Declarer(Protocol):
    def function(self, node: Node) -> Function: ...

    def type(self, node: Node) -> Type: ...


class Translator:
    """Any Kotlin expression can hold statements. They go, in order, before the statement that holds them."""

    def __init__(self, declarer: Declarer) -> None:
        self._declarer = declarer
        self._statements: list[Statement] = []
        self.labels: dict[str, str] = {}
        """The type of `this@label` for each enclosing class and extension, and of `super` in an anonymous class."""

    def collect_in(self, statements: list[Statement]) -> list[Statement]:
        """For the statements that expressions outside any body hold. Gives the list that was in use."""
        outer, self._statements = self._statements, statements
        return outer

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
        if node.type in _BRANCHING:
            self._branches(node, is_used=False)
        elif node.type == "block":
            for child in parts(node):
                self._statement(child)
        else:
            self._keep(self._value(node))

    def _keep(self, value: Expression | None) -> None:
        if isinstance(value, Choice):
            for option in (*value.conditions, *value.options):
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
                self._loop(node, over, [] if inner[-1] == over else inner[-1:])
            case "while_statement" | "do_while_statement" | "throw_expression":
                for child in inner:
                    self._statement(child)
            case "function_declaration":
                self._statements.append(self._declarer.function(node))
            case "class_declaration":
                self._statements.append(self.local_class(node))
            case kind if kind in _BRANCHING:
                options = self._branches(node, is_used=True)
                return Choice(options) if options else None
            case _:
                return self._operation(node, inner)
        return None

    def _declare(self, node: Node) -> None:
        value = self.property_value(node) or Opaque()
        if several := child_of(node, "multi_variable_declaration"):
            self._statements += _unpacked(several, value)
        elif declaration := child_of(node, "variable_declaration"):
            variable = declared_variable(declaration)
            if child_of(node, "property_delegate"):
                value = Element([value], DELEGATED)
            self._statements.append(Assignment(Name(variable.name), value, variable.type, declares=True))

    def _loop(self, node: Node, over: Node, body: list[Node]) -> None:
        loop = Loop("", self.expression(over), self.body(body))
        if several := child_of(node, "multi_variable_declaration"):
            loop.variable = _UNPACKED
            loop.body[:0] = _unpacked(several, Name(_UNPACKED))
        elif declaration := child_of(node, "variable_declaration"):
            variable = declared_variable(declaration)
            loop.variable, loop.type = variable.name, variable.type
        self._statements.append(loop)

    def _branches(self, node: Node, *, is_used: bool) -> list[Expression]:
        """The branches' values, if they are used. They come after all the statements, so they repeat the type tests."""
        options: list[Expression] = []
        tests: list[Expression] = []
        subject: Expression = Opaque()
        condition = node.child_by_field_name("condition")
        for child in parts(node):
            if child == condition:
                tests = self._conditions([child], subject, 0)
            elif child.type == "when_subject":
                subject = self._subject(child)
            elif child.type == "finally_block":
                self._statement(child)
            else:
                *conditions, branch = parts(child) or [child] if child.type == "when_entry" else [child]
                if conditions:
                    tests = self._conditions(conditions, subject, end_line_of(child))
                elif child.type == "catch_block":
                    caught, branch = declared_variable(child), parts(child)[-1]
                    self._statements.append(TypeTest([], caught.type, caught.name))
                if not is_used:
                    self._statement(branch)
                elif (value := self._value(branch)) is not None:
                    options.append(Choice([value], tests) if tests else value)
                tests = []
        return options

    def _subject(self, node: Node) -> Expression:
        if declaration := child_of(node, "variable_declaration"):
            self._declare(node)
            return Name(declared_variable(declaration).name)
        subject = self.expression(node)
        subject = subject.inner[0] if type(subject) is Opaque and subject.inner else subject
        self._keep(subject)
        return subject if dotted(subject) else Opaque()

    def _conditions(self, nodes: list[Node], subject: Expression, end_line: int) -> list[Expression]:
        """Gives the type tests of plain names among them."""
        pending: list[Expression] = []
        for node in nodes:
            if node.type == "type_test":
                is_sure = child_of(node, "is") and sum(other.type == "type_test" for other in nodes) == 1
                pending.append(TypeTest([subject], written(child_of(node, *TYPES)), "", end_line if is_sure else 0))
            else:
                pending.append(self.expression(node))
            self._keep(pending[-1])
        for value in pending:
            pending += value.inner if type(value) is Opaque else ()
        return [value for value in pending if isinstance(value, TypeTest) and dotted(value.inner[0])]

    def local_class(self, node: Node) -> LocalClass:
        """Its members become the variables and local functions of one lambda."""
        declared = self._declarer.type(node)
        created = Function("", declared.line, declared.end_line)
        for field in declared.fields:
            created.body.append(Assignment(Name(field.name), field.value or Opaque(), field.type, declares=True))
        created.body += [*declared.functions, *declared.statements]
        return LocalClass([created], " & ".join(declared.supertypes))

    def _operation(self, node: Node, inner: list[Node]) -> Expression:
        operator = text_of(node.child_by_field_name("operator"))
        match node.type:
            case "identifier":
                name = name_of(node)
                return Constant(_KEYWORD_VALUES[name]) if name in _KEYWORD_VALUES else Name(name)
            case "this_expression" | "super_expression":
                return self._receiver(node, inner)
            case "string_literal" | "multiline_string_literal":
                return self._string(node)
            case "character_literal":
                return Constant(unescaped(text_of(node)[1:-1]))
            case "number_literal" | "float_literal":
                return number(node)
            case "call_expression":
                return self._call(node, inner[0], self._chain(inner[0]))
            case "navigation_expression" | "callable_reference" if inner:
                return self._member(node, inner, self.expression(inner[0]))
            case "user_type":
                return named(written(node))
            case "infix_expression":
                callee = Attribute(self.expression(inner[0]), name_of(inner[1]))
                return Call(callee, [self.expression(inner[-1])], line=line_of(inner[1]))
            case "lambda_literal":
                return self._lambda(node, inner)
            case "anonymous_function":
                return self._declarer.function(node)
            case "object_literal":
                return self.local_class(node)
            case "index_expression":
                return Index(list(map(self.expression, inner)))
            case "is_expression":
                end_line = _guarded_until(node) if child_of(node, "is") else 0
                return TypeTest([self.expression(inner[0])], written(inner[-1]), "", end_line)
            case "collection_literal":
                return Items(list(map(self.expression, inner)))
            case "spread_expression":
                return Spread(self.expression(inner[0]))
            case "as_expression":
                return Cast(self.expression(inner[0]), written(inner[-1]))
            case "parenthesized_expression" | "annotated_expression" | "labeled_expression" | "finally_block" if inner:
                return self.expression(inner[-1])
            case "unary_expression" if operator == "!!" or _is_misplaced(node):
                return self.expression(inner[0])
            case "unary_expression" if operator == "-":
                return negated(self.expression(inner[0]))
            case "binary_expression" if operator == "+":
                return Concatenation(list(map(self.expression, addends(node))))
            case "binary_expression" if operator == "?:":
                return Choice([value for value in map(self._value, inner) if value is not None])
        return Opaque([value for value in map(self.expression, inner) if not isinstance(value, Opaque) or value.inner])

    def _receiver(self, node: Node, inner: list[Node]) -> Expression:
        keyword = node.type.removesuffix("_expression")
        if inner and inner[0].type in TYPES:
            return Cast(Name(keyword), written(inner[0]))
        label = keyword if keyword == "super" else name_of(inner[0]) if inner else ""
        return Cast(Name(keyword), self.labels[label]) if self.labels.get(label) else Name(keyword)

    def _member(self, node: Node, inner: list[Node], owner: Expression) -> Expression:
        name = name_of(node.children[-1])
        if name == "class" or (name == "java" and text_of(inner[0]).endswith("::class")):
            return Opaque([owner]) if name == "class" and not dotted(owner).rpartition(".")[2][:1].isupper() else owner
        if not child_of(node, "::"):
            return owner if len(inner) == 1 else Attribute(owner, name)
        if len(inner) > 1:
            return Reference(owner, name, end_line_of(node))
        reference = Reference(Name(""), name, line_of(node))
        if name[:1].isupper():
            return reference
        self._statements.append(reference)  # and its value is the function, as for a plain name
        return owner

    def _chain(self, head: Node) -> Expression:
        """What a call is made on. Security rules chain hundreds of calls, too many to recurse through."""
        links = []
        while head.type == "navigation_expression" and (owner := head.children[0]).type == "call_expression":
            links.append((head, owner))
            head = parts(owner)[0]
        callee = self.expression(head)
        for member, call in reversed(links):
            callee = self._member(member, parts(member), self._call(call, head, callee))
            head = member
        return callee

    def _call(self, node: Node, head: Node, callee: Expression) -> Expression:
        if isinstance(callee, Call) and head.type == "call_expression" and not child_of(node, "value_arguments"):
            call = callee
        else:
            call = self.call(callee, node, end_line_of(head))
        if trailing := child_of(child_of(node, "annotated_lambda"), "lambda_literal"):
            call.arguments.append(function := self._lambda(trailing, parts(trailing)))
            function.modifiers.append("trailing")
        return _as_literal(call)

    def _lambda(self, node: Node, inner: list[Node]) -> Function:
        parameters = child_of(node, "lambda_parameters")
        function = Function("", line_of(node), end_line_of(node), list(map(declared_variable, parts(parameters))))
        function.body = self.body([child for child in inner if child != parameters], returns_last=True)
        for position, parameter in enumerate(parts(parameters)):
            if parameter.type == "multi_variable_declaration":
                function.parameters[position].name = name = f"{_UNPACKED}{position}"
                function.body[:0] = _unpacked(parameter, Name(name))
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


def _unpacked(names: Node, value: Expression) -> list[Statement]:
    return [
        Assignment(Name(variable.name), Element([] if position else [value], position), variable.type, declares=True)
        for position, variable in enumerate(map(declared_variable, parts(names)))
    ]


def _guarded_until(test: Node) -> int:
    """The last line of the code that runs only if a type test holds."""
    while (parent := test.parent) and (parent.type == "parenthesized_expression" or child_of(parent, "&&")):
        test = parent
    if parent and parent.type == "if_expression" and test == parent.child_by_field_name("condition"):
        return end_line_of(test.next_named_sibling or test)
    return end_line_of(parent if parent and parent.type == "when_entry" else test)


def _is_misplaced(prefixed: Node) -> bool:
    """The grammar reads `!a.b()` as `(!a).b()`."""
    return prefixed.parent is not None and prefixed.parent.type in _POSTFIX and prefixed.parent.children[0] == prefixed


def _as_literal(call: Call) -> Expression:
    """Kotlin writes its list and map literals as calls."""
    match call.callee:
        case Name(name) if name in _COLLECTIONS:
            return Items(call.arguments, f"List<{call.type_arguments[0]}>" if call.type_arguments else "")
        case Name("mapOf" | "mutableMapOf"):
            entries = {}
            for pair in call.arguments:
                match pair:
                    case Call(Attribute(Constant(str(key)), "to"), [value]):
                        entries[key] = value
                    case _:
                        return call
            return Record(entries, f"Map<{', '.join(call.type_arguments)}>" if call.type_arguments else MAP)
    return call
