"""The domain model's data types: entities, fields and relations."""

from collections.abc import Mapping
from types import MappingProxyType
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
USER_MODEL = "AUTH_USER_MODEL"
"""Stands for the model that this setting of Django's names."""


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
    """Its name in the database. Empty for what has no table of its own."""
    id: str
    """The name, followed by the file where several entities share it."""
    class_id: str = ""
    """The id of its class in the graph. Empty for a model that a call or a schema declares."""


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
    unread: Mapping[str, tuple[str, int]] = MappingProxyType({})
    """Persistence libraries whose models are not read, each with the file and line of an import."""


Evidence = Literal["mapped", "embedded", "inherited", "likely"]
"""Why a class is taken to be stored, strongest first: it says so, another holds or extends it, or it looks the part."""


class Link(NamedTuple):
    """One side of a relation that a mapping declares."""

    field: str
    target: str
    """As written: a class, or the name of a model or a table."""
    kind: RelationKind
    opposite: str = ""
    owns: bool = True
    """False for the side that only mirrors the other."""
    only_if_alone: bool = False
    """A bare foreign key, which adds nothing where the two classes are related already."""
    by_key: bool = False
    """Its direction follows from which of the two tables holds a foreign key, and `kind` is a fallback."""
    join_table: str = ""
    """Its name, `=` and the name of its model, or `*` for one with a default name."""
    cascades: tuple[str, ...] = ()
    """Which of `read`, `show`, `save` and `delete` reach the target as well, and `follows delete` for the reverse.
    With `unlink` and `follows unlink`, a delete only empties the other end's key."""
    join_place: tuple[str, int] | None = None
    """Where its join table is declared, if not with the field."""
    classes: tuple[str, ...] = ()
    """The keys of the classes that `target` names."""
    names: tuple[str, ...] = ()
    """The names in `target` that are no library's."""


class Member(NamedTuple):
    """What a field's declaration says of a relation."""

    line: int
    is_collection: bool
    classes: tuple[str, ...]


class Mapped(NamedTuple):
    """What one file says of a stored class, with its names resolved."""

    name: str
    file: str
    line: int
    persistence: str
    kind: EntityKind
    evidence: Evidence
    table: str
    options: dict[str, str]
    """What bears on its table's name. `naming` reads them."""
    fields: list[Field]
    members: dict[str, Member]
    links: list[Link]
    ancestors: list[str]
    """Their keys, nearest first."""
    class_id: str

    @property
    def key(self) -> str:
        return f"{self.file}#{self.name}"
