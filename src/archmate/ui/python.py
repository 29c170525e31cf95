"""`archmate.scan` and `archmate.check`. Both raise `archmate.ArchmateError` when the job cannot be done."""

import os

from archmate.analysis.checking import Only
from archmate.analysis.report import Report
from archmate.functions.job import Job
from archmate.functions.registry import FUNCTIONS
from archmate.graph.codebase import Codebase
from archmate.repository.repository import open_repository
from archmate.ui.render import render

Place = str | os.PathLike[str]


class Verdict(Report):
    """The report of `archmate check`. It is true only if the check passed, so `assert archmate.check()` is a test."""

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return render(FUNCTIONS["check"], self, "text", "en")


def scan(repo: Place = ".", *, ref: str | None = None, tests: bool = True) -> Codebase:
    """The facts of a folder or a git URL: `files`, `edges`, `libraries`, `routes`, `manifests` and `coverage`."""
    return Codebase(open_repository(repo, ref), tests=tests)


def check(
    repo: Place = ".",
    spec: Place | None = None,
    *,
    rules: str | None = None,
    only: Only | None = None,
    ref: str | None = None,
    since: str | None = None,
) -> Verdict:
    """Check against the file `spec`, the text `rules`, or else the repository's own rules or the presets."""
    places = {"repo": os.fspath(repo), "spec": spec and os.fspath(spec)}
    report = FUNCTIONS["check"].run(places | {"rules": rules, "only": only, "ref": ref, "since": since}, Job())
    return Verdict(*report)
