"""Kotlin's types and members in the neutral syntax.

As Java sees them, a companion's members are `static` members of its class, and `init` blocks are the body of the
primary constructor. A property that is lazy, or has a getter and no initial value, has the modifier `computed`.
An extension property is a function with the modifiers `get` and `property`.
"""

import re
from typing import Literal

from tree_sitter import Node

from archmate.languages.jvm.syntax import child_of, named, parts, written
from archmate.languages.kotlin.bodies import TYPES, Translator, declared_variable, initializer, name_of
from archmate.languages.kotlin.parsing import parse_kotlin
from archmate.syntax.nodes import Assignment, Call, Declarations, Function, Name, Return, Type, Variable
from archmate.syntax.parsing import end_line_of, line_of, text_of


def syntax_tree(text: str, path: str) -> Node:
    return parse_kotlin(text)[0]


def extract(text: str, path: str) -> Declarations:
    root, problem = parse_kotlin(text)
    top = Type("", "object", 0, 0)
    wrapper = child_of(root, "object_declaration")
    _Reader().members(child_of(wrapper, "class_body") or root, top)
    declarations = Declarations(top.types, top.functions, top.fields, problem=problem)
    declarations.statements = [
        Assignment(Name(field.name), field.value, field.type, declares=True) for field in top.fields if field.value
    ]
    declarations.statements += top.statements
    return declarations


