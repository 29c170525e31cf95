"""The tables that one access reads and writes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archmate.extractors.storage.access import verbs
from archmate.extractors.storage.access.records import EVERY, IS_SET, KEY, USER, Access, Subject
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
_RELINKING = verbs.CHANGES_RELATION | {"Delete"}
_ALCHEMY = ("SQLAlchemy", "SQLModel")
_MIXIN = re.compile(r"([a-z]+)(\w+)")


class Effect(NamedTuple):
    target: str
    """A table's name, or the id of code that is run."""
    writes: bool
    is_guessed: bool = False


def effects_of(schema: Schema, access: Access, file: str) -> list[Effect] | None:
    """None if it is about no entity."""
    if access.role == "sql":
        return list(_in_sql(schema, access, file))
    for subject in access.subjects:
        if subject.kind == "table":
            return list(_on_table(access, subject))
        if access.role == "field" and access.verb != "shown" and not schema.has_start(subject, file):
            continue
        if found := schema.find(subject, file):
            effects = list(_effects(schema, access, subject, found))
            written = [effect.target for effect in effects if effect.writes]
            effects += (Effect(table, True) for name in written for table in schema.history.get(name, ()))
            return [effect._replace(is_guessed=found.is_guessed) for effect in effects]
    return _of_mixin(schema, access, None) if access.role == "mixin" else None


def _on_table(access: Access, subject: Subject) -> Iterator[Effect]:
    """GORM's `Table("users")`, or a `Table` of SQLAlchemy's."""
    known = (verbs.VERBS[tool] for tool in ("GORM", "XORM", "SQLAlchemy"))
    modes = ((own.on if access.role == "on" else own.given).get(access.verb) for own in known)
    mode, table = next(filter(None, modes), None), re.match(r"[`\w.]+", subject.path[0])
    if mode and table and access.role in ("on", "given"):
        yield Effect(unquoted(table[0]), mode == "writes")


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
    yield Effect(snake_case(path[-1]) if "camel case" in schema.settings_for(file) else path[-1], writes)


def _effects(schema: Schema, access: Access, subject: Subject, found: Found) -> Iterator[Effect]:
    entity, verb, role = found.entity, access.verb, access.role
    if role == "mixin":
        yield from _of_mixin(schema, access, entity) or ()
    elif role == "field":
        yield from _loaded(schema, access, subject, found)
    elif role == "copy" and verb == "json":
        action = "read" if "no lazy json" in schema.settings_for(entity.file) else "show"
        yield from (Effect(*touched) for touched in schema.cascade(entity, action))
    elif role == "copy":
        for path in access.includes if entity.persistence in verbs.LAZY else ():
            yield from _choices(schema, entity, path) if verb == "choices" else _included(schema, entity, path, True)
    elif role == "assign":
        if verb == "made" or entity.persistence == "TypeORM":  # it may be saved elsewhere
            yield from [Effect(found.via.join_table, True)] if found.via and found.via.join_table else ()
        elif entity.persistence in verbs.MANAGED and found.via and found.holder:
            yield from _relink(found.via, found.holder)
            if "save" in found.via.cascades and not found.via.join_table:
                yield Effect(entity.table, True)
        elif entity.persistence in verbs.MANAGED and (verb or found.column):
            yield Effect(entity.table, True)
            yield from map(_run, schema.hooks_of(entity, "assign"))
    elif role == "on" and found.via and found.holder and found.via.is_many and verb in _RELINKING:
        if entity.persistence in (*verbs.LAZY, "GORM", "TypeORM", "MikroORM"):
            yield from _relink(found.via, found.holder)
        if entity.persistence == "GORM" and verb in ("Append", "Replace"):
            yield from (Effect(saved.table, True) for saved in (entity, found.holder))
    elif mode := _mode(access, subject, found):
        yield from _query(schema, access, subject, found, mode == "writes")


def _query(schema: Schema, access: Access, subject: Subject, found: Found, writes: bool) -> Iterator[Effect]:
    entity, verb = found.entity, access.verb
    if verb == "findEager" and entity.persistence != "JPA":
        return
    yield from _touch(found, writes)
    action = "read" if not writes else "delete" if _DELETES.match(verb) else "save" if _SAVES.match(verb) else ""
    if action and not _ONLY_COUNTS.match(verb) and (entity.persistence, verb) != ("TypeORM", "delete"):
        yield from (Effect(*touched) for touched in schema.cascade(entity, action))
    is_new = subject.kind == "new" and verb == "save" and subject.classes[:1] == (entity.key,)
    yield from map(_run, schema.hooks_of(entity, "create" if is_new else verb))
    writes_included = (entity.persistence, verb) in (("GORM", "Delete"), ("Sequelize", "create"))
    for path in access.includes:
        if path[0] == IS_SET:
            yield from _saved_with(schema, entity, path[1])
        elif _names_relations(entity.persistence, verb, path, writes):
            included = _included(schema, entity, path)
            yield from (effect._replace(writes=True) for effect in included) if writes_included else included
    if verb in ("save", "create") and subject.classes and (form := schema.forms.get(subject.classes[0])):
        yield from saved_form(schema, form)


