"""The classes of a codebase, parsed only as they are asked for."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from archmate.extractors.storage.expressions import type_names
from archmate.extractors.storage.model import EntityKind, Field, RelationKind
from archmate.languages.facts import SourceFile, Symbol
from archmate.scanning.sources import Sources
from archmate.syntax.nodes import Type, Variable

_MAX_ANCESTORS = 30
_MIGRATION = re.compile(r"(?:^|/)(?:migrations|alembic|revisions)/.*\.(?:py|go|ts|js)$")
"""These hold copies of models as they once were."""


class Class(NamedTuple):
    file: str
    type: Type

    @property
    def key(self) -> Symbol:
        return Symbol(self.file, self.type.name)

    @property
    def state(self) -> list[Variable]:
        """The fields that each instance has."""
        return [
            field for field in self.type.fields if not {"static", "constant", "computed"}.intersection(field.modifiers)
        ]


class Link(NamedTuple):
    """One side of a relation that a mapping declares."""

    field: str
    target: str
    """A class's name, as written."""
    kind: RelationKind
    opposite: str = ""
    owns: bool = True
    """False for the side that only mirrors the other."""
    only_if_alone: bool = False
    """A bare foreign key, which adds nothing where the two classes are related already."""


class Draft(NamedTuple):
    """An entity as one source reads it, before inheritance and relations are worked out."""

    origin: Class
    persistence: str
    fields: list[Field]
    links: Iterable[Link] = ()
    kind: EntityKind = "entity"
    table: str = ""


class Classes:
    def __init__(self, codebase: Sources) -> None:
        self.codebase = codebase
        self.files = [
            file for file in codebase.files.values() if file.role != "test" and not _MIGRATION.search(file.path)
        ]
        """Generated files count, as generators write many a model."""

    def importing(self, *modules: str) -> list[SourceFile]:
        return [file for file in self.files if any(imported.module.startswith(modules) for imported in file.imports)]

    def mentioning(self, language: str, *words: str) -> list[SourceFile]:
        texts = ((file, self.codebase.repository.read(file.path)) for file in self.files if file.language == language)
        return [file for file, text in texts if text and any(word in text for word in words)]

    def within(self, files: Iterable[SourceFile], *, bodies: bool = False) -> list[Class]:
        declared = self.codebase.declarations((file.path for file in files), bodies=bodies)
        return [Class(path, type_) for path, found in declared.items() for type_ in _with_nested(found.types)]

    def locate(self, path: str, name: str) -> Symbol | None:
        return self.codebase.locate(path, name) if path in self.codebase.files else None

    def find(self, path: str, written: str) -> Class | None:
        """The class of this repository that a type such as `Base<T>` names."""
        symbol = self.locate(path, names[0]) if (names := type_names(written)) else None
        return self.at(symbol)

    def at(self, symbol: Symbol | None) -> Class | None:
        if not (symbol and symbol.file in self.codebase.files):
            return None
        types = _with_nested(self.codebase.declarations_of(symbol.file).types)
        return next(
            (Class(symbol.file, type_) for type_ in types if type_.name == symbol.name.rpartition(".")[2]), None
        )

    def parents(self, child: Class) -> list[Class]:
        found = (self._beside(child, name) or self.find(child.file, name) for name in child.type.supertypes)
        return [
            parent for parent in found if parent and parent.key != child.key and parent.type.kind in ("class", "struct")
        ]

    def _beside(self, child: Class, written: str) -> Class | None:
        """A type that is nested beside or around this one hides one of that name in the package."""
        if not child.file.endswith((".java", ".kt")):
            return None
        for outer in reversed(list(_with_nested(self.codebase.declarations_of(child.file).types))):
            if outer.line <= child.type.line <= outer.end_line:
                for inner in outer.types:
                    if [inner.name] == type_names(written)[:1]:
                        return Class(child.file, inner)
        return None

    def lineage(self, child: Class) -> list[Class]:
        """The class, then its ancestors in this repository, nearest first."""
        line = [child]
        for member in line:
            if len(line) < _MAX_ANCESTORS:
                line += [parent for parent in self.parents(member) if all(parent.key != known.key for known in line)]
        return line

    def library_bases(self, child: Class) -> list[str]:
        """The qualified names of its ancestors from outside the repository."""
        named = [
            (ancestor.file, type_names(base)) for ancestor in self.lineage(child) for base in ancestor.type.supertypes
        ]
        symbols = (self.locate(path, names[0]) for path, names in named if names)
        return [symbol.name for symbol in symbols if symbol and not symbol.file]

    def with_bases(self, chosen: Iterable[Class], describe: Callable[[Class], Draft]) -> list[Draft]:
        """Drafts of these classes, and of the ancestors that give them fields."""
        drafts = {cls.key: describe(cls) for cls in chosen}
        for draft in list(drafts.values()):
            for ancestor in self.lineage(draft.origin):
                if ancestor.key not in drafts and (base := describe(ancestor)).fields:
                    drafts[ancestor.key] = base._replace(kind="base", persistence=draft.persistence)
        return list(drafts.values())


def _with_nested(types: list[Type]) -> Iterator[Type]:
    for type_ in types:
        yield type_
        yield from _with_nested(type_.types)
