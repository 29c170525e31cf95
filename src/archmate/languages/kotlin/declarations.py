"""Kotlin's types and members in the neutral syntax.

As Java sees them, a companion's members are `static` members of its class, and `init` blocks are the body of the
primary constructor. A property that is lazy, or has a getter and no initial value, has the modifier `computed`.
"""

import re
from typing import Literal

from tree_sitter import Node

from archmate.languages.jvm.syntax import child_of, named, parts, written
from archmate.languages.kotlin.bodies import TYPES, Translator, declared_variable, initializer, name_of
from archmate.languages.kotlin.parsing import parse_kotlin
from archmate.syntax.nodes import Assignment, Call, Declarations, Function, Name, Type, Variable
from archmate.syntax.parsing import end_line_of, line_of, text_of


def extract(text: str, path: str) -> Declarations:
    root, problem = parse_kotlin(text)
    top = Type("", "object", 0, 0)
    wrapper = child_of(root, "object_declaration")
    _Reader().members(child_of(wrapper, "class_body") or root, top)
    declarations = Declarations(top.types, top.functions, top.fields, problem=problem)
    declarations.statements = [
        Assignment(Name(field.name), field.value, field.type, declares=True) for field in top.fields if field.value
    ]
    return declarations


class _Reader:
    def __init__(self) -> None:
        self._code = Translator(self._function)

    def members(self, body: Node | None, owner: Type) -> None:
        for node in parts(body):
            match node.type:
                case "function_declaration":
                    owner.functions.append(self._function(node))
                case "property_declaration":
                    owner.fields.append(self._property(node))
                case "class_declaration" | "object_declaration" | "type_alias":
                    owner.types.append(self._type(node))
                case "enum_entry":
                    owner.fields.append(self._enum_member(node, owner.name))
                case "secondary_constructor":
                    owner.functions.append(self._constructor(node, owner))
                case "anonymous_initializer":
                    self._initializer(node, owner)
                case "companion_object":
                    self._companion(node, owner)
                case "ERROR":
                    self.members(node, owner)

    def _type(self, node: Node) -> Type:
        name = child_of(node, "identifier") or node
        annotations, words = self._modifiers(node)
        declared = Type(name_of(name), _kind(node, words), line_of(name), end_line_of(node), [], [], annotations, words)
        declared.supertypes = list(map(_supertype, parts(child_of(node, "delegation_specifiers"))))
        parameters = parts(child_of(node, "type_parameters"))
        declared.type_parameters = [name_of(child_of(one, "identifier")) for one in parameters]
        if primary := child_of(node, "primary_constructor"):
            declared.functions.append(self._constructor(primary, declared))
            declared.fields = [one for one in declared.functions[0].parameters if {"val", "var"} & set(one.modifiers)]
        self.members(child_of(node, "class_body", "enum_class_body"), declared)
        return declared

    def _modifiers(self, node: Node | None) -> tuple[list[Call], list[str]]:
        holder = node if node and node.type == "parameter_modifiers" else child_of(node, "modifiers")
        annotations, words = [], []
        for child in parts(holder):
            if child.type == "annotation":
                annotations += [self._annotation(one) for one in parts(child) if one.type != "use_site_target"]
            else:
                words.append(text_of(child))
        if keyword := child_of(node, "val", "var"):
            words.append(keyword.type)
        return annotations, words

    def _annotation(self, node: Node) -> Call:
        name = node if node.type == "user_type" else child_of(node, "user_type")
        return self._code.call(named(written(name).replace("`", "")), node, line_of(node))

    def _property(self, node: Node) -> Variable:
        variable = declared_variable(child_of(node, "variable_declaration") or node)
        variable.annotations, variable.modifiers = self._modifiers(node)
        variable.value = self._code.property_value(node)
        if "const" in variable.modifiers:
            variable.modifiers.append("constant")
        if _is_computed(node):
            variable.modifiers.append("computed")
        return variable

    def _enum_member(self, node: Node, enum: str) -> Variable:
        member = declared_variable(node)
        member.type, member.annotations, member.modifiers = enum, self._modifiers(node)[0], ["constant"]
        if child_of(node, "value_arguments"):
            member.value = self._code.call(Name(enum), node, member.line)
        return member

    def _function(self, node: Node) -> Function:
        name = node.child_by_field_name("name")
        function = Function(name_of(name), line_of(name or node), end_line_of(node))
        function.annotations, function.modifiers = self._modifiers(node)
        parameters = child_of(node, "function_value_parameters", "class_parameters")
        function.parameters = self._parameters(parameters)
        for child in node.named_children:
            if child.type in TYPES and parameters and child.start_byte < parameters.start_byte:
                function.receiver = Variable("this", function.line, written(child))
            elif child.type in TYPES:
                function.returns = written(child)
        body = child_of(node, "function_body", "block")
        function.body = self._code.body(parts(body), returns_last=child_of(body, "=") is not None)
        return function

    def _parameters(self, node: Node | None) -> list[Variable]:
        parameters = []
        for child in parts(node):
            if child.type in ("parameter", "class_parameter"):
                before, after = child.prev_named_sibling, child.next_sibling
                parameter = declared_variable(child)
                modified = before if before and before.type == "parameter_modifiers" else child
                parameter.annotations, parameter.modifiers = self._modifiers(modified)
                default = after.next_named_sibling if after and after.type == "=" else initializer(child)
                parameter.value = default and self._code.expression(default)
                parameters.append(parameter)
        return parameters

    def _constructor(self, node: Node, owner: Type) -> Function:
        constructor = self._function(node)
        constructor.name = owner.name
        constructor.modifiers.append("constructor")
        return constructor

    def _initializer(self, node: Node, owner: Type) -> None:
        if not owner.functions or "constructor" not in owner.functions[0].modifiers:
            owner.functions.insert(0, Function(owner.name, line_of(node), end_line_of(node), modifiers=["constructor"]))
        owner.functions[0].body.extend(self._code.body(parts(node)))

    def _companion(self, node: Node, owner: Type) -> None:
        companion = self._type(node)
        for modifiers in [one.modifiers for one in companion.fields] + [one.modifiers for one in companion.functions]:
            modifiers.append("static")
        owner.fields += companion.fields
        owner.functions += [one for one in companion.functions if "constructor" not in one.modifiers]
        owner.types += companion.types


def _kind(node: Node, words: list[str]) -> Literal["class", "interface", "enum", "annotation", "object", "alias"]:
    if node.type != "class_declaration":
        return "alias" if node.type == "type_alias" else "object"
    if child_of(node, "interface"):
        return "interface"
    return "enum" if "enum" in words else "annotation" if "annotation" in words else "class"


def _is_computed(node: Node) -> bool:
    if delegate := child_of(node, "property_delegate"):
        return bool(re.match(r"by\s+lazy\b", text_of(delegate)))
    return bool(child_of(child_of(node, "getter"), "function_body")) and not initializer(node)


def _supertype(node: Node) -> str:
    return written(child_of(child_of(node, "constructor_invocation", "explicit_delegation") or node, *TYPES))
