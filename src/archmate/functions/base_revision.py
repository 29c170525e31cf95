"""The code that `--since` compares with."""

from pathlib import Path

from archmate.analysis.comparison import Base
from archmate.errors import RepositoryError
from archmate.functions.effective_rules import codebase_for
from archmate.functions.job import Job
from archmate.repository.export import Export, export_local
from archmate.repository.git import command_line, commit_named, remote_of
from archmate.repository.history import changed_paths, fork_point
from archmate.repository.listing import prefix_of
from archmate.repository.moves import renames_between
from archmate.repository.repository import Repository, git_top, refuse_options
from archmate.repository.twins import share_facts
from archmate.spec import Spec


def base_revision(now: Repository, since: str, spec: Spec | None, job: Job) -> Base:
    """The code at the commit where the current work left `since`."""
    refuse_options(since)
    prefix = prefix_of(now.root)
    export = _export_fork_point(now, since, prefix, job)
    earlier = Repository(export.top / prefix, now.name, export)
    export.require_contents(earlier.root)
    share_facts(earlier, now)
    changed = changed_paths(export.store, export.commit, now.commit) if now.absent else []
    try:
        codebase = codebase_for(earlier, spec) if earlier.paths else None
    except RepositoryError:  # it held no source
        codebase = None
    inside = [path.removeprefix(prefix) for path in changed if path.startswith(prefix)]
    return Base(since, codebase, renames_between(earlier, now), inside)


def _export_fork_point(now: Repository, since: str, prefix: str, job: Job) -> Export:
    if now.export and now.export.url:
        from archmate.repository.clone import clone_fork_point

        return clone_fork_point(now.export, now.export.url, since)
    top = now.export.store if now.export else git_top(now.root, since)
    job.confine_history(top)
    start = fork_point(top, commit_named(since, top), now.commit or commit_named("HEAD", top))
    if start is None:
        raise _too_shallow(top, since)
    if not now.absent:
        return export_local(top, start)
    # What is not checked out now must not look deleted.
    return export_local(top, start, lambda path: path.startswith(prefix) and now.is_absent(path[len(prefix) :]))


def _too_shallow(top: Path, since: str) -> RepositoryError:
    return RepositoryError(
        f"{top} is a shallow clone without the commit where this work left {since!r}, so what is new cannot be told "
        f"from what {since} has changed meanwhile. Fetch the history with: "
        f"{command_line(top, 'fetch', '--unshallow', remote_of(top, since) or 'origin')}"
    )
