"""Finding the errors in a rules file."""

from dataclasses import dataclass

from archmate.functions.arguments import argument
from archmate.functions.job import Job
from archmate.spec import Problem
from archmate.spec.loading import read_file


class Arguments:
    file: str = argument("A rules file", positional=True)


@dataclass
class SpecCheck:
    file: str
    valid: bool
    problems: list[Problem]
    rules: list[str]

    @property
    def exit_code(self) -> int:
        return 0 if self.valid else 2


def run(arguments: Arguments, job: Job) -> SpecCheck:
    spec = read_file(job.path(arguments.file), job.roots, arguments.file)
    valid = all(problem.severity != "error" for problem in spec.problems)
    return SpecCheck(arguments.file, valid, spec.problems, list(dict.fromkeys(rule.id for rule in spec.rules)))
