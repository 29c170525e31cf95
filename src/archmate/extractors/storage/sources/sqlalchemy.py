"""SQLAlchemy models, declarative or mapped by a call, and SQLModel tables."""

from collections.abc import Iterator

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.expressions import (
    argument,
    is_collection,
    is_true,
    last_name,
    name_in,
    option,
    text,
    texts,
)
from archmate.extractors.storage.model import Field, Link, RelationKind
from archmate.semantics.symbols import VariableSymbol
from archmate.syntax.helpers import calls_in
from archmate.syntax.nodes import Call, Constant, Expression, Type, Variable
from archmate.syntax.type_names import written_arguments
from archmate.syntax.type_refs import parse_type

_COLUMNS = ("Column", "mapped_column")
_RELATIONSHIPS = ("relationship", "Relationship")
_EAGER = ("joined", "selectin", "subquery", "immediate")


def read(classes: Classes) -> list[Draft]:
    tables = [cls for cls in classes.declared if "table=True" in cls.type.modifiers]
    models = [cls for cls in classes.declared if "table=True" not in cls.type.modifiers and _is_declarative(cls)]
    return [
        *classes.with_bases(tables, lambda cls: _describe(classes, cls, "SQLModel")),
        *classes.with_bases(models, lambda cls: _describe(classes, cls, "SQLAlchemy")),
        *_mapped_by_call(classes),
        *_core_tables(classes),
    ]


def _is_declarative(cls: Class) -> bool:
    if _setting(cls, "__tablename__") or _setting(cls, "__table__"):
        return True
    is_mixin = cls.type.name.endswith(("Mixin", "Base")) or "DeclarativeBase" in "".join(cls.type.supertypes)
    derives = any(base not in ("object", "SQLModel") and not base.endswith("Table") for base in cls.type.supertypes)
    return derives and not is_mixin and any(map(_is_mapped, cls.type.fields))


def _is_mapped(field: Variable) -> bool:
    return _is_wrapped(field) or last_name(_call(field)) in (*_COLUMNS, *_RELATIONSHIPS)


def _is_wrapped(field: Variable) -> bool:
    return parse_type(field.type).name.endswith("Mapped")


def _call(field: Variable) -> Call | None:
    return field.value if isinstance(field.value, Call) else None


def _calls(field: Variable) -> Iterator[Call]:
    return calls_in([*field.annotations, *filter(None, [field.value])])


def _setting(cls: Class, name: str) -> Expression | None:
    return next((field.value for field in cls.type.fields if field.name == name), None)


def _describe(classes: Classes, cls: Class, persistence: str) -> Draft:
    members = [
        field
        for field in cls.type.fields
        if _is_mapped(field) or (persistence == "SQLModel" and field.type and not field.name.startswith("_"))
    ]
    fields = [Field(field.name, _type(field), _is_set(field, "primary_key")) for field in members]
    keys = {field.name: table for field in members if (table := _foreign_table(field))}
    links = [
        _relationship(field, keys, cls)._replace(
            join_table=_table(classes, cls, option(_call(field), "secondary", "link_model")),
            cascades=_cascades(field),
            join_place=_join_place(classes, field),
        )
        for field in members
        if last_name(_call(field)) in _RELATIONSHIPS
    ]
    for field in members:
        if field.name in keys:
            kind: RelationKind = "one-to-one" if _is_set(field, "unique") else "many-to-one"
            links.append(Link(field.name, keys[field.name], kind, only_if_alone=True))
    is_base = is_true(_setting(cls, "__abstract__"))
    table = classes.constant(_setting(cls, "__tablename__"), cls) or _table(classes, cls, _setting(cls, "__table__"))
    options = {} if table or any(field.is_id for field in fields) else {"shares table": ""}
    for method in (method for member in classes.lineage(cls) for method in member.type.functions):
        if (
            method.name == "__tablename__"
            and not table
            and [last_name(call) for call in calls_in(method.body)] == ["lower"]
        ):
            table, options = cls.type.name.lower(), {}
    if any(base.endswith("UserMixin") for base in cls.type.supertypes):
        options |= {"signs in": ""}
    if _setting(cls, "__versioned__"):  # by SQLAlchemy-Continuum
        options |= {"history": "{}_version transaction"}
    return Draft(cls, persistence, fields, links, "base" if is_base else "entity", table, options=options)


