"""Django models."""

import re

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.expressions import argument, is_true, last_name, name_in, option, text
from archmate.extractors.storage.model import USER_MODEL, Field, Link, RelationKind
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
_ON_DELETE = {"CASCADE": ("follows delete",), "SET_NULL": ("follows unlink",), "SET_DEFAULT": ("follows unlink",)}


def read(classes: Classes) -> list[Draft]:
    if classes.path not in classes.program.sources.files:
        return []
    models = [cls for cls in classes.declared if _is_model(classes, cls)]
    return classes.with_bases(models, lambda cls: _describe(classes, cls))


def _is_model(classes: Classes, cls: Class) -> bool:
    """A base class from a library hides `Model`, so a field of Django's counts too."""
    if any(map(_MODEL.fullmatch, classes.library_bases(cls))):
        return True
    columns = (classes.library_name(name_in(call), base) for base in classes.lineage(cls) for _, call in _columns(base))
    named = any(name.startswith("django.db.models.") for name in columns)
    return named and any("." in base and not base.startswith("django.") for base in classes.library_bases(cls))


def _app_label(classes: Classes, cls: Class) -> str:
    """The name of the application's package, unless its `AppConfig` gives another."""
    if label := text(_meta(cls, "app_label")):
        return label
    repository, folders = classes.program.sources.repository, cls.file.split("/")[:-1]
    folders = folders[: len(folders) - 1 - folders[::-1].index("models")] if "models" in folders else folders
    classes.program.inputs.read_listing()
    config = repository.read("/".join([*folders, "apps.py"])) or ""
    named = re.search(r"""(?m)^\s+label\s*=\s*["'](\w+)""", config)
    return named[1] if named else folders[-1] if folders else repository.name


def _columns(cls: Class) -> list[tuple[Variable, Call]]:
    called = [(field, field.value) for field in cls.type.fields if isinstance(field.value, Call)]
    return [
        (field, call)
        for field, call in called
        if last_name(call).endswith(("Field", *_RELATIONS)) or "through" in call.keywords
    ]


def _meta(cls: Class, name: str) -> Expression | None:
    options = (field for inner in cls.type.types if inner.name == "Meta" for field in inner.fields)
    return next((field.value for field in options if field.name == name), None)


def _describe(classes: Classes, cls: Class) -> Draft:
    fields, links = [], []
    for field, call in _columns(cls):
        written = last_name(call)
        kind = next((kind for name, kind in _RELATIONS.items() if written.endswith(name)), None)
        target = _target(cls, name_in(argument(call, "to")))
        if not kind and (link_model := classes.find(name_in(option(call, "through")), cls)):  # as django-taggit's has
            keys = (argument(key, "to") for _, key in _columns(link_model) if last_name(key) == "ForeignKey")
            kind, target = "many-to-many", name_in(next(keys, None))
        if kind and target:
            usual = cls.type.name.lower() + ("" if kind == "one-to-one" else "_set")
            opposite = text(option(call, "related_name")) or usual
            through = name_in(option(call, "through")).rpartition(".")[2]
            rule = last_name(option(call, "on_delete") or next(iter(call.arguments[1:]), None))
            links.append(
                Link(
                    *(field.name, target, kind, "" if opposite.endswith("+") else opposite),
                    join_table=f"={through}" if through else text(option(call, "db_table")),
                    cascades=_ON_DELETE.get(rule, ()),
                )
            )
            written = f"{written}[{target.rpartition('.')[2]}]"
        fields.append(Field(field.name, written, is_true(option(call, "primary_key"))))
    is_abstract, lineage = is_true(_meta(cls, "abstract")), classes.lineage(cls)
    has_key = any(is_true(option(call, "primary_key")) for member in lineage for _, call in _columns(member))
    has_table_above = any(_columns(member) and not is_true(_meta(member, "abstract")) for member in lineage[1:])
    if not (is_abstract or has_key or has_table_above) and _is_model(classes, cls):
        fields.insert(0, Field("id", "AutoField", is_id=True))
    options = {"app": _app_label(classes, cls)} | ({"shares table": ""} if is_true(_meta(cls, "proxy")) else {})
    if any(last_name(field.value) == "HistoricalRecords" for field in cls.type.fields):  # django-simple-history's
        options["history"] = f"{options['app']}_historical{cls.type.name.lower()}"
    table = classes.constant(_meta(cls, "db_table"), cls)
    return Draft(cls, "Django", fields, links, "base" if is_abstract else "entity", table, options=options)


def _target(cls: Class, written: str) -> str:
    if written.endswith(("AUTH_USER_MODEL", "get_user_model")):
        return USER_MODEL
    return cls.type.name if written == "self" else written
