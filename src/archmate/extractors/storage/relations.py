"""Relations between entities: declared by a mapping, implied by a field's type, or inferred from its name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from archmate.extractors.storage.classes import Classes, Draft, Link
from archmate.extractors.storage.expressions import is_collection, type_names
from archmate.extractors.storage.model import Entity, Field, Relation, RelationKind
from archmate.languages.facts import Symbol

_MIRRORS = {"many-to-one": "one-to-many", "one-to-many": "many-to-one", "many-to-many": "many-to-many"}
_REFERENCE = re.compile(r"[_#]*(\w+?)(?:Id|ID|_id)(s?)")
_TABLE_PREFIX = re.compile(r"(?:[A-Z][a-z]{0,2})(?=[A-Z][a-z])")
_STORAGE_SUFFIX = re.compile(r"(?<=[a-z])(?:JpaEntity|Entity|Model|DO|PO)$")


class Relations:
    def __init__(self, classes: Classes, drafts: Mapping[Symbol, Draft], entities: Mapping[Symbol, Entity]) -> None:
        self._classes, self._drafts, self._entities = classes, drafts, entities
        self._by_name: dict[str, list[Entity]] = defaultdict(list)
        self._by_stem: dict[str, list[Entity]] = defaultdict(list)
        prefixes = Counter(found[0] for key in entities if (found := _TABLE_PREFIX.match(key.name)))
        for entity in entities.values():
            self._by_name[entity.name].append(entity)
            stems = {entity.name, stem := _STORAGE_SUFFIX.sub("", entity.name)}
            if (prefix := _TABLE_PREFIX.match(stem)) and prefixes[prefix[0]] > 2:  # SysUser, SysRole, SysDept
                stems.add(stem[prefix.end() :])
            for stem in {_folded(name) for name in (*stems, entity.table) if name and entity.kind == "entity"}:
                self._by_stem[stem].append(entity)

    def find(self) -> list[Relation]:
        relations = _merged([side for key in self._entities for side in self._sides(key)])
        related = {frozenset((relation.source, relation.target)) for relation in relations}
        for key in self._entities:
            relations += self._inheritance(key)
            keys = (*self._foreign_keys(key), *self._by_naming(key))
            relations += (key for key in keys if frozenset((key.source, key.target)) not in related)
        return sorted(relations)

    def _inheritance(self, key: Symbol) -> Iterator[Relation]:
        covered: set[Symbol] = set()
        for ancestor in self._classes.lineage(self._drafts[key].origin)[1:]:
            if ancestor.key in self._entities and ancestor.key not in covered:
                covered.update(cls.key for cls in self._classes.lineage(ancestor))
                yield self._relation(key, self._entities[ancestor.key], Link("", "", "inherits"))

    def _sides(self, key: Symbol) -> Iterator[tuple[Relation, bool]]:
        """Each relation as this entity has it, and whether this is the side that owns it."""
        draft = self._drafts[key]
        links = list(draft.links)
        for link in links:
            if not link.only_if_alone and (target := self._declared_target(key, link.target)):
                yield self._relation(key, target, link), link.owns
        declared = {link.field for link in links}
        for field in draft.fields:
            if field.name not in declared and (target := self._typed_target(key, field)):
                kind: RelationKind = "one-to-many" if is_collection(field.type) else "many-to-one"
                kind = "embeds" if target.kind == "value" else kind
                yield self._relation(key, target, Link(field.name, "", kind)), kind != "one-to-many"

    def _foreign_keys(self, key: Symbol) -> Iterator[Relation]:
        for link in self._drafts[key].links:
            if link.only_if_alone and (target := self._declared_target(key, link.target)):
                yield self._relation(key, target, link)

    def _by_naming(self, key: Symbol) -> Iterator[Relation]:
        entity = self._entities[key]
        declared = {link.field for link in self._drafts[key].links}
        for field in self._drafts[key].fields:
            if field.name in declared or not (found := _REFERENCE.fullmatch(field.name)):
                continue
            stem = _folded(found[1])
            named = [entity] if stem == "parent" else self._named(stem) or self._keyed_by(field.name, stem)
            peers = [
                candidate
                for candidate in named
                if candidate.persistence == entity.persistence and _suffix(candidate) == _suffix(entity)
            ]
            if (target := _nearest(peers, entity)) and (target is not entity or stem == "parent"):
                link = Link(field.name, "", "many-to-many" if found[2] else "many-to-one")
                yield self._relation(key, target, link)._replace(inferred=True)

    def _named(self, stem: str) -> list[Entity]:
        spellings = (stem, f"{stem}s", f"{stem}es", f"{stem.removesuffix('y')}ies")
        return next(filter(None, map(self._by_stem.get, spellings)), [])

    def _keyed_by(self, key: str, stem: str) -> list[Entity]:
        """`orderId` leads to ShopOrder, if that is the only entity so named whose own key is `orderId`."""
        named = [
            candidate
            for candidate in self._entities.values()
            if candidate.kind == "entity" and _folded(candidate.name).endswith(stem)
        ]
        keyed = [candidate for candidate in named if candidate.fields and candidate.fields[0].name == key]
        return keyed if len(keyed) == 1 else []

    def _typed_target(self, key: Symbol, field: Field) -> Entity | None:
        located = (self._located(key, name) for name in reversed(type_names(field.type)))
        return next(filter(None, located), None)

    def _located(self, key: Symbol, name: str) -> Entity | None:
        symbol = self._classes.locate(key.file, name) or Symbol(key.file, name)
        return self._entities.get(Symbol(symbol.file, symbol.name.rpartition(".")[2]))

    def _declared_target(self, key: Symbol, written: str) -> Entity | None:
        """Mappings also name their targets in strings, such as `"shop.Order"` or a table's name."""
        names = type_names(written)[::-1]
        if found := next(filter(None, (self._located(key, name) for name in names)), None):
            return found
        source = self._entities[key]
        for name in names:
            owner, _, simple = name.rpartition(".")
            symbol = self._classes.locate(key.file, name)
            if symbol and not symbol.file:
                continue
            named = self._by_name.get(simple) or self._by_stem.get(_folded(simple), [])
            peers = [candidate for candidate in named if _suffix(candidate) == _suffix(source)]
            if found := _nearest([peer for peer in peers if f"/{owner}/" in f"/{peer.file}"] or peers, source):
                return found
        return None

    def _relation(self, key: Symbol, target: Entity, link: Link) -> Relation:
        source, declared = self._entities[key], self._drafts[key].origin.type
        line = next((field.line for field in declared.fields if field.name == link.field), source.line)
        return Relation(source.id, target.id, link.kind, link.field, link.opposite, source.file, line, False)


