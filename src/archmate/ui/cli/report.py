"""`archmate report`."""

from archmate.functions import report
from archmate.functions.arguments import argument
from archmate.functions.job import Job
from archmate.functions.output import Output, force_argument
from archmate.phrase import Phrase, translate
from archmate.ui.cli.console import Console


class Arguments(report.Arguments):
    output: str = argument("The HTML file to write", short="o")
    force: bool = force_argument()


def main(arguments: Arguments, job: Job, console: Console) -> int:
    from archmate.ui.explorer.report_page import report_page

    output = Output(arguments.output, arguments.force, job)
    output.save(report_page(report.gather(arguments, job), console.lang))
    console.show(translate(Phrase("Saved {}.", "已保存 {}。").fill(arguments.output), console.lang))
    return 0
