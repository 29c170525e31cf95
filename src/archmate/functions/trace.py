"""What an endpoint or some code reads, writes, publishes and requests."""

from dataclasses import dataclass
from typing import NamedTuple

from archmate.extractors.parts import Gap
from archmate.functions.arguments import RepoArguments, argument
from archmate.functions.current_facts import current_codebase
from archmate.functions.job import Job
from archmate.graph.targets import find_targets
from archmate.graph.trace import Reached, TableUse, trace
from archmate.phrase import Phrase
from archmate.scanning.coverage import ScanCoverage


class Arguments(RepoArguments):
    target: str = argument(
        Phrase(
            'A symbol, a file, a table, or an endpoint such as "PUT /owners/{id}"',
            '符号、文件、表，或形如 "PUT /owners/{id}" 的接口',
        ),
        positional=True,
    )


class Target(NamedTuple):
    id: str
    name: str
    kind: str
    file: str
    line: int


@dataclass
class Traced:
    target: str
    targets: list[Target]
    """All that bear the name. The lists are for all of them together."""
    tables: list[TableUse]
    topics: list[Reached]
    requests: list[Reached]
    entry_points: list[Reached]
    gaps: list[Gap]
    occasional: list[TableUse]
    coverage: ScanCoverage


def run(arguments: Arguments, job: Job) -> Traced:
    with current_codebase(arguments, job) as codebase:
        nodes = find_targets(codebase.packed, arguments.target)
        targets = [Target(node.id, node.qualified, node.kind, node.file, node.line) for node in nodes]
        return Traced(arguments.target, targets, *trace(codebase.packed, nodes), codebase.coverage)
