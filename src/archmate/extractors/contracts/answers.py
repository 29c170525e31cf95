"""What a handler's code answers with, where its signature does not say."""

import re
from collections.abc import Iterator
from dataclasses import replace

from archmate.extractors.contracts.code import Bodies, Code
from archmate.extractors.contracts.inputs import READS, local_structs
from archmate.extractors.contracts.shapes import UNKNOWN, Field, Shape, Shapes, merged
from archmate.extractors.http.status import code_named
from archmate.semantics.program import Program
from archmate.semantics.symbols import FunctionSymbol
from archmate.semantics.types import Type
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, last_name, walk
from archmate.syntax.type_refs import TUPLE

_ANSWERS = re.compile(r"(?i)json|respon[sd]|reply|success|^ok")
_ANSWERS_AS_A_METHOD = re.compile(r"(?i)send|encode|body")
_NO_DATA = re.compile(r"(?i)error|fail|bad|notfound|forbidden|unauthori|abort|template|html|redirect")
_MAPS = ("gin.H", "echo.Map", "fiber.Map", "dict", "jsonify")
_SERIALIZING = ("data", "dump", "model_dump", "dict")
_MAX_STEPS = 8


class Answers:
    def __init__(self, program: Program, shapes: Shapes, bodies: Bodies) -> None:
        self._program, self._shapes, self._bodies = program, shapes, bodies

    def of(self, code: Code) -> list[Shape]:
        """Each type that it answers with, other than for an error. All its literal objects count as one."""
        returned = [value for value in code.returned() if not _is_error(value)]
        calls = [call for call in code.calls if _is_an_answer(call, code, returned)]
        found = [self._given_to(call, code) for call in calls]
        if calls and not any(map(_is_declared, found)) and (structs := local_structs(code, are_read=False)):
            # A struct's literal names its fields as Go does, and not as its tags do.
            found = structs + [shape for shape in found if not all(name[:1].isupper() for name in shape.fields)]
        if not calls and code.module.traits.dynamic:
            found = [self._value(value, code, _MAX_STEPS) for value in returned]
        return _alternatives(found)

    def wrapped_by(self, code: Code) -> list[Shape]:
        """What it returns inside an envelope that a helper makes, as in `return success(orders)`."""
        calls = [call for value in code.returned() if not _is_error(value) for call in _chain(value)]
        return _alternatives([self._given_to(call, code) for call in calls if self._takes_anything(call, code)])

    def _takes_anything(self, call: nodes.Call, code: Code) -> bool:
        """A helper that names the type it takes, or a service's method, may turn it into something else."""
        target = site.target if (site := code.site(call)) else None
        is_a_helper = isinstance(call.callee, nodes.Name) or dotted(call.callee)[:1].isupper()
        if not (call.arguments and is_a_helper and isinstance(target, FunctionSymbol)):
            return False
        return not any(_is_declared(self._shapes.written(taken.type, target)) for taken in target.node.parameters)

    def _given_to(self, call: nodes.Call, code: Code) -> Shape:
        if not call.arguments:
            return self._literal(call.keywords, code, call.line, _MAX_STEPS)
        site = code.site(call)
        types = site.arguments if site and len(site.arguments) >= len(call.arguments) else [None] * len(call.arguments)
        shapes = (
            typed if _is_declared(typed := self._shapes.of(held)) else self._value(given, code, _MAX_STEPS)
            for given, held in reversed(list(zip(call.arguments, types, strict=False)))
            if not code.is_given(given) or given is call.arguments[-1]
        )
        return next((shape for shape in shapes if shape.kind in ("object", "list")), UNKNOWN)

    def _value(self, node: nodes.Expression, code: Code, steps: int) -> Shape:
        if not steps:
            return UNKNOWN
        steps -= 1
        match node:
            case nodes.Record(entries):
                return self._literal(entries, code, code.function.line, steps)
            case nodes.Items([first, *_], "()") | nodes.Comprehension([first, *_]) | nodes.Cast(first):
                return self._value(first, code, steps)
            case nodes.Items([first]):
                return Shape("list", item=self._value(first, code, steps))
            case nodes.Attribute(owner, name) if name in _SERIALIZING:
                shape = self._value(owner, code, steps)
                return shape if shape.place and shape.unseen and name not in shape.fields else UNKNOWN
            case nodes.Call():
                return self._result(node, code, steps)
            case nodes.Name() if assignment := code.assignment(node):
                if assignment.type and _is_declared(shape := self._shapes.written(assignment.type, code.module)):
                    return shape
                return self._as_filled(node, self._value(assignment.value, code, steps), code)
        return UNKNOWN

    def _result(self, call: nodes.Call, code: Code, steps: int) -> Shape:
        if call.keywords and dotted(call.callee) in _MAPS and not call.arguments:
            return self._literal(call.keywords, code, call.line, steps)
        if last_name(call) == "map" and call.arguments and isinstance(function := call.arguments[0], nodes.Function):
            return Shape("list", item=self._returned(code.inner(function), steps))
        if not (site := code.site(call)):
            return UNKNOWN
        if _is_declared(shape := self._shapes.of(_first(site.result))):
            return shape
        if called := self._bodies.of(site.target) or self._bodies.of(self._method_named(call, code)):
            return self._returned(called, steps)
        return shape if site.name in _SERIALIZING and (shape := self._shapes.of(site.receiver)).place else UNKNOWN

    def _method_named(self, call: nodes.Call, code: Code) -> object:
        """For `row.to_dict()` on a value of unknown type: that of the one class which the function names and has it."""
        if not (isinstance(call.callee, nodes.Attribute) and code.module.traits.explicit_self):
            return None
        names = {dotted(node) for node in code.nodes if last_name(node)[:1].isupper()} - {""}
        meanings = (self._program.names.lookup(code.module, name) for name in names)
        classes = (found for meaning in meanings if isinstance(meaning, list) for found in meaning)
        methods = {found for owner in classes for found in getattr(owner, "members", {}).get(call.callee.name, ())}
        return methods.pop() if len(methods) == 1 else None

    def _returned(self, code: Code, steps: int) -> Shape:
        shapes = _alternatives([self._value(value, code, steps) for value in code.returned()])
        return shapes[0] if len(shapes) == 1 else UNKNOWN

    def _literal(self, entries: dict[str, nodes.Expression], code: Code, line: int, steps: int) -> Shape:
        parts = []
        for key, entry in entries.items():
            if not isinstance(entry, nodes.Spread):
                field = Field(self._value(entry, code, steps), False, "", code.module.path, line)
                parts.append(Shape("object", fields={key: field}))
            elif (spread := self._value(entry.value, code, steps)).kind == "object":
                parts.append(spread)
            else:
                parts.append(Shape("object", unseen=frozenset({f"...{last_name(entry.value)}"})))
        return merged(parts)

    def _as_filled(self, name: nodes.Name, shape: Shape, code: Code) -> Shape:
        """With the keys that a literal is given afterwards."""
        if shape.kind != "object" or shape.name:
            return shape
        keys, unseen = [], set()
        for node in code.nodes:
            match node:
                case nodes.Assignment(nodes.Index([owner, nodes.Constant(key)]) | nodes.Attribute(owner, key)):
                    keys += [str(key)] if owner == name else []
                case nodes.Assignment(nodes.Index([owner, *_])) | nodes.Call(nodes.Attribute(owner)) if owner == name:
                    unseen.add("changed")
                case nodes.Call(callee, arguments) if name in arguments and not _ANSWERS.search(last_name(callee)):
                    unseen.add(last_name(callee))
        blank = Field(UNKNOWN, False, "", code.module.path, code.function.line)
        return merged([Shape("object", fields=dict.fromkeys(keys, blank), unseen=frozenset(unseen)), shape])


