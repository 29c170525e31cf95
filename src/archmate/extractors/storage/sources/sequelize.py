"""Sequelize models: from `define`, from `init`, or from the decorators of sequelize-typescript."""

from typing import NamedTuple

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.expressions import annotation, is_true, last_name, name_in, name_returned, option, text
from archmate.extractors.storage.model import Field, Link, RelationKind
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in

_ASSOCIATIONS: dict[str, RelationKind] = {
    "belongsTo": "many-to-one",
    "belongsToMany": "many-to-many",
    "hasMany": "one-to-many",
    "hasOne": "one-to-one",
}
_DECORATORS = {name[0].upper() + name[1:]: kind for name, kind in _ASSOCIATIONS.items()}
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
    calls = [_Call(cls.file, cls, call) for cls in classes.declared for call in calls_in(cls.type.functions)]
    calls += [_Call(classes.path, None, call) for call in calls_in([*classes.code.statements, *classes.code.functions])]
    by_name = {cls.type.name: cls for cls in classes.declared}
    drafts = [draft for site in calls if (draft := _defined(site, by_name.get(site.owner)))]
    only = drafts[0].origin.type.name if len(drafts) == 1 else ""  # a class inside a function has no name of its own
    for site in calls:
        if (kind := _ASSOCIATIONS.get(last_name(site.call))) and site.call.arguments:
            source = Class(classes.path, d.Type(only if site.owner in _SELF else site.owner, "class", 0, 0))
            drafts.append(Draft(source, "Sequelize", [], [_association(site, source.type.name, kind)]))
    return drafts + [_decorated(cls) for cls in classes.declared if annotation(cls.type, "Table")]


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
    return _named(Draft(origin, "Sequelize", fields), d.Call(call.callee, rest))


def _named(draft: Draft, settings: d.Call | None) -> Draft:
    flags = {"frozen": "freezeTableName", "underscored": "underscored"}
    options = {name: "" for name, written in flags.items() if is_true(option(settings, written))}
    options |= {"name": name} if (name := text(option(settings, "modelName"))) else {}
    return draft._replace(table=text(option(settings, "tableName")), options=options)


def _field(name: str, column: d.Expression) -> Field:
    options = column.entries if isinstance(column, d.Record) else {"type": column}
    return Field(name, last_name(options.get("type")), is_true(options.get("primaryKey")))


def _association(site: _Call, source: str, kind: RelationKind) -> Link:
    """`hasOne` is the other end of the target's `belongsTo`."""
    target, through = last_name(site.call.arguments[0]), option(site.call, "through")
    field = text(option(site.call, "as")) or target[:1].lower() + target[1:]
    opposite = source[:1].lower() + source[1:] if kind == "one-to-one" else ""
    model = last_name(through.entries.get("model") if isinstance(through, d.Record) else through)
    return Link(field, target, kind, opposite, kind.startswith("many"), join_table=model and f"={model}")


def _decorated(cls: Class) -> Draft:
    fields, links = [], []
    for field in cls.state:
        if mark := annotation(field, "Column", "Attribute", *_DECORATORS):
            is_id = bool(annotation(field, "PrimaryKey")) or is_true(option(mark, "primaryKey"))
            fields.append(Field(field.name, field.type, is_id))
            if kind := _DECORATORS.get(name_in(mark)):
                target = next(map(name_returned, mark.arguments), field.type)
                links.append(Link(field.name, target, kind, owns=kind.startswith("many")))
    return _named(Draft(cls, "Sequelize", fields, links), annotation(cls.type, "Table"))
