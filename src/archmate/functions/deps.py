"""The dependencies between a repository's files.

function: dependencies
command: deps
summary: List the dependencies between files
chinese: 列出文件依赖
is: narrated
tool: Lists every dependency between two files of the repository, tests included, with its line. It is long: for an
    overview call `layered_style`, and for one import `may_import`.
"""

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
