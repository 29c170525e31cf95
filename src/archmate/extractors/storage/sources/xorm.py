"""XORM models: structs that carry its tags."""

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.model import Field
from archmate.extractors.storage.plain import is_transfer_object
from archmate.extractors.storage.written import annotation, argument, text
from archmate.syntax.nodes import Variable


def read(classes: Classes) -> list[Draft]:
    candidates = classes.within(classes.mentioning("go", 'xorm:"'))
    tagged = [one for one in candidates if any(map(_settings, one.type.fields)) and not is_transfer_object(one)]
    return classes.with_bases(tagged, _describe)


def _settings(field: Variable) -> list[str]:
    return text(argument(annotation(field, "xorm"))).lower().split()


def _describe(one: Class) -> Draft:
    stored = [field for field in one.state if "-" not in _settings(field) and field.name[0].isupper()]
    return Draft(one, "XORM", [Field(field.name, field.type, "pk" in _settings(field)) for field in stored])
