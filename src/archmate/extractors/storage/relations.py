"""Relations between entities: declared by a mapping, implied by a field's type, or inferred from its name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from archmate.extractors.storage.ddl import Table
from archmate.extractors.storage.model import Entity, Link, Mapped, Relation, RelationKind
from archmate.languages.jvm import module_of
from archmate.languages.jvm.modules import Modules
from archmate.languages.registry import LANGUAGES
from archmate.scanning.sources import Sources

_MIRRORS = {"many-to-one": "one-to-many", "one-to-many": "many-to-one", "many-to-many": "many-to-many"}
_REFERENCE = re.compile(r"[_#]*(\w+?)(?:Id|ID|_id)(s?)")
_TABLE_PREFIX = re.compile(r"(?:[A-Z][a-z]{0,2})(?=[A-Z][a-z])")
_STORAGE_SUFFIX = re.compile(r"(?<=[a-z])(?:JpaEntity|Entity|Model|DO|PO)$")


class Side(NamedTuple):
    """A relation as one of its ends has it."""

    source: Mapped
    link: Link
    target: Mapped


class Relations:
    def __init__(
        self,
        mapped: Mapping[str, Mapped],
        entities: Mapping[str, Entity],
        sources: Sources,
        modules: Modules,
        tables: list[Table],
    ) -> None:
        self._mapped, self._entities, self._sources = mapped, entities, sources
        self._modules, self._tables = modules, tables
        self._by_name: dict[str, list[Mapped]] = defaultdict(list)
        self._by_stem: dict[str, list[Mapped]] = defaultdict(list)
        self._by_key_field: dict[str, list[Mapped]] = defaultdict(list)
        self._by_file: dict[str, list[Mapped]] = defaultdict(list)
        prefixes = Counter(prefix[0] for found in mapped.values() if (prefix := _TABLE_PREFIX.match(found.name)))
        for found in mapped.values():
            self._by_name[found.name].append(found)
            if found.kind != "entity":
                continue
            stems = {found.name, found.table, stem := _stem(found)}
            if (prefix := _TABLE_PREFIX.match(stem)) and prefixes[prefix[0]] > 2:  # SysUser, SysRole, SysDept
                stems.add(stem[prefix.end() :])
            for stem in {folded(name) for name in stems if name}:
                self._by_stem[stem].append(found)
            self._by_key_field[found.fields[0].name if found.fields else ""].append(found)
            self._by_file[found.file].append(found)

    @cached_property
    def sides(self) -> list[Side]:
        """Those that a mapping declares, or that a field's type implies."""
        keys = {(side.source.key, side.target.key): side.link for side in self.foreign_keys}
        return [_directed(side, keys) for found in self._mapped.values() for side in self._sides(found)]

    @cached_property
    def foreign_keys(self) -> list[Side]:
        links = ((found, link) for found in self._mapped.values() for link in found.links if link.only_if_alone)
        return [Side(found, link, target) for found, link in links if (target := self._declared_target(found, link))]

    def find(self) -> list[Relation]:
        relations = _merged([(self._relation(side), side.link.owns) for side in self.sides])
        related = {frozenset((relation.source, relation.target)) for relation in relations}
        in_sql = {key[:4]: key for key in self._in_sql() if frozenset(key[:2]) not in related}
        relations += in_sql.values()
        related.update(frozenset(key[:2]) for key in in_sql)
        keys = list(map(self._relation, self.foreign_keys))
        for found in self._mapped.values():
            relations += self._inheritance(found)
            keys += self._by_naming(found)
        return sorted(relations + [key for key in keys if frozenset((key.source, key.target)) not in related])

    def _in_sql(self) -> Iterator[Relation]:
        """Between the entities whose tables a foreign key joins."""
        by_table: dict[str, list[Mapped]] = defaultdict(list)
        for found in self._mapped.values():
            by_table[found.table.lower()] += [found] * bool(found.table)
        for table, key in ((own, key) for own in self._tables for key in own.keys.values()):
            kind: RelationKind = "one-to-one" if key.column.lower() in table.unique else "many-to-one"
            for source in by_table.get(table.name.lower(), ()):
                fields = (field.name for field in source.fields if folded(field.name) == folded(key.column))
                if (target := _nearest(by_table.get(key.target.lower(), []), source)) and (name := next(fields, "")):
                    ends = self._entities[source.key].id, self._entities[target.key].id
                    yield Relation(*ends, kind, name, "", key.file, key.line, False)

    def _inheritance(self, child: Mapped) -> Iterator[Relation]:
        covered: set[str] = set()
        for key in child.ancestors:
            if key in self._mapped and key not in covered:
                covered.update(self._mapped[key].ancestors)
                yield self._relation(Side(child, Link("", "", "inherits"), self._mapped[key]))

    def _sides(self, source: Mapped) -> Iterator[Side]:
        for link in source.links:
            if not link.only_if_alone and (target := self._declared_target(source, link)):
                yield Side(source, link, target)
        declared = {link.field for link in source.links}
        for name, member in source.members.items():
            if member.classes and name not in declared and (target := self._first(member.classes)):
                kind: RelationKind = "one-to-many" if member.is_collection else "many-to-one"
                kind = "embeds" if target.kind == "value" else kind
                yield Side(source, Link(name, "", kind, owns=kind != "one-to-many"), target)

    def _by_naming(self, source: Mapped) -> Iterator[Relation]:
        """Only to a class that its file imports, or that is in its module or in one that this depends on."""
        declared, module = {link.field for link in source.links}, module_of(source.file)
        for name in source.members:
            if name in declared or not (reference := _REFERENCE.fullmatch(name)):
                continue
            stem = folded(reference[1])
            named = [source] if stem == "parent" else self._named(stem) or self._keyed_by(name, stem)
            alike = [found for found in named if found.persistence == source.persistence]
            peers = self._imported(source, stem) or [found for found in alike if module_of(found.file) == module]
            if not peers and module:  # from afar, only the whole name will do
                used = (found for found in alike if module_of(found.file) in self._modules.used_by(module, False))
                peers = [found for found in used if folded(_stem(found)) == stem]
                peers = [] if peers and self._has_namesake(module, stem) else peers
            if (target := _nearest(self._alike(peers, source), source)) and (target is not source or stem == "parent"):
                link = Link(name, "", "many-to-many" if reference[2] else "many-to-one")
                yield self._relation(Side(source, link, target), inferred=True)

    def _has_namesake(self, module: str, stem: str) -> bool:
        """`configId` more likely means the module's own AlertConfig than another's Config."""
        own = (found for found in self._mapped.values() if module_of(found.file) == module)
        return any(folded(_stem(found)).endswith(stem) for found in own)

    def _imported(self, source: Mapped, stem: str) -> list[Mapped]:
        paths = self._sources.targets_of(source.file) if source.file in self._sources.files else ()
        imported = (found for path in paths for found in self._by_file.get(path, ()))
        return [found for found in imported if folded(_stem(found)).endswith(stem) and stem != "parent"]

    def _named(self, stem: str) -> list[Mapped]:
        spellings = (stem, f"{stem}s", f"{stem}es", f"{stem.removesuffix('y')}ies")
        return next(filter(None, map(self._by_stem.get, spellings)), [])

    def _keyed_by(self, key: str, stem: str) -> list[Mapped]:
        """`orderId` leads to ShopOrder, if that is the only entity so named whose own key is `orderId`."""
        keyed = [found for found in self._by_key_field.get(key, ()) if folded(found.name).endswith(stem)]
        return keyed if len(keyed) == 1 else []

    def _first(self, keys: Sequence[str]) -> Mapped | None:
        return next((self._mapped[key] for key in keys if key in self._mapped), None)

    def _declared_target(self, source: Mapped, link: Link) -> Mapped | None:
        """Mappings also name their targets in strings, such as `"shop.Order"` or a table's name."""
        if target := self._first(link.classes):
            return target
        for name in link.names:
            owner, _, simple = name.rpartition(".")
            named = self._by_name.get(simple) or self._by_stem.get(folded(simple).removesuffix("model"), [])
            peers = self._alike(named, source)
            if target := _nearest([peer for peer in peers if f"/{owner}/" in f"/{peer.file}"] or peers, source):
                return target
        return None

    def _alike(self, candidates: list[Mapped], source: Mapped) -> list[Mapped]:
        """Those that the source's code could use."""
        return [found for found in candidates if self._family(found) == self._family(source)]

    def _family(self, found: Mapped) -> str:
        file = self._sources.files.get(found.file)
        return LANGUAGES[file.language].family if file else ""

    def _relation(self, side: Side, *, inferred: bool = False) -> Relation:
        source, link, target = side
        line = source.members[link.field].line if link.field in source.members else source.line
        ends = self._entities[source.key].id, self._entities[target.key].id
        return Relation(*ends, link.kind, link.field, link.opposite, source.file, line, inferred)


