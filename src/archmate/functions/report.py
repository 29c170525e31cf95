"""All that a saved report holds, and the part of it that the explorer needs."""

from dataclasses import dataclass
from typing import Any

from archmate.analysis.explorer.dataset import dataset, packed, stored_dataset
from archmate.analysis.explorer.likec4 import to_likec4
from archmate.functions.arguments import RepoArguments, argument, build
from archmate.functions.current_facts import current_codebase
from archmate.functions.job import Job
from archmate.functions.project_root import governed_root
from archmate.functions.registry import FUNCTIONS
from archmate.graph.codebase import Codebase
from archmate.repository.address import is_url
from archmate.repository.revision import Revision, revision_of

_SECTIONS = {"introduction": "introduce_system", "review": "review", "findings": "check"}


class Arguments(RepoArguments):
    source: bool = argument("Include the source files, so that each place opens", False)


@dataclass
class SavedReport:
    revision: Revision
    sections: dict[str, tuple[str, Any]]
    """Each one's function and result."""
    dataset: dict[str, Any]
    sources: dict[str, str] | None


def gather(arguments: Arguments, job: Job) -> SavedReport:
    codebase = job.codebase(arguments, tests=True)
    repository, where = codebase.repository, {"repo": arguments.repo, "ref": arguments.ref}
    sections = {section: (name, FUNCTIONS[name].run(where, job)) for section, name in _SECTIONS.items()}
    revision = revision_of(repository)
    data = dataset(codebase, revision, sections["findings"][1])
    data["likec4"] = to_likec4(job.codebase(arguments))
    return SavedReport(revision, sections, data, _sources(codebase) if arguments.source else None)


def served_dataset(repo: str, ref: str | None, job: Job) -> bytes:
    """As gzipped JSON. A clone is taken as it is, which is how the conversation saw it."""
    if is_url(repo):
        return stored_dataset(Codebase(job.repository(repo, ref, refresh=False)))
    where = {"repo": repo, "ref": ref}
    report = FUNCTIONS["check"].run(where, job) if governed_root(repo, job) != repo else None
    job.confine_history(job.repository(repo).root)
    with current_codebase(build(RepoArguments, where), job) as codebase:
        if report:
            return packed(dataset(codebase, revision_of(codebase.repository), report))
        return stored_dataset(codebase)


def _sources(codebase: Codebase) -> dict[str, str]:
    """Only code. Settings and deployment files are where passwords stand."""
    return {path: text for path in codebase.files if (text := codebase.repository.read(path)) is not None}
