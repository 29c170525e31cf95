"""What it would take to split a module out."""

from archmate.analysis.queries.splitting import Split, split
from archmate.functions.arguments import RepoArguments, argument
from archmate.functions.current_facts import current_codebase
from archmate.functions.job import Job
from archmate.phrase import Phrase


class Arguments(RepoArguments):
    target: str = argument(Phrase("A module, a package or a folder", "模块、包或目录"), positional=True)


def run(arguments: Arguments, job: Job) -> Split:
    with current_codebase(arguments, job) as codebase:
        return split(codebase, arguments.target)
