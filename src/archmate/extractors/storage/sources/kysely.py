"""Kysely tables: the types that the database's interface lists."""

import re

from archmate.extractors.storage.classes import Classes, Draft
from archmate.extractors.storage.model import Field

_DATABASE = re.compile(r"\w*(?:DB|Db|Database)(?:Schema)?")


def read(classes: Classes) -> list[Draft]:
    databases = [cls for cls in classes.declared if _DATABASE.fullmatch(cls.type.name)]
    return [
        Draft(
            table,
            "Kysely",
            [Field(column.name, column.type, column.name == "id") for column in table.state],
            table=entry.name,
        )
        for database in databases
        if database.type.kind != "class"
        for entry in database.state
        if (table := classes.find(entry.type, database))
    ]
