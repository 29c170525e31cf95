"""A check's layers as a diagram, with its findings drawn on it."""

from collections import defaultdict
from collections.abc import Iterable

from archmate.analysis.coupling import Coupling, module_coupling
from archmate.analysis.diagram import Arrow, Box, Diagram
from archmate.analysis.finding import Finding
from archmate.analysis.report import Report
from archmate.analysis.rules.facts import Facts
from archmate.graph.algorithms import dependency_levels
from archmate.languages.facts import Edge
from archmate.phrase import Phrase, counted

_MAX_BOXES = 24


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
    """A red arrow holds findings, and only they are its evidence. A large map keeps its faulty and largest boxes."""
    coupling = coupling_of(report.facts)
    found = _findings_between(coupling, report.findings)
    arrows = []
    for pair in dict.fromkeys([*coupling.links, *found]):
        edges, wrong = coupling.links.get(pair, []), tuple(found.get(pair, ()))
        label = counted(len(wrong), "finding", "个问题") if wrong else str(len(edges))
        arrows.append(Arrow(*pair, label, wrong=bool(wrong), evidence=wrong or tuple(edges)))
    faulty = {end for arrow in arrows if arrow.wrong for end in arrow[:2]}
    sizes = {name: len(paths) for name, paths in coupling.groups.items()}
    shown = sorted(sizes, key=lambda name: (name not in faulty, -sizes[name], name))[:_MAX_BOXES]
    arrows = [arrow for arrow in arrows if arrow.source in shown and arrow.target in shown]
    levels = dependency_levels({arrow[:2]: len(arrow.evidence) for arrow in arrows if not arrow.wrong}, shown)
    top = max(levels.values(), default=0)
    boxes = [Box(name, name, (counted(sizes[name], "file", "个文件"),), rank=top - levels[name]) for name in shown]
    return Diagram(Phrase("Dependencies and findings", "依赖与问题"), boxes, arrows)
