"""Sequelize models: from `define`, from `init`, or from the decorators of sequelize-typescript."""

from collections.abc import Iterator
from typing import NamedTuple

from archmate.extractors.storage.classes import Class, Classes, Draft, Link
from archmate.extractors.storage.expressions import annotation, is_true, last_name, name_in, name_returned, option, text
from archmate.extractors.storage.model import Field, RelationKind
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in

_ASSOCIATIONS: dict[str, RelationKind] = {
    "belongsTo": "many-to-one",
    "belongsToMany": "many-to-many",
    "hasMany": "one-to-many",
    "hasOne": "one-to-one",
}
_DECORATORS = {name[0].upper() + name[1:]: kind for name, kind in _ASSOCIATIONS.items()}
_SIGNS = ("sequelize", "Sequelize", ".belongsTo", ".hasMany(", ".hasOne(")
_SELF = ("this", "super")


class _Call(NamedTuple):
    file: str
    inside: Class | None
    call: d.Call

    @property
    def owner(self) -> str:
        """What it is called on, with the class's name for `this`."""
        name = last_name(self.call.callee.owner) if isinstance(self.call.callee, d.Attribute) else ""
        return self.inside.type.name if self.inside and name in _SELF else name


def read(classes: Classes) -> list[Draft]:
    if not classes.importing("sequelize", "@sequelize/"):
        return []
    files = [*classes.mentioning("javascript", *_SIGNS), *classes.mentioning("typescript", *_SIGNS)]
    found = classes.within(files, bodies=True)
    calls = [_Call(cls.file, cls, call) for cls in found for call in calls_in(cls.type.functions)]
    for path, declared in classes.codebase.declarations((file.path for file in files), bodies=True).items():
        calls += [_Call(path, None, call) for call in calls_in([*declared.statements, *declared.functions])]
    by_place = {(cls.file, cls.type.name): cls for cls in found}
    drafts = [draft for site in calls if (draft := _defined(site, by_place.get((site.file, site.owner))))]
    names = {_folded(draft.origin.type.name): draft.origin.type.name for draft in drafts}
    links = list(_associations(calls, names))
    drafts = [draft._replace(links=_links_of(draft.origin.type.name, links)) for draft in drafts]
    return drafts + [_decorated(cls) for cls in found if annotation(cls.type, "Table")]


def _defined(made: _Call, owner: Class | None) -> Draft | None:
    call = made.call
    match last_name(call), call.arguments:
        case "define", [d.Constant(str(name)), d.Record(columns), *rest] if name:
            origin = Class(made.file, d.Type(name, "class", call.line, call.line))
        case "init", [d.Record(columns), *rest] if rest and (owner or made.owner[:1].isupper()):
            origin = owner or Class(made.file, d.Type(made.owner, "class", call.line, call.line))
        case _:
            return None
    fields = [_field(name, column) for name, column in columns.items() if not isinstance(column, d.Spread)]
    if not any(field.type.isupper() for field in fields):  # as Sequelize's types are, so this is some other `init`
        return None
    return Draft(origin, "Sequelize", fields, table=text(option(d.Call(call.callee, rest), "tableName")))


def _field(name: str, column: d.Expression) -> Field:
    options = column.entries if isinstance(column, d.Record) else {"type": column}
    return Field(name, last_name(options.get("type")), is_true(options.get("primaryKey")))


def _associations(calls: list[_Call], names: dict[str, str]) -> Iterator[tuple[str, Link]]:
    for site in calls:
        if (kind := _ASSOCIATIONS.get(last_name(site.call))) and site.call.arguments:
            source, target = names.get(_folded(site.owner)), names.get(_folded(last_name(site.call.arguments[0])))
            if source and target:
                field = text(option(site.call, "as")) or target[0].lower() + target[1:]
                yield source, Link(field, target, kind, owns=kind.startswith("many"))


def _links_of(name: str, links: list[tuple[str, Link]]) -> list[Link]:
    """`hasOne` is the other end of the target's `belongsTo`."""
    back = {source: link.field for source, link in links if (link.target, link.kind) == (name, "many-to-one")}
    own = dict.fromkeys(link for source, link in links if source == name)
    return [link._replace(opposite=back.get(link.target, "")) if link.kind == "one-to-one" else link for link in own]


def _decorated(cls: Class) -> Draft:
    fields, links = [], []
    for field in cls.state:
        if mark := annotation(field, "Column", "Attribute", *_DECORATORS):
            is_id = bool(annotation(field, "PrimaryKey")) or is_true(option(mark, "primaryKey"))
            fields.append(Field(field.name, field.type, is_id))
            if kind := _DECORATORS.get(name_in(mark)):
                target = next(map(name_returned, mark.arguments), field.type)
                links.append(Link(field.name, target, kind, owns=kind.startswith("many")))
    return Draft(cls, "Sequelize", fields, links, table=text(option(annotation(cls.type, "Table"), "tableName")))


def _folded(name: str) -> str:
    """Code reaches one model as `Order`, `models.order` and `db.orderModel`."""
    return name.lower().replace("_", "").removesuffix("model")
