"""Entities and tables as nodes of the graph, with the code that reads and writes each table."""

from archmate.extractors.linking import Linking
from archmate.extractors.parts import Edge, Node, Part, file_id
from archmate.extractors.storage.edges import Edges
from archmate.extractors.storage.find import Model
from archmate.extractors.storage.model import Entity
from archmate.extractors.storage.queries import Queries
from archmate.extractors.storage.requests import Requests


def prepare(linking: Linking) -> None:
    linking.shared(_model_of)


def link(linking: Linking) -> Part:
    model, found = linking.shared(_model_of), Edges(linking)
    nodes, edges, ids = [], [], {}
    keys: dict[str, list[str]] = {}
    for key, entity in model.entities.items():
        ids[entity.id] = id = f"entity:{key}"
        nodes.append(_entity_node(id, entity, keys.setdefault(id, []), linking))
        if entity.table:
            table = found.table(entity.table, entity.file, entity.line)
            edges.append(Edge(id, table, "maps", entity.file, entity.line))
    for relation in model.relations.find():
        if relation.kind != "inherits":
            ends = ids[relation.source], ids[relation.target]
            if relation.kind in ("many-to-one", "one-to-one", "one-to-many"):
                holder, target = ends[::-1] if relation.kind == "one-to-many" else ends
                keys[holder].append(target)
            edges.append(
                Edge(*ends, "relates", relation.file, relation.line, "guessed" if relation.inferred else "resolved")
            )
    queries = Queries(linking, model, found)
    queries.link()
    Requests(linking, queries, found).link()
    tables, uses, gaps = found.part()
    known = {edge[:3] for edge in linking.part("endpoints").edges}
    return Part([*nodes, *tables], [*dict.fromkeys(edges), *(use for use in uses if use[:3] not in known)], gaps)


def _model_of(linking: Linking) -> Model:
    return Model(linking.sources, lambda: linking.code.program)


def _entity_node(id: str, entity: Entity, keys: list[str], linking: Linking) -> Node:
    """`keys` has the entities that it holds a foreign key to."""
    is_source = entity.file in linking.sources.files
    details = {
        "class": entity.class_id,
        "kind": entity.kind,
        "persistence": entity.persistence,
        "table": entity.table,
        "keys": keys,
        "fields": [
            {"name": name, "type": written, "is_id": is_id, "inherited": inherited}
            for name, written, is_id, inherited in entity.fields
        ],
    }
    parent = file_id(entity.file) if is_source else ""
    return Node(id, "entity", entity.name, entity.file, entity.line, entity.line, parent, details=details)
