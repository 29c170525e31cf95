"""The service and module maps as a LikeC4 model."""

from dataclasses import dataclass

from archmate.analysis.explorer.likec4 import to_likec4
from archmate.functions.arguments import RepoArguments
from archmate.functions.job import Job

Arguments = RepoArguments


@dataclass
class Export:
    likec4: str


def run(arguments: Arguments, job: Job) -> Export:
    return Export(to_likec4(job.codebase(arguments)))
