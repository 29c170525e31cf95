"""A check's layers as a diagram, with its findings drawn on it."""

from collections import defaultdict
from collections.abc import Iterable

from archmate.analysis.code_diagrams import IMPORTS, files_box
from archmate.analysis.coupling import Coupling, module_coupling
from archmate.analysis.diagram import Arrow, Diagram
from archmate.analysis.finding import Finding
from archmate.analysis.report import Report
from archmate.analysis.rules.facts import Facts
from archmate.graph.algorithms import dependency_levels
from archmate.languages.facts import Edge
from archmate.phrase import Phrase, counted


def coupling_of(facts: Facts) -> Coupling:
    """Among the layers, or among the modules where there are none."""
    layers = defaultdict(list)
    for file in facts.files:
        if layer := facts.membership().layer_of(file.path):
            layers[layer].append(file.path)
    return Coupling(facts.codebase, layers) if layers else module_coupling(facts.codebase, facts.files)


def _findings_between(coupling: Coupling, findings: Iterable[Finding]) -> dict[tuple[str, str], list[Edge]]:
    """One import can stand behind many findings, and each counts."""
    group_of = {path: name for name, paths in coupling.groups.items() for path in paths}
    group_of |= {edge.target: target for (_, target), edges in coupling.links.items() for edge in edges}
    between = defaultdict(list)
    for finding in findings:
        source, target = group_of.get(finding.file), group_of.get(finding.target or "")
        if source and target and source != target:
            between[source, target].append(Edge(finding.file, finding.target or "", finding.line))
    return between


def violation_diagram(report: Report) -> Diagram:
    """A red arrow holds findings, and only they are its evidence."""
    coupling = coupling_of(report.facts)
    found = _findings_between(coupling, report.findings)
    arrows = []
    for pair in dict.fromkeys([*coupling.links, *found]):
        edges, wrong = coupling.links.get(pair, []), tuple(found.get(pair, ()))
        label = counted(len(wrong), "finding", "个问题") if wrong else str(len(edges))
        arrows.append(Arrow(*pair, label, wrong=bool(wrong), evidence=wrong or tuple(edges)))
    levels = dependency_levels({arrow[:2]: len(arrow.evidence) for arrow in arrows if not arrow.wrong}, coupling.groups)
    top = max(levels.values(), default=0)
    largest_first = sorted(coupling.groups.items(), key=lambda group: (-len(group[1]), group[0]))
    boxes = [files_box(name, paths, top - levels[name]) for name, paths in largest_first]
    return Diagram(Phrase("Dependencies and findings", "依赖与问题"), boxes, arrows, meaning=IMPORTS)
