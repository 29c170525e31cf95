"""Java's types and members and its code in the neutral syntax."""

from typing import Literal

import tree_sitter_java
from tree_sitter import Language, Node

from archmate.languages.jvm.syntax import addends, assigned, child_of, named, negated, number, parts, unescaped, written
from archmate.syntax.nodes import (
    Assignment,
    Attribute,
    Call,
    Cast,
    Choice,
    Concatenation,
    Constant,
    Declarations,
    Expression,
    Function,
    Index,
    Items,
    LocalClass,
    Loop,
    Name,
    Opaque,
    Reference,
    Return,
    Statement,
    Type,
    TypeTest,
    Variable,
)
from archmate.syntax.parsing import end_line_of, line_of, parse, syntax_problem, text_of

GRAMMAR = Language(tree_sitter_java.language())
_KINDS: dict[str, Literal["class", "interface", "enum", "record", "annotation"]] = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "record_declaration": "record",
    "annotation_type_declaration": "annotation",
}
_CONSTRUCTORS = ("constructor_declaration", "compact_constructor_declaration")
_FUNCTIONS = ("method_declaration", "annotation_type_element_declaration", *_CONSTRUCTORS)
_FLATTENED = ("_statement", "block", "_clause", "_body", "_group", "switch_rule", "switch_expression", "_specification")
_NOTHING = Opaque()
_KEYWORD_VALUES = {"true": True, "false": False, "null_literal": None}


def syntax_tree(text: str, path: str) -> Node:
    return parse(GRAMMAR, text)


def extract(text: str, path: str) -> Declarations:
    root = syntax_tree(text, path)
    top = Type("", "class", 0, 0)
    _Reader().members(root, top)
    return Declarations(top.types, top.functions, problem=syntax_problem(root))


