"""The entities as queries use them: found from a subject, and followed along their relations."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from archmate.extractors.code.index import CodeIndex
from archmate.extractors.parts import file_of
from archmate.extractors.storage.access import verbs
from archmate.extractors.storage.access.records import (
    DJANGO_USER_KEY,
    NO_SLOT,
    SELF_SLOT,
    USER,
    Access,
    Subject,
    span_id,
)
from archmate.extractors.storage.ddl import SQL
from archmate.extractors.storage.find import Model
from archmate.extractors.storage.model import USER_MODEL, Link, Mapped
from archmate.extractors.storage.naming import join_table_name
from archmate.extractors.storage.relations import Side, folded, shared
from archmate.languages.registry import language_at

_LEADS_TO_MODEL = re.compile(
    r"(?i)\w*(?:objects|query|queryset|model|_class|manager|table|repo|repository)_*|c|instance|object|constructor"
    r"|items|object_list"
)
_EMPTIES_JOINS = ("Django", "SQLAlchemy", "SQLModel", "TypeORM", "MikroORM")
_MAX_RESULTS = 3
_USER_NAMES = ("user", "current_user")
_DJANGO_USER = Mapped("User", "", 0, "Django", "entity", "mapped", "auth_user", {}, [], {}, [], [], "")


class Association(NamedTuple):
    target: Mapped
    join_table: str
    cascades: tuple[str, ...]
    is_many: bool
    holds_key: bool
    """Changing it changes the row of the entity that has it."""


class Found(NamedTuple):
    entity: Mapped
    is_guessed: bool = False
    via: Association | None = None
    """The last relation of the subject's path, if that is where the path ends."""
    holder: Mapped | None = None
    column: str = ""
    method: str = ""
    """The id of the entity's own method or property, if that is where the path ends."""


