"""GORM models: structs that embed `gorm.Model`, carry its tags, name their table or are migrated."""

import re

from archmate.extractors.storage.classes import Class, Classes, Draft, Link
from archmate.extractors.storage.expressions import annotation, argument, is_collection, name_in, text, type_names
from archmate.extractors.storage.model import EntityKind, Field
from archmate.extractors.storage.plain_classes import is_transfer_object
from archmate.languages.facts import Symbol
from archmate.syntax.helpers import calls_in
from archmate.syntax.nodes import Call, Expression, Return, Variable

_MODEL_FIELDS = [
    Field("ID", "uint", is_id=True),
    Field("CreatedAt", "time.Time"),
    Field("UpdatedAt", "time.Time"),
    Field("DeletedAt", "gorm.DeletedAt"),
]


def read(classes: Classes) -> list[Draft]:
    files = classes.mentioning("go", 'gorm:"', "gorm.Model", "AutoMigrate(", ") TableName()")
    if not files or not (classes.importing("gorm.io/", "github.com/jinzhu/gorm") or classes.mentioning("go", 'gorm:"')):
        return []
    declared = classes.codebase.declarations((file.path for file in files), bodies=True)
    tables: dict[Symbol, str] = {}
    chosen = {cls.key: cls for cls in classes.within(files) if _is_tagged(cls)}
    for path, found in declared.items():
        migrations = (call for call in calls_in(found.functions) if name_in(call).endswith(".AutoMigrate"))
        named = [(_created(value), "") for call in migrations for value in call.arguments]
        for method in found.functions:
            if (
                method.name == "TableName"
                and method.receiver
                and not _is_query_builder(classes, path, method.receiver.type)
            ):
                returned = [text(step.value) for step in method.body if isinstance(step, Return)]
                named.append((method.receiver.type, "".join(returned[:1])))
        for name, table in named:
            if model := classes.find(path, name):
                chosen[model.key], tables[model.key] = model, table or tables.get(model.key, "")
    bases = {parent.key for cls in chosen.values() for parent in classes.lineage(cls)[1:]}
    fields = [(cls.file, field) for cls in chosen.values() for field in cls.state if "embedded" in _settings(field)]
    values = {value.key: value for path, field in fields if (value := classes.find(path, field.type))}

    def describe(cls: Class) -> Draft:
        kind: EntityKind = "value" if cls.key in values else "base" if cls.key in bases else "entity"
        return _describe(cls)._replace(kind="entity" if cls.key in tables else kind, table=tables.get(cls.key, ""))

    return classes.with_bases((chosen | values).values(), describe)


def _is_query_builder(classes: Classes, path: str, name: str) -> bool:
    """GORM Gen writes one for each model, and it names the same table."""
    return classes.codebase.files[path].role == "generated" and name.lstrip("*")[:1].islower()


def _created(value: Expression) -> str:
    """The type in `&User{}` or `new(User)`."""
    return name_in(argument(value) if isinstance(value, Call) and name_in(value) == "new" else value)


def _is_tagged(cls: Class) -> bool:
    has_tags = any(annotation(field, "gorm") and "-" not in _settings(field) for field in cls.type.fields)
    return "gorm.Model" in cls.type.supertypes or (has_tags and not is_transfer_object(cls))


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
            links.append(Link(field.name, field.type, "many-to-many"))
        elif not (holds_key or is_collection(field.type) or "embedded" in settings) and _is_own_type(field.type):
            links.append(Link(field.name, field.type, "one-to-one", owns=False))
    return Draft(cls, "GORM", (_MODEL_FIELDS if "gorm.Model" in cls.type.supertypes else []) + fields, links)


def _is_own_type(written: str) -> bool:
    return any(name.rpartition(".")[2][:1].isupper() for name in type_names(written))
