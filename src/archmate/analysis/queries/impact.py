"""What a change can affect: whatever uses the changed code, and whatever can lead to that being run."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from archmate.analysis.queries import caveats
from archmate.analysis.queries.answer import Caveat, Item, Step
from archmate.analysis.queries.paths import path_from, path_of
from archmate.analysis.queries.relations import USES
from archmate.analysis.queries.subjects import Subject
from archmate.analysis.queries.things import Catalogue, Thing
from archmate.analysis.queries.wording import namesakes, number_of, some_of
from archmate.graph.code_graph import NODE_KINDS
from archmate.graph.columns import EDGE, ENTRY_POINTS, NODE, NONE, TEST
from archmate.graph.packed import PackedGraph
from archmate.graph.trace import trails_to_consumers
from archmate.graph.users import REMOTE, Users
from archmate.phrase import Phrase, listed

_CODE = frozenset((NODE["file"], NODE["type"], NODE["function"]))
_HOOK = Phrase(
    "No code calls {}, but a library may, so what uses its class is listed.",
    "没有代码调用 {}，但它可能由库调用，因此列出了使用其所在类的代码。",
)


class Impact(NamedTuple):
    """Each list has the nearest first."""

    headline: str
    yes_no: None
    items: list[Item]
    """The production code that uses it directly."""
    endpoints: list[Item]
    jobs: list[Item]
    services: list[Item]
    tests: list[Item]
    files: list[Item]
    gaps: list[Caveat]
    answered: bool = True
    targets: Sequence[str] = ()
    """The ids of the outermost nodes that change."""


def impact_of(catalogue: Catalogue, subjects: Sequence[Subject], change: str) -> Impact:
    """`change` names it in the headline."""
    lists: dict[str, list[Item]] = {name: [] for name in ("items", "endpoint", "job", "service", "test", "file")}
    gaps: list[Caveat] = []
    for subject in subjects:
        gaps += _add(catalogue, subject, subject.title if len(subjects) > 1 else "", lists)
    gaps += caveats.of_reading(catalogue.codebase, other_languages=bool(lists["endpoint"]))
    direct = lists.pop("items")
    sizes = {kind: len({(item.name, item.file) for item in items}) for kind, items in lists.items()}
    reached = listed(number_of(size, kind) for kind, size in sizes.items() if size)
    if direct:
        said = Phrase("A change to {} reaches {}; it is used directly by {}.", "修改 {} 会影响 {}；直接使用它的有 {}。")
    elif reached:
        said = Phrase("A change to {} reaches {}.", "修改 {} 会影响 {}。")
    else:
        said = Phrase("Nothing is seen to use {}.", "没有发现任何代码使用 {}。")
    headline = said.fill(change, reached, some_of(list(dict.fromkeys(item.name for item in direct))))
    headline = namesakes(headline, [subject.file for subject in subjects]) if len(subjects) > 1 else headline
    endpoints, jobs, services, tests, files = lists.values()
    graph, changed = catalogue.graph, {number for subject in subjects for number in subject.nodes}
    targets = sorted(graph.id(number) for number in changed if graph.parents[number] not in changed)
    unique_gaps = list(dict.fromkeys(gaps))
    return Impact(headline, None, direct, endpoints, jobs, services, tests, files, unique_gaps, targets=targets)


def _add(catalogue: Catalogue, subject: Subject, of: str, lists: dict[str, list[Item]]) -> list[Caveat]:
    graph = catalogue.graph
    kinds, files, roles, paths = graph.kinds, graph.files, graph.roles, graph.paths
    hooks = [number for number in sorted(subject.nodes) if _is_hook(graph, number, subject.nodes)]
    classes = (graph.owners[number] for number in hooks)
    starts = sorted({*subject.nodes, *classes, *(graph.in_file(use.file)[0] for use in subject.imports)})
    users = Users(graph, starts, USES, REMOTE, variables=subject.kind != "table", heirs=subject.kind == "type")

    def item(name: str, kind: str, number: int) -> Item:
        path = path_from(graph, users, number) if number in users.depths else [_own_step(catalogue, number)]
        return Item(name, kind, paths[files[number]], graph.lines[number], "", of, path)

    nearest: dict[int, int] = {}
    direct: dict[int, int] = {}
    entries = [number for number in starts if kinds[number] in ENTRY_POINTS]
    services = {}
    for number, depth in users.depths.items():
        if kinds[number] in _CODE:
            nearest.setdefault(files[number], number)
            if depth == 1 and roles[number] != TEST:
                direct.setdefault(number if subject.kind == "function" else graph.outermost(number), number)
        elif kinds[number] in ENTRY_POINTS:
            entries.append(number)
        elif kinds[number] == NODE["service"] and depth == 1:
            services[catalogue.thing(number)] = number
    declared = {files[number] for number in direct if kinds[number] != NODE["file"]}
    for owner, number in direct.items():
        if kinds[owner] != NODE["file"] or files[owner] not in declared:
            found = item(graph.label(owner), NODE_KINDS[kinds[owner]], number)
            lists["items"].append(found._replace(line=graph.lines[owner]))
    for number in entries:
        lists[NODE_KINDS[kinds[number]]].append(item(graph.names[number], NODE_KINDS[kinds[number]], number))
    own = {files[number]: number for number in reversed(starts) if kinds[number] in _CODE}
    changed_tests = {file: number for file, number in own.items() if roles[number] == TEST}
    for file, number in (changed_tests | nearest).items():
        kind = "test" if roles[number] == TEST else "file"
        lists[kind].append(item(paths[file], kind, number))
    services = _services(catalogue, [*own.values(), *entries, *nearest.values()]) | services
    lists["service"] += [
        item(thing.name, "service", n)._replace(file=thing.file, line=thing.line) for thing, n in services.items()
    ]
    for trail in trails_to_consumers(graph, sorted(subject.nodes)):
        consumer = trail[-1][0]
        for thing in (thing for thing in catalogue.services_at(graph.file(consumer)) if thing not in services):
            services[thing] = consumer
            lists["service"].append(Item(thing.name, "service", thing.file, thing.line, "", of, path_of(graph, trail)))
    remote = {"table": ["query"], "topic": ["message"], "endpoint": ["request"]}.get(subject.kind, [])
    notes = [Caveat(_HOOK.fill(graph.label(n)), graph.file(n), graph.lines[n]) for n in hooks[:1]]
    return (
        notes
        + caveats.of_users(catalogue, subject.nodes, known=users.depths, tests=True)
        + caveats.of_kinds(catalogue, [*remote, "route"])
    )


def _is_hook(graph: PackedGraph, number: int, changed: Container[int]) -> bool:
    """An annotated method that no code calls, as a library calls a validator or a callback."""
    owner = graph.owners[number]
    return (
        graph.kinds[number] == NODE["function"]
        and not (owner == NONE or owner in changed or number in graph.run_by or graph.roles[number] == TEST)
        and any(tag.startswith("@") for tag in graph.tags(number))
        and all(graph.edge_kinds[edge] == EDGE["overrides"] for edge in graph.into(number))
    )


def _own_step(catalogue: Catalogue, number: int) -> Step:
    thing = catalogue.thing(number)
    return Step(thing.name, thing.file, thing.line)


def _services(catalogue: Catalogue, numbers: Iterable[int]) -> dict[Thing, int]:
    graph, found = catalogue.graph, dict[Thing, int]()
    for number in numbers:
        for service in catalogue.services_at(graph.file(number)) if graph.roles[number] != TEST else ():
            found.setdefault(service, number)
    return found
