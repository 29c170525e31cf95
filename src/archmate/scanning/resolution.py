"""Resolving the imports of every file, or of the changed ones alone where that gives the same result."""

import marshal
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import chain

from archmate.languages.facts import Edge, SourceFile, Use, rows_as
from archmate.languages.registry import Resolver
from archmate.scanning.memo import Memo, Resolved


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
        known |= {file.path: self._resolve(file) for file in changed}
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

    def _resolve(self, file: SourceFile) -> Resolved:
        edges, libraries, unresolved = self._resolver(file).resolve(file)
        return file.stamp, self._outline(file), sorted(edges), marshal.dumps(libraries), unresolved

    def _outline(self, file: SourceFile) -> str:
        return repr((file.role, file.package, file.declared, self._resolver(file).outline(file)))
