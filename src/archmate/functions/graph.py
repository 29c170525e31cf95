"""The code graph: its size, or all of it."""

from dataclasses import dataclass

from archmate.extractors.parts import EdgeKind, NodeKind
from archmate.functions.arguments import RepoArguments
from archmate.functions.job import Job
from archmate.graph.code_graph import Graph
from archmate.scanning.coverage import ScanCoverage

Arguments = RepoArguments


@dataclass
class CodeGraph:
    name: str
    graph: Graph
    nodes: dict[NodeKind, int]
    edges: dict[EdgeKind, int]
    gaps: dict[str, int]
    coverage: ScanCoverage


def run(arguments: Arguments, job: Job) -> CodeGraph:
    codebase = job.codebase(arguments, tests=True)
    nodes, edges, gaps = codebase.graph.counts()
    return CodeGraph(codebase.repository.name, codebase.graph, nodes, edges, gaps, codebase.coverage)