class _Reader:
    def __init__(self) -> None:
        self._code = Translator(self)

    def members(self, body: Node | None, owner: Type) -> None:
        outer = self._code.collect_in(owner.statements)
        for node in parts(body):
            match node.type:
                case "function_declaration":
                    owner.functions.append(self.function(node))
                case "property_declaration":
                    self._property(node, owner)
                case "class_declaration" | "object_declaration" | "type_alias":
                    owner.types.append(self.type(node))
                case "enum_entry":
                    self._enum_member(node, owner)
                case "secondary_constructor":
                    owner.functions.append(self._constructor(node, owner))
                case "anonymous_initializer":
                    self._initializer(node, owner)
                case "companion_object":
                    self._companion(node, owner)
                case "ERROR":
                    self.members(node, owner)
        self._code.collect_in(outer)

    def type(self, node: Node) -> Type:
        name = child_of(node, "identifier") or node
        annotations, words = self._modifiers(node)
        declared = Type(name_of(name), _kind(node, words), line_of(name), end_line_of(node), [], [], annotations, words)
        declared.type_parameters, declared.bounds = _type_parameters(node)
        labels = self._code.labels
        outer = self._code.collect_in(declared.statements)
        self._inherit(node, declared)
        is_anonymous = node.type == "object_literal"
        self._code.labels = labels | {
            declared.name: declared.name,
            "super": " & ".join(declared.supertypes * is_anonymous),
        }
        if primary := child_of(node, "primary_constructor"):
            declared.functions.append(constructor := self._constructor(primary, declared))
            constructor.modifiers.append("primary")
            declared.fields = [field for field in constructor.parameters if {"val", "var"} & set(field.modifiers)]
        self.members(child_of(node, "class_body", "enum_class_body"), declared)
        for function in declared.functions if child_of(node, "fun") else ():
            function.modifiers += ["default"] if function.body else []
        self._code.labels = labels
        self._code.collect_in(outer)
        return declared

    def _inherit(self, node: Node, declared: Type) -> None:
        if node.type == "type_alias":
            declared.supertypes = [written(child_of(node, *TYPES))]
        for specifier in parts(child_of(node, "delegation_specifiers")):
            inner = child_of(specifier, "constructor_invocation", "explicit_delegation") or specifier
            declared.supertypes.append(supertype := written(child_of(inner, *TYPES)))
            if inner.type == "constructor_invocation":
                declared.statements.append(self._code.call(named(supertype), inner, line_of(inner)))
            elif inner.type == "explicit_delegation":
                declared.statements += self._code.body(parts(inner)[-1:])

    def _modifiers(self, node: Node | None) -> tuple[list[Call], list[str]]:
        holder = node if node and node.type == "parameter_modifiers" else child_of(node, "modifiers")
        annotations, words = [], []
        for child in parts(holder):
            if child.type == "annotation":
                annotations += [self._annotation(part) for part in parts(child) if part.type != "use_site_target"]
            else:
                words.append(text_of(child))
        if keyword := child_of(node, "val", "var"):
            words.append(keyword.type)
        return annotations, words

    def _annotation(self, node: Node) -> Call:
        name = node if node.type == "user_type" else child_of(node, "user_type")
        return self._code.call(named(written(name).replace("`", "")), node, line_of(node))

    def _property(self, node: Node, owner: Type) -> None:
        variable = declared_variable(child_of(node, "variable_declaration") or node)
        variable.annotations, variable.modifiers = self._modifiers(node)
        if receiver := child_of(node, *TYPES):
            owner.functions.append(self._extension_property(node, variable, receiver))
            return
        variable.value = self._code.property_value(node)
        if child_of(node, "property_delegate"):
            variable.modifiers.append("delegated")
        if "const" in variable.modifiers:
            variable.modifiers.append("constant")
        if _is_computed(node):
            variable.modifiers.append("computed")
        owner.fields.append(variable)
        owner.statements += self._accessors(node, variable)

    def _extension_property(self, node: Node, variable: Variable, receiver: Node) -> Function:
        function = Function(variable.name, variable.line, end_line_of(node), [], variable.type, variable.annotations)
        function.modifiers = [*variable.modifiers, "get", "property"]
        function.type_parameters, function.bounds = _type_parameters(node)
        function.receiver = _receiver(receiver)
        outer = self._code.collect_in(function.body)
        if value := self._code.property_value(node):
            function.body.append(Return(value))
        self._code.collect_in(outer)
        function.body += self._accessors(node, variable)
        return function

    def _accessors(self, node: Node, variable: Variable) -> list[Function]:
        """As lambdas. A getter that is the property's value is left out."""
        accessors = []
        for accessor in node.named_children:
            body = child_of(accessor, "function_body") if accessor.type in ("getter", "setter") else None
            if body and (accessor.type == "setter" or initializer(node) or not initializer(body)):
                names = ["field", *map(name_of, filter(None, [child_of(accessor, "identifier")]))]
                parameters = [Variable(name, line_of(accessor), variable.type) for name in names]
                accessors.append(Function("", line_of(accessor), end_line_of(accessor), parameters))
                accessors[-1].body = self._code.body(parts(body))
        return accessors

    def _enum_member(self, node: Node, enum: Type) -> None:
        member = declared_variable(node)
        member.type, member.annotations, member.modifiers = enum.name, self._modifiers(node)[0], ["constant"]
        if child_of(node, "value_arguments"):
            member.value = self._code.call(Name(enum.name), node, member.line)
        enum.fields.append(member)
        if child_of(node, "class_body"):
            enum.statements.append(self._code.local_class(node))

    def function(self, node: Node) -> Function:
        name = node.child_by_field_name("name")
        function = Function(name_of(name), line_of(name or node), end_line_of(node))
        function.annotations, function.modifiers = self._modifiers(node)
        parameters = child_of(node, "function_value_parameters", "class_parameters")
        function.parameters = self._parameters(parameters)
        function.type_parameters, function.bounds = _type_parameters(node)
        for child in node.named_children:
            if child.type in TYPES and parameters and child.start_byte < parameters.start_byte:
                function.receiver = _receiver(child)
            elif child.type in TYPES:
                function.returns = written(child)
        body = child_of(node, "function_body", "block")
        labels = self._code.labels
        if function.receiver:
            self._code.labels = labels | {function.name: function.receiver.type}
        function.body = self._code.body(parts(body), returns_last=child_of(body, "=") is not None)
        self._code.labels = labels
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
        constructor = self.function(node)
        constructor.name = owner.name
        constructor.modifiers.append("constructor")
        if delegation := child_of(node, "constructor_delegation_call"):
            keyword = Name(delegation.children[0].type)
            constructor.body.insert(0, self._code.call(keyword, delegation, line_of(delegation)))
        return constructor

    def _initializer(self, node: Node, owner: Type) -> None:
        if not owner.functions or "constructor" not in owner.functions[0].modifiers:
            owner.functions.insert(0, Function(owner.name, line_of(node), end_line_of(node), modifiers=["constructor"]))
        owner.functions[0].body.extend(self._code.body(parts(node)))

    def _companion(self, node: Node, owner: Type) -> None:
        companion = self.type(node)
        members: list[Variable | Function] = [*companion.fields, *companion.functions]
        for member in members:
            member.modifiers.append("static")
        owner.fields += companion.fields
        owner.types += companion.types
        owner.statements += companion.statements
        for function in companion.functions:
            if "constructor" in function.modifiers:
                owner.statements += function.body
            else:
                owner.functions.append(function)
        owner.companion_supertypes = companion.supertypes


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


def _receiver(node: Node) -> Variable:
    """A companion is its class as a value."""
    name = written(node)
    owner = name.removesuffix(".Companion")
    return Variable("this", line_of(node), name if owner == name else f"KClass<{owner}>")


def _type_parameters(node: Node) -> tuple[list[str], dict[str, str]]:
    parameters = parts(child_of(node, "type_parameters"))
    if not parameters:
        return [], {}
    bounds: dict[str, list[str]] = {}
    for part in (*parameters, *parts(child_of(node, "type_constraints"))):
        bounds.setdefault(name_of(child_of(part, "identifier")), []).extend(
            filter(None, [written(child_of(part, *TYPES))])
        )
    return list(bounds), {name: " & ".join(listed) for name, listed in bounds.items() if listed}
