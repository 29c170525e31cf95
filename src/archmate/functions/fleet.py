"""One rules file over many repositories, or an inventory of them."""

import os
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from archmate.errors import UsageError
from archmate.fleet.comparison import note_changes, read_earlier_run
from archmate.fleet.listing import read_list
from archmate.fleet.records import RepositoryResult
from archmate.fleet.survey import survey
from archmate.functions.arguments import argument
from archmate.functions.effective_rules import named_spec
from archmate.functions.job import Job

_EXIT_CODES = {"passed": 0, "failed": 1, "error": 2}
_MAX_SECONDS = 86_400


class Arguments:
    list: str = argument("A file with a line for each: FOLDER_OR_URL [ref=REF] [team=TEAM]", positional=True)
    spec: str | None = argument("The company's rules; without them the result is an inventory", None)
    since: str | None = argument("The JSON of an earlier run, to show what has changed", None)
    scheduler: str | None = argument("The address of a Dask scheduler to run on", None)
    workers: int | None = argument("How many local processes (default: one for each core)", None)
    timeout: int = argument("The seconds that one repository may take", 300)


class LibraryUse(NamedTuple):
    ecosystem: str
    name: str
    versions: dict[str, list[str]]
    """The repositories on each version. The version is empty where a repository does not state it."""


@dataclass
class Scoreboard:
    spec: str | None
    repos: list[RepositoryResult]
    libraries: list[LibraryUse]
    """Those in the most versions first."""

    @property
    def exit_code(self) -> int:
        return max(_EXIT_CODES[result.status] for result in self.repos)


def run(arguments: Arguments, job: Job) -> Scoreboard:
    workers = (os.cpu_count() or 1) if arguments.workers is None else arguments.workers
    if workers < 1 or not 1 <= arguments.timeout <= _MAX_SECONDS:
        raise UsageError(f"--workers must be at least 1, and --timeout from 1 to {_MAX_SECONDS}.")
    members = read_list(job.path(arguments.list))
    spec = named_spec(arguments.spec, job) if arguments.spec else None
    earlier = read_earlier_run(job.path(arguments.since)) if arguments.since else None
    results = survey(members, spec, job.lang, scheduler=arguments.scheduler, workers=workers, seconds=arguments.timeout)
    if earlier:
        note_changes(results, earlier)
    return Scoreboard(arguments.spec and os.path.basename(arguments.spec), results, _library_uses(results))


def _library_uses(results: list[RepositoryResult]) -> list[LibraryUse]:
    users: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        for ecosystem, name, version in result.libraries:
            users[ecosystem, name][version].append(result.repo)
    uses = [LibraryUse(*library, dict(sorted(versions.items()))) for library, versions in users.items()]
    return sorted(uses, key=lambda use: (-len(use.versions), -sum(map(len, use.versions.values())), use[:2]))
