"""TypeORM entities, and those of MikroORM and Nest's Mongoose schemas, whose decorators are alike."""

from archmate.extractors.storage.classes import Class, Classes, Draft, Link
from archmate.extractors.storage.expressions import (
    annotation,
    argument,
    is_collection,
    is_true,
    last_name,
    name_returned,
    option,
    text,
)
from archmate.extractors.storage.model import RELATION_ANNOTATIONS, EntityKind, Field
from archmate.syntax.nodes import Variable

_LIBRARIES = {"TypeORM": "typeorm", "MikroORM": "@mikro-orm/", "Mongoose": "@nestjs/mongoose"}
_ENTITIES = ("Entity", "ChildEntity", "ViewEntity", "Schema")
_IDS = ("PrimaryColumn", "PrimaryGeneratedColumn", "ObjectIdColumn", "PrimaryKey")
_MAPPED = (
    "Column",
    "Property",
    "Prop",
    "Enum",
    "Embedded",
    "PrimaryKey",
    "TreeParent",
    "TreeChildren",
    *RELATION_ANNOTATIONS,
)


def read(classes: Classes) -> list[Draft]:
    drafts = []
    for persistence, module in _LIBRARIES.items():
        files = [
            file
            for file in classes.importing(module)
            if any(_brings_decorators(imported.name) for imported in file.imports)
        ]
        found = classes.within(files, bodies=True)
        with_bodies = {cls.key: cls for cls in found}
        entities = [cls for cls in found if annotation(cls.type, *_ENTITIES)]
        inherited = {ancestor.key for cls in entities for ancestor in classes.lineage(cls)}
        embedded = [cls for cls in found if cls.key not in inherited and any(map(_is_mapped, cls.state))]
        for draft in classes.with_bases(entities + embedded, _describe):
            described = _describe(with_bodies.get(draft.origin.key, draft.origin))
            drafts.append(described._replace(persistence=persistence, kind=draft.kind))
    return drafts


def _brings_decorators(name: str) -> bool:
    return name in ("", *_ENTITIES) or name.endswith(_MAPPED)


def _is_mapped(field: Variable) -> bool:
    return any(last_name(call).endswith(_MAPPED) for call in field.annotations)


def _describe(cls: Class) -> Draft:
    members, entity = list(filter(_is_mapped, cls.state)), annotation(cls.type, *_ENTITIES)
    fields = [Field(field.name, field.type, _is_id(field)) for field in members]
    links = [link for field in members if (link := _link(field))]
    kind: EntityKind = "entity" if entity else "base" if any(field.is_id for field in fields) else "value"
    return Draft(cls, "", fields, links, kind, text(argument(entity, "name", "tableName", "collection")))


def _is_id(field: Variable) -> bool:
    return bool(annotation(field, *_IDS)) or is_true(option(annotation(field, "Column"), "primary"))


def _link(field: Variable) -> Link | None:
    if reference := text(option(annotation(field, "Prop"), "ref")):
        return Link(field.name, reference, "many-to-many" if is_collection(field.type) else "many-to-one")
    mapping = annotation(field, *RELATION_ANNOTATIONS)
    if mapping is None:
        return None
    kind = RELATION_ANNOTATIONS[last_name(mapping)]
    target, opposite, *_ = [*map(name_returned, mapping.arguments), "", ""]
    owns = kind == "many-to-one" or annotation(field, "JoinColumn", "JoinTable") is not None
    return Link(field.name, target or field.type, kind, opposite.rpartition(".")[2], owns)
