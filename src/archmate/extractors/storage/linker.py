"""Entities and tables as nodes of the graph, with the code that reads and writes each table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from archmate.extractors.linking import Linking
from archmate.extractors.parts import Edge, Gap, Node, Part, file_id, file_of
from archmate.extractors.storage.access import verbs
from archmate.extractors.storage.access.effects import Effect, effects_of, serialized
from archmate.extractors.storage.access.records import NO_SLOT, SELF_SLOT, Access, Subject
from archmate.extractors.storage.access.schema import Schema
from archmate.extractors.storage.find import Model
from archmate.extractors.storage.model import Entity

_MAPPER_XML = re.compile(r"(?i)(?:mapp|dao|batis).*\.xml$")
_MAX_ROUNDS = 12
"""Of generic functions that pass their subject on to one another."""

_Generic = dict[tuple[str, int], dict[Access, None]]
"""What each function does to whatever its receiver, or one of its parameters, is about."""


def prepare(linking: Linking) -> None:
    linking.shared(_model_of)


def link(linking: Linking) -> Part:
    model = linking.shared(_model_of)
    tables = _Tables(linking, Schema(model))
    nodes, edges, ids = [], [], {}
    for key, entity in model.entities.items():
        ids[entity.id] = id = f"entity:{key}"
        nodes.append(_entity_node(id, entity, linking))
        if entity.table:
            edges.append(Edge(id, tables.id(entity.table, entity.file, entity.line), "maps", entity.file, entity.line))
    for relation in model.relations.find():
        if relation.kind != "inherits":
            ends = ids[relation.source], ids[relation.target]
            edges.append(
                Edge(*ends, "relates", relation.file, relation.line, "guessed" if relation.inferred else "resolved")
            )
    tables.link()
    return Part([*nodes, *tables.nodes.values()], list(dict.fromkeys(edges)) + tables.edges(), list(tables.gaps))


def _model_of(linking: Linking) -> Model:
    return Model(linking.sources, lambda: linking.code.program)


def _entity_node(id: str, entity: Entity, linking: Linking) -> Node:
    is_source = entity.file in linking.sources.files
    details = {
        "class": entity.class_id,
        "kind": entity.kind,
        "persistence": entity.persistence,
        "table": entity.table,
        "fields": [
            {"name": name, "type": written, "is_id": is_id, "inherited": inherited}
            for name, written, is_id, inherited in entity.fields
        ],
    }
    parent = file_id(entity.file) if is_source else ""
    return Node(id, "entity", entity.name, entity.file, entity.line, entity.line, parent, details=details)


class _Tables:
    def __init__(self, linking: Linking, schema: Schema) -> None:
        self._linking, self._schema = linking, schema
        self.nodes: dict[str, Node] = {}
        self.gaps: dict[Gap, None] = {}
        self._edges: dict[tuple[str, str, bool], Edge] = {}
        self._generic: _Generic = defaultdict(dict)
        self._takes_options: dict[tuple[str, int], list[Access]] = defaultdict(list)
        self._statements: dict[object, list[Effect]] = {}
        self._known: dict[object, list[Effect] | None] = {}

    def id(self, name: str, file: str, line: int) -> str:
        """Letter case makes no other table."""
        id = f"table:{name.lower()}"
        if id not in self.nodes:
            self.nodes[id] = Node(id, "table", name, file, line, line)
        return id

    def edges(self) -> list[Edge]:
        """One for each function, table and kind, without the reading that belongs to a write on the same line."""
        return [
            edge
            for (source, table, writes), edge in self._edges.items()
            if writes or (write := self._edges.get((source, table, True))) is None or write.line != edge.line
        ]

    def link(self) -> None:
        with_xml = self._link_mappers()
        calls, commits, views, options = [], [], [], []
        for file, facts in self._linking.code.facts("table accesses").items():
            for fact in facts:
                access = _access(fact)
                match access.role:
                    case "call":
                        calls.append(access)
                    case "options":
                        options.append(access)
                    case "commit":
                        commits.append(access)
                    case "view":
                        views.append(access)
                    case "gap":
                        self._gap(access, file, access.verb)
                    case "statement":
                        self._add(access, file, self._statements.get(access.verb, []))
                    case _ if access.function not in with_xml:
                        self._apply(access, access, file)
                        if access.slot != NO_SLOT:
                            self._takes_options[access.function, access.slot].append(access)
        self._link_commits(commits)
        self._link_options(options)
        self._link_calls(calls)
        self._link_views(views)

    def _link_mappers(self) -> set[str]:
        linking, linked = self._linking, set()
        paths = [
            path
            for path in linking.sources.repository.paths
            if path.endswith(".xml") and _MAPPER_XML.search(path) and "/test/" not in f"/{path}"
        ]
        for path, statements in linking.inputs.derive_each("mapper statements", paths, self._read_mapper).items():
            for name, methods, heir, facts in statements:
                accesses = list(map(_access, facts))
                effects = [
                    effect
                    for access in accesses
                    if access.role == "sql"
                    for effect in effects_of(self._schema, access, path) or ()
                ]
                self._statements[name] = self._statements[name.rpartition(".")[2]] = effects
                for method in methods:
                    linked.add(method)
                    if heir:
                        self._statements[method, heir] = effects
                        continue
                    for access in accesses[:1]:
                        self._add(access._replace(function=method), path, effects)
                    for access in (access for access in accesses if access.role == "gap"):
                        self._gap(access._replace(function=method), path, access.verb)
        return linked

    def _read_mapper(self, path: str) -> list[Any]:
        from archmate.extractors.storage.access.statements import statements_in

        return statements_in(self._linking.code.program, path)

    def _apply(self, access: Access, place: Access, file: str) -> bool:
        """False if it is left to the function's callers, or is about nothing that is known."""
        key = access[2:6], file if not (access.subjects and access.subjects[0].classes) else ""
        if key not in self._known:
            self._known[key] = effects_of(self._schema, access, file)
        effects = self._known[key]
        open_subject = next((subject for subject in access.subjects if subject.slot != NO_SLOT), None)
        if open_subject and (effects is None or (effects and effects[0].is_guessed)):
            generic = access._replace(function="", line=0, subjects=(open_subject._replace(classes=()),))
            self._generic[place.function, open_subject.slot][generic] = None
        if effects is not None:
            self._add(place, file, effects)
        elif not open_subject and access is place and access.role == "given" and access.is_sure:
            is_write = any(known.given.get(access.verb) == "writes" for known in verbs.VERBS.values())
            if is_write and self._schema.stored and not any(subject.classes for subject in access.subjects):
                self._gap(place, file, f"what is given to {access.verb} is not known")
        return effects is not None

    def _link_commits(self, commits: list[Access]) -> None:
        """A function that commits and shows no write has changed what it loaded."""
        loaded: dict[str, list[Edge]] = defaultdict(list)
        for edge in self._edges.values() if commits else ():
            loaded[edge.source].append(edge)
        for commit in commits:
            own = self._generic.get((commit.function, SELF_SLOT), {})
            edges = loaded[commit.function]
            if edges and all(edge.kind == "reads" for edge in edges) and not own:
                self._add(commit, edges[0].file, [Effect(self.nodes[edges[0].target].name, True, True)])
            elif not edges and (own or commit.subjects):
                change = Access("", 0, "assign", "", (Subject(slot=SELF_SLOT),))
                self._generic[commit.function, SELF_SLOT][change] = None

    def _link_options(self, options: list[Access]) -> None:
        """The relations that a caller asks a query for are loaded for that caller alone."""
        for given in options:
            for query in self._takes_options.get((given.verb, given.slot), ()):
                effects = effects_of(self._schema, query._replace(includes=given.includes), file_of(query.function))
                self._add(given, file_of(given.function), effects or [])

    def _link_calls(self, calls: list[Access]) -> None:
        """What a generic function does is done by the caller that says which entity it is about."""
        done: dict[Access, int] = {}
        for _ in range(_MAX_ROUNDS):
            pending = [
                (call, list(generic))
                for call in calls
                if (generic := self._generic.get((call.verb, call.slot))) and len(generic) != done.get(call)
            ]
            for call, accesses in pending:
                done[call] = len(accesses)
                for access in accesses:
                    inner = access.subjects[0]
                    subjects = tuple(
                        subject._replace(
                            path=(*subject.path, *inner.path)[:6],
                            kind=inner.kind
                            if inner.kind == "repository"
                            else "value"
                            if subject.kind != "class"
                            else "class",
                        )
                        for subject in call.subjects
                    )
                    is_linked = self._apply(access._replace(subjects=subjects), call, file_of(call.function))
                    if (
                        not is_linked
                        and inner.kind == "repository"
                        and all(subject.slot == NO_SLOT for subject in subjects)
                    ):
                        self._gap(call, file_of(call.function), "the entity of this repository is not known")
            if not pending:
                break
        for call in calls if self._statements else ():
            for key in call.subjects[0].classes[:1] if call.subjects else ():
                self._add(call, file_of(call.function), self._statements.get((call.verb, key), []))

    def _link_views(self, views: list[Access]) -> None:
        """A library's generic view reads its model, and writes it for a method that changes something."""
        by_class = {view.function: view for view in views}
        part = self._linking.part("endpoints") if views else Part([], [], [])
        methods = {node.id: (node.details or {})["method"] for node in part.nodes}
        for edge in part.edges:
            if edge.kind == "handles" and (view := by_class.get(edge.target)):
                verb = {"GET": "all", "HEAD": "all", "DELETE": "delete"}.get(methods[edge.source], "save")
                verb = "delete" if verb == "save" and "DeleteView" in view.verb else verb
                access = view._replace(role="on", verb=verb, includes=())
                effects = effects_of(self._schema, access, file_of(view.function)) or []
                effects += serialized(self._schema, view, verb == "save") if verb != "delete" else ()
                self._add(view._replace(function=edge.source), file_of(view.function), effects)

    def _add(self, place: Access, file: str, effects: list[Effect]) -> None:
        for source in self._sources(place, file) if effects else ():
            for table, writes, is_guessed in effects:
                key = source, self.id(table, file, place.line), writes
                known = self._edges.get(key)
                if known is None or (known.certainty == "guessed" and not is_guessed):
                    self._edges[key] = Edge(
                        *key[:2],
                        "writes" if writes else "reads",
                        file,
                        place.line,
                        "guessed" if is_guessed else "resolved",
                    )

    def _gap(self, place: Access, file: str, reason: str) -> None:
        for source in self._sources(place, file):
            self.gaps[Gap("query", file, place.line, reason, source)] = None

    def _sources(self, place: Access, file: str) -> Iterator[str]:
        """A handler that is a lambda has no node, so its endpoint stands for it."""
        yield place.function
        yield from (id for id, first, last in self._spans.get(file, ()) if first <= place.line <= last)

    @cached_property
    def _spans(self) -> dict[str, list[tuple[str, int, int]]]:
        spans = defaultdict(list)
        for node in self._linking.part("endpoints").nodes:
            if span := (node.details or {}).get("span"):
                spans[span[0]].append((node.id, span[1], span[2]))
        return spans


def _access(fact: Any) -> Access:
    return Access(*fact[:4], tuple(map(Subject._make, fact[4])), *fact[5:])  # type: ignore[call-arg]
