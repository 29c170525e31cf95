"""The shape of a type once it is serialized. Names of types are no part of it, and it is cut off at a bounded depth."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from archmate.extractors.contracts.fields import is_required, markers, texts, wire_name
from archmate.semantics.program import Program
from archmate.semantics.symbols import Symbol, TypeSymbol, VariableSymbol
from archmate.semantics.types import Type, name_of, substitute
from archmate.syntax import nodes
from archmate.syntax.helpers import last_name
from archmate.syntax.type_refs import RECORD

Kind = Literal["string", "integer", "number", "boolean", "list", "map", "object", "enum", "nothing", "library", ""]
"""Empty where it is not known."""
MAX_DEPTH = 7
_KINDS: dict[Kind, re.Pattern[str]] = {
    "string": re.compile(r"(?i)str|string|char|text|uuid\d?|email(str)?|url|slug"),
    "integer": re.compile(r"(?i)u?int\d*|(big)?integer|long|short"),
    "number": re.compile(r"(?i)number|double|float\d*|(big)?decimal"),
    "boolean": re.compile(r"(?i)bool(ean)?"),
    "list": re.compile(r"(?i)\w*(list|set)|array|slice|collection|iterable|flux|flow"),
    "map": re.compile(r"(?i)\w*map|dict|record"),
}
_NOT_SENT = frozenset({"static", "constant", "transient"})
_CUSTOM_FORMS = frozenset({"MarshalJSON", "MarshalText", "toJSON", "to_representation"})
_GETTER = re.compile(r"(?:get|is)([A-Z]\w*)")
_DERIVED = re.compile(r"\b(Pick|Omit|Partial|Required)<")


class Field(NamedTuple):
    shape: "Shape"
    is_required: bool
    owner: str
    """The name of the type that declares it, if it has one."""
    file: str
    line: int


@dataclass(eq=False)
class Shape:
    kind: Kind = ""
    name: str = ""
    item: "Shape | None" = None
    """What a list, a map or a library's generic type holds."""
    fields: Mapping[str, Field] = field(default_factory=dict)
    """Of an object, or the values of an enum."""
    unseen: frozenset[str] = frozenset()
    """What may give it more fields: supertypes from outside the repository, or a spread."""
    place: tuple[str, int] | None = None


UNKNOWN, NOTHING = Shape(), Shape("nothing")


