"""XORM models: structs that carry its tags."""

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.expressions import annotation, argument, text
from archmate.extractors.storage.model import Field
from archmate.extractors.storage.plain_drafts import is_transfer_object
from archmate.semantics.symbols import FunctionSymbol
from archmate.syntax.nodes import Return, Variable


def read(classes: Classes) -> list[Draft]:
    tagged = [cls for cls in classes.declared if any(map(_settings, cls.type.fields)) and not is_transfer_object(cls)]
    return classes.with_bases(tagged, lambda cls: _describe(cls)._replace(table=_table(classes, cls)))


def _table(classes: Classes, cls: Class) -> str:
    methods = classes.program.hierarchy.own_members(cls.symbol).get("TableName", []) if cls.symbol else []
    bodies = (classes.program.definition(method).body for method in methods if isinstance(method, FunctionSymbol))
    return next((classes.constant(step.value, cls) for body in bodies for step in body if isinstance(step, Return)), "")


def _settings(field: Variable) -> list[str]:
    return text(argument(annotation(field, "xorm"))).lower().split()


def _describe(cls: Class) -> Draft:
    stored = [field for field in cls.state if "-" not in _settings(field) and field.name[0].isupper()]
    fields = [Field(field.name, field.type, "pk" in _settings(field)) for field in stored]
    return Draft(cls, "XORM", fields, options={"one program": ""})
