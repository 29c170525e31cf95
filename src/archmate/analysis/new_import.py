"""Checking a proposed import against the rules."""

from collections.abc import Collection
from weakref import WeakKeyDictionary

from archmate.analysis.baseline import Baseline
from archmate.analysis.checking import Run, in_order
from archmate.analysis.finding import Finding
from archmate.analysis.rules import DEPENDENCY_RULES, GRAPH_RULES
from archmate.analysis.rules.facts import Facts
from archmate.languages.facts import Edge, Use
from archmate.languages.registry import language_at, load

_known: WeakKeyDictionary[Facts, Baseline] = WeakKeyDictionary()
"""What the graph rules find in the code as it is, for facts that are asked about more than once."""


class _HypotheticalFacts(Facts):
    """The same code with other imports, and perhaps with new files. It shares what is known of each file's layer."""

    def __init__(self, facts: Facts, paths: set[str], edges: list[Edge], libraries: list[Use]) -> None:
        vars(self).update(vars(facts))
        self.paths, self.edges, self.libraries = paths, edges, libraries
        self.generated_edges = facts.generated_edges
        self._crossings = {}
        if paths != facts.paths:
            self._sizes = {}


def would_break(facts: Facts, source: str, target: str) -> list[Finding]:
    """The findings that `source` would cause by importing `target`: a file, a Go package's folder or a library.

    Neither file has to exist.
    """
    codebase = facts.codebase
    if facts.is_ignored(target) or not _is_checked(source, facts):
        return []
    is_new = target not in codebase.files and _is_checked(target, facts)
    paths = facts.paths | ({source, target} if is_new else {source})
    direct = DEPENDENCY_RULES.keys() - GRAPH_RULES.keys()
    if not (is_new or codebase.files_at(target) or target in codebase.repository):
        return _run(direct, _HypotheticalFacts(facts, paths, [], [Use(source, target, 0)])).findings
    edge = Edge(source, target, 0)
    run = _run(direct, _HypotheticalFacts(facts, paths, [edge], []))
    if any(rule.id in GRAPH_RULES for rule in facts.spec.rules):
        others = [edge for edge in facts.edges if edge.source != source or edge.target != target]
        known = _findings_among(others, facts)
        run.findings += _run(GRAPH_RULES, _HypotheticalFacts(facts, paths, [*others, edge], []), known).findings
    return in_order(run.findings)


def _findings_among(edges: list[Edge], facts: Facts) -> Baseline:
    if len(edges) < len(facts.edges):  # the import is there already
        return Baseline(_run(GRAPH_RULES, _HypotheticalFacts(facts, facts.paths, edges, [])).entries)
    if facts not in _known:
        _known[facts] = Baseline(_run(GRAPH_RULES, facts).entries)
    return _known[facts]


def _run(ids: Collection[str], facts: Facts, known: Baseline | None = None) -> Run:
    run = Run(facts, known)
    run.apply(rule for rule in facts.spec.rules if rule.id in ids)
    return run


def _is_checked(path: str, facts: Facts) -> bool:
    if path in facts.codebase.files:
        return path in facts.paths
    language = language_at(path)
    role = language and load(language.family, "layout").Layout(facts.codebase.repository).role(path)
    return (role == "production" or (role == "test" and facts.spec.include_tests)) and not facts.is_ignored(path)
