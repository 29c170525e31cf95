"""XORM models: structs that carry its tags."""

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.expressions import annotation, argument, text
from archmate.extractors.storage.model import Field
from archmate.extractors.storage.plain_classes import is_transfer_object
from archmate.syntax.nodes import Variable


def read(classes: Classes) -> list[Draft]:
    candidates = classes.within(classes.mentioning("go", 'xorm:"'))
    tagged = [cls for cls in candidates if any(map(_settings, cls.type.fields)) and not is_transfer_object(cls)]
    return classes.with_bases(tagged, _describe)


def _settings(field: Variable) -> list[str]:
    return text(argument(annotation(field, "xorm"))).lower().split()


def _describe(cls: Class) -> Draft:
    stored = [field for field in cls.state if "-" not in _settings(field) and field.name[0].isupper()]
    return Draft(cls, "XORM", [Field(field.name, field.type, "pk" in _settings(field)) for field in stored])