class _Reader:
    def members(self, body: Node | None, owner: Type) -> None:
        for node in body.named_children if body else ():
            kind = node.type
            if kind in _FUNCTIONS:
                owner.functions.append(self._function(node))
            elif kind in ("field_declaration", "constant_declaration"):
                owner.fields.extend(self._fields(node))
            elif kind in _KINDS:
                owner.types.append(self._type(node))
            elif kind == "enum_constant":
                owner.fields.append(self._enum_member(node, owner.name))
                if own_body := node.child_by_field_name("body"):
                    owner.statements.append(self._local_class(owner.name, [], own_body))
            elif kind in ("block", "static_initializer"):
                owner.statements += self._statements(child_of(node, "block") if kind != "block" else node)
            elif kind in ("enum_body_declarations", "ERROR"):
                self.members(node, owner)

    def _type(self, node: Node) -> Type:
        name = node.child_by_field_name("name") or node
        declared = Type(text_of(name), _KINDS[node.type], line_of(name), end_line_of(node))
        declared.annotations, declared.modifiers = self._modifiers(node)
        for child in node.named_children:
            if child.type in ("superclass", "super_interfaces", "extends_interfaces"):
                declared.supertypes.extend(map(written, parts(child_of(child, "type_list") or child)))
            elif child.type == "type_parameters":
                declared.type_parameters, declared.bounds = _type_parameters(child)
            elif child.type == "formal_parameters":
                declared.fields = self._parameters(child)
        self.members(node.child_by_field_name("body"), declared)
        return declared

    def _modifiers(self, node: Node) -> tuple[list[Call], list[str]]:
        annotations, words = [], []
        first = node.child(0) if node.child_count else None
        if first and first.type == "modifiers":
            for child in first.children:
                if not child.is_named:
                    words.append(child.type)
                elif child.type.endswith("annotation"):
                    annotations.append(self._annotation(child))
        return annotations, words

    def _annotation(self, node: Node) -> Call:
        call = Call(named(text_of(node.child_by_field_name("name"))), line=line_of(node))
        for argument in parts(node.child_by_field_name("arguments")):
            if argument.type == "element_value_pair":
                call.keywords[text_of(argument.child_by_field_name("key"))] = self._field(argument, "value")
            else:
                call.arguments.append(self._expression(argument))
        return call

    def _fields(self, node: Node) -> list[Variable]:
        annotations, words = self._modifiers(node)
        if node.type == "constant_declaration" or ("static" in words and "final" in words):
            words.append("constant")
        type_name = written(node.child_by_field_name("type"))
        return [
            self._variable(declarator, type_name, annotations, words)
            for declarator in node.children_by_field_name("declarator")
        ]

    def _variable(self, node: Node, type_name: str, annotations: list[Call], words: list[str]) -> Variable:
        name, value = node.child_by_field_name("name") or node, node.child_by_field_name("value")
        type_name += text_of(node.child_by_field_name("dimensions"))
        return Variable(text_of(name), line_of(name), type_name, value and self._expression(value), annotations, words)

    def _enum_member(self, node: Node, enum: str) -> Variable:
        member = self._variable(node, enum, self._modifiers(node)[0], ["constant"])
        if node.child_by_field_name("arguments"):
            member.value = self._call(node, Name(enum), member.line)
        return member

    def _function(self, node: Node) -> Function:
        name = node.child_by_field_name("name") or node
        annotations, words = self._modifiers(node)
        if node.type in _CONSTRUCTORS:
            words.append("constructor")
        if annotations and Name("Override") in [annotation.callee for annotation in annotations]:
            words.append("override")
        parameters = self._parameters(node.child_by_field_name("parameters"))
        returns = written(node.child_by_field_name("type"))
        function = Function(text_of(name), line_of(name), end_line_of(node), parameters, returns, annotations, words)
        function.body = self._statements(node.child_by_field_name("body"))
        if generic := node.child_by_field_name("type_parameters"):
            function.type_parameters, function.bounds = _type_parameters(generic)
        return function

    def _parameters(self, node: Node | None) -> list[Variable]:
        parameters = []
        for child in [node] if node and node.type == "identifier" else node.named_children if node else ():
            if child.type in ("formal_parameter", "identifier"):
                parameters.append(
                    self._variable(child, written(child.child_by_field_name("type")), *self._modifiers(child))
                )
            elif child.type == "spread_parameter":
                *_, element, declarator = parts(child)
                parameters.append(self._variable(declarator, f"{written(element)}...", *self._modifiers(child)))
        return parameters

    def _statements(self, node: Node | None) -> list[Statement]:
        if node is None or (kind := node.type) in ("break_statement", "continue_statement"):
            return []
        field = node.child_by_field_name
        match kind:
            case "local_variable_declaration":
                return [_declaration(variable) for variable in self._fields(node)]
            case "resource" if field("name"):
                return [_declaration(self._variable(node, written(field("type")), [], []))]
            case "assignment_expression":
                target = self._field(node, "left")
                return [Assignment(target, assigned(text_of(field("operator")), target, self._field(node, "right")))]
            case "return_statement":
                return [Return(self._expression(value)) for value in parts(node)]
            case "enhanced_for_statement":
                over, body = self._field(node, "value"), self._statements(field("body"))
                return [Loop(text_of(field("name")), over, body, type=_stated(written(field("type"))))]
            case "catch_formal_parameter":
                return [TypeTest([], written(child_of(node, "catch_type")), text_of(field("name")))]
            case "class_declaration" | "record_declaration":
                return [self._local_class(written(next(iter(parts(field("superclass"))), None)), [], field("body"))]
            case _ if kind.endswith(_FLATTENED):
                return [statement for child in parts(node) for statement in self._statements(child)]
        value = self._expression(node)
        return [] if type(value) in (Name, Constant) or value == _NOTHING else [value]

    def _field(self, node: Node, name: str) -> Expression:
        child = node.child_by_field_name(name)
        return self._expression(child) if child else Opaque()

    def _expression(self, node: Node) -> Expression:
        if (kind := node.type) in ("identifier", "this", "super"):
            return Name(text_of(node))
        field = node.child_by_field_name
        match kind:
            case "string_literal" | "character_literal":
                return Constant(_string(text_of(node)))
            case "method_invocation":
                name, receiver = field("name") or node, field("object")
                callee = Attribute(self._expression(receiver), text_of(name)) if receiver else Name(text_of(name))
                return self._call(node, callee, line_of(name))
            case "field_access":
                return Attribute(self._field(node, "object"), text_of(field("field")))
            case "object_creation_expression":
                return self._creation(node)
            case "explicit_constructor_invocation":
                return self._call(node, self._field(node, "constructor"), line_of(node))
            case "annotation" | "marker_annotation":
                return self._annotation(node)
            case "lambda_expression":
                return self._lambda(node)
            case "method_reference":
                owner, *_, name = node.children
                is_type = owner.type.endswith(("_type", "type_identifier"))
                return Reference(
                    named(written(owner)) if is_type else self._expression(owner), text_of(name), line_of(name)
                )
            case "array_access":
                return Index([self._field(node, "array"), self._field(node, "index")])
            case "instanceof_expression":
                tested = Opaque([self._field(node, "left")])  # Java narrows nothing but the new name
                return TypeTest([tested], written(field("right")), text_of(field("name")))
            case "type_pattern" if len(inner := parts(node)) == 2:
                return TypeTest([], written(inner[0]), text_of(inner[1]))
            case "switch_expression":
                return Opaque([Function("", line_of(node), end_line_of(node), body=self._statements(node))])
            case "cast_expression":
                return Cast(self._field(node, "value"), written(field("type")))
            case "class_literal":
                return named(written(node.children[0]))
            case "array_creation_expression" if field("value"):
                return self._field(node, "value")
            case "parenthesized_expression" if inner := parts(node):
                return self._expression(inner[0])
            case "assignment_expression":
                return self._field(node, "right")
            case "array_initializer" | "element_value_array_initializer":
                return Items(list(map(self._expression, parts(node))))
            case "binary_expression" if len(operands := addends(node)) > 1:
                return Concatenation(list(map(self._expression, operands)))
            case "unary_expression" if text_of(field("operator")) == "-":
                return negated(self._field(node, "operand"))
            case "ternary_expression":
                options = [self._field(node, "consequence"), self._field(node, "alternative")]
                return Choice(options, [self._field(node, "condition")])
            case _ if kind in _KEYWORD_VALUES:
                return Constant(_KEYWORD_VALUES[kind])
            case _ if kind.endswith(("integer_literal", "floating_point_literal")):
                return number(node)
        inner_values = map(self._expression, parts(node))
        return Opaque([value for value in inner_values if not isinstance(value, Opaque) or value.inner])

    def _call(self, node: Node, callee: Expression, line: int) -> Call:
        arguments = list(map(self._expression, parts(node.child_by_field_name("arguments"))))
        types = node.child_by_field_name("type_arguments")
        return Call(callee, arguments, {}, line, list(map(written, parts(types))) if types else [])

    def _creation(self, node: Node) -> Expression:
        created = node.child_by_field_name("type")
        call = self._call(node, named(written(created)), line_of(node))
        call.type_arguments = list(map(written, parts(child_of(created, "type_arguments"))))
        body = child_of(node, "class_body")
        return self._local_class(written(created), [call], body) if body else call

    def _local_class(self, supertype: str, creation: list[Expression], body: Node | None) -> LocalClass:
        members = Type("", "class", 0, 0)
        self.members(body, members)
        fields: list[Expression] = [
            TypeTest([field.value or Opaque()], field.type, field.name) for field in members.fields
        ]
        blocks = [Function("", 0, 0, body=members.statements)] if members.statements else []
        return LocalClass([*creation, *fields, *blocks, *members.functions], supertype)

    def _lambda(self, node: Node) -> Function:
        function = Function("", line_of(node), end_line_of(node))
        function.parameters = self._parameters(node.child_by_field_name("parameters"))
        if body := node.child_by_field_name("body"):
            function.body = self._statements(body) if body.type == "block" else [Return(self._expression(body))]
        return function


def _declaration(variable: Variable) -> Assignment:
    return Assignment(Name(variable.name), variable.value or Opaque(), _stated(variable.type), declares=True)


def _stated(type_name: str) -> str:
    return "" if type_name in ("var", "val") else type_name


def _type_parameters(node: Node) -> tuple[list[str], dict[str, str]]:
    bounds = {
        text_of(child_of(parameter, "type_identifier")): " & ".join(
            map(written, parts(child_of(parameter, "type_bound")))
        )
        for parameter in parts(node)
    }
    return list(bounds), {name: bound for name, bound in bounds.items() if bound}


def _string(literal: str) -> str:
    if not literal.startswith('"""'):
        return unescaped(literal[1:-1])
    lines = literal[:-3].split("\n")[1:]
    indent = min((len(line) - len(line.lstrip()) for line in lines if line.strip()), default=0)
    return unescaped("\n".join(line[indent:].rstrip() for line in lines))
