"""The dataset. Its tables are columns of numbers, and `ui/explorer/static/model.js` reads them.

Nodes are numbered depth first, so all that a node holds follows it. A test's symbols count as their file, and what a
compiler would generate as its type. No source text is in it.
"""

import gzip
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from itertools import compress
from typing import Any

import msgspec

from archmate.analysis.checking import check
from archmate.analysis.explorer.folders import Folder, covering, folder_tree
from archmate.analysis.finding import Finding
from archmate.analysis.project_rules import baseline_of, rules_of
from archmate.analysis.recovery import recover_layers
from archmate.analysis.report import Report
from archmate.analysis.review.churn import MAX_COMMITS, PERIOD_DAYS, churn_of
from archmate.analysis.services import summarize
from archmate.errors import ArchmateError
from archmate.extractors.deployment.ownership import Ownership
from archmate.extractors.linking import Linking
from archmate.extractors.parts import Node, file_id
from archmate.extractors.service_map import service_map_of
from archmate.extractors.storage import find_domain
from archmate.graph.code_graph import EDGE_KINDS
from archmate.graph.codebase import Codebase
from archmate.graph.columns import EDGE, NODE, NONE
from archmate.graph.packed import PackedGraph
from archmate.graph.steps import Steps
from archmate.phrase import translate
from archmate.repository.commits import read_log
from archmate.repository.revision import Revision, revision_of

_DETAILS = ("kind", "fields", "table", "access", "version", "schedule", "broker", "external", "product")
_HIDDEN_EFFECTS = ("call", "query", "request", "message", "route")


def stored_dataset(codebase: Codebase) -> bytes:
    """As gzipped JSON, with the findings of the repository's own rules. It is kept until anything changes."""
    revision = revision_of(codebase.repository)

    def compute() -> tuple[str | None, bytes]:
        codebase.inputs.read_everything()
        try:
            spec = rules_of(codebase.repository)
            checked = codebase if spec and spec.include_tests else _without_tests(codebase)
            report = check(checked, spec, None, baseline_of(codebase.repository), None)
        except ArchmateError as error:
            return revision.commit, packed(dataset(codebase, revision, None) | {"unchecked": str(error)})
        return revision.commit, packed(dataset(codebase, revision, report))

    _, stored = codebase.inputs.derive("explorer", compute, lambda stored: stored[0] == revision.commit)
    codebase.save()
    return stored


def _without_tests(codebase: Codebase) -> Codebase:
    return codebase.graph.linking.shared(_scan_production)


def _scan_production(linking: Linking) -> Codebase:
    return Codebase(copy(linking.sources.repository), tests=False, may_be_empty=True)


def packed(data: object, level: int = 1) -> bytes:
    """The lowest level suits a page on this machine, where a higher one would cost more time than it saves."""
    return gzip.compress(msgspec.json.encode(data, enc_hook=str), level, mtime=0)


def dataset(codebase: Codebase, revision: Revision, report: Report | None) -> dict[str, Any]:
    tables = _Tables(codebase)
    log = read_log(codebase.repository, MAX_COMMITS, PERIOD_DAYS)
    churn = churn_of(log, codebase.files)
    coverage = codebase.coverage
    data = {
        "revision": revision._asdict(),
        "flows": tables.flows(),
        "nodes": _columns(("id", "kind", "name", "parent", "path", "line", "size"), tables.rows),
        "edges": _columns(("source", "target", "kind", "path", "line", "guessed"), tables.edges),
        "edgeKinds": EDGE_KINDS,
        "details": tables.details,
        "relations": list(tables.relations()),
        "links": list(tables.links()),
        "gaps": list(tables.gaps()),
        "findings": [tables.finding(finding) for finding in _own_findings(report, codebase)],
        "commits": len(log.commits),
        "changes": {tables.numbers[file_id(path)]: churn[path].changes for path in sorted(churn)},
        "unread": {
            "files": len(coverage.skipped) + len(coverage.partly_parsed),
            "imports": len(coverage.unresolved_imports),
            "languages": [language.name for language in coverage.other_languages],
        },
    }
    return data | {"paths": list(map(_encodable, tables.paths))}


