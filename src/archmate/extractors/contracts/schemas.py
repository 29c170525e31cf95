"""The shapes of schemas that are built by calls, as in Zod, Joi, Yup, Valibot and TypeBox."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from archmate.extractors.contracts.shapes import MAX_DEPTH, UNKNOWN, Field, Shape, derived, kind_named, merged
from archmate.semantics.program import Program
from archmate.semantics.symbols import Module, VariableSymbol
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, last_name, root_name

_OBJECTS = ("object", "strictobject", "looseobject")
_EXTENDING = ("keys", "shape", "extend", "safeextend", "append", "merge", "and", "concat")
_WAIVING = ("optional", "nullish", "default", "catch", "prefault", "notrequired", "any", "unknown", "or")
_OPTIONAL_BY_DEFAULT = ("joi", "yup")
_MAX_STEPS = 6 * MAX_DEPTH


class Place(NamedTuple):
    module: Module
    owner: str = ""
    """The constant that holds the schema."""
    local: Callable[[nodes.Statement], nodes.Assignment | None] = lambda _: None


class _Schema(NamedTuple):
    shape: Shape = UNKNOWN
    is_required: bool | None = None


class Schemas:
    def __init__(self, program: Program) -> None:
        self._program = program

    def named(self, name: str, module: Module) -> Shape:
        first, *rest = name.split(".")
        node: nodes.Expression = nodes.Name(first)
        for member in rest:
            node = nodes.Attribute(node, member)
        return self.of(node, Place(module))

    def of(self, node: nodes.Expression, place: Place) -> Shape:
        return self._read(node, place, _MAX_STEPS).shape

    def parts(self, node: nodes.Expression, place: Place, key: str = "", depth: int = 3) -> list[tuple[str, Shape]]:
        """The schemas in what a route is given, each with the key or the text that says what it is for."""
        if (shape := self.of(node, place)).kind == "object":
            return [(key, shape)]
        node, place = self._followed(node, place)
        inside: list[tuple[str, nodes.Expression]] = []
        if isinstance(node, nodes.Record):
            inside = [(key if key == "response" else name, entry) for name, entry in node.entries.items()]
        elif isinstance(node, nodes.Call):
            said = (str(given.value) for given in node.arguments[:1] if isinstance(given, nodes.Constant))
            key = next(said, key or last_name(node))
            inside = [(key, given) for given in node.arguments]
        return [part for name, inner in inside if depth for part in self.parts(inner, place, name, depth - 1)]

    def _followed(self, node: nodes.Expression, place: Place) -> tuple[nodes.Expression, Place]:
        """What a name stands for."""
        if isinstance(node, nodes.Cast):
            return self._followed(node.value, place)
        if assignment := place.local(node):
            return assignment.value, place
        meaning = self._program.names.lookup(place.module, name) if (name := dotted(node)) else None
        for found in meaning if isinstance(meaning, list) else ():
            if isinstance(found, VariableSymbol) and found.node.value:
                return found.node.value, Place(found.module, found.name)
        if isinstance(node, nodes.Attribute):
            owner, home = self._followed(node.owner, place)
            if isinstance(owner, nodes.Record) and (entry := owner.entries.get(node.name)):
                return entry, home._replace(owner=node.name)
        return node, place

    def _read(self, node: nodes.Expression, place: Place, steps: int) -> _Schema:
        if steps <= 0:
            return _Schema()
        meant, home = self._followed(node, place)
        if meant is not node:
            return self._read(meant, home, steps - 3)
        if isinstance(node, nodes.Attribute) and node.name == "shape":
            return self._read(node.owner, place, steps - 1)
        if not (isinstance(node, nodes.Call) and isinstance(node.callee, nodes.Attribute)):
            return _Schema()
        before = self._read(node.callee.owner, place, steps - 1)
        name, given = node.callee.name.lower(), next(iter(node.arguments), nodes.Opaque())
        if before.is_required is None and not before.shape.kind:
            if not dotted(node.callee.owner):
                return _Schema(UNKNOWN, False if name in _WAIVING else None)
            return self._started(node, name, given, place, steps - 3)
        shape, is_required = before
        if name in _EXTENDING and shape.kind == "object":
            shape = merged([shape, self._object(given, place, node.line, steps - 3)])
        elif name in ("pick", "omit", "partial") and shape.kind == "object":
            is_listed = isinstance(given, nodes.Record)
            keys = set(given.entries) if isinstance(given, nodes.Record) else set()
            shape = derived(name.title(), shape, keys) if is_listed or not node.arguments else UNKNOWN
        elif name in ("array", "items"):
            shape = Shape("list", item=self._read(given, place, steps - 3).shape if node.arguments else shape)
        elif name in ("or", "pipe"):
            shape = UNKNOWN
        return _Schema(shape, name == "required" or (is_required and name not in _WAIVING))

    def _started(self, call: nodes.Call, name: str, given: nodes.Expression, place: Place, steps: int) -> _Schema:
        """The first call of a chain, such as `z.string()`."""
        is_required = root_name(call).lower() not in _OPTIONAL_BY_DEFAULT
        if name in _OBJECTS:
            return _Schema(self._object(given, place, call.line, steps), is_required)
        if name == "array":
            return _Schema(Shape("list", item=self._read(given, place, steps).shape), is_required)
        if name in _WAIVING or name == "pipe":
            inner = self._read(given, place, steps)
            return inner if name == "pipe" else _Schema(inner.shape, False)
        if name == "enum" and isinstance(given, nodes.Items):
            values = [str(item.value) for item in given.items if isinstance(item, nodes.Constant)]
            blank = Field(UNKNOWN, False, "", place.module.path, call.line)
            fields = dict.fromkeys(values, blank) if len(values) == len(given.items) else {}
            return _Schema(Shape("enum", fields=fields), is_required)
        kind = kind_named(name) or ("string" if name in ("date", "datetime", "enum", "nativeenum") else "")
        return _Schema(Shape(kind), is_required) if kind else _Schema()

    def _object(self, given: nodes.Expression, place: Place, line: int, steps: int) -> Shape:
        record, place = self._followed(given, place)
        if given == nodes.Opaque():
            return Shape("object")
        if not isinstance(record, nodes.Record) or steps <= 0:
            shape = self._read(given if record is given else record, place, steps).shape
            return shape if shape.kind == "object" else Shape("object", unseen=frozenset({f"...{dotted(given)}"}))
        parts = []
        for key, entry in record.entries.items():
            if isinstance(entry, nodes.Spread):
                parts.append(self._object(entry.value, place, line, steps - 3))
            else:
                shape, is_required = self._read(entry, place._replace(owner=""), steps)
                at = entry.line if isinstance(entry, nodes.Call) else line
                field = Field(shape, is_required, place.owner, place.module.path, at, self._is_nullable(entry, place))
                parts.append(Shape("object", fields={key: field}))
        return replace(merged(parts), place=(place.module.path, line))

    def _is_nullable(self, node: nodes.Expression, place: Place) -> bool:
        """Whether a call in the chain lets the value be null or absent."""
        for _ in range(_MAX_STEPS):
            node, place = self._followed(node, place)
            if not (isinstance(node, nodes.Call) and isinstance(node.callee, nodes.Attribute)):
                break
            if node.callee.name.lower() in ("nullable", "nullish", "optional"):
                return True
            node = node.callee.owner
        return False
