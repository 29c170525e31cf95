"""What queries list that is no node of the graph: fields, outgoing requests, and the heirs of a library's type."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence

from archmate.analysis.queries import caveats
from archmate.analysis.queries.answer import Caveat, Item, Step
from archmate.analysis.queries.query import Query
from archmate.analysis.queries.relations import USES, Link, Links, Relations
from archmate.analysis.queries.subjects import Subject
from archmate.analysis.queries.things import Catalogue, Thing
from archmate.analysis.queries.wording import number_of, some_of
from archmate.errors import UsageError
from archmate.extractors.gap_reasons import phrased
from archmate.graph.columns import NODE, NONE, TEST
from archmate.phrase import Phrase, listed

IDLE_LINKS = {"startup", "monitoring"}
_NO_ENDPOINT = "matches no endpoint"


def fields(catalogue: Catalogue, owners: Sequence[Subject]) -> Iterator[Item]:
    """Inherited ones too, without constants."""
    graph, program = catalogue.graph, catalogue.codebase.program
    for owner in owners:
        if owner.kind not in ("type", "entity", "table"):
            raise UsageError(f"{owner.name} is a {owner.kind}. Only a type, an entity or a table has fields.")
        mapped = [entity for number in owner.nodes for entity in catalogue.linked(number, "maps")]
        entity = next((n for n in sorted(owner.nodes) + mapped if graph.kinds[n] == NODE["entity"]), NONE)
        file, line = (owner.file, owner.line) if entity == NONE else (graph.file(entity), graph.lines[entity])
        types = program.module(file).types if file in catalogue.codebase.files else []
        lineages = [program.hierarchy.lineage(symbol) for symbol in types if symbol.node.line == line]
        declared = {
            field.name: Item(field.name, "field", symbol.module.path, field.line, field.type)
            for lineage in lineages[:1]
            for symbol in reversed(lineage)
            for field in symbol.node.fields
            if symbol.node.kind == "enum" or "static" not in field.modifiers
        }
        if entity != NONE:
            declared = {
                name: declared.get(name, Item(name, "field", file, line))._replace(detail=field["type"])
                for field in graph.details[entity]["fields"]
                if (name := field["name"])
            }
        yield from (item._replace(of=owner.title if len(owners) > 1 else "") for item in declared.values())


def requests(catalogue: Catalogue, query: Query, inside: Container[int] | None) -> tuple[list[Item], list[Caveat]]:
    graph = catalogue.graph
    gaps = [
        gap
        for gap, node in graph.gaps_of("request")
        if (inside is None or node in inside) and (node == NONE or graph.roles[node] != TEST)
    ]
    items = [
        Item(name.strip(), "request", gap.file, gap.line, phrased(f"{_NO_ENDPOINT}{rest}"))
        for gap in gaps
        for name, found, rest in [gap.name.partition(_NO_ENDPOINT)]
        if found
    ]
    for edge in () if query.without else catalogue.edges_of_kind("requests"):
        source, target = graph.edge_sources[edge], graph.edge_targets[edge]
        if (
            graph.kinds[source] != NODE["service"]
            and graph.roles[source] != TEST
            and (inside is None or source in inside)
        ):
            place = graph.paths[graph.edge_files[edge]], graph.edge_lines[edge]
            items.append(Item(graph.names[target], "request", *place, graph.label(source)))
    unknown = caveats.summed(gap for gap in gaps if _NO_ENDPOINT not in gap.name)
    unknown += caveats.of_kinds(catalogue, ("route",)) if query.without else []
    return [item for item in items if not query.method or item.name.startswith(query.method)], unknown


def heirs(catalogue: Catalogue, name: str) -> list[Link]:
    """The types that descend from one outside the repository, by the last part of its name."""
    from archmate.syntax.type_refs import parse_type

    graph, program, wanted = catalogue.graph, catalogue.codebase.program, name.rpartition(":")[2].rpartition(".")[2]
    links = []
    for file in catalogue.codebase.production:
        for symbol in program.module(file.path).types:
            written = (parent for base in program.hierarchy.lineage(symbol) for parent in base.node.supertypes)
            if any(parse_type(parent).name.rpartition(".")[2] == wanted for parent in written):
                path = [Step(symbol.qualified, file.path, symbol.node.line), Step(wanted, "", 0)]
                links.append(Link(graph.number(symbol.id), path))
    return [link for link in links if link.node != NONE]


def parents_in_libraries(catalogue: Catalogue, subject: Subject) -> Iterator[Item]:
    """They have no node, so each stands where it is named."""
    from archmate.syntax.type_refs import parse_type

    program = catalogue.codebase.program
    for symbol in (own for own in program.module(subject.file).types if own.node.line == subject.line):
        lineage = program.hierarchy.lineage(symbol)
        for base in lineage:
            for name in (parse_type(parent).name for parent in base.node.supertypes):
                if name.rpartition(".")[2] not in {other.name for other in lineage}:
                    yield Item(name, "type", base.module.path, base.node.line, Phrase("of a library", "来自库"))


def without_shared(catalogue: Catalogue, links: Links, owner: Subject) -> tuple[Links, list[Caveat]]:
    """What no other service, or else no other module, uses. One that the owner only passes through is no rival."""
    rivals = sharers(catalogue, links, owner)
    shared = [thing for thing in links if rivals[thing]]
    names = sorted({name for thing in shared for name in rivals[thing]})
    said = Phrase("It also uses {} that it shares with {}: {}.", "它还使用 {}，与 {} 共用：{}。")
    notes = [
        Caveat(said.fill(number_of(len(shared), thing.kind), some_of(names), some_of([t.name for t in shared])))
        for thing in shared[:1]
    ]
    return {thing: found for thing, found in links.items() if not rivals[thing]}, notes


def sharers(catalogue: Catalogue, links: Links, owner: Subject) -> dict[Thing, list[str]]:
    """The others that use each thing without going through the owner."""
    unit = "service" if owner.kind == "service" else "module"
    relations, lift = Relations(catalogue, unit), catalogue.lifting(unit)
    found = {}
    for thing in links:
        subject = Subject(thing.name, thing.kind, frozenset(catalogue.own_nodes(thing)))
        users = relations.using(subject, USES, barred=owner.nodes)
        names = {other.name for link in users if link.node not in owner.nodes for other in lift(link.node)}
        found[thing] = sorted(names - {owner.name})
    return found


def shared_tables(catalogue: Catalogue, tables: list[Thing]) -> list[Thing]:
    """Those that several services, or else several modules, read or write themselves."""
    services = [thing for thing in catalogue.things("service") if catalogue.own_files(thing)]
    units = services if len(services) > 1 else catalogue.things("module")
    relations = Relations(catalogue, "table")
    owners = (Subject(unit.name, unit.kind, frozenset(catalogue.own_nodes(unit))) for unit in units)
    users = Counter(table for owner in owners for table in relations.own_tables(owner))
    return [table for table in tables if users[table] > 1]


def without_shared_guesses(catalogue: Catalogue, links: Links, subject: Subject) -> tuple[Links, list[Caveat]]:
    """A driver in a build file that several services share does not say which of them use it, where settings do."""
    graph = catalogue.graph
    edges = [edge for number in subject.nodes for edge in graph.into(number)]
    sure = {graph.edge_sources[edge] for edge in edges if not graph.guessed[edge]}
    by_place = defaultdict(set)
    for edge in (edge for edge in edges if graph.guessed[edge]):
        by_place[graph.edge_files[edge], graph.edge_lines[edge]].add(graph.edge_sources[edge])
    guessed = {source for sources in by_place.values() if len(sources) > 1 for source in sources} - sure
    doubted = [thing for thing in links if thing.number in guessed and len(links[thing]) == 1]
    if not (sure and doubted):
        return links, []
    said = Phrase(
        "{} may use it too, but only a shared file suggests so.", "{} 也可能使用它，但依据只是一个共用的文件。"
    )
    kept = {thing: found for thing, found in links.items() if thing not in doubted}
    return kept, [Caveat(said.fill(listed(thing.name for thing in doubted)))]


def without_idle_links(catalogue: Catalogue, links: Links, subject: Subject, outgoing: bool) -> Links:
    """To start after a service, or to watch it, is not to call it."""
    from archmate.extractors.service_map import service_map_of

    sorts = defaultdict(set)
    for link in catalogue.codebase.graph.linking.shared(service_map_of).links if links else ():
        near, far = (link.source, link.target) if outgoing else (link.target, link.source)
        if near.name == subject.name:
            sorts[far.name].add(link.kind)
    idle = {name for name, kinds in sorts.items() if kinds <= IDLE_LINKS}
    return {thing: found for thing, found in links.items() if thing.name not in idle}
