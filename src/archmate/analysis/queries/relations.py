"""The things of one kind that stand in a relation to a subject."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from archmate.analysis.queries.answer import Step
from archmate.analysis.queries.paths import LazyPath, path_along, path_from, path_of, step
from archmate.analysis.queries.roles import files_of_role
from archmate.analysis.queries.subjects import Subject, is_server
from archmate.analysis.queries.things import ENTRY_KINDS, FOLDER_KINDS, Catalogue, Thing
from archmate.extractors.parts import EdgeKind
from archmate.graph.columns import EDGE, NODE, NONE, TEST
from archmate.graph.reach import Reach
from archmate.graph.users import EVENT, LOCAL, REMOTE, Users

USES: tuple[EdgeKind, ...] = (
    "imports", "calls", "references", "extends", "overrides", "handles", "requests",
    "reads", "writes", "publishes", "consumes",
)  # fmt: skip
_FORWARD: dict[str, tuple[EdgeKind, ...]] = {
    "uses": USES,
    "imports": ("imports",),
    "holds": ("references",),
    "calls": ("calls", "requests", "handles"),
    "implements": ("extends", "overrides"),
    "reads": ("reads",),
    "writes": ("writes",),
    "publishes": ("publishes",),
    "consumes": ("consumes",),
    "related-to": ("relates",),
    "points-to": ("relates",),
    "handles": ("handles",),
    "maps": ("maps",),
}
_INVERSES = {
    "used-by": "uses",
    "imported-by": "imports",
    "held-by": "holds",
    "pointed-to-by": "points-to",
    "called-by": "calls",
    "implemented-by": "implements",
    "read-by": "reads",
    "written-by": "writes",
    "published-by": "publishes",
    "consumed-by": "consumes",
    "owned-by": "uses",
}
_RESOURCES = ("table", "topic")


class Link(NamedTuple):
    node: int
    """The part of the related thing at which the path starts or ends."""
    path: Sequence[Step]
    is_direct: bool = True


Links = dict[Thing, list[Link]]


def edge_kinds(relation: str) -> tuple[EdgeKind, ...]:
    return _FORWARD[_INVERSES.get(relation, relation)]


def is_inverse(relation: str) -> bool:
    return relation in _INVERSES


class Relations:
    def __init__(
        self, catalogue: Catalogue, kind: str, *, transitive: bool = False, tests: bool = False, remote: bool = True
    ) -> None:
        """Without `remote`, a request or a message is no use of what receives it."""
        self._remote = remote
        self.catalogue, self._graph = catalogue, catalogue.graph
        self.kind, self._transitive, self._tests = kind, transitive, tests
        self._lift = catalogue.lifting(kind)
        self._reaches: dict[frozenset[int], Reach] = {}

    def to(self, relation: str, subject: Subject) -> Links:
        """Nearest first."""
        kinds = edge_kinds(relation)
        if kinds == USES and not self._remote:
            kinds = tuple(kind for kind in USES if kind not in ("requests", "publishes", "consumes"))
        if relation in ("uses", "used-by") and self.kind == "entity":
            kinds = (*kinds, "relates")
        if relation == "maps" and subject.kind == self.kind:
            return self.lifted((Link(number, ()) for number in subject.nodes), subject._replace(nodes=frozenset()))
        if relation in ("handles", "maps"):
            return self._counterparts(subject, kinds[0])
        if kinds == ("relates",):
            return self._related(subject, relation)
        if relation in ("holds", "held-by"):
            return self.lifted(self._held(subject, is_inverse(relation)), subject)
        is_followed = self.kind in ("endpoint", "job") and not is_inverse(relation)
        if subject.kind == "*" and (
            not is_followed or ("handles" in kinds and len(subject.nodes) == len(self._graph.kinds))
        ):
            return self._with_anything(subject, kinds, is_inverse(relation))
        if subject.kind == "*":
            subject = subject._replace(nodes=self._ends_of(kinds) & subject.nodes)
        if relation == "calls" and is_server(subject):
            kinds = USES  # a database or a broker is connected to, and has no code to call
        if relation in ("reads", "writes"):
            subject = self._with_tables(subject)
        if kinds == _FORWARD["implements"]:
            links = self._hierarchy(subject, is_inverse(relation))
        elif self._transitive and self.kind in (*FOLDER_KINDS, "file") and subject.kind not in _RESOURCES:
            links = self.closure(subject, kinds, self._lift, forwards=is_inverse(relation))
        else:
            links = self._used(subject, kinds) if is_inverse(relation) else self.using(subject, kinds)
        if kinds == USES and self.kind == subject.kind == "service":
            links = chain(links, self.across_topics(subject, consumes=is_inverse(relation)))
        return self.lifted(links, subject)

    def across_topics(self, subject: Subject, *, consumes: bool) -> Iterator[Link]:
        """The publishers of what the subject consumes, or the consumers of what it publishes."""
        graph, publishing = self._graph, defaultdict(list)
        for edge in self.catalogue.edges_of_kind("publishes"):
            if not graph.id(graph.edge_targets[edge]).startswith(EVENT):
                publishing[graph.edge_targets[edge]].append(edge)
        for heard in self.catalogue.edges_of_kind("consumes"):
            for sent in publishing[graph.edge_targets[heard]]:
                consumer, publisher = graph.edge_sources[heard], graph.edge_sources[sent]
                own, other = (consumer, publisher) if consumes else (publisher, consumer)
                if own in subject.nodes and other not in subject.nodes and self._counts(other):
                    yield Link(other, [*path_along(graph, [heard]), step(graph, publisher, sent)], is_direct=False)

    def own_tables(self, subject: Subject) -> Links:
        """Those that it reads or writes itself or through data access code, and not through another's logic."""
        passable = {*subject.nodes, *self.catalogue.nodes_in(files_of_role(self.catalogue.codebase, "repository"))}
        graph, found = self._graph, defaultdict(list)
        trails: dict[int, list[int]] = {number: [] for number in sorted(subject.nodes) if self._counts(number)}
        pending = list(trails)
        for node in pending:
            for edge in graph.out_of(node):
                other, kind = graph.edge_targets[edge], graph.edge_kinds[edge]
                if graph.kinds[other] == NODE["table"]:
                    path = LazyPath(partial(path_along, graph, [*trails[node], edge]))
                    found[self.catalogue.thing(other)].append(Link(other, path))
                elif kind == EDGE["calls"] and other in passable and other not in trails:
                    trails[other] = [*trails[node], edge]
                    pending.append(other)
        return dict(found)

    def closure(
        self, subject: Subject, kinds: Collection[EdgeKind], unit: Callable[[int], Sequence[Thing]], *, forwards: bool
    ) -> Iterator[Link]:
        """Whatever uses a part of a unit, such as a file, is taken to use all that the unit uses."""
        graph, wanted = self._graph, {EDGE[kind] for kind in self._written(kinds)}
        near, far = (graph.edge_sources, graph.edge_targets) if forwards else (graph.edge_targets, graph.edge_sources)
        seen: set[Thing] = set()
        passed, kind_of = set(subject.nodes), graph.edge_kinds
        pending: list[tuple[list[int], list[int]]] = [(sorted(subject.nodes), [])]
        yield from () if forwards else self._imports(subject)
        for nodes, trail in pending:
            at_hand = graph.edges_at(nodes, outgoing=forwards)
            for edge in [edge for edge in at_hand if far[edge] not in passed and kind_of[edge] in wanted]:
                if (other := far[edge]) in passed or not self._counts(near[edge]):
                    continue
                if not self._counts(other):
                    passed.add(other)
                    continue
                things = unit(other)
                if trail and things:
                    passed.add(other)
                    if seen.issuperset(things):
                        continue
                edges = [*trail, edge] if forwards else [edge, *trail]
                yield Link(other, LazyPath(partial(path_along, graph, edges)), not trail)
                for thing in (thing for thing in things if thing not in seen):
                    seen.add(thing)
                    own = self.catalogue.own_nodes(thing)
                    # A library that is built into several services leads from none of them to another.
                    pending.append(([n for n in own if len(unit(n)) < 2] if thing.kind == "service" else own, edges))

    def lifted(self, links: Iterable[Link], subject: Subject) -> Links:
        found: Links = defaultdict(list)
        for link in links:
            things = self._lift(link.node) or self._outside_any_function(link, subject)
            if self.kind == subject.kind == "service" and any(thing.number in subject.nodes for thing in things):
                continue  # code that is built into both is no link between them
            for thing in things:
                if thing.number not in subject.nodes:
                    found[thing].append(link)
        if self.kind == "function":  # a call in a route's lambda is in its file too
            places = {
                (thing.file, link.path[0].line)
                for thing in found
                if thing.kind == "endpoint"
                for link in found[thing]
                if link.path
            }
            return {
                thing: own
                for thing, own in found.items()
                if thing.kind != "file" or any((thing.file, link.path[0].line) not in places for link in own)
            }
        if self.kind == "symbol":  # an import says no more than the declaration that needs it
            used = {thing.file for thing in found if thing.kind != "file"}
            return {thing: links for thing, links in found.items() if thing.kind != "file" or thing.file not in used}
        return dict(found)

    def _outside_any_function(self, link: Link, subject: Subject) -> list[Thing]:
        """A file's top-level code and a type's initialisers call functions too."""
        is_code = self._graph.kinds[link.node] in (NODE["file"], NODE["type"])
        is_a_caller = is_code and self.kind == subject.kind == "function" and len(link.path) > 1
        return (
            [self.catalogue.thing(link.node)]
            if is_a_caller and link.path[0].name == self._graph.label(link.node)
            else []
        )

    def _written(self, kinds: Collection[EdgeKind]) -> Collection[EdgeKind]:
        """A type may satisfy an interface that its file never names. One that names it has an import too."""
        is_of_files = self.kind in (*FOLDER_KINDS, "file") and "imports" in kinds
        return [kind for kind in kinds if kind not in _FORWARD["implements"]] if is_of_files else kinds

    def _counts(self, number: int) -> bool:
        return self._tests or self._graph.roles[number] != TEST

    def using(
        self,
        subject: Subject,
        kinds: Collection[EdgeKind],
        barred: Collection[int] = (),
        among: Container[int] | None = None,
    ) -> Iterator[Link]:
        graph, kinds = self._graph, self._written(kinds)
        # A module uses a table through the data access code of another, and an endpoint does anything through calls.
        is_stored = any(graph.kinds[number] == NODE["table"] for number in subject.nodes) and (
            subject.kind != "type" or "calls" not in kinds
        )
        follows = self.kind in ENTRY_KINDS or (
            self.kind in ("service", "module") and (is_stored or kinds == ("publishes",))
        )
        then = REMOTE if self._transitive else LOCAL if follows else ()
        virtual = bool(then) or (subject.kind in ("type", "function") and self.kind not in FOLDER_KINDS)
        variables = "references" in kinds and not is_stored
        starts = sorted(subject.nodes)
        users = Users(
            graph, starts, kinds, then, virtual=virtual, variables=variables, tests=self._tests, barred=barred
        )
        is_by_place = not then and self.kind in (*FOLDER_KINDS, "file")
        for number in users.depths if among is None else filter(among.__contains__, users.depths):
            # An endpoint has the calls of its middleware's closures, which belong to the file that they are written in.
            if not (is_by_place and graph.kinds[number] == NODE["endpoint"] and self._is_elsewhere(number, users)):
                yield Link(number, path_from(graph, users, number), users.depths[number] == 1)
        imports = self._imports(subject) if "imports" in kinds else ()
        yield from (link for link in imports if among is None or link.node in among)

    def _is_elsewhere(self, user: int, users: Users) -> bool:
        graph, edge = self._graph, users.path(user)[0][1]
        return graph.edge_kinds[edge] != EDGE["handles"] and graph.edge_files[edge] != graph.files[user]

    def _imports(self, subject: Subject) -> Iterator[Link]:
        for use in subject.imports:
            if self._counts(file := self._graph.in_file(use.file)[0]):
                yield Link(file, [Step(use.file, use.file, use.line), Step(use.name, "", 0)])

    def _used(self, subject: Subject, kinds: Collection[EdgeKind]) -> Iterator[Link]:
        graph, wanted = self._graph, {EDGE[kind] for kind in self._written(kinds)}
        own = self._own(subject)
        for edge in (edge for number in own for edge in graph.out_of(number) if graph.edge_kinds[edge] in wanted):
            if (target := graph.edge_targets[edge]) not in subject.nodes or self.kind in ("table", "topic"):
                yield Link(target, LazyPath(partial(path_along, graph, [edge])))
        is_entry = subject.kind in ENTRY_KINDS
        if self._transitive or is_entry or (self.kind in (*_RESOURCES, "entity") and kinds != ("consumes",)):
            yield from self._reached(subject, kinds)

    def _own(self, subject: Subject) -> list[int]:
        return [number for number in sorted(subject.nodes) if self._counts(number)] or sorted(subject.nodes)

    def reach(self, subject: Subject) -> Reach:
        """All that the subject's code can run."""
        if subject.nodes not in self._reaches:
            starts = map(self._graph.id, self._own(subject))
            self._reaches[subject.nodes] = Reach(self._graph, starts, tests=self._tests)
        return self._reaches[subject.nodes]

    def _reached(self, subject: Subject, kinds: Collection[EdgeKind]) -> Iterator[Link]:
        graph, reach, remote = self._graph, self.reach(subject), (EDGE["requests"], EDGE["consumes"])
        for edge in reach.crossed(*kinds):
            trail = reach.path_through(edge)
            if self._transitive or not any(
                graph.edge_kinds[via] in remote and not graph.id(node).startswith(EVENT) for node, via in trail[:-2]
            ):
                yield Link(trail[-1][0], LazyPath(partial(path_of, graph, trail)), len(trail) == 2)

    def _held(self, subject: Subject, by_it: bool) -> Iterator[Link]:
        """By a field or a constructor's parameter."""
        graph = self._graph
        for edge in (
            edge for number in sorted(subject.nodes) for edge in (graph.out_of if by_it else graph.into)(number)
        ):
            holder, held = graph.edge_sources[edge], graph.edge_targets[edge]
            is_holder = graph.kinds[holder] == NODE["type"] or "constructor" in graph.tags(holder)
            if (
                graph.edge_kinds[edge] == EDGE["references"]
                and is_holder
                and graph.kinds[held] == NODE["type"]
                and self._counts(holder)
            ):
                yield Link(held if by_it else holder, path_along(graph, [edge]))

    def _hierarchy(self, subject: Subject, upwards: bool) -> Iterator[Link]:
        """Always through any number of levels, since a class implements what its base class does."""
        graph = self._graph
        wanted = EDGE["overrides" if subject.kind == "function" or self.kind == "function" else "extends"]
        trails: dict[int, list[int]] = {number: [] for number in sorted(subject.nodes)}
        pending = list(trails)
        for node in pending:
            for edge in graph.out_of(node) if upwards else graph.into(node):
                other = (graph.edge_targets if upwards else graph.edge_sources)[edge]
                if graph.edge_kinds[edge] == wanted and other not in trails and self._counts(other):
                    trails[other] = [*trails[node], edge] if upwards else [edge, *trails[node]]
                    pending.append(other)
                    yield Link(other, path_along(graph, trails[other]), not trails[node])

    def _with_anything(self, subject: Subject, kinds: Collection[EdgeKind], inverse: bool) -> Links:
        """The subject may hold the things themselves, so what counts is that an edge leaves its thing."""
        graph, found = self._graph, defaultdict(list)
        near, far = (graph.edge_targets, graph.edge_sources) if inverse else (graph.edge_sources, graph.edge_targets)
        for edge in (edge for kind in self._written(kinds) for edge in self.catalogue.edges_of_kind(kind)):
            if far[edge] in subject.nodes and self._counts(near[edge]) and self._counts(far[edge]):
                for thing in set(self._lift(near[edge])).difference(self._lift(far[edge])):
                    found[thing].append(Link(near[edge], LazyPath(partial(path_along, graph, [edge]))))
        return dict(found)

    def _counterparts(self, subject: Subject, kind: EdgeKind) -> Links:
        """Either way: a handler and its endpoint, or an entity and its table. A lambda's endpoint stands for it."""
        graph, found = self._graph, defaultdict[Thing, list[Link]](list)
        for number in sorted(subject.nodes):
            edges = [
                edge for edge in (*graph.out_of(number), *graph.into(number)) if graph.edge_kinds[edge] == EDGE[kind]
            ]
            for edge in edges:
                other = graph.edge_sources[edge] + graph.edge_targets[edge] - number
                if graph.kinds[other] == NODE["entity"] and self.kind in ("type", "symbol"):
                    other = self.catalogue.class_of(other)
                is_a_class = other != NONE and self.kind == "function" and graph.kinds[other] == NODE["type"]
                for thing in (
                    [self.catalogue.thing(other)] if is_a_class else self._lift(other) if other != NONE else ()
                ):
                    found[thing].append(Link(other, path_along(graph, [edge])))
            if not edges and kind == "handles" and subject.kind in ("endpoint", "job"):
                delegates = self.lifted(self._called_at(number), subject) if self.kind == "type" else {}
                found.update(delegates or {self.catalogue.thing(number): [Link(number, ())]})
        return dict(found)

    def _called_at(self, number: int) -> Iterator[Link]:
        graph = self._graph
        edges = (edge for edge in graph.out_of(number) if graph.edge_kinds[edge] == EDGE["calls"])
        return (Link(graph.edge_targets[edge], path_along(graph, [edge])) for edge in edges)

    def _ends_of(self, kinds: Collection[EdgeKind]) -> frozenset[int]:
        edges = (edge for kind in kinds for edge in self.catalogue.edges_of_kind(kind))
        return frozenset(self._graph.edge_targets[edge] for edge in edges)

    def _with_tables(self, subject: Subject) -> Subject:
        entities = (number for number in subject.nodes if self._graph.kinds[number] == NODE["entity"])
        tables = {table for entity in entities for table in self.catalogue.linked(entity, "maps")}
        return subject._replace(nodes=subject.nodes | tables)

    def _related(self, subject: Subject, relation: str) -> Links:
        """Entities and tables by their relations, and anything else by use in either direction."""
        graph, catalogue = self._graph, self.catalogue
        own = {number for number in subject.nodes if graph.kinds[number] in (NODE["entity"], NODE["table"])}
        if not own or self.kind not in ("entity", "table", "type", "symbol"):
            return self.to("used-by", subject) | self.to("uses", subject) if relation == "related-to" else {}
        own |= {other for number in own for other in catalogue.linked(number, "maps")}
        found: Links = defaultdict(list)
        for edge, other in self._neighbours(own):
            holders, targets = (own, {other}) if is_inverse(relation) else ({other}, own)
            keys = {graph.number(key) for holder in holders for key in graph.details.get(holder, {}).get("keys", ())}
            if relation != "related-to" and keys.isdisjoint(targets):
                continue
            for number in (other, *catalogue.linked(other, "maps"), catalogue.class_of(other)):
                for thing in self._lift(number) if number != NONE else ():
                    found[thing].append(Link(number, path_along(graph, [edge])))
        return dict(found)

    def _neighbours(self, own: set[int]) -> Iterator[tuple[int, int]]:
        """Each edge with the entity at its far end. With no mapped relation, entities may still name each other."""
        graph = self._graph
        ends = {
            edge: (graph.edge_sources[edge], graph.edge_targets[edge])
            for edge in self.catalogue.edges_of_kind("relates")
        }
        far = {
            edge: target if source in own else source
            for edge, (source, target) in ends.items()
            if (source in own) != (target in own)
        }
        yield from ((edge, other) for edge, other in far.items() if graph.details[other].get("kind") != "value")
        stored = (
            []
            if far and not all(graph.guessed[edge] for edge in far)
            else [number for number in graph.of_kind("entity") if graph.details[number]["table"]]
        )
        sizes = Counter(graph.files[number] for number in stored)
        sole = {file: n for n in stored if sizes[graph.files[n]] == 1 for file in graph.in_file(graph.file(n))[:1]}
        for file in (file for file, entity in sole.items() if entity in own):
            for edge in (*graph.out_of(file), *graph.into(file)):
                other = graph.edge_sources[edge] + graph.edge_targets[edge] - file
                if graph.edge_kinds[edge] == EDGE["imports"] and other in sole and sole[other] not in own:
                    yield edge, sole[other]