class Schema:
    def __init__(self, model: Model, code: CodeIndex) -> None:
        self._model, self._code, self.settings_for = model, code, model.settings_for
        self.results: dict[str, Access] = {}
        """By function."""
        self.hooks: dict[str, list[Access]] = defaultdict(list)
        """By entity."""
        self.forms: dict[str, Access] = {}
        """By class."""
        self.join_tables: dict[str, tuple[str, int]] = {}
        """Where each is declared."""
        self.history: dict[str, list[str]] = {}
        """The tables in which a library records each change to a table."""
        self._methods: dict[str, dict[str, str]] = {}
        self._inherited: dict[str, dict[str, Association]] = {}
        self.stored = {key: found for key, found in model.mapped.items() if found.table and found.persistence != SQL}
        sides = [side for side in model.relations.sides if side.target.table and side.link.kind != "embeds"]
        django = [found for found in model.mapped.values() if found.persistence == "Django"]
        user = self.settings_for(django[0].file).get(USER_MODEL, "") if django else ""
        if django and not user and all(found.name != "User" for found in django):
            self.stored[_DJANGO_USER.key] = _DJANGO_USER
            links = ((found, link) for found in django for link in found.links)
            sides += [Side(*own, _DJANGO_USER) for own in links if own[1].target in (USER_MODEL, "User", "auth.User")]
        self._by_name: dict[str, list[Mapped]] = defaultdict(list)
        for found in self.stored.values():
            for name in {folded(found.name).removesuffix("model"), folded(found.options.get("name", found.name))}:
                self._by_name[name].append(found)
        marked = (found for found in self.stored.values() if "signs in" in found.options)
        self.user = next(marked, None) or self.named(user.rpartition(".")[2] or "User")
        self._associations: dict[str, dict[str, Association]] = defaultdict(dict)
        self._dependents: dict[str, list[Mapped]] = defaultdict(list)
        self._referrers: dict[str, list[tuple[str, bool]]] = defaultdict(list)
        """The tables whose keys may be emptied when it is deleted. SQLAlchemy reads them, and most often finds none."""
        for side in sorted(sides, key=lambda side: not side.link.owns):
            self._add(side)
        for found in model.mapped.values():
            self._add_collections(found)
            self._add_history(found.table, found)
        for source, _, value in (side for side in model.relations.sides if side.link.kind == "embeds"):
            self._associations[source.key] |= self._associations.get(value.key, {})
        self._field_owners: dict[str, list[str]] = defaultdict(list)
        for key, associations in self._associations.items():
            for name in associations:
                self._field_owners[name].append(key)

    def named(self, name: str, near: str = "") -> Mapped | None:
        """Of several, the one whose path shares most with that of a file."""
        found = self._by_name.get(folded(name).removesuffix("model"), ())
        return max(found, key=lambda entity: shared(entity.file.split("/"), near.split("/")), default=None)

    def associations(self, entity: Mapped) -> dict[str, Association]:
        """By their folded names, inherited ones too."""
        if entity.key not in self._inherited:
            found = self._inherited[entity.key] = {}
            for key in (*reversed(entity.ancestors), entity.key):
                found |= self._associations.get(key, {})
        return self._inherited[entity.key]

    def methods(self, entity: Mapped) -> dict[str, str]:
        """The id of each, by its name."""
        if entity.key not in self._methods:
            found = {hook.verb[1:]: hook.function for hook in self.hooks.get(entity.key, ()) if hook.verb[0] == "."}
            for file, _, owner in (key.rpartition("#") for key in (entity.key, *entity.ancestors)):
                for node in self._code.part(file).nodes:
                    if node.kind == "function" and node.id.endswith(f"#{owner}.{node.name}"):
                        found.setdefault(node.name, node.id)
            self._methods[entity.key] = found
        return self._methods[entity.key]

    def exactly(self, entity: Mapped, method: str) -> str:
        """A call of an inherited method would also lead to other entities' overrides, so its lines stand for it."""
        file, name = file_of(method), method.rpartition(".")[2]
        if not method.startswith("function:") or method.endswith(f"#{entity.name}.{name}"):
            return method
        heirs = (other for other in self.stored.values() if not set(other.ancestors).isdisjoint(entity.ancestors))
        if all(self.methods(other).get(name, method) == method for other in heirs):
            return method
        return next(span_id(file, own.line, own.end_line) for own in self._code.part(file).nodes if own.id == method)

    def may_load(self, subject: Subject) -> bool:
        """Some entity has a relation or a method of the name that its path ends with."""
        return any(folded(name) in self._field_owners or name in self._method_names for name in subject.path[-1:])

    @cached_property
    def _method_names(self) -> set[str]:
        return {name for own in self.stored.values() if own.persistence in verbs.UNTYPED for name in self.methods(own)}

    def has_start(self, subject: Subject, file: str) -> bool:
        """More than the name of its last field says which entity it is about."""
        if subject.classes or subject.path[-2:] == USER.path:
            return True
        return any(name in _USER_NAMES or self.named(name, file) for name in subject.path[:-1])

    def hooks_of(self, entity: Mapped, verb: str) -> Iterator[str]:
        """The ids of the code that its library runs for a verb."""
        for hook in (hook for key in (entity.key, *entity.ancestors) for hook in self.hooks.get(key, ())):
            if hook.verb[0] != "." and re.fullmatch(hook.verb, verb):
                yield hook.function
        for name, causes in verbs.MODEL_HOOKS.get(entity.persistence, {}).items():
            if name in self.methods(entity) and re.fullmatch(causes, verb):
                yield self.methods(entity)[name]

    def association(self, entity: Mapped, name: str) -> Association | None:
        own, name = self.associations(entity), folded(name)
        if name in own or entity.persistence not in ("Sequelize", "Django"):
            return own.get(name)
        spellings = (f"{name}set", f"{name}s", name.removesuffix("s"), re.sub("ies$", "y", name))
        by_target = (found for found in own.values() if folded(found.target.name) == name)
        return next(filter(None, map(own.get, spellings)), None) or next(by_target, None)

    def cascade(self, entity: Mapped, action: str) -> Iterator[tuple[str, bool]]:
        """The other tables that reading, showing, saving or deleting it touches, and whether it writes them."""
        reached, writes = [entity], action in ("save", "delete")
        for current in reached:
            parents = (self.stored[key] for key in current.ancestors if key in self.stored)
            yield from ((parent.table, writes) for parent in parents)
            yield from self._referrers.get(current.key, ()) if action == "delete" else ()
            followers = self._dependents.get(current.key, []) if action == "delete" else []
            for association in self.associations(current).values():
                follows = action in association.cascades or (action == "show" and "read" in association.cascades)
                followers = [*followers, association.target] if follows else followers
                owns_rows = association.holds_key and current.persistence == "JPA" and writes
                is_emptied = action == "delete" and current.persistence in _EMPTIES_JOINS
                if association.join_table and (follows or owns_rows or is_emptied):
                    yield association.join_table, writes
            for follower in (follower for follower in followers if follower not in reached):
                reached.append(follower)
                yield follower.table, writes

    def find(self, subject: Subject, file: str, depth: int = 0) -> Found | None:
        if subject.classes and subject.classes[0].startswith("function:"):
            return self._result(subject.classes[0], subject.path, depth)
        path, is_guessed = subject.path, False
        entity = next((self.stored[key] for key in subject.classes if key in self.stored), None)
        entity = entity or (self.user if DJANGO_USER_KEY in subject.classes else None)
        if entity is None and subject.slot in (NO_SLOT, SELF_SLOT) and path[:2] == USER.path:
            subject = Subject(path=path)
        if entity is None and path and "prisma" in "".join(path[:-1]).lower():
            subject = Subject(path=path)  # a class of the repository holds its client
        if entity is None and not subject.classes and subject.slot == NO_SLOT:
            entity, path, is_guessed = self._by_names(subject, file)
            if entity and _are_in_other_languages(entity.file, file):
                return None
        if entity is None:
            return None
        found = Found(entity, is_guessed)
        for position, name in enumerate(path):
            entity = found.entity
            if association := self.associations(entity).get(folded(name)):
                found = Found(association.target, is_guessed, association, entity)
            elif entity.key in self._model.entities and name in self._columns(entity.key):
                return Found(entity, is_guessed, column=name)
            elif entity.persistence in verbs.UNTYPED and (method := self.methods(entity).get(name)):
                if path[position + 1 :]:
                    return self._result(method, path[position + 1 :], depth)
                return Found(entity, is_guessed, column=name, method=method)
            elif not (_LEADS_TO_MODEL.fullmatch(name) or (subject.kind == "class" and not position)):
                return None
        return found

    def _columns(self, key: str) -> Iterator[str]:
        return (field.name for field in self._model.entities[key].fields)

    def _result(self, function: str, path: tuple[str, ...], depth: int) -> Found | None:
        subjects = self.results[function].subjects if function in self.results and depth < _MAX_RESULTS else ()
        along = (subject._replace(path=(*subject.path, *path), kind="value") for subject in subjects)
        found = (self.find(subject, file_of(function), depth + 1) for subject in along)
        return next((known for known in found if known and (path or not known.column)), None)

    def _by_names(self, subject: Subject, file: str) -> tuple[Mapped | None, tuple[str, ...], bool]:
        """`db.User`, `request.user.orders`, or an unknown value with a relation that only one entity has."""
        path = subject.path
        for at, name in enumerate(path):
            if (name == "user" and path[at - 1] == "request") or name == "current_user":
                return self.user, path[at + 1 :], False
        for at, name in enumerate(path):
            if entity := self.named(name, file) or (path[at - 1 : at] == ("db",) and self.named(name[:-1], file)):
                is_model = name[0].isupper() or name.endswith("Model") or (at > 0 and entity.persistence == "Prisma")
                is_sure = entity.persistence in verbs.BY_NAME or path[at + 1 : at + 2] in (("objects",), ("query",))
                return entity, path[at + 1 :], not (is_model and is_sure)
        owners = self._field_owners.get(folded(path[-1]), []) if path[1:] else []
        return (self.stored.get(owners[0]), path[-1:], True) if len(owners) == 1 else (None, (), True)

    def _add(self, side: Side) -> None:
        source, link, target = side
        mirrors = self._associations[target.key].values()
        mirror = next((found for found in mirrors if found.target is source and found.join_table), None)
        join_table = self._join_table(side) or (mirror.join_table if mirror and link.kind == "many-to-many" else "")
        is_many = link.kind.endswith("many")
        if join_table:
            self._add_history(join_table, source)
            line = source.members[link.field].line if link.field in source.members else source.line
            self.join_tables.setdefault(join_table, link.join_place or (source.file, line))
        own, name = self._associations[source.key], folded(link.field)
        name += "s" * (source.persistence == "Sequelize" and is_many and name in own)  # both are named after the model
        own[name] = Association(target, join_table, link.cascades, is_many, link.owns)
        if link.opposite:
            back = Association(source, join_table, (), link.kind.startswith("many"), link.kind == "one-to-many")
            if source.table:
                self._associations[target.key].setdefault(folded(link.opposite), back)
        if "follows delete" in link.cascades and source.table:
            self._dependents[target.key].append(source)
        elif "follows unlink" in link.cascades and source.table:
            self._referrers[target.key].append((source.table, True))
        elif "unlink" in link.cascades and is_many:
            self._referrers[source.key].append((target.table, False))

    def _add_collections(self, owner: Mapped) -> None:
        """JPA keeps a collection of values in a table of its own."""
        for link in (link for link in owner.links if link.kind == "embeds" and link.join_table):
            table = join_table_name(link, owner._replace(table=owner.name), owner, self.settings_for(owner.file))
            values = Mapped(table, owner.file, 0, "JPA", "value", "mapped", table, {}, [], {}, [], [], "")
            self._associations[owner.key][folded(link.field)] = Association(values, table, link.cascades, True, True)
            self.join_tables.setdefault(table, (owner.file, owner.members[link.field].line))

    def _add_history(self, table: str, owner: Mapped) -> None:
        if table and "history" in owner.options:
            self.history[table] = owner.options["history"].format(table).split()

    def _join_table(self, side: Side) -> str:
        link: Link = side.link
        if link.join_table.startswith("="):
            model = self.named(link.join_table[1:], side.source.file)
            return model.table if model else link.join_table[1:]
        return join_table_name(link, side.source, side.target, self.settings_for(side.source.file))


def _are_in_other_languages(first: str, second: str) -> bool:
    """A name in a browser's script does not mean a class of the server."""
    return len({language.family for language in map(language_at, (first, second)) if language}) > 1
