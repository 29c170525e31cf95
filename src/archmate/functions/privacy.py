"""`private_paths`, as they apply to the files of the repositories at hand."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from archmate.config.settings import AuditSettings
from archmate.errors import ArchmateError
from archmate.functions.job import Job
from archmate.repository.address import is_url
from archmate.repository.listing import work_tree_of
from archmate.repository.repository import Repository, UnreadableError

_Source = str | Path
_WORD = re.compile(r"\w{3,}")


@dataclass(frozen=True)
class _Placed(AuditSettings):
    places: tuple[tuple[Path, Path], ...] = ()
    """Each analysed folder, with the top of the project that it is part of."""
    repositories: Callable[[], Iterable[Repository]] = tuple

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

    def private_words(self, words: set[str]) -> set[str]:
        doubtful = self._in_private_files.intersection(map(_folded, words))
        for text in self._texts(private=False) if doubtful else ():
            if any(word in text for word in doubtful) and not (doubtful := doubtful.difference(_WORD.findall(text))):
                break
        return {word for word in words if _folded(word) in doubtful}

    @cached_property
    def _in_private_files(self) -> set[str]:
        return {word for text in self._texts(private=True) for word in _WORD.findall(text)}

    def _texts(self, private: bool) -> Iterator[str]:
        for repository in self.repositories():
            for path in repository.paths:
                if self.is_private(path) == private:
                    with suppress(UnreadableError, FileNotFoundError):
                        yield _folded(f"{path} {repository.read_strictly(path)}")


def _folded(text: str) -> str:
    """So that the table `pay_scale` is taken for the name of the class `PayScale`."""
    return text.lower().replace("_", "")


def audit_in(job: Job, *sources: _Source | tuple[str, str | None]) -> AuditSettings:
    """A file stays private when only a part of its project is analysed, and when it is read through a link.

    A source that was read at a ref is given with it.
    """
    audit = job.settings.audit
    if not audit.private_paths:
        return audit
    repos = {source if isinstance(source, tuple) else (source, None) for source in sources}
    folders = (repo if isinstance(repo, Path) else _folder(repo, job) for repo, _ in repos if not is_url(str(repo)))
    places = tuple((folder, _top_of(folder, job)) for folder in set(folders))
    return _Placed(audit.patterns, audit.private_paths, places, lambda: _opened(repos, job))


def _opened(repos: Iterable[tuple[_Source, str | None]], job: Job) -> Iterator[Repository]:
    for repo, ref in repos:
        with suppress(ArchmateError):  # then no result came from it either
            yield Repository(repo, repo.name) if isinstance(repo, Path) else job.repository(repo, ref, refresh=False)


def _folder(repo: str, job: Job) -> Path:
    return Path(os.path.realpath(os.path.join(job.roots[0] if job.roots else "", os.path.expanduser(repo))))


def _top_of(folder: Path, job: Job) -> Path:
    """Outside git, the served or current folder stands for the project."""
    around = (root for root in job.roots or [Path.cwd()] if folder.is_relative_to(root))
    return work_tree_of(folder) or next(around, folder.parent)
