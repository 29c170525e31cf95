"""Bun models: structs that embed `bun.BaseModel`."""

import re

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.expressions import annotation, argument, text
from archmate.extractors.storage.model import Field


def read(classes: Classes) -> list[Draft]:
    lines = classes.text.split("\n")
    models = [cls for cls in classes.declared if "bun.BaseModel" in cls.type.supertypes]
    return [_describe(cls, "\n".join(lines[cls.type.line - 1 : cls.type.end_line])) for cls in models]


def _describe(cls: Class, source: str) -> Draft:
    tags = {field.name: text(argument(annotation(field, "bun"))).split(",") for field in cls.state}
    stored = [field for field in cls.state if field.name[0].isupper() and tags[field.name] != ["-"]]
    fields = [Field(field.name, field.type, "pk" in tags[field.name]) for field in stored if field.name != "BaseModel"]
    table = re.search(r'BaseModel\s+`bun:"(?:table:)?([\w.]+)[,"]', source)
    return Draft(cls, "Bun", fields, table=table[1] if table else "", options={"one program": ""})
