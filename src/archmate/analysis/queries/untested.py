"""Which things have no test."""

import re
from collections import Counter
from collections.abc import Callable

from archmate.analysis.queries.relations import USES
from archmate.analysis.queries.things import ENTRY_KINDS, Catalogue, Thing
from archmate.graph.columns import EDGE, TEST
from archmate.graph.users import LOCAL, Users
from archmate.languages.registry import LANGUAGES

_PARAMETER = re.compile(r"\{[^/]*\}|<[^/]*>|:\w+|\*+")
_PLAIN = EDGE["calls"], EDGE["references"], EDGE["imports"]


def has_tests(catalogue: Catalogue, kind: str, *, transitive: bool) -> Callable[[Thing], bool]:
    """A test uses it, directly unless `transitive`. Where tests live with their code, a package must hold one."""
    graph, files = catalogue.graph, catalogue.codebase.files
    tests = [file for file in files.values() if file.role == "test"]
    production = {(_family(file.language), file.package) for file in catalogue.codebase.production}
    beside: Counter[str] = Counter()
    for file in tests:
        beside[_family(file.language)] += 1 if (_family(file.language), file.package) in production else -1
    tested_packages = {(_family(file.language), file.package) for file in tests}
    texts: list[str] = []

    def is_used(thing: Thing) -> bool:
        nodes = catalogue.own_nodes(thing)
        if thing.kind in ENTRY_KINDS:
            nodes += [
                graph.edge_targets[e] for e in graph.out_of(thing.number) if graph.edge_kinds[e] == EDGE["handles"]
            ]
        ends = (graph.edge_sources[e] for e in graph.edges_at(nodes, outgoing=False) if graph.edge_kinds[e] in _PLAIN)
        if any(graph.roles[end] == TEST and end not in nodes for end in ends):
            return True  # which spares a search from what thousands use
        users = Users(graph, nodes, USES, LOCAL if transitive else (), variables=True)
        return any(graph.roles[number] == TEST for number in users.depths)

    def is_requested(thing: Thing) -> bool:
        if not texts:
            texts.append("\n".join(catalogue.codebase.repository.read(file.path) or "" for file in tests))
        parts = _PARAMETER.split(thing.name.partition(" ")[2].rstrip("/"))
        return re.search(r"[^/\n]{1,80}".join(map(re.escape, parts)) + r"""/?["'`?]""", texts[0]) is not None

    def test(thing: Thing) -> bool:
        own = [files[path] for path in catalogue.own_files(thing)]
        if kind in ("service", "module") and any(file.role == "test" for file in own):
            return True
        if kind == "package" and own and beside[_family(own[0].language)] > 0 and not transitive:
            return (_family(own[0].language), own[0].package) in tested_packages
        return is_used(thing) or (kind == "endpoint" and is_requested(thing))

    return test


def _family(language: str) -> str:
    return LANGUAGES[language].family
