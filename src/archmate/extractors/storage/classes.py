"""The classes of one file as a framework's reader sees them, and what it makes of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from archmate.extractors.storage.expressions import is_collection, text, type_names
from archmate.extractors.storage.model import EntityKind, Evidence, Field, Link, Mapped, Member
from archmate.semantics.program import Program
from archmate.semantics.symbols import Symbol, TypeSymbol, VariableSymbol
from archmate.syntax.helpers import dotted, walk
from archmate.syntax.nodes import Concatenation, Declarations, Expression, Name, Type, Variable


class Class(NamedTuple):
    file: str
    type: Type
    symbol: TypeSymbol | None = None
    """None for a model that a call or a schema declares."""

    @property
    def key(self) -> str:
        return f"{self.file}#{self.type.name}"

    @property
    def state(self) -> list[Variable]:
        """The fields that each instance has."""
        return [
            field for field in self.type.fields if not {"static", "constant", "computed"}.intersection(field.modifiers)
        ]


class Draft(NamedTuple):
    """An entity as one framework reads it, before inheritance and relations are worked out."""

    origin: Class
    persistence: str
    fields: list[Field]
    links: Iterable[Link] = ()
    kind: EntityKind = "entity"
    table: str = ""
    evidence: Evidence = "mapped"
    options: Mapping[str, str] = MappingProxyType({})


class Classes:
    def __init__(self, program: Program, path: str) -> None:
        self.program, self.path = program, path

    @cached_property
    def text(self) -> str:
        return self.program.sources.repository.read(self.path) or ""

    @property
    def code(self) -> Declarations:
        return self.program.sources.declarations_of(self.path, bodies=True)

    @cached_property
    def declared(self) -> list[Class]:
        module = self.program.module(self.path)
        symbols = ((node, module.symbol_of(node)) for node in _with_nested(self.code.types))
        return [Class(self.path, node, symbol) for node, symbol in symbols if isinstance(symbol, TypeSymbol)]

    def imports(self, *libraries: str) -> bool:
        return any(found.module.startswith(libraries) for found in self.program.sources.files[self.path].imports)

    def of(self, symbol: TypeSymbol) -> Class:
        path, outline = symbol.module.path, symbol.node
        types = _with_nested(self.program.sources.declarations_of(path, bodies=True).types)
        whole = (node for node in types if (node.line, node.name) == (outline.line, outline.name))
        return Class(path, next(whole, outline), symbol)

    def find(self, written: str, inside: Class | None = None) -> Class | None:
        """The class of this repository that a type such as `Base<T>` names."""
        found = self.program.names.resolve(written, self._scope(inside))
        return self.of(found.head) if found and isinstance(found.head, TypeSymbol) and found.head.module.path else None

    def held(self, written: str, inside: Class | None = None) -> list[TypeSymbol]:
        """The repository's classes in a type such as `Map<Key, List<Order>>`, last first."""
        parts = [self.program.names.resolve(written, self._scope(inside))]
        for part in parts:
            parts += part.arguments if part else ()
        heads = (part.head for part in reversed(parts) if part)
        return [head for head in heads if isinstance(head, TypeSymbol) and head.module.path]

    def value(self, written: Expression | None, inside: Class | None = None) -> Expression | None:
        """The expression, or the value of the variable that it names."""
        name = dotted(written)
        found = inside.symbol.members.get(name) if inside and inside.symbol else None
        # In `tags = relationship(secondary=tags)` the attribute is not bound yet, so the name is the module's.
        if found and isinstance(found[0], VariableSymbol) and Name(name) in walk(filter(None, [found[0].node.value])):
            found = None
        meaning = found or (self.program.names.lookup(self._scope(inside).module, name) if name else None)
        if isinstance(meaning, list) and isinstance(meaning[0], VariableSymbol):
            self.program.inputs.read_content(meaning[0].module.path)
            return meaning[0].node.value
        return written

    def constant(self, written: Expression | None, inside: Class | None = None) -> str:
        value = self.value(written, inside)
        if isinstance(value, Concatenation):
            parts = [text(self.value(part, inside)) for part in value.parts]
            return "".join(parts) if all(parts) else ""
        return text(value)

    def library_name(self, name: str, inside: Class) -> str:
        """As imported, if it is a library's."""
        meaning = self.program.names.lookup(self._scope(inside).module, name) if name else None
        return meaning if isinstance(meaning, str) else ""

    def lineage(self, child: Class) -> list[Class]:
        """The class, then the classes of this repository that it extends, nearest first."""
        ancestors = self.program.hierarchy.lineage(child.symbol)[1:] if child.symbol else []
        return [child, *(self.of(ancestor) for ancestor in ancestors if ancestor.node.kind in ("class", "struct"))]

    def library_bases(self, child: Class) -> list[str]:
        """The names of its ancestors from outside the repository, as imported."""
        heads = self.program.hierarchy.ancestors(child.symbol) if child.symbol else ()
        return [head for head in heads if isinstance(head, str)]

    def with_bases(self, chosen: Iterable[Class], describe: Callable[[Class], Draft]) -> list[Draft]:
        """Drafts of these classes, and of the ancestors that give them fields."""
        drafts = [describe(cls) for cls in chosen]
        bases = {
            ancestor.key: base._replace(kind="base", persistence=draft.persistence, evidence="inherited")
            for draft in drafts
            for ancestor in self.lineage(draft.origin)[1:]
            if (base := describe(ancestor)).fields
        }
        return [*drafts, *bases.values()]

    def resolved(self, draft: Draft) -> Mapped:
        origin, declared = draft.origin, draft.origin.type
        lines = {field.name: field.line for field in declared.fields}
        members = {
            field.name: Member(lines.get(field.name, declared.line), is_collection(field.type), classes)
            for field in draft.fields
            if (classes := self._keys(field.type, origin)) or field.name.lower().endswith(("id", "ids"))
            or any(link.field == field.name for link in draft.links)
        }  # fmt: skip
        links = [
            link._replace(classes=self._keys(link.target, origin), names=self._own_names(link.target, origin))
            for link in draft.links
        ]
        return Mapped(
            *(declared.name, origin.file, declared.line, draft.persistence, draft.kind, draft.evidence, draft.table),
            *(dict(draft.options), draft.fields, members, links, [cls.key for cls in self.lineage(origin)[1:]]),
            origin.symbol.id if origin.symbol else "",
        )

    def _keys(self, written: str, inside: Class) -> tuple[str, ...]:
        if inside.symbol:
            return tuple(map(key_of, self.held(written, inside)))
        return tuple(f"{inside.file}#{name}" for name in type_names(written))

    def _own_names(self, written: str, inside: Class) -> tuple[str, ...]:
        names = type_names(written)[::-1]
        return tuple(name for name in names if not (inside.symbol and self.library_name(name, inside)))

    def _scope(self, inside: Class | None) -> Symbol:
        return inside.symbol if inside and inside.symbol else self.program.module(self.path)


def key_of(symbol: Symbol) -> str:
    return f"{symbol.module.path}#{symbol.name}"


def _with_nested(types: list[Type]) -> Iterator[Type]:
    for declared in types:
        yield declared
        yield from _with_nested(declared.types)
