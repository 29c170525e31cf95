"""Django models."""

import re

from archmate.extractors.storage.classes import Class, Classes, Draft, Link
from archmate.extractors.storage.expressions import argument, is_true, last_name, name_in, option, text
from archmate.extractors.storage.model import Field, RelationKind
from archmate.syntax.nodes import Call, Expression, Variable

_MODEL = re.compile(
    r"django\.(?:db|contrib\.gis\.db)\.models\.(?:base\.)?Model|django\.contrib\.auth\.\w+\.Abstract\w+"
)
_RELATIONS: dict[str, RelationKind] = {
    "ForeignKey": "many-to-one",
    "ParentalKey": "many-to-one",
    "OneToOneField": "one-to-one",
    "ManyToManyField": "many-to-many",
}


def read(classes: Classes) -> list[Draft]:
    if not classes.importing("django"):
        return []
    importing = {file.path for file in classes.importing("django.db", "django.contrib.gis.db")}
    files = [
        file
        for file in classes.files
        if file.language == "python"
        and (re.search(r"(?:^|/)(?:\w+_)?models(?:\.py|/)", file.path) or file.path in importing)
    ]
    models = [cls for cls in classes.within(files) if _is_model(classes, cls)]
    user = _user_model(classes) if models else ""
    return classes.with_bases(models, lambda cls: _describe(classes, cls, user))


def _is_model(classes: Classes, cls: Class) -> bool:
    """A base class from a library hides `Model`, so a field of Django's counts too."""
    if any(map(_MODEL.fullmatch, classes.library_bases(cls))):
        return True
    columns = ((member.file, name_in(call)) for member in classes.lineage(cls) for _, call in _columns(member))
    symbols = (classes.locate(path, name) for path, name in columns)
    named = any(symbol.name.startswith("django.db.models.") for symbol in symbols if symbol)
    return named and any(not base.startswith("django.") for base in classes.library_bases(cls))


def _user_model(classes: Classes) -> str:
    settings = classes.codebase.declarations(
        file.path for file in classes.files if re.search(r"settings\b.*py$", file.path)
    )
    variables = (variable for declared in settings.values() for variable in declared.variables)
    return next((text(variable.value) for variable in variables if variable.name == "AUTH_USER_MODEL"), "")


def _columns(cls: Class) -> list[tuple[Variable, Call]]:
    called = [(field, field.value) for field in cls.type.fields if isinstance(field.value, Call)]
    return [(field, call) for field, call in called if last_name(call).endswith(("Field", *_RELATIONS))]


def _meta(cls: Class, name: str) -> Expression | None:
    options = (field for inner in cls.type.types if inner.name == "Meta" for field in inner.fields)
    return next((field.value for field in options if field.name == name), None)


def _describe(classes: Classes, cls: Class, user: str) -> Draft:
    fields, links = [], []
    for field, call in _columns(cls):
        written = last_name(call)
        kind = next((kind for name, kind in _RELATIONS.items() if written.endswith(name)), None)
        if kind and (target := _target(cls, name_in(argument(call, "to")), user)):
            usual = cls.type.name.lower() + ("" if kind == "one-to-one" else "_set")
            opposite = text(option(call, "related_name")) or usual
            links.append(Link(field.name, target, kind, "" if opposite.endswith("+") else opposite))
            written = f"{written}[{target.rpartition('.')[2]}]"
        fields.append(Field(field.name, written, is_true(option(call, "primary_key"))))
    is_abstract, lineage = is_true(_meta(cls, "abstract")), classes.lineage(cls)
    has_key = any(is_true(option(call, "primary_key")) for member in lineage for _, call in _columns(member))
    has_table_above = any(_columns(member) and not is_true(_meta(member, "abstract")) for member in lineage[1:])
    if not (is_abstract or has_key or has_table_above) and _is_model(classes, cls):
        fields.insert(0, Field("id", "AutoField", is_id=True))
    return Draft(cls, "Django", fields, links, "base" if is_abstract else "entity", text(_meta(cls, "db_table")))


def _target(cls: Class, written: str, user: str) -> str:
    if written.endswith(("AUTH_USER_MODEL", "get_user_model")):
        return user or "auth.User"
    return cls.type.name if written == "self" else written