def _own_findings(report: Report | None, codebase: Codebase) -> Iterator[Finding]:
    """The check may have been of a folder further up, where the rules are."""
    if report:
        below = codebase.repository.root.relative_to(report.facts.codebase.repository.root)
        prefix = "".join(f"{part}/" for part in below.parts)
        for finding in report.findings:
            if finding.file.startswith(prefix):
                target = finding.target if finding.target and finding.target.startswith(prefix) else prefix
                yield finding._replace(file=finding.file.removeprefix(prefix), target=target.removeprefix(prefix))


class _Tables:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase, self._graph = codebase, codebase.graph
        self._nodes = {node.id: node for node in self._graph.nodes()}
        self.rows: list[tuple[str, str, str, int, int, int, int]] = []
        self.numbers: dict[str, int] = {}
        self.paths: dict[str, int] = {"": 0}
        self.details: dict[int, dict[str, Any]] = {}
        self.edges: dict[tuple[int, ...], int] = {}
        self._children: dict[str, list[Node]] = defaultdict(list)
        for node in self._nodes.values():
            is_declared = node.kind in ("endpoint", "job", "entity") and node.file in codebase.files
            self._children[file_id(node.file) if is_declared else node.parent].append(node)
        graph = codebase.packed
        imports = compress(graph.edge_targets, map(EDGE["imports"].__eq__, graph.edge_kinds))
        imported = set(map(graph.id, set(imports)))
        mapped = [path for path, file in codebase.files.items() if file.role != "test"]
        self._tree = folder_tree(codebase.repository.name, mapped, self._nodes, imported)
        self._add_folder(self._tree, -1)
        self._add_the_rest()
        self._add_groups(mapped)
        self._own = [self.numbers.get(id, NONE) for id in graph.numbers]
        """By its number in the graph, each node's number here."""
        self._own_edges = self._add_edges(graph)

    def flows(self) -> dict[str, Any]:
        taken, edges = self._graph.linking.shared(Steps), self._own_edges
        steps = [(earlier, later, edges[edge]) for earlier, later, edge in taken if edges[edge] != NONE]
        return {
            "starts": len(self._own),
            "node": [self._own[node] for node in taken.nodes],
            **_columns(("source", "target", "edge"), steps),
        }

    def relations(self) -> Iterator[dict[str, Any]]:
        domain = find_domain(self._codebase)
        at = {(node.file, node.name): self.numbers[id] for id, node in self._nodes.items() if node.kind == "entity"}
        numbers = {entity.id: at.get((entity.file, entity.name)) for entity in domain.entities}
        for relation in domain.relations:
            source, target = numbers[relation.source], numbers[relation.target]
            if source is not None and target is not None:
                yield {
                    "source": source,
                    "target": target,
                    "kind": relation.kind,
                    "field": relation.field,
                    "path": self._path(relation.file),
                    "line": relation.line,
                    "guessed": relation.inferred,
                }

    def links(self) -> Iterator[dict[str, Any]]:
        """One for each piece of evidence that a service connects to another."""
        for link in summarize(self._graph.linking.shared(service_map_of)).links:
            for file, line in link.evidence:
                yield {
                    "source": self.numbers[f"service:{link.from_}"],
                    "target": self.numbers[f"service:{link.to}"],
                    "kind": f"{link.kind}Link",
                    "path": self._path(file),
                    "line": line,
                    "guessed": link.certainty == "guessed",
                }

    def gaps(self) -> Iterator[tuple[int, str, int, int, str]]:
        for gap in self._graph.gaps():
            if gap.kind in _HIDDEN_EFFECTS and gap.node in self.numbers and self._nodes[gap.node].role != "test":
                called = gap.name if gap.kind == "call" else ""
                yield self.numbers[gap.node], gap.kind, self._path(gap.file), gap.line, called

    def finding(self, finding: Finding) -> dict[str, Any]:
        target = finding.target or ""
        return {
            "rule": finding.rule,
            "severity": finding.severity,
            "source": self.numbers.get(file_id(finding.file), 0),
            "target": self.numbers.get(file_id(target), self.numbers.get(f"package:{target}", -1)),
            "path": self._path(finding.file),
            "line": finding.line,
            "message": [_encodable(translate(finding.message, lang)) for lang in ("en", "zh")],
        }

    def _add(self, id: str, kind: str, name: str, parent: int, path: str = "", line: int = 0, size: int = 0) -> int:
        """An id leaves out its path, which has a column."""
        number = self.numbers[id] = len(self.rows)
        short = _encodable(id.replace(path, "\0", 1) if path else id)
        self.rows.append((short, kind, _encodable(name), parent, self._path(path), line, size))
        return number

    def _add_folder(self, folder: Folder, parent: int) -> None:
        number = self._add(folder.id, folder.kind, folder.name, parent, folder.path)
        for inner in folder.folders:
            self._add_folder(inner, number)
        for path in folder.files:
            self.numbers[f"package:{path.rpartition('/')[0] or '.'}"] = number
            self._add_node(self._nodes[file_id(path)], number)

    def _add_node(self, node: Node, parent: int) -> None:
        is_test_file = node.kind == "file" and node.role == "test"
        size = node.end_line - node.line + 1 if node.end_line else 0
        number = self._add(node.id, "test" if is_test_file else node.kind, node.name, parent, *node[3:5], size)
        if details := {key: value for key in _DETAILS if (value := (node.details or {}).get(key))}:
            self.details[number] = details
        for child in self._children[node.id]:
            is_implicit = child.role == "generated" and self._codebase.files[child.file].role != "generated"
            if is_test_file or is_implicit:
                self._fold(child, number)
            else:
                self._add_node(child, number)

    def _fold(self, node: Node, number: int) -> None:
        self.numbers[node.id] = number
        for child in self._children[node.id]:
            self._fold(child, number)

    def _add_the_rest(self) -> None:
        """Tests, and what stands in no source file."""
        for kinds in (("file",), ("entity", "endpoint", "job", "service", "table", "topic", "library")):
            for node in self._nodes.values():
                if node.kind in kinds and node.id not in self.numbers:
                    self._add_node(node, -1)

    def _add_groups(self, mapped: list[str]) -> None:
        """Services and layers cut across the tree, so they list their `members`."""
        groups: dict[int, set[str]] = defaultdict(set)
        for layer in recover_layers(_without_tests(self._codebase)).layers:
            groups[self._add(f"layer:{layer.name}", "layer", layer.name, -1)] = set(layer.files)
        ownership = Ownership(node for node in self._nodes.values() if node.kind == "service")
        for path in mapped:
            for service in ownership.services_of(path):
                groups[self.numbers[service.id]].add(path)
        for number, paths in groups.items():
            members = [self.numbers[id] for id in covering(self._tree, paths)]
            self.details.setdefault(number, {})["members"] = members

    def _add_edges(self, graph: PackedGraph) -> list[int]:
        """By its number in the graph, each edge's number here. What a module declares of another is left out."""
        own, kinds, numbers = self._own, graph.kinds, [NONE] * len(graph.edge_kinds)
        paths = {file: self._path(graph.paths[file]) for file in sorted(set(graph.edge_files))}
        columns = graph.edge_sources, graph.edge_targets, graph.edge_kinds, graph.edge_files, graph.edge_lines
        module, library = NODE["module"], NODE["library"]
        for edge, (source, target, kind, file, line) in enumerate(zip(*columns, strict=True)):
            if own[source] != NONE != own[target] and (kinds[source] != module or kinds[target] == library):
                row = own[source], own[target], kind, paths[file], line, graph.guessed[edge]
                numbers[edge] = self.edges.setdefault(row, len(self.edges))
        return numbers

    def _path(self, path: str) -> int:
        return self.paths.setdefault(path, len(self.paths))


def _columns(names: tuple[str, ...], rows: Iterable[tuple[Any, ...]]) -> dict[str, Any]:
    return dict(zip(names, list(zip(*rows, strict=True)) or [()] * len(names), strict=True))


def _encodable(text: str) -> str:
    """A file's name can hold half of a surrogate pair, and JSON in UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()
