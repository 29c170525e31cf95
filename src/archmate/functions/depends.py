"""Whether one thing depends on another."""

from archmate.analysis.queries.answer import Answer
from archmate.analysis.queries.dependence import depend_on_each_other, depends
from archmate.functions.arguments import RepoArguments, argument
from archmate.functions.current_facts import current_codebase
from archmate.functions.job import Job
from archmate.phrase import Phrase


class Arguments(RepoArguments):
    source: str = argument(Phrase("A service, module, folder, file, symbol or endpoint", "依赖方"), positional=True)
    target: str = argument(Phrase("One of those, or a library, table or topic", "被依赖方"), positional=True)
    direct: bool = argument(Phrase("Count only a direct use", "只看直接依赖"), False)
    mutual: bool = argument(Phrase("Ask whether each depends on the other", "判断是否互相依赖"), False)


def run(arguments: Arguments, job: Job) -> Answer:
    with current_codebase(arguments, job) as codebase:
        ask = depend_on_each_other if arguments.mutual else depends
        return ask(codebase, arguments.source, arguments.target, direct=arguments.direct)
