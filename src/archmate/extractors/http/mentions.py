"""An index of the Java and Kotlin files that import or refer to a name, built without parsing."""

from collections import defaultdict
from collections.abc import Iterable

from archmate.languages.facts import SourceFile


class Mentions:
    def __init__(self, files: Iterable[SourceFile]) -> None:
        self._written = {
            file.path: {*file.references, *[imported.module for imported in file.imports]}
            for file in files
            if file.role != "test" and file.language in ("java", "kotlin")
        }
        self.names: dict[str, list[str]] = defaultdict(list)
        """Each simple name, with the ways in which it is written."""
        for written in set[str]().union(*self._written.values()):
            self.names[written.rpartition(".")[2]].append(written)

    def files(self, names: Iterable[str]) -> list[str]:
        spellings = {written for name in names for written in self.names.get(name, ())}
        return [path for path, own in self._written.items() if not own.isdisjoint(spellings)] if spellings else []