def _directed(side: Side, keys: Mapping[tuple[str, str], Link]) -> Side:
    """The side whose table holds the only foreign key between the two is the one that leads to one row."""
    source, link, target = side
    own, theirs = keys.get((source.key, target.key)), keys.get((target.key, source.key))
    if not link.by_key or bool(own) == bool(theirs):
        return side
    if own:
        return side._replace(link=link._replace(kind=own.kind, owns=True))
    is_single = link.kind == "one-to-one" or (theirs and theirs.kind == "one-to-one")
    is_single = is_single or (link.kind == "many-to-one" and not link.field.endswith("s"))
    return side._replace(link=link._replace(kind="one-to-one" if is_single else "one-to-many", owns=False))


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


def _nearest(candidates: list[Mapped], source: Mapped) -> Mapped | None:
    def closeness(found: Mapped) -> tuple[int, int]:
        return shared(found.file.split("/"), source.file.split("/")), shared(found.name, source.name)

    return max(candidates, key=closeness) if candidates[1:] else next(iter(candidates), None)


def shared(first: Sequence[str], other: Sequence[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, other)))


def folded(name: str) -> str:
    return name.replace("_", "").lower()


def _stem(found: Mapped) -> str:
    return _STORAGE_SUFFIX.sub("", found.name)
