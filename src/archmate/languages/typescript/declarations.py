"""The types, functions and variables of a file. A namespace is a type of kind `object`."""

import re
from functools import cache

import tree_sitter_typescript
from tree_sitter import Language, Node

from archmate.languages.traits import WRAPPER
from archmate.languages.typescript.bodies import (
    FUNCTION_DECLARATIONS,
    FUNCTION_VALUES,
    VARIABLE_DECLARATIONS,
    Translator,
    children,
    key_text,
    modifiers_of,
    type_parameters,
    type_text,
    unwrapped,
)
from archmate.languages.typescript.script import script_of
from archmate.languages.typescript.traits import TRAITS
from archmate.syntax.nodes import Assignment, Declarations, Function, Name, Type, Variable
from archmate.syntax.parsing import end_line_of, line_of, parse, syntax_problem, text_of

_CLASSES = ("class_declaration", "abstract_class_declaration", "class")
_TYPES = (*_CLASSES, "interface_declaration", "enum_declaration", "type_alias_declaration")
_NEWER_THAN_THE_GRAMMAR = (
    r"(?<=export )type (?=\*)|(?:(?<=<)|(?<=, )|(?<=  )|(?<=\t))(?:in out|in|out) (?=[A-Z]\w*(?:[,>]| =| extends))"
)
"""`export type *`, and the variance of a type parameter."""
_PROPERTY_MODIFIERS = {"public", "private", "protected", "readonly"}


@cache
def grammar(jsx: bool) -> Language:
    return Language(tree_sitter_typescript.language_tsx() if jsx else tree_sitter_typescript.language_typescript())


def syntax_tree(text: str, path: str) -> Node:
    script = script_of(text, path)
    root = parse(grammar(script.jsx), script.text)
    if root.has_error and (simplified := re.sub(_NEWER_THAN_THE_GRAMMAR, "", script.text)) != script.text:
        root = parse(grammar(script.jsx), simplified)
    return root


def extract(text: str, path: str) -> Declarations:
    root = syntax_tree(text, path)
    scope = _Scope(Translator(), root)
    scope.found.problem = syntax_problem(root)
    return scope.found


