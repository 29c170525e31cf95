"""Resolving the imports of every file, or of the changed ones alone where that gives the same result."""

import marshal
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import chain, islice
from typing import Any

from archmate.languages.facts import Edge, SourceFile, Use, rows_as
from archmate.languages.registry import Resolver
from archmate.repository.watched import WatchedRepository
from archmate.scanning.memo import Memo, Resolved

_FILES_WORTH_A_WORKER = 2000


class Resolutions:
    def __init__(self, files: Mapping[str, SourceFile], resolver: Callable[[SourceFile], Resolver], memo: Memo) -> None:
        self._resolver = resolver
        known = memo.resolved
        if known.keys() == files.keys():
            changed = [file for path, file in files.items() if not file.stamp or file.stamp != known[path][0]]
            if any(self._outline(file) != known[file.path][1] for file in changed):
                changed = list(files.values())
        else:
            known.clear()
            changed = list(files.values())
        if len(changed) < 2 * _FILES_WORTH_A_WORKER:
            known |= {file.path: self._resolve(file) for file in changed}
        else:
            known |= self._resolve_in_forks(files, memo.repository)
        if changed:
            memo.save()
        self._by_path, self._resolved = known, known.values()

    def targets_of(self, path: str) -> list[str]:
        return [edge[1] for edge in self._by_path[path][2]]

    def libraries_of(self, path: str) -> list[str]:
        return [use[1] for use in marshal.loads(self._by_path[path][3])]

    @cached_property
    def edges(self) -> list[Edge]:
        return rows_as(Edge, chain.from_iterable([resolved[2] for resolved in self._resolved]))

    @cached_property
    def libraries(self) -> list[Use]:
        return rows_as(Use, chain.from_iterable([marshal.loads(resolved[3]) for resolved in self._resolved]))

    @cached_property
    def unresolved(self) -> list[Use]:
        return [Use(*use) for resolved in self._resolved for use in resolved[4]]

    def _resolve_in_forks(self, files: Mapping[str, SourceFile], repository: WatchedRepository) -> dict[str, Resolved]:
        """Each result comes with what its process learnt of the repository on the way."""
        from archmate.scanning.workers import map_in_forks

        learnt: tuple[dict[str, Any], ...] = repository.consulted, repository.problems

        def resolve(path: str) -> tuple[Resolved, list[dict[str, Any]]]:
            sizes = list(map(len, learnt))
            resolved = self._resolve(files[path])
            if sizes == list(map(len, learnt)):
                return resolved, []
            return resolved, [dict(islice(now.items(), size, None)) for now, size in zip(learnt, sizes, strict=True)]

        results = map_in_forks(resolve, list(files), len(files) // _FILES_WORTH_A_WORKER, None)
        for _, news in results.values():
            for known, new in zip(learnt, news, strict=False):
                known.update(entry for entry in new.items() if entry[0] not in known)
        return {path: results[path][0] for path in files}

    def _resolve(self, file: SourceFile) -> Resolved:
        edges, libraries, unresolved = self._resolver(file).resolve(file)
        return file.stamp, self._outline(file), sorted(edges), marshal.dumps(libraries), unresolved

    def _outline(self, file: SourceFile) -> str:
        return repr((file.role, file.package, file.declared, self._resolver(file).outline(file)))
