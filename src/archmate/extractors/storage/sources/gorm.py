"""GORM models: structs that embed `gorm.Model`, carry its tags, name their table or are migrated."""

import re
from collections.abc import Iterator

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.expressions import annotation, argument, is_collection, name_in, text, type_names
from archmate.extractors.storage.model import Field, Link
from archmate.extractors.storage.naming import snake_case
from archmate.extractors.storage.plain_drafts import is_transfer_object
from archmate.syntax.helpers import calls_in, dotted, last_name, walk
from archmate.syntax.nodes import Assignment, Call, Expression, Function, Return, Variable

_MODEL_FIELDS = [
    Field("ID", "uint", is_id=True),
    Field("CreatedAt", "time.Time"),
    Field("UpdatedAt", "time.Time"),
    Field("DeletedAt", "gorm.DeletedAt"),
]
_TAKES_MODEL = ("Model", "Create", "Save", "First", "Find", "Take", "FirstOrCreate")
_SESSION = re.compile(r"(?i)(?:db|tx|orm)\b")
_BOOKKEEPING = re.compile(r"(?i)(?:uu)?id$|model$|creat|updat|modif|delet")


def read(classes: Classes) -> list[Draft]:
    code = classes.code
    migrations = (call for call in calls_in(code.functions) if name_in(call).endswith(".AutoMigrate"))
    named = (
        [(_created(value), "") for call in migrations for value in call.arguments] if "AutoM" in classes.text else []
    )
    named += [(name, "") for function in code.functions for name in _stored_by(classes, function)]
    for method in code.functions:
        if method.name == "TableName" and method.receiver and not _is_query_builder(classes, method.receiver.type):
            returned = [classes.constant(step.value) for step in method.body if isinstance(step, Return)]
            named.append((method.receiver.type, "".join(returned[:1])))
    models = (cls for cls in classes.declared if _is_tagged(cls) or _has_base_model(classes, cls))
    drafts = classes.with_bases(models, _describe)
    for name, table in named:
        if model := classes.find(name):
            own, *bases = classes.with_bases([model], _describe)
            drafts += [own._replace(table=table, evidence="mapped"), *bases]
    fields = [
        (draft.origin, field) for draft in drafts for field in draft.origin.state if "embedded" in _settings(field)
    ]
    values = (value for owner, field in fields if (value := classes.find(field.type, owner)))
    return drafts + [_describe(value)._replace(kind="value", evidence="embedded") for value in values]


def _stored_by(classes: Classes, function: Function) -> Iterator[str]:
    """GORM needs no tags, so a struct with a key is a model if it alone says which table a query is about."""
    calls = [call for call in calls_in(function.body) if last_name(call) in _TAKES_MODEL and call.arguments]
    types = {own.name: own.type for own in (*function.parameters, function.receiver) if own}
    for node in walk(function.body) if calls else ():
        if isinstance(node, Assignment):
            types.setdefault(dotted(node.target), node.type or _created(node.value))
    chosen = {last_name(call) for call in calls_in(function.body)} & {"Table", "Raw", "Model"}
    for call in calls:
        if _SESSION.search(name_in(call)) and (not chosen or last_name(call) in ("Model", "Create", "Save")):
            name = (types.get(dotted(call.arguments[0])) or _created(call.arguments[0])).lstrip("*[]")
            if (cls := classes.find(name)) and any(field.name.upper() == "ID" for field in cls.state):
                yield from [name] * (not is_transfer_object(cls) and "Table" not in chosen)


def _is_query_builder(classes: Classes, name: str) -> bool:
    """GORM Gen writes one for each model, and it names the same table."""
    return classes.program.module(classes.path).file.role == "generated" and name.lstrip("*")[:1].islower()


def _created(value: Expression) -> str:
    """The type in `&User{}` or `new(User)`."""
    return name_in(argument(value) if isinstance(value, Call) and name_in(value) == "new" else value)


def _is_tagged(cls: Class) -> bool:
    has_tags = any(annotation(field, "gorm") and "-" not in _settings(field) for field in cls.type.fields)
    return "gorm.Model" in cls.type.supertypes or (has_tags and not is_transfer_object(cls))


def _has_base_model(classes: Classes, cls: Class) -> bool:
    """It embeds a project's own `gorm.Model`, which holds only a key and times. Embedding an entity makes no other."""
    return not is_transfer_object(cls) and any(
        _is_tagged(base) and all(_BOOKKEEPING.match(field.name) for field in base.state)
        for base in classes.lineage(cls)[1:2]
    )


def _settings(field: Variable) -> dict[str, str]:
    pairs = (setting.partition(":") for setting in text(argument(annotation(field, "gorm"))).split(";"))
    return {re.sub("[ _]", "", key).lower(): value for key, _, value in pairs}


def _describe(cls: Class) -> Draft:
    stored = [field for field in cls.state if "-" not in _settings(field) and field.name[0].isupper()]
    fields = [Field(field.name, field.type, "primarykey" in _settings(field)) for field in stored]
    names = {field.name.lower() for field in stored}
    links = []
    for field in stored:
        settings = _settings(field)
        holds_key = {f"{field.name}ID".lower(), settings.get("foreignkey", "").lower()} & names
        if "many2many" in settings:
            links.append(Link(field.name, field.type, "many-to-many", join_table=snake_case(settings["many2many"])))
        elif not (holds_key or is_collection(field.type) or "embedded" in settings) and _is_own_type(field.type):
            links.append(Link(field.name, field.type, "one-to-one", owns=False))
    fields = (_MODEL_FIELDS if "gorm.Model" in cls.type.supertypes else []) + fields
    return Draft(cls, "GORM", fields, links, evidence="likely", options={"one program": ""})


def _is_own_type(written: str) -> bool:
    return any(name.rpartition(".")[2][:1].isupper() for name in type_names(written))
