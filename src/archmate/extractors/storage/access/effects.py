"""The tables that one access reads and writes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archmate.extractors.storage.access import verbs
from archmate.extractors.storage.access.records import IS_SET, Access, Subject
from archmate.extractors.storage.access.schema import Association, Found, Schema
from archmate.extractors.storage.model import Mapped
from archmate.extractors.storage.naming import snake_case, unquoted

_DELETES = re.compile(r"(?i)a?delete|remove")
_SAVES = re.compile(r"save|persist|merge")
_ONLY_COUNTS = re.compile(r"(?i)count|exists")
_OF_AN_INSTANCE = ("save", "delete", "destroy", "remove", "deleteOne", "reload", "refresh_from_db")
_NESTED_WRITES = frozenset(
    {"create", "createMany", "update", "updateMany", "upsert", "delete", "deleteMany", "connectOrCreate"}
)
_RELINKS = frozenset({"connect", "disconnect", "set"})
_MIXIN = re.compile(r"([a-z]+)(\w+)")


class Effect(NamedTuple):
    table: str
    writes: bool
    is_guessed: bool = False


def effects_of(schema: Schema, access: Access, file: str) -> list[Effect] | None:
    """None if it is about no entity."""
    if access.role == "sql":
        return list(_in_sql(schema, access, file))
    for subject in access.subjects:
        if subject.kind == "table":
            return list(_on_table(access, subject))
        if found := schema.find(subject, file):
            return [effect._replace(is_guessed=found.is_guessed) for effect in _effects(schema, access, subject, found)]
    return _of_mixin(schema, access, None) if access.role == "mixin" else None


def _on_table(access: Access, subject: Subject) -> Iterator[Effect]:
    """GORM's `Table("users")`, or a `Table` of SQLAlchemy's."""
    known = (verbs.VERBS[tool] for tool in ("GORM", "XORM", "SQLAlchemy"))
    modes = ((own.on if access.role == "on" else own.given).get(access.verb) for own in known)
    mode, table = next(filter(None, modes), None), re.match(r"[`\w.]+", subject.path[0])
    if mode and table and access.role in ("on", "given"):
        yield Effect(unquoted(table[0]), mode == "writes")


def serialized(schema: Schema, view: Access, saves: bool) -> Iterator[Effect]:
    """A serializer loads the collections among its fields. A single relation is only shown by its key."""
    for found in filter(None, (schema.find(subject, "") for subject in view.subjects)):
        for path in view.includes:
            if (association := schema.association(found.entity, path[0])) and association.is_many:
                yield from _touch(Found(association.target, via=association), False)
                yield from _relink(association, found.entity) if saves and association.join_table else ()


def _in_sql(schema: Schema, access: Access, file: str) -> Iterator[Effect]:
    """JPQL names entities and their relations where SQL names tables."""
    path, writes = access.subjects[0].path, access.verb == "writes"
    for at in (0, len(path) - 1):
        entity = schema.named(path[at], file)
        if entity and entity.persistence == "JPA" and path[at] in (entity.options.get("name"), entity.name):
            found = schema.find(Subject((entity.key,), path[at + 1 :]), file)
            if found and not found.column:
                yield from _touch(found, writes)
            return
    yield Effect(snake_case(path[-1]) if "camel case" in schema.settings else path[-1], writes)


def _effects(schema: Schema, access: Access, subject: Subject, found: Found) -> Iterator[Effect]:
    entity, verb, role = found.entity, access.verb, access.role
    if role == "mixin":
        yield from _of_mixin(schema, access, entity) or ()
    elif role == "field":
        if found.via and entity.persistence in verbs.LAZY:
            yield from _touch(found, False)
    elif role == "copy":
        for path in access.includes if entity.persistence in verbs.LAZY else ():
            yield from _included(schema, entity, path)
    elif role == "assign":
        if entity.persistence in verbs.MANAGED and found.via and found.holder:
            yield from _relink(found.via, found.holder)
        elif entity.persistence in verbs.MANAGED:
            yield Effect(entity.table, True)
    elif (
        role == "on"
        and found.via
        and found.holder
        and found.via.is_many
        and (verb in verbs.CHANGES_RELATION or verb == "Delete")
    ):
        if entity.persistence in (*verbs.LAZY, "GORM", "TypeORM"):
            yield from _relink(found.via, found.holder)
    elif mode := _mode(access, subject, found):
        yield from _touch(found, mode == "writes")
        action = (
            "read" if mode == "reads" else "delete" if _DELETES.match(verb) else "save" if _SAVES.match(verb) else ""
        )
        if action and not _ONLY_COUNTS.match(verb):
            yield from (Effect(*touched) for touched in schema.cascade(entity, action))
        for path in access.includes:
            yield from _saved_with(schema, entity, path[1]) if path[0] == IS_SET else _included(schema, entity, path)


def _saved_with(schema: Schema, entity: Mapped, field: str) -> Iterator[Effect]:
    """GORM saves the related rows that an object holds. TypeORM saves only its links to them."""
    if association := schema.association(entity, field):
        if entity.persistence == "GORM":
            yield Effect(association.target.table, True)
        if association.join_table:
            yield Effect(association.join_table, True)


def _mode(access: Access, subject: Subject, found: Found) -> verbs.Mode | None:
    known = verbs.VERBS.get(found.entity.persistence)
    if access.role == "given":
        mode = known.given.get(access.verb) if known else None
        return None if found.column and mode == "writes" else mode
    if subject.kind == "repository" and not found.column:
        return verbs.repository_mode(access.verb)
    if subject.kind == "collection" or not known or (found.column and access.verb not in ("all", "first", "count")):
        return None
    is_plausible = (
        not found.is_guessed or found.via or access.verb in _OF_AN_INSTANCE or found.entity.persistence in verbs.BY_NAME
    )
    return known.on.get(access.verb) if is_plausible else None


def _touch(found: Found, writes: bool) -> Iterator[Effect]:
    yield Effect(found.entity.table, writes)
    if found.via and found.via.join_table:
        yield Effect(found.via.join_table, False)


def _relink(association: Association, holder: Mapped) -> Iterator[Effect]:
    """Changing which rows are related writes wherever the keys are."""
    table = association.join_table or (holder.table if association.holds_key else association.target.table)
    yield Effect(table, True)


def _included(schema: Schema, entity: Mapped, path: tuple[str, ...]) -> Iterator[Effect]:
    last: tuple[Association, Mapped] | None = None
    for name in path:
        if association := schema.association(entity, name):
            last, entity = (association, entity), association.target
            yield from _touch(Found(entity, via=association), False)
        elif last and entity.persistence == "Prisma" and (name in _NESTED_WRITES or name in _RELINKS):
            yield from _relink(*last)
            yield Effect(entity.table, name in _NESTED_WRITES)


def _of_mixin(schema: Schema, access: Access, entity: Mapped | None) -> list[Effect] | None:
    """Sequelize's `user.addRole()`. On an unknown value it counts if all relations of that name mean the same."""
    action, name = _MIXIN.findall(access.verb)[0]
    meanings = set()
    for holder in [entity] if entity else schema.stored.values():
        if holder.persistence == "Sequelize" and (association := schema.association(holder, name)):
            if not (association.is_many or action in ("get", "set", "create")):
                continue
            effects = [*_touch(Found(association.target, via=association), False)] if action != "remove" else []
            if action in ("get", "has", "count"):
                effects += (
                    effect for path in access.includes for effect in _included(schema, association.target, path)
                )
            else:
                effects = [
                    *_relink(association, holder),
                    *[Effect(association.target.table, True)] * (action == "create"),
                ]
            meanings.add(tuple(effect._replace(is_guessed=entity is None) for effect in effects))
    return list(meanings.pop()) if len(meanings) == 1 else None
