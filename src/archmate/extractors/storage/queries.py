"""From each file's accesses to the tables that each function reads and writes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from archmate.extractors.linking import Linking
from archmate.extractors.parts import file_of
from archmate.extractors.storage.access import verbs
from archmate.extractors.storage.access.effects import Effect, effects_of
from archmate.extractors.storage.access.records import NO_SLOT, SELF_SLOT, Access, Role, Subject
from archmate.extractors.storage.access.schema import Schema
from archmate.extractors.storage.edges import Edges
from archmate.extractors.storage.find import Model
from archmate.extractors.storage.mappings import is_migration
from archmate.extractors.storage.sources.table import XML_MAPPINGS

_MAPPER_XML = re.compile(r"(?i)(?:mapp|dao|batis).*\.xml$")
_APPLIED = frozenset({"on", "given", "mixin", "field", "copy", "assign", "sql"})
_MAX_ROUNDS = 12
"""Of generic functions that pass their subject on to one another."""
_MAX_PATH = 6

Placed = tuple[str, Access]
"""With its file."""


class Queries:
    def __init__(self, linking: Linking, model: Model, edges: Edges) -> None:
        self._linking, self.model, self._edges = linking, model, edges
        self.schema = Schema(model, linking.code)
        self.facts: dict[Role, list[Placed]] = defaultdict(list)
        """Those that need no other are all under `on`."""
        for file, facts in linking.code.facts("table accesses").items():
            for access in map(Access.of_plain, facts):
                self.facts["on" if access.role in _APPLIED else access.role].append((file, access))
        self.bound: dict[Placed, list[Effect]] = defaultdict(list)
        """What each call makes a generic function do."""
        self._generic: dict[tuple[str, int], dict[Access, None]] = defaultdict(dict)
        """What each function does to whatever its receiver, or one of its parameters, is about."""
        self._takes_options: dict[tuple[str, int], list[Access]] = defaultdict(list)
        self._statements: dict[object, list[Effect]] = {}
        self._known: dict[object, list[Effect] | None] = {}
        self._explained: set[tuple[str, int]] = set()
        """The functions and lines of the queries that are linked, or left to callers."""

    def link(self) -> None:
        self._describe_schema()
        with_xml = self._link_mappers()
        for file, access in self.facts["on"]:
            if access.function not in with_xml:
                self._apply(access, access, file)
                if access.slot != NO_SLOT:
                    self._takes_options[access.function, access.slot].append(access)
        self._link_named()
        self._link_commits()
        self._link_options()
        self._link_calls()
        self._link_gaps(with_xml)
        self._link_unread()

    def effects(self, access: Access, file: str) -> list[Effect] | None:
        key = access[2:6], file if not (access.subjects and access.subjects[0].classes) else ""
        if key not in self._known:
            self._known[key] = effects_of(self.schema, access, file)
        return self._known[key]

    def on_receiver(self, method: str, subjects: tuple[Subject, ...]) -> Iterator[Effect]:
        """What a generic method does when a library calls it on one class."""
        for access in self._generic.get((method, SELF_SLOT), ()):
            yield from self.effects(_about(access, subjects), file_of(method)) or ()

    def _describe_schema(self) -> None:
        schema = self.schema
        schema.results = {access.function: access for _, access in self.facts["result"]}
        schema.forms = {access.function.removeprefix("type:"): access for _, access in self.facts["form"]}
        for file, hook in self.facts["hook"]:
            if found := next(filter(None, (schema.find(subject, file) for subject in hook.subjects)), None):
                schema.hooks[found.entity.key].append(hook)
        for name, place in schema.join_tables.items():
            self._edges.table(name, *place)

    def _link_mappers(self) -> set[str]:
        linking, linked = self._linking, set()
        paths = [
            path
            for path in linking.sources.repository.paths
            if path.endswith(".xml") and _MAPPER_XML.search(path) and "/test/" not in f"/{path}"
        ]
        for path, statements in linking.inputs.derive_each("mapper statements", paths, self._read_mapper).items():
            for name, methods, heir, facts in statements:
                accesses = list(map(Access.of_plain, facts))
                named = (access for access in accesses if access.role == "sql")
                effects = [effect for access in named for effect in self.effects(access, path) or ()]
                self._statements[name] = self._statements[name.rpartition(".")[2]] = effects
                for method in methods:
                    linked.add(method)
                    if heir:
                        self._statements[method, heir] = effects
                        continue
                    for access in accesses[:1]:
                        self._edges.add(method, path, access.line, effects)
                    for access in (access for access in accesses if access.role == "gap"):
                        self._edges.add_gap(method, path, access.line, access.verb)
        return linked

    def _link_named(self) -> None:
        """Statements that code runs by their names, from a mapper or from a file of SQL."""
        paths = self._linking.sources.repository.paths if self.facts["statement"] else ()
        files = [path for path in paths if path.endswith(".sql") and not is_migration(path)]
        for path, statements in self._linking.inputs.derive_each("named statements", files, self._read_sql).items():
            for name, facts in statements:
                accesses = (access for access in map(Access.of_plain, facts) if access.role == "sql")
                self._statements[name] = [effect for access in accesses for effect in self.effects(access, path) or ()]
        for file, access in self.facts["statement"]:
            if effects := self._statements.get(access.verb):
                self._edges.add(access.function, file, access.line, effects)
                self._explained.add((access.function, access.line))

    def _read_sql(self, path: str) -> list[Any]:
        from archmate.extractors.storage.access.statements import named_statements

        return named_statements(self._linking.sources.repository.read(path) or "")

    def _read_mapper(self, path: str) -> list[Any]:
        from archmate.extractors.storage.access.statements import statements_in

        return statements_in(self._linking.code.program, path)

    def _apply(self, access: Access, place: Access, file: str) -> list[Effect] | None:
        """None if it is left to the function's callers, or is about nothing that is known."""
        effects = self.effects(access, file)
        open_subject = next((subject for subject in access.subjects if subject.slot != NO_SLOT), None)
        is_idle = access.role == "field" and not any(map(self.schema.may_load, access.subjects[:1]))
        if open_subject and not is_idle and (effects is None or (effects and effects[0].is_guessed)):
            generic = access._replace(function="", line=0, subjects=(open_subject._replace(classes=()),))
            self._generic[place.function, open_subject.slot][generic] = None
        if access.role != "field" and (effects or open_subject):
            self._explained.add((place.function, place.line))
        if effects:
            # A generic function's caller only leads to a model's method, and does not call it itself.
            self._edges.add(place.function, file, place.line, effects, "calls" if access is place else "references")
            if access.verb == "called" and access is place:  # a mixin's method works on what it is called on
                receivers = tuple(subject._replace(path=subject.path[:-1]) for subject in access.subjects)
                for found in filter(None, (self.schema.find(subject, file) for subject in access.subjects)):
                    call = Access(place.function, place.line, "call", found.method, receivers, (), SELF_SLOT)
                    self.facts["call"].append((file, call))
        elif effects is None and not open_subject and (reason := self._why_unread(access, access is place)):
            self._edges.add_gap(place.function, file, place.line, reason)
        return effects

    def _why_unread(self, access: Access, is_direct: bool) -> str:
        """For an access that is about no entity, if it is a query all the same."""
        if access.role == "on" and access.subjects and access.subjects[0].kind == "repository":
            is_query = verbs.repository_mode(access.verb) and access.verb != "findEager"
            return "the entity of this repository is not known" if is_query else ""
        if not (is_direct and access.role == "given" and access.is_sure):
            return ""
        if any(XML_MAPPINGS in own for own in self.model.unread.values()):
            return f"{XML_MAPPINGS} are not read"
        is_write = any(known.given.get(access.verb) == "writes" for known in verbs.VERBS.values())
        is_unknown = self.schema.stored and not any(subject.classes for subject in access.subjects)
        return f"what is given to {access.verb} is not known" if is_write and is_unknown else ""

    def _link_commits(self) -> None:
        """A function that commits and shows no write has changed what it loaded."""
        for file, commit in self.facts["commit"]:
            own = self._generic.get((commit.function, SELF_SLOT), {})
            is_generic = any(access.role != "field" for access in own)
            edges = [
                edge for edge in self._edges.by_source.get(commit.function, ()) if edge.target in self._edges.tables
            ]
            if edges and all(edge.kind == "reads" for edge in edges) and not is_generic:
                table = self._edges.tables[edges[0].target].name
                self._edges.add(commit.function, file, commit.line, [Effect(table, True, True)])
            elif not edges and is_generic:
                change = Access("", 0, "assign", "commit", (Subject(slot=SELF_SLOT),))
                self._generic[commit.function, SELF_SLOT][change] = None

    def _link_options(self) -> None:
        """The relations that a caller asks a query for are loaded for that caller alone."""
        calls = {(call.function, call.line, call.verb, call.slot): (file, call) for file, call in self.facts["call"]}
        for file, given in self.facts["options"]:
            for query in self._takes_options.get((given.verb, given.slot), ()):
                query = query._replace(includes=given.includes)
                self._edges.add(given.function, file, given.line, self.effects(query, file_of(query.function)) or ())
                for subject in (subject for subject in query.subjects if subject.slot != NO_SLOT):
                    if call := calls.get((given.function, given.line, given.verb, subject.slot)):
                        self._bind(*call, query._replace(subjects=(subject,)))

    def _link_calls(self) -> None:
        """What a generic function does is done by the caller that says which entity it is about."""
        calls, done = self.facts["call"], dict[Access, int]()
        seen: set[tuple[str, int]] = set()
        for _ in range(_MAX_ROUNDS):
            calls += [
                call
                for method, slot in list(self._generic)
                if (method, slot) not in seen
                for call in self._delegations(method, slot)
            ]
            seen.update(self._generic)
            pending = [
                (file, call, list(generic))
                for file, call in calls
                if (generic := self._generic.get((call.verb, call.slot))) and len(generic) != done.get(call)
            ]
            for file, call, accesses in pending:
                for access in accesses[done.get(call, 0) :]:
                    self._bind(file, call, access)
                done[call] = len(accesses)
            if not pending:
                break
        for file, call in calls if self._statements else ():
            for key in call.subjects[0].classes[:1] if call.subjects else ():
                self._edges.add(call.function, file, call.line, self._statements.get((call.verb, key), ()))

    def _delegations(self, method: str, slot: int) -> Iterator[Placed]:
        """A call of what a generic method overrides may run it, as if the one called the other."""
        for edge in self._linking.code.part(file_of(method)).edges if slot == SELF_SLOT and "#" in method else ():
            if edge.kind == "overrides" and edge.source == method:
                yield edge.file, Access(edge.target, edge.line, "call", method, (Subject(slot=slot),), (), slot)

    def _bind(self, file: str, call: Access, access: Access) -> None:
        effects = self._apply(_about(access, call.subjects), call, file)
        if effects and call.function.startswith("file:"):
            self.bound[file, call] += effects

    def _link_gaps(self, with_xml: set[str]) -> None:
        for file, gap in self.facts["gap"]:
            self._edges.add_gap(gap.function, file, gap.line, gap.verb)
        with_sql = {access.function for _, access in self.facts["on"] if access.role == "sql"} | with_xml
        explained = {function for function, _ in self._explained if not function.startswith("file:")}
        for file, query in self.facts["query"]:
            is_read = (query.function, query.line) in self._explained if query.is_sure else query.function in explained
            is_read = is_read or any(self.schema.find(subject, file) for subject in query.subjects)
            if not (is_read or query.function in with_sql) and (self.schema.stored or not query.is_sure):
                self._edges.add_gap(query.function, file, query.line, query.verb)

    def _link_unread(self) -> None:
        """A query may hide in a file that imports such a library, and wherever its classes or variables are named."""
        code, unread = self._linking.code, self.model.unread
        explained = {access.function for _, access in self.facts["on"] if access.is_sure}
        explained |= {
            source
            for source, own in self._edges.by_source.items()
            if any(edge.kind in ("reads", "writes") for edge in own)
        }
        for path, libraries in (item for item in unread.items() if item[0] in self._linking.sources.files):
            places = {node.id: (path, node.line) for node in code.part(path).nodes if node.kind in ("function", "file")}
            for edge in (edge for user in (path, *code.using(path)) for edge in code.part(user).edges):
                if file_of(edge.target) == path and not edge.target.startswith("function:") and edge.kind != "imports":
                    places.setdefault(edge.source, (edge.file, edge.line))
            for function, place in places.items():
                if function not in explained:
                    self._edges.add_gap(function, *place, f"queries of {min(libraries)} are not read")


def _about(generic: Access, given: tuple[Subject, ...]) -> Access:
    """With its open subject replaced. A new object has nothing to load, and its changes are not stored."""
    inner = generic.subjects[0]
    subjects = tuple(
        subject._replace(
            path=(*subject.path, *inner.path)[:_MAX_PATH],
            kind="repository" if inner.kind == "repository" else "class" if subject.kind == "class" else "value",
        )
        for subject in given
        if subject.kind != "new" or generic.role not in ("field", "assign")
    )
    return generic._replace(subjects=subjects)
