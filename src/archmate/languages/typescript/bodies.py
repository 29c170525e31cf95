"""Expressions, statements and functions, from the grammar's nodes into the neutral syntax."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from archmate.syntax import nodes as neutral
from archmate.syntax.nodes import Assignment, Attribute, Call, Constant, Expression, Name, Opaque, Statement
from archmate.syntax.parsing import end_line_of, guarded_until, line_of, text_of

FUNCTION_VALUES = frozenset({"arrow_function", "function_expression", "generator_function"})
FUNCTION_DECLARATIONS = frozenset({"function_declaration", "generator_function_declaration"})
VARIABLE_DECLARATIONS = frozenset({"lexical_declaration", "variable_declaration"})
_WRAPPERS = frozenset(
    {"parenthesized_expression", "await_expression", "as_expression", "satisfies_expression", "non_null_expression"}
    | {"instantiation_expression", "type_assertion", "jsx_expression"}
)
_CASTS = ("as_expression", "type_assertion")
_OF_UNSTATED_TYPE = (Name, Attribute, Call, neutral.Index, neutral.Cast, neutral.Choice)
_NAMES = frozenset({"identifier", "this", "super", "import", "shorthand_property_identifier"})
_KEYS = ("string", "number")
_KEYWORD_VALUES = {"true": True, "false": False, "null": None, "undefined": None}
_MODIFIERS = frozenset({"static", "async", "abstract", "readonly", "declare", "get", "set", "accessor"})
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra or child.is_error] if node else []


def unwrapped(node: Node) -> Node:
    while node.type in _WRAPPERS and (inner := children(node)):
        node = inner[-1 if node.type == "type_assertion" else 0]
    return node


def type_text(node: Node | None) -> str:
    return " ".join(text_of(node).removeprefix(":").split()) if node else ""


def type_parameters(node: Node) -> tuple[list[str], dict[str, str]]:
    bounds = {}
    for parameter in children(node.child_by_field_name("type_parameters")):
        bound = parameter.child_by_field_name("constraint") or parameter.child_by_field_name("value")
        bounds[text_of(parameter.child_by_field_name("name"))] = (
            type_text(children(bound)[-1]) if children(bound) else ""
        )
    return list(bounds), bounds


def key_text(node: Node | None) -> str:
    return text_of(node).strip("\"'")


def modifiers_of(node: Node) -> list[str]:
    """`optional` stands for the question mark after a name, and `rest` for the dots before one."""
    modifiers = []
    for child in node.children:
        kind = child.type
        if kind in _MODIFIERS or kind in ("accessibility_modifier", "override_modifier"):
            modifiers.append(text_of(child))
        elif kind == "?":
            modifiers.append("optional")
        elif kind == "rest_pattern":
            modifiers.append("rest")
    return modifiers


class Translator:
    def expression(self, node: Node | None) -> Expression:
        if node is None:
            return Opaque()
        if (kind := node.type) in _NAMES:
            return Name(text_of(node))
        if kind in _WRAPPERS and (inner := children(node)):
            if kind in _CASTS and len(inner) == 2 and (kind == "as_expression" or children(inner[0])):
                value, stated = inner if kind == "as_expression" else (inner[1], children(inner[0])[0])
                translated = self.expression(value)
                return (
                    neutral.Cast(translated, type_text(stated)) if type(translated) in _OF_UNSTATED_TYPE else translated
                )
            return self.expression(inner[0])
        match kind:
            case "call_expression" | "new_expression":
                return self._call(node)
            case "member_expression":
                return self._member(node.child_by_field_name("object"), text_of(node.child_by_field_name("property")))
            case "subscript_expression" if (index := node.child_by_field_name("index")) and index.type in _KEYS:
                return self._member(node.child_by_field_name("object"), key_text(index))
            case "subscript_expression":
                return neutral.Index(
                    [self.expression(part) for part in children(node) if part.type != "optional_chain"]
                )
            case "jsx_opening_element" | "jsx_self_closing_element" if (
                text_of(tag := node.child_by_field_name("name")).rpartition(".")[2][:1].isupper()
            ):
                attributes = [self.expression(attribute) for attribute in node.children_by_field_name("attribute")]
                return Opaque([Call(self.expression(tag), line=line_of(node)), *attributes])
            case "jsx_closing_element":
                return Opaque()
            case "string" | "template_string":
                return self._string(node)
            case "number":
                return _number(text_of(node))
            case "unary_expression" if re.fullmatch(r"-[\d.]+", text := text_of(node)):
                return _number(text)
            case "regex":
                return Call(Name("RegExp"), [Constant(text_of(part)) for part in children(node)], line=line_of(node))
            case "array":
                return neutral.Items([self.expression(item) for item in children(node)])
            case "object":
                return neutral.Record(dict(self._entries(node)))
            case "binary_expression":
                return self._binary(node)
            case "ternary_expression":
                operands = [self.expression(part) for part in children(node)]
                return neutral.Choice(operands[1:], operands[:1])
            case "spread_element":
                return neutral.Spread(self.expression(node.named_children[-1]))
            case "assignment_expression":
                return self.expression(node.child_by_field_name("right"))
        if kind in _KEYWORD_VALUES:
            return Constant(_KEYWORD_VALUES[kind])
        if kind in FUNCTION_VALUES or kind == "method_definition":
            return self.function(node)
        parts = (self.expression(child) for child in node.named_children if child.child_count or child.type in _NAMES)
        return Opaque([part for part in parts if not isinstance(part, Opaque) or part.inner])

    def function(self, node: Node, name: Node | None = None, decorators: Iterable[Node] = ()) -> neutral.Function:
        """`name` is what the function is bound to."""
        name = name or node.child_by_field_name("name")
        single = node.child_by_field_name("parameter")
        written = [single] if single else children(node.child_by_field_name("parameters"))
        written = [
            parameter for parameter in written if (parameter.child_by_field_name("pattern") or parameter).type != "this"
        ]
        parameters, bounds = type_parameters(node)
        return neutral.Function(
            key_text(name),
            line_of(name or node),
            end_line_of(node),
            [self.variable(parameter, parameter.child_by_field_name("pattern") or parameter) for parameter in written],
            type_text(node.child_by_field_name("return_type")),
            self.annotations(decorators),
            modifiers_of(node),
            body=self._body(node.child_by_field_name("body"), written),
            type_parameters=parameters,
            bounds=bounds,
        )

    def variable(self, node: Node, name: Node | None) -> neutral.Variable:
        value = node.child_by_field_name("value")
        return neutral.Variable(
            key_text(name).removeprefix("..."),
            line_of(name or node),
            type_text(node.child_by_field_name("type")),
            self.expression(value) if value else None,
            self.annotations(node.children_by_field_name("decorator")),
            modifiers_of(node),
        )

    def annotations(self, decorators: Iterable[Node]) -> list[Call]:
        written = [(self.expression(decorator.named_children[-1]), line_of(decorator)) for decorator in decorators]
        return [value if isinstance(value, Call) else Call(value, line=line) for value, line in written]

    def statements(self, node: Node) -> Iterator[Statement]:
        kind = node.type
        if kind in ("expression_statement", "sequence_expression", "parenthesized_expression"):
            for child in children(node):
                yield from self.statements(child)
        elif kind in VARIABLE_DECLARATIONS:
            for declarator in children(node):
                yield from self.declare(declarator)
        elif kind == "assignment_expression":
            yield from self.assign(node.child_by_field_name("left"), node.child_by_field_name("right"))
        elif kind == "augmented_assignment_expression":
            yield self._augment(node)
        elif kind == "return_statement":
            yield from (neutral.Return(self.expression(value)) for value in children(node))
        elif kind == "for_in_statement":
            yield self._loop(node)
        elif kind == "for_statement" and (counted := _counted(node)):
            body = node.child_by_field_name("body")
            yield neutral.Loop("", self.expression(counted[1]), [*self.statements(body)] if body else [], counted[0])
        elif kind in FUNCTION_DECLARATIONS:
            yield self.function(node)
        elif kind.endswith(("_statement", "_clause", "_block")) or kind.startswith("switch_") or kind == "ERROR":
            # A function can be called above its declaration.
            for child in sorted(children(node), key=lambda child: child.type not in FUNCTION_DECLARATIONS):
                yield from self.statements(child)
        elif node.named_child_count and not kind.endswith("_declaration"):
            value = self.expression(node)
            yield from value.inner if type(value) is Opaque else [value]
        elif kind in ("class_declaration", "abstract_class_declaration"):
            yield neutral.LocalClass([self.expression(member) for member in children(node.child_by_field_name("body"))])

    def declare(self, declarator: Node) -> Iterator[Statement]:
        name, value = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
        written_type = type_text(declarator.child_by_field_name("type"))
        if value and unwrapped(value).type in FUNCTION_VALUES:
            function = self.function(unwrapped(value), name)
            function.type = written_type
            yield function
        else:
            yield from self.assign(name, value, written_type, declares=True)

    def assign(
        self, left: Node | None, right: Node | None, type: str = "", declares: bool = False
    ) -> Iterator[Statement]:
        if right and (inner := unwrapped(right)).type == "assignment_expression":
            yield from self.statements(inner)
            right = inner.child_by_field_name("left")
        value = self.expression(right) if right else Constant(None)
        if left and left.type.endswith("_pattern"):
            yield from self._destructure(left, value, declares)
        elif left and (target := self.expression(left)) != value:
            yield Assignment(target, value, type, declares)

    def _destructure(self, pattern: Node | None, value: Expression, declares: bool) -> Iterator[Statement]:
        if pattern is None:
            return
        if pattern.type == "object_pattern":
            for part in children(pattern):
                key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
                taken = value if part.type == "rest_pattern" else Attribute(value, key_text(key))
                yield from self._destructure(part.child_by_field_name("value") or part, taken, declares)
        elif pattern.type in ("array_pattern", "rest_pattern"):
            is_plain = not re.search(r"[\[,]\s*,|\.\.\.", text_of(pattern))  # no hole and no rest
            for index, part in enumerate(children(pattern)):
                items = value.items[index : index + 1] if isinstance(value, neutral.Items) else []
                if isinstance(value, Name) and is_plain:
                    items = [Attribute(value, str(index))]
                yield from self._destructure(
                    part, items[0] if items else neutral.Element([] if index else [value], index), declares
                )
        elif pattern.type.endswith("assignment_pattern"):
            fallback = self.expression(pattern.child_by_field_name("right"))
            yield from self._destructure(
                pattern.child_by_field_name("left"), neutral.Choice([value, fallback]), declares
            )
        else:
            target = self.expression(pattern) if pattern.child_count else Name(text_of(pattern))
            yield Assignment(target, value, declares=declares)

    def _unpacked(self, pattern: Node | None) -> list[Statement]:
        """A pattern that stands for a parameter or a loop's variable is named by its own text."""
        if pattern is None or pattern.type not in ("object_pattern", "array_pattern"):
            return []
        return list(self._destructure(pattern, Name(text_of(pattern)), True))

    def _body(self, body: Node | None, parameters: list[Node]) -> list[Statement]:
        if body is None:
            return []
        start = [step for parameter in parameters for step in self._unpacked(parameter.child_by_field_name("pattern"))]
        if body.type == "statement_block":
            return [*start, *self.statements(body)]
        return [*start, neutral.Return(self.expression(body))]

    def _loop(self, node: Node) -> neutral.Loop:
        variable, body = node.child_by_field_name("left"), node.child_by_field_name("body")
        over = self.expression(node.child_by_field_name("right"))
        if text_of(node.child_by_field_name("operator")) == "in":
            over = Call(Attribute(Name("Object"), "keys"), [over], line=line_of(node))
        steps = [*self._unpacked(variable), *(self.statements(body) if body else ())]
        return neutral.Loop(text_of(variable), over, steps)

    def _augment(self, node: Node) -> Assignment:
        target, value = (self.expression(node.child_by_field_name(side)) for side in ("left", "right"))
        return Assignment(target, _combined(text_of(node.child_by_field_name("operator"))[:-1], [target, value]))

    def _binary(self, node: Node) -> Expression:
        operator, operands = text_of(node.child_by_field_name("operator")), []
        if operator == "instanceof":
            tested = self.expression(node.child_by_field_name("left"))
            return neutral.TypeTest([tested], text_of(node.child_by_field_name("right")), "", guarded_until(node))
        left: Node | None = node
        while left and left.type == "binary_expression" and text_of(left.child_by_field_name("operator")) == operator:
            operands.append(left.child_by_field_name("right"))
            left = left.child_by_field_name("left")
        return _combined(operator, [self.expression(operand) for operand in (left, *reversed(operands))])

    def _member(self, written: Node | None, name: str) -> Expression:
        owner = self.expression(written)
        if type(owner) is Name:
            if owner.id == "module" and name == "exports":
                return Name("default")
            if owner.id in ("exports", "default"):
                return Name(name)
        return Attribute(owner, name)

    def _call(self, node: Node) -> Expression:
        callee = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        listed = node.child_by_field_name("arguments")
        written = [listed] if listed and listed.type == "template_string" else children(listed)
        arguments = list(map(self.expression, written))
        if callee and callee.type in ("import", "identifier") and text_of(callee) in ("import", "require"):
            match arguments:
                case [Constant(str(module)), *_]:
                    return neutral.Required(module)
        line = line_of((callee and callee.child_by_field_name("property")) or node)
        type_arguments = list(map(type_text, children(node.child_by_field_name("type_arguments"))))
        return Call(self.expression(callee), arguments, {}, line, type_arguments)

    def _entries(self, node: Node) -> Iterator[tuple[str, Expression]]:
        for index, entry in enumerate(children(node)):
            key = entry.child_by_field_name("key") or entry.child_by_field_name("name") or entry
            value = self.expression(entry.child_by_field_name("value") or entry)
            if key.type == "computed_property_name":
                value = neutral.Spread(neutral.Items([*map(self.expression, children(key)), value]))
            if key.type != "ERROR":
                yield f"...{index}" if type(value) is neutral.Spread else key_text(key), value

    def _string(self, node: Node) -> Expression:
        parts: list[Expression] = []
        text = ""
        for part in node.named_children:
            if part.type == "template_substitution":
                parts += [Constant(text)] if text else []
                parts += [self.expression(inner) for inner in children(part)]
                text = ""
            else:
                text += _unescaped(text_of(part)) if part.type == "escape_sequence" else text_of(part)
        return neutral.Concatenation([*parts, Constant(text)] if text else parts) if parts else Constant(text)


