"""The models of Prisma schemas."""

import re
from collections.abc import Iterator

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.model import EntityKind, Field, Link, RelationKind
from archmate.syntax.nodes import Type, Variable

_COMMENT = r'("[^"\n]*+")|//.*|/\*[\s\S]*?(?:\*/|\Z)'
_HEADING = re.compile(r"\s*(model|view|type)\s+(\w+)\s*\{")
_FIELD = re.compile(r"\s*(\w++)\s++(\w++(?:\[\]|\?)?)(.*)")
_RELATION_NAME = re.compile(r'@relation\((?:\s*|[^)]{0,500}\bname:\s*)"([^"]*)"')


def read(classes: Classes) -> list[Draft]:
    repository, folder = classes.program.sources.repository, classes.path.rpartition("prisma/")[0]
    listing = classes.program.inputs.read_other_files()
    schemas = [path for path in listing if path.endswith(".prisma") and path.startswith(folder)]
    blocks = [block for path in schemas for block in _blocks(path, repository.read(path) or "")]
    models = {(block.origin.file, block.origin.type.name): block for block in blocks if block.keyword != "type"}
    anywhere = {name: block for (_, name), block in models.items()}  # a schema may be split over files

    def links(block: "_Block") -> Iterator[Link]:
        for field in block.origin.type.fields:
            name = field.type.rstrip("[]?")
            if target := models.get((block.origin.file, name)) or anywhere.get(name):
                yield _link(block, field, target)

    return [block.draft(list(links(block))) for block in blocks if block.origin.file == classes.path]


class _Block:
    def __init__(self, keyword: str, origin: Class) -> None:
        self.keyword, self.origin = keyword, origin
        self.attributes = {"@@": ""}
        """What follows each field's type, and under `@@` what is said of the whole model."""

    def relation_name(self, field: Variable) -> str:
        found = _RELATION_NAME.search(self.attributes[field.name])
        return found[1] if found else ""

    def draft(self, links: list[Link]) -> Draft:
        compound = re.search(r"@@id\([^\[\]@]*+\[([^\]@]*+)", self.attributes["@@"])
        ids = re.findall(r"\w+", compound[1]) if compound else []
        fields = [
            Field(
                field.name,
                field.type,
                field.name in ids or re.search(r"@id\b", self.attributes[field.name]) is not None,
            )
            for field in self.origin.type.fields
        ]
        table = re.search(r'@@map\((?:name:\s*)?"([^"]*)', self.attributes["@@"])
        kind: EntityKind = "value" if self.keyword == "type" else "entity"
        return Draft(self.origin, "Prisma", fields, links, kind, table[1] if table else "")


def _blocks(path: str, schema: str) -> Iterator[_Block]:
    block = None
    code = re.sub(_COMMENT, lambda found: found[1] or "\n" * found[0].count("\n"), schema)
    for number, line in enumerate(code.split("\n"), 1):
        if heading := _HEADING.match(line):
            yield (block := _Block(heading[1], Class(path, Type(heading[2], "class", number, number))))
        elif line.lstrip().startswith("}"):
            block = None
        elif block and (field := _FIELD.match(line)):
            block.origin.type.fields.append(Variable(field[1], number, field[2]))
            block.attributes[field[1]] = field[3]
        elif block:
            block.attributes["@@"] += line


def _link(block: _Block, field: Variable, target: _Block) -> Link:
    opposites = [
        candidate
        for candidate in target.origin.type.fields
        if candidate is not field
        and candidate.type.rstrip("[]?") == block.origin.type.name
        and target.relation_name(candidate) == block.relation_name(field)
    ]
    from_many = opposites[0].type.endswith("[]") if opposites else not field.type.endswith("[]")
    to_many: RelationKind = "many-to-many" if from_many else "one-to-many"
    to_one: RelationKind = "many-to-one" if from_many else "one-to-one"
    kind = to_many if field.type.endswith("[]") else to_one
    opposite = opposites[0].name if opposites else ""
    ends = sorted(end.origin.type.name for end in (block, target))
    join_table = f"_{block.relation_name(field) or 'To'.join(ends)}" if kind == "many-to-many" else ""
    owns = "fields:" in block.attributes[field.name]
    return Link(field.name, target.origin.type.name, kind, opposite, owns, join_table=join_table)