def _merged(sides: list[tuple[Relation, bool]]) -> list[Relation]:
    """A relation that both ends declare is one, seen from the end that owns it."""
    between: dict[tuple[str, str], list[Relation]] = defaultdict(list)
    for relation, _ in sides:
        between[relation.source, relation.target].append(relation)
    taken: set[Relation] = set()
    merged = []
    for relation, _ in sorted(sides, key=lambda side: not side[1]):
        if relation in taken:
            continue
        taken.add(relation)
        mirrors = [candidate for candidate in between[relation.target, relation.source] if candidate not in taken]
        if mirror := _mirror(relation, mirrors):
            taken.add(mirror)
            kind = "one-to-one" if mirror.kind == "one-to-one" else relation.kind
            relation = relation._replace(opposite=mirror.field, kind=kind)
        merged.append(relation)
    return merged


def _mirror(relation: Relation, candidates: list[Relation]) -> Relation | None:
    for candidate in candidates:
        if candidate.opposite == relation.field or relation.opposite == candidate.field:
            return candidate
    fitting = [
        candidate
        for candidate in candidates
        if not candidate.opposite and candidate.kind == _MIRRORS.get(relation.kind)
    ]
    return fitting[0] if len(fitting) == 1 and not relation.opposite else None


def _nearest(candidates: list[Entity], source: Entity) -> Entity | None:
    def closeness(entity: Entity) -> tuple[int, int]:
        return _shared(entity.file.split("/"), source.file.split("/")), _shared(entity.name, source.name)

    return max(candidates, key=closeness, default=None)


def _shared(first: Sequence[str], other: Sequence[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, other)))


def _folded(name: str) -> str:
    return name.replace("_", "").lower()


def _suffix(entity: Entity) -> str:
    suffix = entity.file.rpartition(".")[2]
    return {"kt": "java", "ts": "js"}.get(suffix, suffix)
