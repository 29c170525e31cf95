"""The shape of a type once it is serialized. Names of types are no part of it, and it is cut off at a bounded depth."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from archmate.extractors.contracts.fields import is_nullable, is_required, markers, texts, wire_name
from archmate.semantics.program import Program
from archmate.semantics.symbols import Module, Symbol, TypeSymbol, VariableSymbol
from archmate.semantics.types import Bindings, Type, name_of, substitute
from archmate.syntax import nodes
from archmate.syntax.helpers import last_name
from archmate.syntax.type_refs import ARRAY, INTERSECTION, QUOTED, RECORD, TYPE_OF, UNION, TypeRef, parse_type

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
_DERIVED = ("Pick", "Omit", "Partial", "Required")
_MADE_BY_A_CALL = re.compile(r"(\w+?)(?:Type)?\(\s*([\w.]+|\w+\(.*\))\s*(?:,(.*))?\)", re.DOTALL)
"""A supertype such as NestJS's `PickType(User, ["name"])`, or `createZodDto(schema)`."""
_TRANSPARENT = ("Promise", "Observable", "Readonly", "NonNullable")
READ_BY_KEY = frozenset({"keys"})
"""Code that reads some keys of an object declares neither all of them nor which are required."""


class Field(NamedTuple):
    shape: "Shape"
    is_required: bool | None
    """None where it is not known."""
    owner: str
    """The name of the type that declares it, if it has one."""
    file: str
    line: int
    is_nullable: bool | None = None
    """Or left out, in a response. None where no type says."""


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

    @property
    def is_known(self) -> bool:
        return bool(self.kind and (self.fields or not self.unseen))

    @property
    def label(self) -> str:
        return f"{self.name}[{self.item.label}]" if self.item else self.name


UNKNOWN, NOTHING = Shape(), Shape("nothing")


class Contract(NamedTuple):
    parameters: Shape
    """An object whose fields are the query, form and header parameters."""
    request: Shape
    responses: list[Shape]
    """Several where it answers with one or another, and none where that is not known."""