def _join_place(classes: Classes, field: Variable) -> tuple[str, int] | None:
    name, program = name_in(option(_call(field), "secondary")), classes.program
    meaning = program.names.lookup(program.module(classes.path), name) if name else None
    if not (isinstance(meaning, list) and isinstance(meaning[0], VariableSymbol)):
        return None
    program.inputs.read_content(meaning[0].module.path)
    return meaning[0].module.path, meaning[0].node.line


def _table(classes: Classes, inside: Class | None, written: Expression | None) -> str:
    """The name of a table that is given as a string, a `Table` or a model."""
    value = classes.value(written, inside)
    if not isinstance(value, Call | Constant) and (model := classes.find(name_in(value), inside)):
        return text(_setting(model, "__tablename__")) or model.type.name.lower()
    return text(argument(value) if isinstance(value, Call) else value)


def _cascades(field: Variable) -> tuple[str, ...]:
    call = _call(field)
    if call and (passed := option(call, "sa_relationship_kwargs")):
        call = Call(call.callee, [passed], call.keywords)
    reaches = {
        "read": text(option(call, "lazy")) in _EAGER,
        "delete": ({"all", "delete"} & set(texts(option(call, "cascade"))) or is_true(option(call, "cascade_delete")))
        and not is_true(option(call, "passive_deletes")),
        "unlink": not (option(call, "passive_deletes") or option(call, "viewonly")),
    }
    return tuple(action for action, holds in reaches.items() if holds)


def _is_set(field: Variable, name: str) -> bool:
    return any(is_true(option(call, name)) for call in _calls(field))


def _type(field: Variable) -> str:
    if field.type:
        return ", ".join(written_arguments(field.type)) if _is_wrapped(field) else field.type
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


def _relationship(field: Variable, keys: dict[str, str], cls: Class) -> Link:
    """With no annotation, the side that holds the foreign key is the one that leads to one row."""
    call = _call(field)
    target = name_in(argument(call, "argument")) or field.type
    backref = option(call, "back_populates", "backref")
    opposite = text(argument(backref) if isinstance(backref, Call) else backref)
    stem = target.rpartition(".")[2].lower().removesuffix("y")
    holds_key = any(name.startswith(f"{field.name}_") for name in keys) or (
        not field.name.endswith(("s", "children")) and any(stem in table.replace("_", "") for table in keys.values())
    )
    holds_key = holds_key or any(column.name == f"{field.name}_id" for column in cls.state)  # a helper may make it
    if option(call, "secondary", "link_model"):
        return Link(field.name, target, "many-to-many", opposite)
    is_single = option(call, "uselist") == Constant(False)
    if is_collection(field.type) or not (field.type or holds_key or is_single or option(call, "remote_side")):
        return Link(field.name, target, "one-to-many", opposite, owns=False, by_key=not field.type)
    is_child = holds_key or bool(keys and not is_single)
    kind: RelationKind = "one-to-one" if is_single and not holds_key else "many-to-one"
    return Link(field.name, target, kind, opposite, owns=is_child, by_key=True)


def _mapped_by_call(classes: Classes) -> Iterator[Draft]:
    for call in calls_in([*classes.code.statements, *classes.code.functions]) if "map" in classes.text else ():
        if last_name(call) in ("mapper", "map_imperatively") and (cls := classes.find(name_in(argument(call)))):
            table = next(iter(call.arguments[1:]), None)
            columns = _core_table(classes, classes.value(table))
            own = [Field(field.name, field.type) for field in cls.state]
            fields, links = (columns.fields, columns.links) if columns else (own, ())
            yield Draft(cls, "SQLAlchemy", fields, links, table=_table(classes, None, table))


def _core_tables(classes: Classes) -> Iterator[Draft]:
    """One that holds nothing but foreign keys is a relation."""
    for variable in classes.code.variables:
        if (table := _core_table(classes, variable.value)) and len(table.fields) > len(list(table.links)):
            yield table


def _core_table(classes: Classes, made: Expression | None) -> Draft | None:
    if not (isinstance(made, Call) and last_name(made) == "Table" and (name := text(argument(made)))):
        return None
    calls = (call for call in made.arguments if isinstance(call, Call) and last_name(call) == "Column")
    columns = [Variable(text(argument(call)), call.line, value=call) for call in calls]
    fields = [Field(column.name, _type(column), _is_set(column, "primary_key")) for column in columns]
    keys = ((column.name, _foreign_table(column)) for column in columns)
    links = [Link(column, target, "many-to-one", only_if_alone=True) for column, target in keys if target]
    origin = Class(classes.path, Type(name, "class", made.line, made.line, fields=columns))
    return Draft(origin, "SQLAlchemy", fields, links, table=name, options={"no class": ""})
