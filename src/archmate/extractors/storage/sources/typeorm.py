"""TypeORM entities, and those of MikroORM and Nest's Mongoose schemas, whose decorators are alike."""

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.expressions import (
    annotation,
    argument,
    is_collection,
    is_true,
    last_name,
    name_returned,
    option,
    text,
    texts,
)
from archmate.extractors.storage.model import RELATION_ANNOTATIONS, EntityKind, Field, Link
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
    persistence = next(name for name, library in _LIBRARIES.items() if classes.imports(library))
    mapped = [cls for cls in classes.declared if annotation(cls.type, *_ENTITIES) or any(map(_is_mapped, cls.state))]
    return classes.with_bases(mapped, lambda cls: _describe(classes, cls, persistence))


def _is_mapped(field: Variable) -> bool:
    return any(last_name(call).endswith(_MAPPED) for call in field.annotations)


def _describe(classes: Classes, cls: Class, persistence: str) -> Draft:
    members, entity = list(filter(_is_mapped, cls.state)), annotation(cls.type, *_ENTITIES)
    fields = [Field(field.name, field.type, _is_id(field)) for field in members]
    links = [link for field in members if (link := _link(field))]
    kind: EntityKind = "entity" if entity else "base" if any(field.is_id for field in fields) else "value"
    table = classes.constant(argument(entity, "name", "tableName", "collection"), cls)
    options = {"shares table": ""} if annotation(cls.type, "ChildEntity") else {}
    return Draft(cls, persistence, fields, links, kind, table, "mapped" if entity else "likely", options)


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
    cascade = option(mapping, "cascade")
    reaches = {
        "read": is_true(option(mapping, "eager")),
        "save": is_true(cascade) or {"insert", "update"} & set(texts(cascade)),
        "delete": "remove" in texts(cascade),
    }
    return Link(
        *(field.name, target or field.type, kind, opposite.rpartition(".")[2], owns),
        join_table=text(option(annotation(field, "JoinTable"), "name")),
        cascades=tuple(action for action, holds in reaches.items() if holds),
    )
