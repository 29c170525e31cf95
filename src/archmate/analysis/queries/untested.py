"""Which tests a thing has."""

import re
from collections import Counter
from collections.abc import Callable

from archmate.analysis.queries.relations import USES, Link, Links
from archmate.analysis.queries.subjects import Subject
from archmate.analysis.queries.things import ENTRY_KINDS, Catalogue, Thing
from archmate.graph.columns import EDGE, TEST
from archmate.graph.users import LOCAL, Users
from archmate.languages.file_kinds import subject_of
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
        return _path_pattern(thing.name).search(texts[0]) is not None

    def test(thing: Thing) -> bool:
        own = [files[path] for path in catalogue.own_files(thing)]
        if kind in ("service", "module") and any(file.role == "test" for file in own):
            return True
        if kind == "package" and own and beside[_family(own[0].language)] > 0 and not transitive:
            return (_family(own[0].language), own[0].package) in tested_packages
        return is_used(thing) or (kind == "endpoint" and is_requested(thing))

    return test


def tests_naming(catalogue: Catalogue, subject: Subject) -> Links:
    """A test that calls over HTTP uses no code of its subject, but it spells the path or is named after the file."""
    codebase, name = catalogue.codebase, subject_of(subject.file)
    tests = [path for path, file in codebase.files.items() if file.role == "test"]
    if subject.kind == "endpoint":
        tests = [path for path in tests if _path_pattern(subject.name).search(codebase.repository.read(path) or "")]
    elif subject.kind in ("type", "file") and sum(subject_of(file.path) == name for file in codebase.production) == 1:
        tests = [path for path in tests if subject_of(path) == name]
    else:
        return {}
    return {catalogue.thing(file): [Link(file, ())] for path in tests for file in catalogue.graph.in_file(path)[:1]}


def _path_pattern(endpoint: str) -> re.Pattern[str]:
    parts = _PARAMETER.split(endpoint.partition(" ")[2].rstrip("/"))
    return re.compile(
        r"[^/\n]{1,80}".join(map(re.escape, parts)) + r"""/?["'`?]""" if any(parts) else r"""["'`]/["'`]"""
    )


def _family(language: str) -> str:
    return LANGUAGES[language].family
