"""Merging what every file says of entities into one domain model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, get_args

from archmate.extractors.storage.ddl import Table, read_tables
from archmate.extractors.storage.mappings import read_mappings
from archmate.extractors.storage.model import USER_MODEL, Domain, Entity, Evidence, Field, Mapped
from archmate.extractors.storage.naming import table_name
from archmate.extractors.storage.plain_classes import choose_plain
from archmate.extractors.storage.projects import Projects
from archmate.extractors.storage.relations import Relations, folded
from archmate.scanning.sources import Sources

if TYPE_CHECKING:
    from archmate.extractors.linking import Linking
    from archmate.semantics.program import Program

_STRENGTH = {evidence: rank for rank, evidence in enumerate(get_args(Evidence))}
_TABLES_PER_CLASS = 4
"""With more than these, the mapped classes are not the whole model."""


class _Graph(Protocol):
    linking: "Linking"


class _Codebase(Protocol):
    @property
    def graph(self) -> _Graph: ...


def find_domain(codebase: _Codebase) -> Domain:
    """Entities are sorted by name and file. Tests are left out. No call is resolved for it."""
    linking = codebase.graph.linking
    model = Model(linking.sources, lambda: linking.code.program)
    read = {entity.persistence for entity in model.entities.values()}
    imports = ((name, (path, line)) for path, own in reversed(model.unread.items()) for name, line in own.items())
    unread = {name: place for name, place in imports if name not in read}
    return Domain(list(model.entities.values()), model.relations.find(), unread)


class Model:
    def __init__(self, sources: Sources, program: "Callable[[], Program]") -> None:
        self._sources = sources
        mappings = read_mappings(sources, program)
        self.unread, self.projects = mappings.unread, Projects(sources)
        self._options: dict[str, dict[str, str]] = defaultdict(dict)
        for path, options in mappings.options.items():
            self._options[self.projects.of(path)] |= options
        self._settings: dict[str, dict[str, str]] = {}
        mapped = _without_projections(_merged(mappings.stored))
        mapped = _merged(choose_plain(mappings.plain, mapped, sources)) | mapped
        for found in (found for found in mapped.values() if found.persistence == "Django"):
            user = self.settings_for(found.file).get(USER_MODEL, "auth.User")
            found.links[:] = [
                link._replace(names=(user,)) if link.target == USER_MODEL else link for link in found.links
            ]
        self.mapped = mapped
        """By key, each with the name of its table."""
        self.tables = read_tables(sources, self.projects.of)
        named = [found._replace(table=self._table(found)) for found in mapped.values()]
        taken = {found.table for found in named if "no class" not in found.options}
        named = [found for found in named if "no class" not in found.options or found.table not in taken]
        named += (table.mapped() for table in self._unmapped(named))
        self.mapped = {found.key: found for found in sorted(named, key=lambda found: (found.name, found.file))}
        uses = Counter(found.name for found in self.mapped.values())
        self.entities = {
            key: Entity(
                *(found.name, found.file, found.line, self._fields(found), found.kind, found.persistence, found.table),
                found.name if uses[found.name] == 1 else f"{found.name} ({found.file})",
                found.class_id,
            )
            for key, found in self.mapped.items()
        }

    @cached_property
    def relations(self) -> Relations:
        return Relations(self.mapped, self.entities, self._sources, self.projects.modules, self.tables)

    def settings_for(self, file: str) -> dict[str, str]:
        """Those of its own project, then of the projects that are joined to it."""
        if (project := self.projects.of(file)) not in self._settings:
            joined = [other for other in self._options if self.projects.are_joined(project, other)]
            ranked = (self._options[other] for other in sorted(joined, key=project.__eq__))
            self._settings[project] = {name: value for options in ranked for name, value in options.items()}
        return self._settings[project]

    def _unmapped(self, mapped: list[Mapped]) -> Iterator[Table]:
        """The tables with no class. Beside an ORM's model they are its join tables and those of libraries."""
        projects, created = self.projects, [table for table in self.tables if table.file and table.columns]
        for project, count in Counter(projects.of(table.file) for table in created).items():
            near = [found for found in mapped if found.table and projects.are_joined(project, projects.of(found.file))]
            if _TABLES_PER_CLASS * sum(found.persistence != "MyBatis" for found in near) < count:
                taken = {found.table.lower() for found in near}
                own = (table for table in created if projects.of(table.file) == project)
                yield from (table for table in own if table.name.lower() not in taken)

    def _table(self, mapped: Mapped) -> str:
        if mapped.kind != "entity" or not mapped.persistence:
            return ""
        line = [mapped, *(self.mapped[key] for key in mapped.ancestors if key in self.mapped)]
        stored = [found for found in line if found.kind == "entity"]
        own = next((found for found in stored if "shares table" not in found.options), stored[-1])
        return table_name(own, self.settings_for(own.file))

    def _fields(self, mapped: Mapped) -> list[Field]:
        fields = {
            field.name: Field(field.name, field.type, field.is_id, True)
            for key in reversed(mapped.ancestors)
            if key in self.mapped
            for field in self.mapped[key].fields
        }
        fields |= {field.name: field for field in mapped.fields}
        if mapped.kind == "value" or any(field.is_id for field in fields.values()):
            return list(fields.values())
        return [
            field._replace(is_id=True) if field.name.lower().strip("_#") == "id" else field for field in fields.values()
        ]


def _merged(listed: list[Mapped]) -> dict[str, Mapped]:
    """The strongest account of each class, with what the others add. One with no line only adds links, by name."""
    merged: dict[str, Mapped] = {}
    first: dict[str, Mapped] = {}
    for found in listed:
        if found.line and found.evidence != "inherited":
            first.setdefault(found.key, found)
    for found in sorted(listed, key=lambda found: _STRENGTH[found.evidence]):
        if not found.line or (known := merged.setdefault(found.key, found)) is found or found.evidence == "inherited":
            continue
        ids = {field.name for field in found.fields if field.is_id}
        fields = [field._replace(is_id=True) if field.name in ids else field for field in known.fields]
        merged[found.key] = known._replace(table=known.table or found.table, fields=fields)
    for key, found in first.items():
        if found.persistence != merged[key].persistence and merged[key].evidence == "mapped":
            merged[key] = found._replace(table=found.table or merged[key].table, evidence="mapped")
    for found in (found for found in listed if not found.line):
        for known in merged.values():
            if known.persistence == found.persistence and _model_name(known.name) == _model_name(found.name):
                known.links.extend(link for link in found.links if link[:3] not in [own[:3] for own in known.links])
    return merged


def _model_name(name: str) -> str:
    """Code reaches one model as `Order`, `models.order` and `db.orderModel`."""
    return folded(name).removesuffix("model")


def _without_projections(mapped: dict[str, Mapped]) -> dict[str, Mapped]:
    """A class that is only read, and extends one that is written, adds joined rows to it."""
    written = {key for key, found in mapped.items() if found.evidence == "mapped"}
    kept = {
        key: found
        for key, found in mapped.items()
        if not (found.persistence == "MyBatis" and found.evidence == "likely" and written.intersection(found.ancestors))
    }
    extended = {key for found in kept.values() if found.evidence != "inherited" for key in found.ancestors}
    return {key: found for key, found in kept.items() if found.evidence != "inherited" or key in extended}