class _Scope:
    """The top level of a file or a namespace."""

    def __init__(self, translator: Translator, block: Node | None) -> None:
        self._translator = translator
        self.found = Declarations()
        for node in children(block):
            self._read(node, [], [])

    def _read(self, node: Node, modifiers: list[str], decorators: list[Node]) -> None:
        kind = node.type
        if kind == "export_statement":
            self._export(node)
        elif kind in _TYPES:
            self._type(node, node.child_by_field_name("name"), modifiers, decorators)
        elif kind in FUNCTION_DECLARATIONS or (kind == "function_signature" and "declare" in modifiers):
            self._function(node, None, modifiers)
        elif kind in VARIABLE_DECLARATIONS:
            keyword = node.children[0].type
            for declarator in children(node):
                self._declare(declarator, [*modifiers, keyword])
        elif kind in ("internal_module", "module"):
            self._namespace(node, modifiers)
        elif kind in ("ambient_declaration", "expression_statement", "ERROR"):
            for child in children(node):
                self._read(child, [*modifiers, "declare"] if kind == "ambient_declaration" else modifiers, [])
        elif kind == "assignment_expression":
            self._assign(node)
        elif kind != "import_statement":
            self.found.statements += self._translator.statements(node)

    def _export(self, node: Node) -> None:
        words = {child.type for child in node.children}
        decorators = node.children_by_field_name("decorator")
        if declaration := node.child_by_field_name("declaration"):
            self._read(declaration, ["export", "default"] if "default" in words else ["export"], decorators)
            if "default" in words:
                self._export_default(declaration.child_by_field_name("name"))
        elif value := node.child_by_field_name("value") or (children(node)[-1] if "=" in words else None):
            self._default_value(value, decorators)
        for clause in children(node) if "from" not in words else ():
            for specifier in children(clause) if clause.type == "export_clause" else ():
                if text_of(specifier.child_by_field_name("alias")) == "default":
                    self._export_default(specifier.child_by_field_name("name"))

    def _export_default(self, name: Node | None) -> None:
        self.found.statements.append(Assignment(Name("default"), Name(text_of(name))))

    def _default_value(self, value: Node, decorators: list[Node]) -> None:
        value = unwrapped(value)
        name = value.child_by_field_name("name")
        if value.type == "class":
            self._type(value, name, ["export", "default"], decorators)
        elif value.type in FUNCTION_VALUES:
            self._function(value, name, ["export", "default"])
            self.found.functions[-1].name = text_of(name) or "default"
        else:
            exported = self._translator.expression(value)
            self.found.statements.append(Assignment(Name("default"), exported))
            if not isinstance(exported, Name):
                self.found.variables.append(Variable("default", line_of(value), "", exported))
        if name and (value.type == "class" or value.type in FUNCTION_VALUES):
            self._export_default(name)

    def _assign(self, node: Node) -> None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        owner = text_of(left.child_by_field_name("object")) if left else ""
        if right and text_of(left) == "module.exports" and right.type != "assignment_expression":
            self._default_value(right, [])
        elif left and right and owner in ("exports", "module.exports") and right.type in (*FUNCTION_VALUES, "class"):
            self._bind(right, left.child_by_field_name("property") or left.child_by_field_name("index"), ["export"])
        else:
            steps = list(self._translator.statements(node))
            if owner in ("exports", "module.exports") and steps and isinstance(steps[-1], Assignment):
                self._keep_apart(steps[-1])
            self.found.statements += steps

    def _keep_apart(self, export: Assignment) -> None:
        """`exports.a = b` leaves the file's own variable `a` as it is."""
        for variable in self.found.variables:
            if export.target == Name(variable.name) != export.value:
                export.target = Name(f"exports.{variable.name}")

    def _declare(self, declarator: Node, modifiers: list[str]) -> None:
        name, value = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
        if value and unwrapped(value).type in (*FUNCTION_VALUES, "class"):
            self._bind(unwrapped(value), name, modifiers)
            if unwrapped(value).type != "class":
                self.found.functions[-1].type = type_text(declarator.child_by_field_name("type"))
            return
        modifiers = [*modifiers, "constant"] if "const" in modifiers else modifiers
        for step in self._translator.declare(declarator):
            self.found.statements.append(step)
            if isinstance(step, Assignment) and step.declares and isinstance(step.target, Name):
                given = step.value if value else None
                self.found.variables.append(
                    Variable(step.target.id, line_of(declarator), step.type, given, [], modifiers)
                )

    def _bind(self, value: Node, name: Node | None, modifiers: list[str]) -> None:
        if value.type == "class":
            self._type(value, name, modifiers, [])
        else:
            self._function(value, name, modifiers)

    def _function(self, node: Node, name: Node | None, modifiers: list[str]) -> None:
        function = self._translator.function(node, name)
        function.modifiers = modifiers + function.modifiers
        self.found.functions.append(function)

    def _namespace(self, node: Node, modifiers: list[str]) -> None:
        name = node.child_by_field_name("name")
        if name and name.type != "string":
            inner = _Scope(self._translator, node.child_by_field_name("body")).found
            declared = Type(text_of(name), "object", line_of(name), end_line_of(node), modifiers=modifiers)
            declared.fields, declared.functions, declared.types = inner.variables, inner.functions, inner.types
            self.found.types.append(declared)

    def _type(self, node: Node, name: Node | None, modifiers: list[str], decorators: list[Node]) -> None:
        parameters, bounds = type_parameters(node)
        declared = Type(
            key_text(name) or "default",
            "class",
            line_of(name or node),
            end_line_of(node),
            _supertypes(node),
            parameters,
            self._translator.annotations(decorators + node.children_by_field_name("decorator")),
            modifiers + modifiers_of(node),
            bounds=bounds,
        )
        body = node.child_by_field_name("body")
        if node.type == "enum_declaration":
            declared.kind, declared.fields = "enum", [self._enum_member(member) for member in children(body)]
        elif node.type == "type_alias_declaration":
            declared.kind = "alias"
            self._alias(declared, node.child_by_field_name("value"))
        else:
            declared.kind = "class" if node.type in _CLASSES else "interface"
            self._members(declared, body)
        self.found.types.append(declared)

    def _enum_member(self, member: Node) -> Variable:
        variable = self._translator.variable(member, member.child_by_field_name("name") or member)
        variable.modifiers = ["constant"]
        return variable

    def _alias(self, declared: Type, value: Node | None) -> None:
        if value and value.type == "intersection_type":
            for part in children(value):
                self._alias(declared, part)
        elif value and value.type == "object_type":
            self._members(declared, value)
        elif value and (wrapped := _wrapped_object(value)):
            self._members(declared, wrapped)
        elif value:
            declared.supertypes.append(type_text(value))

    def _members(self, declared: Type, body: Node | None) -> None:
        decorators: list[Node] = []
        for member in children(body):
            kind, name = member.type, member.child_by_field_name("name")
            if kind == "decorator":
                decorators.append(member)
                continue
            is_overload = (
                kind == "method_signature" and declared.kind == "class" and "declare" not in declared.modifiers
            )
            if kind == "call_signature":
                declared.functions.append(self._translator.function(member))
                declared.functions[-1].name = TRAITS.call_method
            elif name is None or name.type == "computed_property_name" or is_overload:
                pass
            elif kind in ("public_field_definition", "property_signature"):
                self._property(declared, member, name)
            elif "method" in kind:
                _add_method(declared, self._translator.function(member, name, decorators))
            decorators = []

    def _property(self, declared: Type, member: Node, name: Node) -> None:
        value = member.child_by_field_name("value")
        if value and value.type in FUNCTION_VALUES:
            function = self._translator.function(value, name, member.children_by_field_name("decorator"))
            function.modifiers = modifiers_of(member) + function.modifiers
            declared.functions.append(function)
        else:
            field = self._translator.variable(member, name)
            if "static" in field.modifiers and "readonly" in field.modifiers:
                field.modifiers.append("constant")
            declared.fields.append(field)


def _wrapped_object(value: Node) -> Node | None:
    """The object type in `Readonly<{ ... }>` and the like."""
    arguments = children(value.child_by_field_name("type_arguments"))
    is_wrapper = TRAITS.aliases.get(text_of(value.child_by_field_name("name"))) == WRAPPER
    return arguments[0] if is_wrapper and arguments and arguments[0].type == "object_type" else None


def _add_method(declared: Type, method: Function) -> None:
    if method.name == "constructor":
        method.modifiers.append("constructor")
        declared.fields += [
            parameter for parameter in method.parameters if _PROPERTY_MODIFIERS.intersection(parameter.modifiers)
        ]
    declared.functions.append(method)


def _supertypes(node: Node) -> list[str]:
    supertypes: list[str] = []
    for part in node.named_children:
        for clause in children(part) if part.type == "class_heritage" else [part]:
            if clause.type == "extends_clause":
                supertypes.append(type_text(clause).removeprefix("extends").strip())
            elif clause.type in ("implements_clause", "extends_type_clause"):
                supertypes += map(type_text, children(clause))
    return supertypes
