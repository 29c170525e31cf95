"""A repository's entities and their relations."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from archmate.analysis.diagram import Arrow, Box, Diagram
from archmate.errors import UsageError
from archmate.extractors.storage import Domain, Entity, Field, Relation, find_domain
from archmate.functions.arguments import RepoArguments, argument
from archmate.functions.job import Job
from archmate.languages.facts import Edge
from archmate.phrase import Phrase
from archmate.scanning.sources import ScanCoverage

_CARDINALITIES = {"one-to-one": "1:1", "one-to-many": "1:n", "many-to-one": "n:1", "many-to-many": "n:m"}
_FIELDS_DRAWN = 12
_MAX_HEIRS_DRAWN = 8
_FIELDS_DRAWN_IN_A_CROWD = 4
_CROWD = 12
_MEANING = Phrase("An arrow starts at the entity that has the field.", "箭头从持有该字段的实体出发。")


class Arguments(RepoArguments):
    entity: str | None = argument(
        Phrase("Show only this entity and its neighbours", "只显示该实体及与其相邻的实体"), None
    )


class UnreadLibrary(NamedTuple):
    """A persistence library whose models are not read, and a place that imports it."""

    name: str
    file: str
    line: int


@dataclass
class DomainModel:
    entities: list[Entity]
    relations: list[Relation]
    unread: list[UnreadLibrary]
    coverage: ScanCoverage
    diagram: Diagram = field(repr=False)


def run(arguments: Arguments, job: Job) -> DomainModel:
    codebase = job.codebase(arguments)
    domain = find_domain(codebase)
    unread = [UnreadLibrary(name, *place) for name, place in sorted(domain.unread.items())]
    if arguments.entity:
        domain = _around(domain, arguments.entity)
    title = Phrase("Domain model of {}", "{} 的领域模型").fill(codebase.repository.name)
    return DomainModel(domain.entities, domain.relations, unread, codebase.coverage, _diagram(title, domain))


def _around(domain: Domain, name: str) -> Domain:
    chosen = {entity.id for entity in domain.entities if name.lower() in (entity.name.lower(), entity.id.lower())}
    if not chosen:
        from difflib import get_close_matches

        close = get_close_matches(name, sorted({entity.name for entity in domain.entities}), cutoff=0.5)
        hint = Phrase(" The closest are: {}.", "最接近的是：{}。").fill(", ".join(close)) if close else ""
        raise UsageError(Phrase("There is no entity {!r}.{}", "没有实体 {!r}。{}").fill(name, hint))
    relations = [relation for relation in domain.relations if relation.source in chosen or relation.target in chosen]
    shown = chosen.union(*((relation.source, relation.target) for relation in relations))
    return Domain([entity for entity in domain.entities if entity.id in shown], relations)


def _diagram(title: str, domain: Domain) -> Diagram:
    limit = _FIELDS_DRAWN if len(domain.entities) <= _CROWD else _FIELDS_DRAWN_IN_A_CROWD
    files = {entity.id: entity.file for entity in domain.entities}
    heirs = Counter(relation.target for relation in domain.relations if relation.kind == "inherits")
    common = {entity.id: entity.name for entity in domain.entities if heirs[entity.id] > _MAX_HEIRS_DRAWN}
    arrows, bases = [], defaultdict[str, list[str]](list)
    for relation in domain.relations:
        if relation.kind == "inherits" and relation.target in common:
            bases[relation.source].append(common[relation.target])
        else:
            arrows.append(_arrow(relation, files[relation.target]))
    return Diagram(
        title, [_box(entity, limit, bases[entity.id]) for entity in domain.entities], arrows, "classes", _MEANING
    )


def _box(entity: Entity, limit: int, bases: list[str]) -> Box:
    own = sorted((field for field in entity.fields if not field.inherited), key=lambda field: not field.is_id)
    lines = list(map(_signature, own))
    if len(lines) > limit + 1:
        lines[limit:] = [Phrase("and {} more", "另有 {} 个字段").fill(len(lines) - limit)]
    return Box(
        entity.id,
        entity.name,
        (*map(Phrase("extends {}", "继承 {}").fill, bases), *lines),
        node=f"entity:{entity.file}#{entity.name}",
    )


def _signature(field: Field) -> str:
    return field.name + (f": {field.type}" if field.type else "") + (" «id»" if field.is_id else "")


def _arrow(relation: Relation, target_file: str) -> Arrow:
    evidence = (Edge(relation.file, target_file, relation.line),)
    if relation.kind == "inherits":
        return Arrow(relation.source, relation.target, kind="inherits", evidence=evidence)
    if relation.kind == "embeds":
        return Arrow(relation.source, relation.target, relation.field, "owns", evidence=evidence)
    label = f"{relation.field} {_CARDINALITIES[relation.kind]}{'?' * relation.inferred}"
    return Arrow(relation.source, relation.target, label, evidence=evidence)
