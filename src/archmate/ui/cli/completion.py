"""`archmate completion`: a script that the shell loads."""

import argparse
from typing import Literal

from archmate.functions.arguments import argument
from archmate.functions.job import Job
from archmate.ui.cli.commands import COMMANDS
from archmate.ui.cli.console import Console


class Arguments:
    shell: Literal["bash", "zsh", "fish"] = argument("bash, zsh or fish", positional=True)


def main(arguments: Arguments, job: Job, console: Console) -> int:
    import shtab

    whole = argparse.ArgumentParser(prog="archmate")
    whole.add_argument("--version", action="store_true", help="Print the version")
    groups = {"": whole.add_subparsers(dest="command")}
    groups["spec"] = groups[""].add_parser("spec", help="Work with rules files").add_subparsers(dest="action")
    for command in COMMANDS.values():
        group, _, word = command.name.rpartition(" ")
        parser = command.parser()
        for action in parser._actions:
            if action.nargs != 0 and not action.choices:
                action.complete = shtab.FILE  # type: ignore[attr-defined]
        groups[group].add_parser(word, parents=[parser], add_help=False, help=command.summary)
    console.show(shtab.complete(whole, arguments.shell))
    return 0