class Shapes:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._known: dict[tuple[Type, int], Shape] = {}

    def written(self, text: str, scope: Symbol) -> Shape:
        """Of a type, or of a variable that holds an instance of a schema class."""
        meaning = self._program.names.lookup(scope.module, text) if text.isidentifier() else None
        if isinstance(meaning, list) and all(isinstance(found, VariableSymbol) for found in meaning):
            assert isinstance(meaning[0], VariableSymbol)
            held = self.of(self._program.type_of_variable(meaning[0]))
            return held if held.place else UNKNOWN
        return UNKNOWN if _DERIVED.search(text) else self.of(self._program.names.resolve(text, scope))

    def of(self, value: Type | None, depth: int = MAX_DEPTH) -> Shape:
        if value is None or not depth:
            return UNKNOWN
        if (value, depth) not in self._known:
            self._known[value, depth] = self._read(value, depth - 1)
        return self._known[value, depth]

    def _read(self, value: Type, depth: int) -> Shape:
        head = value.head
        if isinstance(head, TypeSymbol) and head.module.path:
            return self._declared(value, head, depth)
        if head == RECORD:
            members = (member for member in value.arguments if member and member.arguments)
            fields = {str(member.head): self.of(member.arguments[0], depth) for member in members}
            return Shape("object", fields={name: Field(shape, False, "", "", 0) for name, shape in fields.items()})
        name = (head if isinstance(head, str) else head.name).rpartition(".")[2]
        if not (isinstance(head, str | TypeSymbol) and name.isidentifier()) or name in ("foreign", "null", "class"):
            return UNKNOWN
        item = self.of(value.arguments[-1], depth) if value.arguments else None
        return item if item and name == "Optional" else Shape(_kind_named(name) or "library", name, item)

    def _declared(self, value: Type, symbol: TypeSymbol, depth: int) -> Shape:
        hierarchy, place = self._program.hierarchy, (symbol.module.path, symbol.node.line)
        if any(hierarchy.members(symbol, name) for name in _CUSTOM_FORMS):
            return Shape("library", symbol.name)
        if symbol.node.kind == "enum":
            names = ((member.name, member.line) for member in symbol.node.fields if "constant" in member.modifiers)
            values = {name: Field(NOTHING, False, symbol.name, place[0], line) for name, line in names}
            is_named = not any(member.value for member in symbol.node.fields) and len(values) == len(symbol.node.fields)
            return Shape("enum", symbol.name, fields=values if is_named else {}, place=place)
        if symbol.node.kind == "alias" and not symbol.node.fields:
            meant = hierarchy.supertypes(symbol)
            return self.of(meant[0], depth) if len(meant) == 1 else UNKNOWN
        fields: dict[str, Field] = {}
        lineage = hierarchy.lineage(symbol)
        for owner in reversed(lineage):
            fields |= self._fields(value, owner, depth)
        if listed := self._listed(lineage):
            fields = {name: fields.get(name, found) for name, found in listed.items()}
        unseen = {name_of(parent) for owner in lineage for parent in hierarchy.supertypes(owner)}
        unseen |= {written for owner in lineage for written in owner.node.supertypes if "(" in written}
        unseen -= {"Serializable", *(owner.name for owner in lineage)}
        return Shape("object", symbol.name, None, fields, frozenset(unseen), place)

    def _fields(self, value: Type, owner: TypeSymbol, depth: int) -> Iterator[tuple[str, Field]]:
        names, traits = self._program.names, owner.module.traits
        bindings = self._program.hierarchy.bindings(value, owner)
        getters = {
            found[1][0].lower() + found[1][1:]: function
            for function in owner.node.functions
            if traits.accessors and not function.parameters and (found := _GETTER.fullmatch(function.name))
            if {*_NOT_SENT, "private", "protected"}.isdisjoint(function.modifiers)
        }
        has_getters = bool(getters)
        for variable in owner.node.fields:
            getter = getters.pop(variable.name, None)
            calls = markers(variable) + (getter.annotations if getter else [])
            is_private = "private" in variable.modifiers and (has_getters or not traits.accessors) and not getter
            if _is_internal(variable, owner) or (is_private and not calls):
                continue
            if name := wire_name(variable.name, calls):
                typed = substitute(names.resolve(variable.type, owner), bindings)
                shape = UNKNOWN if _DERIVED.search(variable.type) else self.of(typed, depth)
                if not variable.type and isinstance(variable.value, nodes.Call):  # a field of a schema class
                    shape = Shape(_kind_named(last_name(variable.value).removesuffix("Field")))
                yield name, Field(shape, is_required(variable, traits), owner.name, owner.module.path, variable.line)
        for name, getter in getters.items():
            if name := wire_name(name, getter.annotations):
                shape = self.of(substitute(names.resolve(getter.returns, owner), bindings), depth)
                yield name, Field(shape, False, owner.name, owner.module.path, getter.line)

    def _listed(self, lineage: list[TypeSymbol]) -> dict[str, Field]:
        """The fields that a schema class picks from its model, in `Meta.fields`."""
        for owner in lineage:
            for meta in owner.members.get("Meta", ()):
                for found in meta.members.get("fields", ()) if isinstance(meta, TypeSymbol) else ():
                    if isinstance(found, VariableSymbol) and isinstance(found.node.value, nodes.Items):
                        entries = (nodes.Call(item, [item]) for item in found.node.value.items)
                        blank = Field(UNKNOWN, False, owner.name, owner.module.path, found.node.line)
                        return {name: blank for entry in entries for name in texts(entry)}
        return {}


def _kind_named(name: str) -> Kind:
    return next((kind for kind, names in _KINDS.items() if names.fullmatch(name)), "")


def _is_internal(variable: nodes.Variable, owner: TypeSymbol) -> bool:
    if not _NOT_SENT.isdisjoint(variable.modifiers) or variable.type in owner.node.supertypes:
        return True
    if owner.module.traits.exported_by_case:
        return not variable.name[:1].isupper()
    is_setting = not variable.type and (not isinstance(variable.value, nodes.Call) or "config" in variable.name)
    is_hidden = variable.name.startswith(("_", "#")) and variable.name != "_id"
    return is_hidden or "ClassVar" in variable.type or (is_setting and owner.module.traits.explicit_self)
