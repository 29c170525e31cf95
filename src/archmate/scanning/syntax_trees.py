"""Each file in the neutral syntax, parsed on first use and stored for as long as the file is unchanged."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from archmate.languages.facts import SourceFile
from archmate.repository.repository import Repository
from archmate.scanning.workers import extract_all
from archmate.store.table import Table

if TYPE_CHECKING:
    from archmate.syntax.nodes import Declarations


class SyntaxTrees:
    def __init__(self, repository: Repository, files: Mapping[str, SourceFile], problems: dict[str, str]) -> None:
        """`problems` is told of each file that is asked for and could be parsed only in part."""
        self._repository, self._files, self._problems = repository, files, problems
        self._signatures = repository.table("signatures", 0)
        self._outlines, self._trees = repository.table("outlines"), repository.table("trees")
        self._parsed: dict[str, dict[Table, Any]] = {}
        """The entries of the files that were parsed here, which hold even if their stamps are not settled."""

    def parse(self, paths: Iterable[str]) -> None:
        """Parse those that have changed, in parallel."""
        self._parse([path for path in paths if not self._stored(self._signatures, path)])

    def refresh(self) -> None:
        """Parse again those that have changed since they were last parsed."""
        self.parse(filter(self.was_parsed, self._files))

    def was_parsed(self, path: str) -> bool:
        """In this state or in another."""
        return path in self._parsed or self._signatures.get(path) is not None

    def outline(self, path: str) -> "Declarations":
        """The declarations without their bodies, as a new copy."""
        return self._decode(self._outlines, path)

    def tree(self, path: str) -> "Declarations":
        """The declarations with their bodies, as a new copy."""
        return self._decode(self._trees, path)

    def signature(self, path: str) -> int:
        """A digest of the outline and imports, which moved lines and edited bodies leave as it is."""
        return int(self._get(self._signatures, path)[0])

    def names(self, path: str) -> list[str]:
        """Where a package is one scope: those declared at the top level, and those of the types given methods."""
        return list(self._get(self._signatures, path)[1])

    def known_signature(self, path: str) -> int | None:
        """The signature, if it needs no parsing."""
        entry = self._stored(self._signatures, path)
        return int(entry[1][0]) if entry else None

    def save(self) -> None:
        for table in (self._trees, self._outlines, self._signatures):
            table.save()

    def _decode(self, table: Table, path: str) -> "Declarations":
        from archmate.syntax.encoding import decode

        declared = decode(self._get(table, path))
        if declared.problem:
            self._problems.setdefault(path, declared.problem)
        return declared

    def _get(self, table: Table, path: str) -> Any:
        if not self._stored(table, path):
            self._parse([path])
        return self._stored(table, path)[1]

    def _stored(self, table: Table, path: str) -> Any:
        if path in self._parsed:
            return self._parsed[path][table]
        entry = table.get(path)
        return entry if entry and entry[0] and entry[0] == self._files[path].stamp else None

    def _parse(self, paths: list[str]) -> None:
        sizes = {path: (self._files[path].stamp or (0,))[0] for path in paths}
        for path, parsed in extract_all(self._repository, "syntax", sizes).items() if sizes else ():
            file = self._files[path]
            digest, outline, tree, names = (0, parsed, parsed, ()) if isinstance(parsed, str) else parsed
            signature = hash((digest, file.import_digest)), names
            found = {self._signatures: signature, self._outlines: outline, self._trees: tree}
            self._parsed[path] = {table: (file.stamp, value) for table, value in found.items()}
            if not self._repository.twin or self._repository.unchanged.get(path):
                for table, entry in self._parsed[path].items():
                    table.put(path, entry)
