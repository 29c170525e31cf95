"""The tables of Kotlin's Exposed."""

import re
from collections.abc import Iterator

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.expressions import last_name, name_in
from archmate.extractors.storage.model import Field, Link
from archmate.syntax import nodes as d

_REFERENCES = ("reference", "optReference", "references")


def read(classes: Classes) -> list[Draft]:
    objects = [cls for cls in classes.declared if cls.type.kind == "object"]
    bases = [(cls, base) for cls in objects for base in classes.library_bases(cls) if base.endswith("Table")]
    return [_table(cls, base)._replace(table=_name(classes, cls)) for cls, base in bases]


def _name(classes: Classes, table: Class) -> str:
    """The neutral syntax does not keep a supertype's arguments."""
    named = re.search(
        rf'object\s+{table.type.name}\s*:\s*[\w.<>]+\(\s*(?:name\s*=\s*)?"((?:\\"|[\w.`])+)"', classes.text
    )
    return named[1] if named else ""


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