def _names_relations(persistence: str, verb: str, path: tuple[str, ...], writes: bool) -> bool:
    """Else it names a field that is only compared or set."""
    if persistence == "Mongoose":
        return "populate" in (verb, *path)
    if persistence in ("Django", *_ALCHEMY):
        return not writes and (path[-1] != KEY or persistence == "Django")
    return path[-1] != KEY or persistence == "JPA"


def saved_form(schema: Schema, form: Access) -> Iterator[Effect]:
    """It looks up each related row that it is given, and sets the many-to-many relations among its fields."""
    for found in filter(None, (schema.find(subject, "") for subject in form.subjects[:1])):
        for path in form.includes:
            yield from _choices(schema, found.entity, path)
            joins = (association.join_table for association in _named(schema, found.entity, path[0]))
            yield from (Effect(table, True) for table in joins if table)


def _choices(schema: Schema, entity: Mapped, path: tuple[str, ...]) -> Iterator[Effect]:
    associations = _named(schema, entity, path[0])
    return (Effect(found.target.table, False) for found in associations if found.holds_key)


def _loaded(schema: Schema, access: Access, subject: Subject, found: Found) -> Iterator[Effect]:
    """Django's manager of a relation loads nothing by itself. On a class, SQLAlchemy's attributes are SQL."""
    persistence = found.entity.persistence
    if found.method:
        yield _run(schema.exactly(found.entity, found.method))
    elif persistence == "Exposed" and all(key in schema.stored for key in subject.classes[:1]):
        return  # a table's column is only a key, where an entity's property loads the row
    elif subject.kind == "class":
        yield from (_touch(found, False) if persistence in _ALCHEMY and (found.via or found.column) else ())
    elif found.via and persistence == "Django" and found.via.is_many and access.verb != "shown":
        return
    elif found.via and (persistence == "Prisma" if access.verb == "called" else persistence in verbs.LAZY):
        yield from _touch(found, False)
        yield from (Effect(*touched) for touched in schema.cascade(found.entity, "read"))
    elif persistence == "Django" and subject.path[:2] == USER.path and not found.via:
        yield Effect(found.entity.table, False)


def _run(code: str) -> Effect:
    return Effect(code, False)


def _named(schema: Schema, entity: Mapped, name: str) -> list[Association]:
    if name == EVERY:
        associations = schema.associations(entity).values()
        return [found for found in associations if found.holds_key or entity.persistence != "Django"]
    if association := schema.association(entity, name):
        return [association]
    model = schema.named(name, entity.file) if entity.persistence == "Sequelize" and name[:1].isupper() else None
    return [Association(model, "", (), False, False)] if model else []


def _saved_with(schema: Schema, entity: Mapped, field: str) -> Iterator[Effect]:
    """GORM saves the related rows that an object holds. Others save only its links to them."""
    if association := schema.association(entity, field):
        if entity.persistence == "GORM" or ("save" in association.cascades and not association.join_table):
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


def _included(schema: Schema, entity: Mapped, path: tuple[str, ...], is_exact: bool = False) -> Iterator[Effect]:
    """Options have names of their own between those of relations, unless the path `is_exact`."""
    last: tuple[Association, Mapped] | None = None
    if schema.association(entity, inner := ".".join(path[-2:])):  # a reference within a document
        path = (inner,)
    for name, following in zip(path, (*path[1:], ""), strict=False):
        for association in (associations := _named(schema, entity, name)):
            if following != KEY or (association.is_many and (is_exact or entity.persistence != "Django")):
                yield from _touch(Found(association.target, via=association), False)
                eager = schema.cascade(association.target, "read") if entity.persistence == "JPA" else ()
                yield from (Effect(*touched) for touched in eager)
            elif association.join_table or not association.holds_key:
                yield Effect(association.join_table or association.target.table, False)
        if associations:
            last, entity = (associations[0], entity), associations[0].target
        elif last and entity.persistence == "Prisma" and (name in _NESTED_WRITES or name in _RELINKS):
            yield from _relink(*last)
            yield Effect(entity.table, name in _NESTED_WRITES)
        elif is_exact:
            if entity.persistence in verbs.UNTYPED and (method := schema.methods(entity).get(name)):
                yield _run(method)
            return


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