def _counted(loop: Node) -> tuple[str, Node | None] | None:
    """The index and the array of `for (let i = 0; i < array.length; i++)`."""
    parts = [loop.child_by_field_name(name) for name in ("initializer", "condition", "increment")]
    header = "".join("".join(map(text_of, parts)).split())
    found = re.fullmatch(r"(?:let|var)(\w+)=0;\1<[\w.]+\.length;?(?:\1\+\+|\+\+\1|\1\+=1)", header)
    length = parts[1] and parts[1].child_by_field_name("right")
    return (found[1], length.child_by_field_name("object")) if found and length else None


def _combined(operator: str, operands: list[Expression]) -> Expression:
    if operator == "+":
        return neutral.Concatenation(operands)
    return neutral.Choice(operands) if operator in ("||", "??") else Opaque(operands)


def _unescaped(escape: str) -> str:
    if re.fullmatch(r"\\(?:x[\da-f]{2}|u(?!d[89a-f])[\da-f]{4})", escape, re.IGNORECASE):
        return chr(int(escape[2:], 16))
    return _ESCAPES.get(escape[1:], escape[1:])


def _number(text: str) -> Expression:
    try:
        value = int(text, 0) if re.fullmatch(r"-?[\d_]{1,15}|0[xob]\w{1,12}", text) else float(text)
    except ValueError:
        return Opaque()
    return Constant(value)