def _alternatives(shapes: list[Shape]) -> list[Shape]:
    known = [shape for shape in shapes if shape.kind == "object" or (shape.item and shape.item.kind == "object")]
    literals = [shape for shape in known if shape.kind == "object" and not shape.name]
    others = {shape.label: shape for shape in known if shape not in literals}
    if not literals:
        return list(others.values())
    whole = merged(literals)
    # A key that is gone from the literals may have moved into one of the other answers.
    elsewhere = {f"answer {number}" for number in range(len(shapes) - len(literals))}
    return [replace(whole, unseen=whole.unseen | elsewhere), *others.values()]


def _is_an_answer(call: nodes.Call, code: Code, returned: list[nodes.Expression]) -> bool:
    name = last_name(call)
    if not (call.arguments or (call.keywords and name in _MAPS)) or READS.search(name) or _is_error(call):
        return False
    is_the_responses = any(call is link for value in returned for link in _chain(value)) or any(
        map(code.is_given, walk([call.callee]))
    )
    if _ANSWERS.search(name):
        return is_the_responses or any(map(code.is_given, call.arguments))
    return is_the_responses and bool(_ANSWERS_AS_A_METHOD.fullmatch(name))


def _chain(node: nodes.Expression) -> Iterator[nodes.Call]:
    """Each call of `Response.ok(order).build()`."""
    if isinstance(node, nodes.Call):
        yield node
        yield from _chain(node.callee.owner) if isinstance(node.callee, nodes.Attribute) else ()


def _is_error(node: nodes.Expression) -> bool:
    """As in `res.status(404).json(...)`, `c.JSON(http.StatusNotFound, ...)` and `return {...}, 404`."""
    return any(
        bool(_NO_DATA.search(last_name(part))) if isinstance(part, nodes.Call) else _status(part) >= 400
        for part in _outline(node)
    )


def _outline(node: nodes.Expression) -> Iterator[nodes.Statement]:
    """An answer without the data in it."""
    yield node
    if isinstance(node, nodes.Call):
        yield from walk([node.callee])
        for given in (*node.arguments, *node.keywords.values()):
            yield from given.entries.values() if isinstance(given, nodes.Record) and node.arguments[1:] else [given]
    elif isinstance(node, nodes.Items):
        yield from node.items[1:]


def _status(node: nodes.Statement) -> int:
    code = node.value if isinstance(node, nodes.Constant) else code_named(dotted(node))
    return code if isinstance(code, int) and code < 600 else 0


def _is_declared(shape: Shape) -> bool:
    return bool(shape.place or (shape.item and shape.item.place))


def _first(result: Type | None) -> Type | None:
    return result.arguments[0] if result and result.head == TUPLE and result.arguments else result
