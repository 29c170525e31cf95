"""The tables of Kotlin's Exposed."""

import re
from collections.abc import Iterator

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.expressions import last_name, name_in
from archmate.extractors.storage.model import Field, Link, RelationKind
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, root_name

_REFERENCES = ("reference", "optReference", "references")
_PROPERTIES: dict[str, RelationKind] = {
    "referencedOn": "many-to-one",
    "optionalReferencedOn": "many-to-one",
    "referrersOn": "one-to-many",
    "optionalReferrersOn": "one-to-many",
    "via": "many-to-many",
}


def read(classes: Classes) -> list[Draft]:
    objects = [cls for cls in classes.declared if cls.type.kind == "object"]
    bases = [(cls, base) for cls in objects for base in classes.library_bases(cls) if base.endswith("Table")]
    tables = [_table(cls, base)._replace(table=_name(classes, cls)) for cls, base in bases]
    return tables + [_with_relations(classes, cls) for cls in classes.declared if table_of(cls)]


def table_of(entity: Class) -> d.Expression | None:
    """What its companion is given, as in `companion object : IntEntityClass<Book>(Books)`."""
    bases = {base.partition("<")[0].rpartition(".")[2] for base in entity.type.companion_supertypes}
    calls = (call for call in calls_in(entity.type.statements) if last_name(call) in bases)
    return next((call.arguments[0] for call in calls if call.arguments), None)


def _with_relations(classes: Classes, entity: Class) -> Draft:
    """An entity class adds its properties to its table, where code can follow them."""
    links = []
    for field in entity.state:
        for call in (call for call in calls_in(filter(None, [field.value])) if last_name(call) in _PROPERTIES):
            other = classes.find(name_in(getattr(call.callee, "owner", None)), entity)
            if other and call.arguments:
                kind = _PROPERTIES[last_name(call)]
                through = f"={root_name(call.arguments[0])}" if kind == "many-to-many" else ""
                target = name_in(table_of(other))
                links.append(Link(field.name, target, kind, owns=kind != "one-to-many", join_table=through))
    return Draft(Class(classes.path, d.Type(last_name(table_of(entity)), "class", 0, 0)), "Exposed", [], links)


def _name(classes: Classes, table: Class) -> str:
    """The neutral syntax does not keep a supertype's arguments."""
    named = re.search(
        rf'object\s+{table.type.name}\s*:\s*[\w.<>]+\(\s*(?:name\s*=\s*)?(?:"((?:\\"|[\w.`])+)"|([A-Z_]+)\))',
        classes.text,
    )
    return (named[1] or classes.constant(d.Name(named[2]))) if named else ""


def _table(table: Class, base: str) -> Draft:
    columns = {field.name: list(_chain(field.value)) for field in table.state if isinstance(field.value, d.Call)}
    keys = {name_in(column) for call in columns.pop("primaryKey", []) for column in call.arguments}
    fields = [Field(name, last_name(calls[-1]), name in keys) for name, calls in columns.items()]
    if base.endswith(("IdTable", "IDTable")) and "id" not in columns:
        fields.insert(0, Field("id", "EntityID", is_id=True))
    links = [
        Link(name, name_in(target).partition(".")[0], "many-to-one")
        for name, calls in columns.items()
        for call in calls
        if last_name(call) in _REFERENCES
        for target in [column for column in call.arguments if isinstance(column, d.Name | d.Attribute)][:1]
    ]
    return Draft(table, "Exposed", fields, links)


def _chain(link: d.Expression | None) -> Iterator[d.Call]:
    """The calls of `integer("a").index().nullable()`, last first."""
    while isinstance(link, d.Call):
        yield link
        link = link.callee.owner if isinstance(link.callee, d.Attribute) else None
