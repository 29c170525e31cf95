"""Which files of a package declare each name, in a language where a package is one scope.

What looks up one name has then read only that name, so a new declaration does not redo all who use the package.
"""

import zlib
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from archmate.languages.facts import SourceFile
from archmate.languages.registry import LANGUAGES

if TYPE_CHECKING:
    from archmate.scanning.syntax_trees import SyntaxTrees

ANY_NAME = ""
"""Every file counts as declaring it."""
ABSENCES = range(2**32)
"""The tokens that say that a name is declared nowhere in a package. Such a token is current unless it is declared."""


class PackageNames:
    def __init__(self, packages: Mapping[str, list[SourceFile]], trees: "SyntaxTrees") -> None:
        self._packages, self._trees = packages, trees
        self._declaring: dict[str, dict[str, list[SourceFile]]] = {}

    def declaring(self, package: str, name: str) -> tuple[list[SourceFile], list[int]]:
        """The files with a top-level declaration of that name, or with methods of such a type, and the tokens read."""
        if files := self._index(package).get(name):
            return files, [_presence(package, name, files)]
        return [], [_absence(package, name), _is_indexed(package)]

    def current(self) -> tuple[list[int], set[int]]:
        """The tokens that hold, and the absences that do not. A package that was never parsed has been read by none."""
        packages = [package for package in self._packages if any(map(self._trees.was_parsed, self._paths(package)))]
        self._trees.parse(path for package in packages for path in self._paths(package))
        names = [(package, *entry) for package in packages for entry in self._index(package).items()]
        holding = [*map(_is_indexed, packages), *(_presence(*entry) for entry in names)]
        return holding, {_absence(package, name) for package, name, _ in names}

    def _paths(self, package: str) -> Iterable[str]:
        return (file.path for file in self._packages.get(package, ()) if LANGUAGES[file.language].imports_folders)

    def _index(self, package: str) -> dict[str, list[SourceFile]]:
        if package not in self._declaring:
            index: dict[str, list[SourceFile]] = {}
            for file in self._packages.get(package, ()):
                if LANGUAGES[file.language].imports_folders:
                    for name in {ANY_NAME, *file.declared, *self._trees.names(file.path)}:
                        index.setdefault(name, []).append(file)
            self._declaring[package] = index
        return self._declaring[package]


def _absence(package: str, name: str) -> int:
    return zlib.crc32(f"{package} {name}".encode(errors="replace"))


def _presence(package: str, name: str, files: list[SourceFile]) -> int:
    return hash((_absence(package, name), *[_absence(file.path, file.role) for file in files], 1))


def _is_indexed(package: str) -> int:
    return hash((_absence(package, ""), 0))
