"""Go's types, functions and variables."""

import re
from collections.abc import Iterator

import tree_sitter_go
from tree_sitter import Language, Node

from archmate.languages.go.constraints import is_built_by_default
from archmate.languages.go.expressions import (
    expression,
    function,
    names_of,
    parts_of,
    statements,
    string_value,
    type_parameters,
    type_text,
)
from archmate.syntax.nodes import Call, Constant, Declarations, Name, Type, Variable
from archmate.syntax.parsing import end_line_of, line_of, parse, syntax_problem, text_of

_GRAMMAR = Language(tree_sitter_go.language())
_NEW_OF_A_VALUE = r"\bnew\((?![\w.]+(?:\[[^()]{0,200}\])?\)|[\[*]|(?:map|struct|chan|func|interface)\b)"
_GROUPS = ("type_declaration", "var_declaration", "var_spec_list", "const_declaration", "ERROR")


def syntax_tree(text: str, path: str) -> Node:
    root = parse(_GRAMMAR, f"{text}\n")
    if root.has_error and re.search(_NEW_OF_A_VALUE, text):  # newer than the grammar
        root = parse(_GRAMMAR, re.sub(_NEW_OF_A_VALUE, "new_value(", f"{text}\n"))
    return root


def extract(text: str, path: str) -> Declarations:
    root = syntax_tree(text, path)
    declared = Declarations(problem=syntax_problem(root))
    for node in _members(root):
        if node.type in ("function_declaration", "method_declaration"):
            declared.functions.append(function(node))
        elif node.type in ("type_spec", "type_alias"):
            declared.types += _types(node)
        elif node.type in ("var_spec", "const_spec"):
            declared.variables += _variables(node)
            declared.statements += statements(node)
    declared.is_alternative = not is_built_by_default(text, path)
    return declared


def _members(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        if child.type in _GROUPS:
            yield from _members(child)
        else:
            yield child


def _variables(node: Node) -> Iterator[Variable]:
    written, values = type_text(node.child_by_field_name("type")), parts_of(node.child_by_field_name("value"))
    for index, name in enumerate(names_of(node)):
        if text_of(name) != "_":
            value = expression(values[index]) if index < len(values) else None
            modifiers = ["constant"] if node.type == "const_spec" else []
            yield Variable(text_of(name), line_of(name), written, value, [], modifiers)


def _types(node: Node) -> list[Type]:
    """A type that is neither a struct nor an interface is an alias, with what it stands for as its supertype.

    An interface that is written as a field's type follows the struct, named after both.
    """
    field = node.child_by_field_name
    found = [declared := Type(text_of(field("name")), "alias", line_of(node), end_line_of(node))]
    declared.type_parameters, declared.bounds = type_parameters(node)
    body = field("type")
    if body and body.type == "struct_type":
        declared.kind = "struct"
        for member in parts_of(body.named_child(0)):
            inner, names = member.child_by_field_name("type"), names_of(member)
            written = type_text(inner)
            if inner and inner.type == "interface_type" and names and parts_of(inner):
                written = f"{declared.name}_{text_of(names[0])}"
                found.append(_with_methods(Type(written, "interface", line_of(inner), end_line_of(inner)), inner))
            declared.supertypes += [] if names else [written]
            declared.fields += [Variable(text_of(name), line_of(name), written, None, _tags(member)) for name in names]
    elif body and body.type == "interface_type":
        declared.kind = "interface"
        _with_methods(declared, body)
    else:
        declared.supertypes = [type_text(body)]
    return found


def _with_methods(interface: Type, body: Node) -> Type:
    interface.functions = [function(member) for member in parts_of(body) if member.type == "method_elem"]
    interface.supertypes = [type_text(member) for member in parts_of(body) if member.type == "type_elem"]
    return interface


def _tags(member: Node) -> list[Call]:
    tag = member.child_by_field_name("tag")
    pairs = re.findall(r'(?<![\w-])([\w-]++):"((?:[^"\\]|\\.)*+)"', string_value(tag)) if tag else []
    return [Call(Name(key), [Constant(value)], line=line_of(member)) for key, value in pairs]
