"""All that a saved report holds."""

from dataclasses import dataclass
from typing import Any

from archmate.analysis.explorer.dataset import dataset
from archmate.analysis.explorer.likec4 import to_likec4
from archmate.functions.arguments import RepoArguments, argument
from archmate.functions.job import Job
from archmate.functions.registry import FUNCTIONS
from archmate.graph.codebase import Codebase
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
    data = dataset(codebase, revision, sections["findings"][1].findings)
    data["likec4"] = to_likec4(job.codebase(arguments))
    return SavedReport(revision, sections, data, _sources(codebase) if arguments.source else None)


def _sources(codebase: Codebase) -> dict[str, str]:
    """Only code. Settings and deployment files are where passwords stand."""
    return {path: text for path in codebase.files if (text := codebase.repository.read(path)) is not None}
