"""The domain model's data types: entities, fields and relations."""

from typing import Literal, NamedTuple

EntityKind = Literal["entity", "value", "base"]
"""A value has no identity and is stored inside its owner. A base only passes its fields on."""
RelationKind = Literal["one-to-one", "one-to-many", "many-to-one", "many-to-many", "embeds", "inherits"]
RELATION_ANNOTATIONS: dict[str, RelationKind] = {
    "OneToOne": "one-to-one",
    "OneToMany": "one-to-many",
    "ManyToOne": "many-to-one",
    "ManyToMany": "many-to-many",
}


class Field(NamedTuple):
    name: str
    type: str
    """As written. For a column of Django or SQLAlchemy with no annotation, the column's type."""
    is_id: bool = False
    inherited: bool = False


class Entity(NamedTuple):
    name: str
    file: str
    line: int
    fields: list[Field]
    """Inherited fields come first."""
    kind: EntityKind
    persistence: str
    """What stores it, such as `JPA` or `Prisma`. Empty for a plain domain class."""
    table: str
    """Empty unless the code names it."""
    id: str
    """The name, followed by the file where several entities share it."""


class Relation(NamedTuple):
    source: str
    """An entity's `id`, as is `target`."""
    target: str
    kind: RelationKind
    field: str
    opposite: str
    """The target's field that leads back, if there is one."""
    file: str
    line: int
    inferred: bool
    """It rests only on a name such as `orderId`."""


class Domain(NamedTuple):
    entities: list[Entity]
    relations: list[Relation]
