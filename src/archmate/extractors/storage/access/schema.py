"""The entities as queries use them: found from a subject, and followed along their relations."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from archmate.extractors.storage.access import verbs
from archmate.extractors.storage.access.records import NO_SLOT, Subject
from archmate.extractors.storage.find import Model
from archmate.extractors.storage.model import USER_MODEL, Link, Mapped
from archmate.extractors.storage.naming import join_table_name
from archmate.extractors.storage.relations import Side, folded, shared
from archmate.languages.registry import language_at

_LEADS_TO_MODEL = re.compile(
    r"(?i)\w*(?:objects|query|queryset|model|model_class|manager|table|repo|repository)_*|c|instance|object"
)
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


class Schema:
    def __init__(self, model: Model) -> None:
        self._model, self.settings = model, model.settings
        self.stored = {key: found for key, found in model.mapped.items() if found.table}
        sides = [side for side in model.relations.sides if side.target.table and side.link.kind != "embeds"]
        django = [found for found in model.mapped.values() if found.persistence == "Django"]
        if django and USER_MODEL not in model.settings and all(found.name != "User" for found in django):
            self.stored[_DJANGO_USER.key] = _DJANGO_USER
            links = ((found, link) for found in django for link in found.links)
            sides += [Side(*own, _DJANGO_USER) for own in links if own[1].target in (USER_MODEL, "User", "auth.User")]
        self._by_name: dict[str, list[Mapped]] = defaultdict(list)
        for found in self.stored.values():
            for name in {folded(found.name).removesuffix("model"), folded(found.options.get("name", found.name))}:
                self._by_name[name].append(found)
        self._associations: dict[str, dict[str, Association]] = defaultdict(dict)
        self._dependents: dict[str, list[Mapped]] = defaultdict(list)
        for side in sorted(sides, key=lambda side: not side.link.owns):
            self._add(side)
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
        found: dict[str, Association] = {}
        for key in (*reversed(entity.ancestors), entity.key):
            found |= self._associations.get(key, {})
        return found

    def association(self, entity: Mapped, name: str) -> Association | None:
        own, name = self.associations(entity), folded(name)
        if name in own or entity.persistence not in ("Sequelize", "Django"):
            return own.get(name)
        spellings = (f"{name}set", f"{name}s", name.removesuffix("s"), re.sub("ies$", "y", name))
        by_target = (found for found in own.values() if folded(found.target.name) == name)
        return next(filter(None, map(own.get, spellings)), None) or next(by_target, None)

    def cascade(self, entity: Mapped, action: str) -> Iterator[tuple[str, bool]]:
        """The other tables that reading, saving or deleting it touches, and whether it writes them."""
        reached = [entity]
        for current in reached:
            parents = (self.stored[key] for key in current.ancestors if key in self.stored)
            yield from ((parent.table, action != "read") for parent in parents)
            followers = self._dependents.get(current.key, []) if action == "delete" else []
            for association in self.associations(current).values():
                if action in association.cascades:
                    followers = [*followers, association.target]
                owns_rows = association.holds_key and current.persistence == "JPA" and action != "read"
                is_emptied = action == "delete" and current.persistence in ("Django", "SQLAlchemy", "SQLModel")
                if association.join_table and (action in association.cascades or owns_rows or is_emptied):
                    yield association.join_table, action != "read"
            for follower in (follower for follower in followers if follower not in reached):
                reached.append(follower)
                yield follower.table, action != "read"

    def find(self, subject: Subject, file: str) -> Found | None:
        path, is_guessed = subject.path, False
        entity = next((self.stored[key] for key in subject.classes if key in self.stored), None)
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
            elif entity.file and any(field.name == name for field in self._model.entities[entity.key].fields):
                return Found(entity, is_guessed, column=name)
            elif not (_LEADS_TO_MODEL.fullmatch(name) or (subject.kind == "class" and not position)):
                return None
        return found

    def _by_names(self, subject: Subject, file: str) -> tuple[Mapped | None, tuple[str, ...], bool]:
        """`db.User`, `request.user.orders`, or an unknown value with a relation that only one entity has."""
        path = subject.path
        for at, name in enumerate(path):
            if (name == "user" and path[at - 1] == "request") or name == "current_user":
                return (
                    self.named(self.settings.get(USER_MODEL, "User").rpartition(".")[2]),
                    path[at + 1 :],
                    False,
                )
        for at, name in enumerate(path):
            if entity := self.named(name, file):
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
        self._associations[source.key][folded(link.field)] = Association(
            target, join_table, link.cascades, is_many, link.owns
        )
        if link.opposite:
            back = Association(source, join_table, (), link.kind.startswith("many"), False)
            if source.table:
                self._associations[target.key].setdefault(folded(link.opposite), back)
        if "follows delete" in link.cascades and source.table:
            self._dependents[target.key].append(source)

    def _join_table(self, side: Side) -> str:
        link: Link = side.link
        if link.join_table.startswith("="):
            model = self.named(link.join_table[1:], side.source.file)
            return model.table if model else link.join_table[1:]
        return join_table_name(link, side.source, side.target, self.settings)


def _are_in_other_languages(first: str, second: str) -> bool:
    """A name in a browser's script does not mean a class of the server."""
    return len({language.family for language in map(language_at, (first, second)) if language}) > 1
