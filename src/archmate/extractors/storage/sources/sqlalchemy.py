"""SQLAlchemy models, declarative or mapped by a call, and SQLModel tables."""

import re
from collections.abc import Iterator

from archmate.extractors.storage.classes import Class, Classes, Draft, Link
from archmate.extractors.storage.expressions import argument, is_collection, is_true, last_name, name_in, option, text
from archmate.extractors.storage.model import Field, RelationKind
from archmate.syntax.helpers import calls_in
from archmate.syntax.nodes import Call, Constant, Expression, Variable

_COLUMNS = ("Column", "mapped_column")
_RELATIONSHIPS = ("relationship", "Relationship")
_MARKS = ("Column(", "mapped_column(", "Mapped[", "table=True", "__table")
_MAPPED = re.compile(r"(?:\w+\.)*Mapped\[(.*)\]")


def read(classes: Classes) -> list[Draft]:
    if not (importing := classes.importing("sqlalchemy", "sqlmodel", "flask_sqlalchemy", "flask.ext.sqlalchemy")):
        return []
    found = classes.within(classes.mentioning("python", *_MARKS))
    tables = [cls for cls in found if "table=True" in cls.type.modifiers]
    models = [cls for cls in found if "table=True" not in cls.type.modifiers and _is_declarative(cls)]
    return [
        *classes.with_bases(tables, lambda cls: _describe(cls, "SQLModel")),
        *classes.with_bases(models, lambda cls: _describe(cls, "SQLAlchemy")),
        *_mapped_by_call(classes, [file.path for file in importing]),
    ]


def _is_declarative(cls: Class) -> bool:
    if _setting(cls, "__tablename__") or _setting(cls, "__table__"):
        return True
    is_mixin = cls.type.name.endswith(("Mixin", "Base")) or "DeclarativeBase" in "".join(cls.type.supertypes)
    derives = any(base not in ("object", "SQLModel") and not base.endswith("Table") for base in cls.type.supertypes)
    return derives and not is_mixin and any(map(_is_mapped, cls.type.fields))


def _is_mapped(field: Variable) -> bool:
    return bool(_MAPPED.match(field.type)) or last_name(_call(field)) in (*_COLUMNS, *_RELATIONSHIPS)


def _call(field: Variable) -> Call | None:
    return field.value if isinstance(field.value, Call) else None


def _calls(field: Variable) -> Iterator[Call]:
    return calls_in([*field.annotations, *filter(None, [field.value])])


def _setting(cls: Class, name: str) -> Expression | None:
    return next((field.value for field in cls.type.fields if field.name == name), None)


def _describe(cls: Class, persistence: str) -> Draft:
    members = [
        field
        for field in cls.type.fields
        if _is_mapped(field) or (persistence == "SQLModel" and field.type and not field.name.startswith("_"))
    ]
    fields = [Field(field.name, _type(field), _is_set(field, "primary_key")) for field in members]
    keys = {field.name: table for field in members if (table := _foreign_table(field))}
    links = [_relationship(field, keys) for field in members if last_name(_call(field)) in _RELATIONSHIPS]
    for field in members:
        if field.name in keys:
            kind: RelationKind = "one-to-one" if _is_set(field, "unique") else "many-to-one"
            links.append(Link(field.name, keys[field.name], kind, only_if_alone=True))
    is_base = is_true(_setting(cls, "__abstract__"))
    return Draft(cls, persistence, fields, links, "base" if is_base else "entity", text(_setting(cls, "__tablename__")))


def _is_set(field: Variable, name: str) -> bool:
    return any(is_true(option(call, name)) for call in _calls(field))


def _type(field: Variable) -> str:
    if field.type:
        return _MAPPED.sub(r"\1", field.type)
    call = _call(field)
    if last_name(call) in _RELATIONSHIPS:
        return last_name(argument(call, "argument"))
    types = (last_name(given) for given in (call.arguments if call else ()) if not isinstance(given, Constant))
    return next((name for name in types if name != "ForeignKey"), "")


def _foreign_table(field: Variable) -> str:
    for call in _calls(field):
        column = argument(call, "column") if last_name(call) == "ForeignKey" else option(call, "foreign_key")
        if table := name_in(column).rpartition(".")[0]:
            return table.rpartition(".")[2]
    return ""


def _relationship(field: Variable, keys: dict[str, str]) -> Link:
    """With no annotation, the side that holds the foreign key is the one that leads to one row."""
    call = _call(field)
    target = name_in(argument(call, "argument")) or field.type
    backref = option(call, "back_populates", "backref")
    opposite = text(argument(backref) if isinstance(backref, Call) else backref)
    stem = target.rpartition(".")[2].lower().removesuffix("y")
    holds_key = any(name.startswith(f"{field.name}_") for name in keys) or (
        not field.name.endswith(("s", "children")) and any(stem in table.replace("_", "") for table in keys.values())
    )
    if option(call, "secondary", "link_model"):
        return Link(field.name, target, "many-to-many", opposite)
    if is_collection(field.type) or not (field.type or holds_key or option(call, "uselist") == Constant(False)):
        return Link(field.name, target, "one-to-many", opposite, owns=False)
    is_child = holds_key or bool(field.type and keys)
    return Link(field.name, target, "many-to-one" if is_child else "one-to-one", opposite, owns=is_child)


def _mapped_by_call(classes: Classes, paths: list[str]) -> Iterator[Draft]:
    mapping = [
        path
        for path in paths
        if re.search(r"\b(?:mapper|map_imperatively)\(", classes.codebase.repository.read(path) or "")
    ]
    for path, declared in classes.codebase.declarations(mapping, bodies=True).items():
        for call in calls_in([*declared.statements, *declared.functions]):
            if last_name(call) in ("mapper", "map_imperatively") and (
                cls := classes.find(path, name_in(argument(call)))
            ):
                yield Draft(cls, "SQLAlchemy", [Field(field.name, field.type) for field in cls.state])
