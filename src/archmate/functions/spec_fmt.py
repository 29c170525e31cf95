"""Putting a rules file into the standard layout."""

from dataclasses import dataclass

from archmate.files import read_user_file, write_atomically
from archmate.functions.arguments import argument
from archmate.functions.job import Job
from archmate.spec.formatting import formatted


class Arguments:
    file: str = argument("A rules file", positional=True)
    write: bool = argument("Rewrite the file in place of printing it", False, terminal_only=True)


@dataclass
class Formatted:
    file: str
    text: str
    changed: bool
    written: bool


def run(arguments: Arguments, job: Job) -> Formatted:
    path = job.path(arguments.file)
    before = read_user_file(path)
    after = formatted(before, arguments.file)
    if arguments.write and after != before:
        write_atomically(path.resolve(), after)
    return Formatted(arguments.file, after, after != before, arguments.write)
