"""JPA entities, and the documents and tables of Spring Data and Room, whose annotations are alike."""

from archmate.extractors.storage.classes import Class, Classes, Draft, Link
from archmate.extractors.storage.expressions import annotation, argument, name_in, option, text
from archmate.extractors.storage.model import RELATION_ANNOTATIONS, EntityKind, Field
from archmate.syntax.nodes import Variable

_LIBRARIES = {
    "JPA": ("jakarta.persistence", "javax.persistence"),
    "Spring Data": ("org.springframework.data.",),
    "Room": ("androidx.room", "android.arch.persistence.room"),
}
_KINDS: dict[str, EntityKind] = {
    **dict.fromkeys(("Entity", "Document", "Table", "RedisHash", "Node"), "entity"),
    "Embeddable": "value",
    "MappedSuperclass": "base",
}
_IDS = ("Id", "EmbeddedId", "MongoId", "PrimaryKey")


def read(classes: Classes) -> list[Draft]:
    drafts = []
    for persistence, modules in _LIBRARIES.items():
        mapped = [cls for cls in classes.within(classes.importing(*modules)) if annotation(cls.type, *_KINDS)]
        drafts += [draft._replace(persistence=persistence) for draft in classes.with_bases(mapped, _describe)]
    return drafts


def _describe(cls: Class) -> Draft:
    members = [_with_getter(cls, field) for field in cls.state if "transient" not in field.modifiers]
    members = [field for field in members if not annotation(field, "Transient", "Ignore")]
    links = []
    for field in members:
        for name, kind in RELATION_ANNOTATIONS.items():
            if mapping := annotation(field, name):
                opposite, target = text(option(mapping, "mappedBy")), name_in(option(mapping, "targetEntity"))
                links.append(
                    Link(field.name, target or field.type, kind, opposite, not opposite and name != "OneToMany")
                )
    table = argument(annotation(cls.type, "Table", "Document", "RedisHash"), "name", "value", "collection", "indexName")
    return Draft(
        cls,
        "",
        [Field(field.name, field.type, annotation(field, *_IDS) is not None) for field in members],
        links,
        next((kind for name, kind in _KINDS.items() if annotation(cls.type, name)), "base"),
        text(table or option(annotation(cls.type, "Entity"), "tableName")),
    )


def _with_getter(cls: Class, field: Variable) -> Variable:
    """A mapping may stand on the getter."""
    getters = [method for method in cls.type.functions if method.name.lower() == f"get{field.name.lower()}"]
    annotations = field.annotations + [call for getter in getters for call in getter.annotations]
    return Variable(field.name, field.line, field.type, annotations=annotations)
