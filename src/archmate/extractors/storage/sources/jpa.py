"""JPA entities, and the documents and tables of Spring Data and Room, whose annotations are alike."""

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.expressions import annotation, argument, name_in, option, text, texts
from archmate.extractors.storage.model import RELATION_ANNOTATIONS, EntityKind, Field, Link
from archmate.extractors.storage.sources.table import JPA, ROOM
from archmate.syntax.nodes import Variable

_LIBRARIES = {
    "JPA": JPA,
    "Spring Data": ("org.springframework.data.",),
    "Room": ROOM,
}
_KINDS: dict[str, EntityKind] = {
    **dict.fromkeys(("Entity", "Document", "Table", "RedisHash", "Node"), "entity"),
    "Embeddable": "value",
    "MappedSuperclass": "base",
}
_IDS = ("Id", "EmbeddedId", "MongoId", "PrimaryKey")


def read(classes: Classes) -> list[Draft]:
    persistence = next(name for name, libraries in _LIBRARIES.items() if classes.imports(*libraries))
    mapped = [cls for cls in classes.declared if annotation(cls.type, *_KINDS)]
    return classes.with_bases(mapped, lambda cls: _describe(classes, cls, persistence))


def _describe(classes: Classes, cls: Class, persistence: str) -> Draft:
    members = [_with_getter(cls, field) for field in cls.state if "transient" not in field.modifiers]
    members = [field for field in members if not annotation(field, "Transient", "Ignore")]
    table = argument(annotation(cls.type, "Table", "Document", "RedisHash"), "name", "value", "collection", "indexName")
    entity = annotation(cls.type, "Entity")
    options = {"name": name} if (name := text(option(entity, "name"))) else {}
    if annotation(cls.type, "Document", "RedisHash", "Node"):
        options["document"] = ""
        persistence = "Spring Data"
    if annotation(cls.type, "Audited"):  # by Envers
        options["history"] = "{}_aud revinfo"
    strategies = (option(annotation(base.type, "Inheritance"), "strategy") for base in classes.lineage(cls)[1:])
    if persistence == "JPA" and not any(name_in(found).endswith(("JOINED", "PER_CLASS")) for found in strategies):
        options["shares table"] = ""
    return Draft(
        cls,
        persistence,
        [Field(field.name, field.type, annotation(field, *_IDS) is not None) for field in members],
        [link for field in members if (link := _link(field, cls) or _collection(field))],
        next((kind for name, kind in _KINDS.items() if annotation(cls.type, name)), "base"),
        classes.constant(table or option(entity, "tableName"), cls),
        options=options,
    )


def _collection(field: Variable) -> Link | None:
    if not (mapping := annotation(field, "ElementCollection")):
        return None
    cascades = ("save", "delete", "read" if texts(option(mapping, "fetch")) == ["EAGER"] else "show")
    table = text(option(annotation(field, "CollectionTable"), "name")) or "*"
    return Link(field.name, field.type, "embeds", join_table=table, cascades=cascades)


def _link(field: Variable, cls: Class) -> Link | None:
    if not (mapping := annotation(field, *RELATION_ANNOTATIONS)):
        return None
    is_hidden = (
        annotation(field, "JsonIgnore", "JsonBackReference")
        or texts(option(annotation(field, "JsonProperty"), "access")) == ["WRITE_ONLY"]
        or field.name in texts(argument(annotation(cls.type, "JsonIgnoreProperties"), "value"))
    )
    kind = RELATION_ANNOTATIONS[name_in(mapping).rpartition(".")[2]]
    opposite, target = text(option(mapping, "mappedBy")), name_in(option(mapping, "targetEntity"))
    fetch, cascades = texts(option(mapping, "fetch")), set(texts(option(mapping, "cascade")))
    reaches = {
        "read": fetch == ["EAGER"] or (not fetch and kind.endswith("one")),
        "show": not is_hidden,
        "save": cascades & {"ALL", "PERSIST", "MERGE"},
        "delete": cascades & {"ALL", "REMOVE"} or option(mapping, "orphanRemoval"),
    }
    join_table = text(option(annotation(field, "JoinTable"), "name"))
    if kind == "one-to-many" and not (join_table or opposite or annotation(field, "JoinColumn", "JoinColumns")):
        join_table = "*"  # it has one, with the default name
    return Link(
        *(field.name, target or field.type, kind, opposite, not opposite and kind != "one-to-many"),
        join_table=join_table,
        cascades=tuple(action for action, holds in reaches.items() if holds),
    )


def _with_getter(cls: Class, field: Variable) -> Variable:
    """A mapping may stand on the getter."""
    getters = [method for method in cls.type.functions if method.name.lower() == f"get{field.name.lower()}"]
    annotations = field.annotations + [call for getter in getters for call in getter.annotations]
    return Variable(field.name, field.line, field.type, annotations=annotations)
