"""Python's classes, functions and variables."""

import re
from collections.abc import Iterator

import tree_sitter_python
from tree_sitter import Language, Node

from archmate.languages.python.expressions import (
    BRANCHES,
    assignments,
    function,
    is_fallback,
    metadata,
    parts_of,
    statements,
    type_parameters,
    type_text,
    undecorated,
)
from archmate.languages.python.new_syntax import without_bare_unpacking, without_new_syntax
from archmate.syntax.nodes import Assignment, Attribute, Call, Declarations, Function, Name, Type, Variable
from archmate.syntax.parsing import end_line_of, line_of, parse, syntax_problem, text_of

_MAX_COMMENT_OPENERS = 500
_GRAMMAR = Language(tree_sitter_python.language())


def syntax_tree(text: str, path: str) -> Node:
    root = parse(_GRAMMAR, text := without_new_syntax(text))
    rewritten = without_bare_unpacking(text, root) if root.has_error else text
    return root if rewritten == text else parse(_GRAMMAR, rewritten)


def extract(text: str, path: str) -> Declarations:
    # The grammar takes such lines for parameters, and unwinds them in cubic time where no time limit can reach.
    if text.count("/*") > _MAX_COMMENT_OPENERS and len(re.findall(r"(?m)^[ \t]*/\*$", text)) > _MAX_COMMENT_OPENERS:
        return Declarations(problem="not Python")
    root = syntax_tree(text, path)
    declared = _scope(root)
    code = (statement for child in root.named_children for statement in statements(child, is_local=False))
    declared.statements = [statement for statement in code if not (isinstance(statement, Function) and statement.name)]
    declared.problem = syntax_problem(root)
    return declared


def _scope(block: Node | None) -> Declarations:
    """What a module or a class declares. A variable that is assigned twice is declared by the first."""
    declared = Declarations()
    variables: dict[str, Variable] = {}
    for member in _members(block):
        node, decorators = undecorated(member)
        if node.type == "function_definition":
            declared.functions.append(function(node, decorators))
        elif node.type == "class_definition":
            declared.types.append(_class(node, decorators))
        elif node.type == "assignment" and not is_fallback(node):
            for variable in _variables(node):
                known = variables.setdefault(variable.name, variable)
                known.value = known.value or variable.value
        elif node.type == "type_alias_statement":
            name = text_of(node.child_by_field_name("left")).partition("[")[0]
            aliased = type_text(node.child_by_field_name("right"))
            declared.types.append(Type(name, "alias", line_of(node), end_line_of(node), [aliased]))
    declared.variables = list(variables.values())
    return declared


def _members(block: Node | None) -> Iterator[Node]:
    for child in block.named_children if block else ():
        if child.type in BRANCHES or child.type == "expression_statement":
            yield from _members(child)
        else:
            yield child


def _variables(node: Node) -> Iterator[Variable]:
    has_value = node.child_by_field_name("right") is not None
    annotations = metadata(node.child_by_field_name("type"))
    for assignment in assignments(node):
        if isinstance(assignment.target, Name):
            name = assignment.target.id
            is_constant = name.isupper() or assignment.type.partition("[")[0] in ("Final", "typing.Final")
            modifiers = ["constant"] if is_constant else []
            yield Variable(
                name, line_of(node), assignment.type, assignment.value if has_value else None, annotations, modifiers
            )


def _class(node: Node, decorators: list[Call]) -> Type:
    """Keywords such as `table=True` and `metaclass=ABCMeta` become modifiers."""
    field = node.child_by_field_name
    members = _scope(field("body"))
    bases = parts_of(field("superclasses"))
    parameters, bounds = type_parameters(node)
    declared = Type(
        text_of(field("name")),
        "class",
        line_of(field("name") or node),
        end_line_of(node),
        [type_text(base) for base in bases if base.type != "keyword_argument"],
        parameters,
        decorators,
        ["".join(text_of(base).split()) for base in bases if base.type == "keyword_argument"],
        members.variables,
        members.functions,
        members.types,
        bounds,
    )
    base_names = [base.partition("[")[0].rpartition(".")[2] for base in declared.supertypes]
    if "Protocol" in base_names:
        declared.kind = "interface"
    elif any(name.endswith(("Enum", "Choices")) or name in ("Flag", "IntFlag") for name in base_names):
        declared.kind = "enum"
        for member in declared.fields:
            member.modifiers = [] if member.name.startswith("_") else ["constant"]
    for method in declared.functions:
        if any(_last_name(decorator) == "override" for decorator in method.annotations):
            method.modifiers.append("override")
        if method.name == "__init__":
            method.modifiers.append("constructor")
            declared.fields += _instance_fields(field("body"), method, {field.name for field in declared.fields})
    return declared


def _instance_fields(body: Node | None, constructor: Function, known: set[str]) -> Iterator[Variable]:
    """What `__init__` assigns to `self`. These have no value, as it depends on the arguments."""
    definitions = (undecorated(member)[0] for member in _members(body))
    node = next((definition for definition in definitions if line_of(definition) == constructor.line), None)
    for member in _members(node.child_by_field_name("body") if node else None):
        for assignment in assignments(member) if member.type == "assignment" else ():
            match assignment.target:
                case Attribute(Name("self"), name) if name not in known:
                    known.add(name)
                    yield Variable(name, line_of(member), assignment.type or _type_of(assignment, constructor))


def _type_of(assignment: Assignment, constructor: Function) -> str:
    match assignment.value:
        case Name(name):
            return next((parameter.type for parameter in constructor.parameters if parameter.name == name), "")
        case Call(Name(name)) if name[0].isupper():
            return name
    return ""


def _last_name(call: Call) -> str:
    match call.callee:
        case Name(name) | Attribute(_, name):
            return name
    return ""
