"""Where the files that an earlier state of a repository had are now."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from archmate.errors import RepositoryError
from archmate.repository.fingerprints import Fingerprint, match_fingerprints
from archmate.repository.git import commit_named
from archmate.repository.history import committed_renames, literal, staged_renames, texts_of, was_checked_out
from archmate.repository.listing import prefix_of, work_tree_of
from archmate.repository.objects import is_partial, read_tree
from archmate.repository.renames import file_name, match_renames
from archmate.repository.repository import Repository, UnreadableError

Moves = dict[str, str | None]
"""The new path of each file that is gone, or None if it was deleted."""


def renames_between(earlier: Repository, now: Repository) -> dict[str, str]:
    """The new path of each renamed file, whether or not git has been told."""
    added = [path for path in now.paths if path not in earlier]
    deleted = [path for path in earlier.paths if is_gone(path, now)] if added else []
    if not deleted:
        return {}
    staged = {}
    if earlier.commit and earlier.export and not now.commit:
        staged = _inside(prefix_of(now.root), staged_renames(earlier.export.store, earlier.commit))
    return _match(dict(read_texts(earlier, deleted)), dict(read_texts(now, added)), staged)


def trace_renames(
    now: Repository,
    places: Collection[str],
    packages: Collection[str],
    fingerprints: Mapping[str, str],
    among: list[str],
) -> dict[str, str]:
    """The new paths of the files that were at these paths, in these folders, or in folders that end as `packages` do.

    Where history does not tell, as in a shallow clone, a file is sought `among` today's by its fingerprint. One that
    has none has moved if exactly one other file bears its name.
    """
    moves: Moves = {}
    with suppress(RepositoryError):
        moves = _recorded_moves(now, places, packages)
    lost = {path: written for path, written in fingerprints.items() if path not in moves and is_gone(path, now)}
    if lost:
        taken = {*fingerprints, *moves.values()}
        candidates = read_texts(now, (path for path in among if path not in taken))
        moves |= match_fingerprints({path: Fingerprint.parse(written) for path, written in lost.items()}, candidates)
    namesakes = defaultdict(list)
    for path in now.paths:
        namesakes[file_name(path)].append(path)
    for path in set(places) - moves.keys() - lost.keys():
        if len(found := [new for new in namesakes[file_name(path)] if now.exists(new)]) == 1:
            moves[path] = found[0]
    return {old: new for old, new in moves.items() if new and is_gone(old, now) and not is_gone(new, now)}


def missing_files(now: Repository) -> set[str]:
    """The files that are not there, though git has not been told of their deletion."""
    top = None if now.export else work_tree_of(now.root)
    if top is None:
        return set()
    tracked, prefix = set(now.paths), prefix_of(now.root)
    with suppress(RepositoryError, OSError):
        if not was_checked_out(top):
            tracked |= _inside(prefix, dict.fromkeys(read_tree(top, commit_named("HEAD", top)).files)).keys()
    return {path for path in tracked if not (os.path.lexists(now.root / path) or now.is_absent(path))}


def is_gone(path: str, repository: Repository) -> bool:
    return not (repository.exists(path) or repository.is_absent(path))


def _recorded_moves(now: Repository, places: Collection[str], packages: Collection[str]) -> Moves:
    store = now.export.store if now.export else work_tree_of(now.root)
    if store is None:
        return {}
    head, prefix = now.commit or commit_named("HEAD", store), prefix_of(now.root)
    pathspecs = [literal(prefix + place) for place in places] + [f"{prefix}*{folder}/*" for folder in packages]
    moves = {} if now.commit else _uncommitted_moves(now, store, head, prefix)
    for step in reversed(committed_renames(store, head, pathspecs)):
        moves = {old: new and moves.get(new, new) for old, new in step.items()} | moves
    if is_partial(store):  # it lacks the texts to compare, so what looks deleted may have been renamed
        moves = {old: new for old, new in moves.items() if new}
    return _inside(prefix, moves)


def _inside(prefix: str, moves: Mapping[str, str | None]) -> Moves:
    return {
        old.removeprefix(prefix): new.removeprefix(prefix) if new and new.startswith(prefix) else None
        for old, new in moves.items()
        if old.startswith(prefix)
    }


def _uncommitted_moves(now: Repository, top: Path, head: str, prefix: str) -> Moves:
    committed = read_tree(top, head).files
    deleted: dict[Path, dict[str, str]] = defaultdict(dict)
    for path, blob in committed.items():
        if path.startswith(prefix) and is_gone(path.removeprefix(prefix), now):
            deleted[blob.store][path] = blob.id
    old = {path: text for store, blobs in deleted.items() for path, text in texts_of(store, blobs).items()}
    added = read_texts(now, (path for path in now.paths if old and prefix + path not in committed))
    renames = _match(old, {prefix + path: text for path, text in added}, staged_renames(top, head))
    return {path: renames.get(path) for path in old}


def _match(deleted: dict[str, str], added: dict[str, str], staged: Mapping[str, str | None]) -> dict[str, str]:
    renames = match_renames(deleted, added)
    free = added.keys() - renames.values()
    return {old: new for old, new in staged.items() if old in deleted and new and new in free} | renames


def read_texts(repository: Repository, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each path that can be read, with its text."""
    for path in paths:
        with suppress(UnreadableError, FileNotFoundError):
            yield path, repository.read_strictly(path)