class Shapes:
    def __init__(self, program: Program, schema_named: Callable[[str, Module], Shape]) -> None:
        self._program, self._schema_named = program, schema_named
        self._known: dict[tuple[Type, int], Shape] = {}

    def written(self, text: str, scope: Symbol) -> Shape:
        """Of a type, or of a variable that holds an instance of a schema class."""
        meaning = self._program.names.lookup(scope.module, text) if text.isidentifier() else None
        if isinstance(meaning, list) and all(isinstance(found, VariableSymbol) for found in meaning):
            assert isinstance(meaning[0], VariableSymbol)
            held = self.of(self._program.type_of_variable(meaning[0]))
            return held if held.place else UNKNOWN
        return self._referred(parse_type(text), scope, {}, MAX_DEPTH) if text else UNKNOWN

    def _referred(self, ref: TypeRef, scope: Symbol, bindings: Bindings, depth: int) -> Shape:
        """The graph takes `Pick<A, "b">` for an `A`, which is enough for calls. Here the difference matters."""
        if not (depth and scope.module.traits.prototypes):
            return self.of(substitute(self._program.names.resolve_ref(ref, scope), bindings), depth)
        inner = [part for part in ref.arguments if part.name not in ("null", "undefined")]
        if len(inner) == 1 and ref.name in (*_TRANSPARENT, UNION):
            return self._referred(inner[0], scope, bindings, depth)
        if len(inner) == 1 and ref.name in (ARRAY, "Array"):
            return Shape("list", "Array", self._referred(inner[0], scope, bindings, depth - 1))
        if len(inner) == 1 and inner[0].name == TYPE_OF:  # as in `z.infer<typeof schema>`
            return self._schema_named(inner[0].arguments[0].name, scope.module)
        if inner and ref.name in _DERIVED:
            keys = [key for part in inner[1:] for key in (part.arguments if part.name == UNION else [part])]
            if any(key.name != QUOTED for key in keys):
                return UNKNOWN
            whole = self._referred(inner[0], scope, bindings, depth)
            return derived(ref.name, whole, {key.arguments[0].name for key in keys})
        if ref.name == INTERSECTION:
            parts = [self._referred(part, scope, bindings, depth) for part in inner]
            return merged(parts) if all(part.kind == "object" for part in parts) else UNKNOWN
        meaning = None if inner or not ref.name.isidentifier() else self._program.names.lookup(scope.module, ref.name)
        for alias in meaning if isinstance(meaning, list) else ():
            if isinstance(alias, TypeSymbol) and alias.node.kind == "alias" and not alias.members:
                meant = " & ".join(alias.node.supertypes)
                return self._referred(parse_type(meant), alias, {}, depth - 1)
        if _is_derived(ref):
            return UNKNOWN
        return self.of(substitute(self._program.names.resolve_ref(ref, scope), bindings), depth)

    def _inherited(self, written: str, owner: TypeSymbol, depth: int) -> Shape | None:
        """What a supertype gives that is derived from another type. None for a plain one."""
        if made := _MADE_BY_A_CALL.fullmatch(written):
            how, first, rest = made.groups("")
            base = self._inherited(first, owner, depth) or self._schema_named(first, owner.module)
            base = base if base.kind else self._referred(parse_type(first), owner, {}, depth)
            if how == "Intersection":
                return merged([base, *(self._referred(parse_type(name), owner, {}, depth) for name in rest.split(","))])
            return derived(how, base, set(re.findall(r"""["'](\w+)["']""", rest))) if how in _DERIVED else base
        return self._referred(ref, owner, {}, depth) if _is_derived(ref := parse_type(written)) else None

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
        return item if item and name == "Optional" else Shape(kind_named(name) or "library", name, item)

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
        for at, owner in enumerate(lineage if symbol.module.traits.prototypes else ()):
            bases = [self._inherited(written, owner, depth) for written in owner.node.supertypes]
            if any(bases):
                plain = (parse_type(written) for written in owner.node.supertypes)
                parts = [base or self._referred(ref, owner, {}, depth) for base, ref in zip(bases, plain, strict=True)]
                parts += [Shape("object", fields=dict(self._fields(value, own, depth))) for own in lineage[at::-1]]
                return replace(merged(parts), name=symbol.name, place=place)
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
                shape = self._referred(parse_type(variable.type), owner, bindings, depth)
                if not variable.type and isinstance(variable.value, nodes.Call):  # a field of a schema class
                    shape = Shape(kind_named(last_name(variable.value).removesuffix("Field")))
                nullable = "optional" in variable.modifiers or is_nullable(variable.type, calls, traits)
                required = is_required(variable, traits)
                yield name, Field(shape, required, owner.name, owner.module.path, variable.line, nullable)
        for name, getter in getters.items():
            if name := wire_name(name, getter.annotations):
                shape = self.of(substitute(names.resolve(getter.returns, owner), bindings), depth)
                nullable = is_nullable(getter.returns, getter.annotations, traits)
                yield name, Field(shape, False, owner.name, owner.module.path, getter.line, nullable)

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


def merged(parts: Sequence[Shape]) -> Shape:
    """One object with the fields of all. A later part's field replaces an earlier one."""
    fields = {name: found for part in parts for name, found in part.fields.items()}
    unseen = frozenset().union(*(part.unseen if part.kind == "object" else {"a supertype"} for part in parts))
    return Shape("object", fields=fields, unseen=unseen, place=next((part.place for part in parts if part.place), None))


def derived(how: str, whole: Shape, keys: Collection[str]) -> Shape:
    """What `Pick`, `Omit`, `Partial` or `Required` makes of an object."""
    if whole.kind != "object":
        return UNKNOWN
    if how in ("Pick", "Omit"):
        fields = {name: found for name, found in whole.fields.items() if (name in keys) == (how == "Pick")}
    else:
        changed = {
            name: found._replace(is_required=how == "Required", is_nullable=how == "Partial")
            for name, found in whole.fields.items()
        }
        fields = {name: changed[name] if name in keys or not keys else found for name, found in whole.fields.items()}
    return replace(whole, fields=fields)


def _is_derived(ref: TypeRef) -> bool:
    return ref.name in _DERIVED or any(map(_is_derived, ref.arguments))


def kind_named(name: str) -> Kind:
    return next((kind for kind, names in _KINDS.items() if names.fullmatch(name)), "")


def _is_internal(variable: nodes.Variable, owner: TypeSymbol) -> bool:
    if not _NOT_SENT.isdisjoint(variable.modifiers) or variable.type in owner.node.supertypes:
        return True
    if owner.module.traits.exported_by_case:
        return not variable.name[:1].isupper()
    is_setting = not variable.type and (not isinstance(variable.value, nodes.Call) or "config" in variable.name)
    is_hidden = variable.name.startswith(("_", "#")) and variable.name != "_id"
    return is_hidden or "ClassVar" in variable.type or (is_setting and owner.module.traits.explicit_self)
