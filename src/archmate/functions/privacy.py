"""`private_paths`, as they apply to the files of the repositories at hand."""

import os
from dataclasses import dataclass
from pathlib import Path

from archmate.config.settings import AuditSettings
from archmate.functions.job import Job
from archmate.repository.address import is_url
from archmate.repository.listing import work_tree_of


@dataclass(frozen=True)
class _Placed(AuditSettings):
    places: tuple[tuple[Path, Path], ...] = ()
    """Each analysed folder, with the top of the project that it is part of."""

    def is_private(self, path: str) -> bool:
        names = {path}
        for folder, top in self.places:
            file = f"{folder}/{path}"
            real = os.path.realpath(file) if os.path.islink(file) else file
            for start in (os.path.join(folder, ""), os.path.join(top, "")):
                names.update(
                    spelling[len(start) :].replace(os.sep, "/")
                    for spelling in (file, real)
                    if spelling.startswith(start)
                )
        return any(map(super().is_private, names))


def audit_in(job: Job, *repos: str | Path) -> AuditSettings:
    """A file stays private when only a part of its project is analysed, and when it is read through a link."""
    audit = job.settings.audit
    if not audit.private_paths:
        return audit
    folders = (repo if isinstance(repo, Path) else _folder(repo, job) for repo in repos if not is_url(str(repo)))
    return _Placed(
        audit.patterns, audit.private_paths, tuple((folder, _top_of(folder, job)) for folder in set(folders))
    )


def _folder(repo: str, job: Job) -> Path:
    return Path(os.path.realpath(os.path.join(job.roots[0] if job.roots else "", os.path.expanduser(repo))))


def _top_of(folder: Path, job: Job) -> Path:
    """Outside git, the served or current folder stands for the project."""
    around = (root for root in job.roots or [Path.cwd()] if folder.is_relative_to(root))
    return work_tree_of(folder) or next(around, folder.parent)
