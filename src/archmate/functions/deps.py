"""The dependencies between a repository's files."""

from dataclasses import dataclass
from typing import NamedTuple

from archmate.functions.arguments import RepoArguments
from archmate.functions.job import Job
from archmate.scanning.sources import ScanCoverage

Arguments = RepoArguments


class Dependency(NamedTuple):
    from_: str
    to: str
    line: int
    type_only: bool


@dataclass
class Dependencies:
    edges: list[Dependency]
    coverage: ScanCoverage


def run(arguments: Arguments, job: Job) -> Dependencies:
    codebase = job.codebase(arguments, tests=True)
    return Dependencies(list(map(Dependency._make, codebase.edges)), codebase.coverage)
