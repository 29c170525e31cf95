"""`archmate mcp`: the functions as tools, over standard input and output."""

import signal

from archmate.functions.arguments import argument
from archmate.functions.job import Job
from archmate.ui.cli.console import Console


class Arguments:
    repo: str = argument("The folder or git URL to serve", ".", positional=True)
    ref: str | None = argument("A branch, tag or commit", None)


def main(arguments: Arguments, job: Job, console: Console) -> int:
    from archmate.ui.mcp.server import serve

    job = job.confined_to([str(job.repository(arguments.repo, arguments.ref).root)])
    # The transport reads standard input on a thread that an exception cannot end, and the tools store nothing.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    serve(job)
    return 0
