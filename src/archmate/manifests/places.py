"""The lines of the build files that declare a library and that state its version."""

import re
from collections.abc import Iterator
from functools import cache
from posixpath import commonprefix

from archmate.manifests import Library, Manifest
from archmate.repository.repository import Repository

_OTHER_BUILD_FILES = ("gradle.properties", ".versions.toml", ".gradle", ".gradle.kts", "pnpm-workspace.yaml")
_LINES_OF_A_DECLARATION = 3
_MAX_INDENT = 80
_GOES_ON = re.compile(r"[\w./]")
_WORD = re.compile(r"[A-Z]?[a-z]{2,}")


class Places:
    def __init__(self, repository: Repository, manifests: list[Manifest]) -> None:
        others = (path for path in repository.paths if path.endswith(_OTHER_BUILD_FILES))
        self._files = sorted({*others, *(manifest.file for manifest in manifests)})
        self._text = cache(lambda path: repository.read(path) or "")
        self._plain_text = cache(lambda path: _plain(self._text(path)))
        self._having = cache(lambda version: [path for path in self._files if version in self._text(path)])

    def declaration(self, file: str, library: Library) -> int:
        """0 if that file only inherits it, or names it through a catalog."""
        text, name = self._plain_text(file), _plain(library.name.rpartition(":")[2])
        at = text.find(name)
        while at >= 0:
            before = text[max(0, at - _MAX_INDENT) : at].rpartition("\n")[2]
            is_start = before.endswith(('"', "'", ">", ":")) or before.lstrip(" \t") in ("", "require ")
            if is_start and not _GOES_ON.match(text, at + len(name)):
                return text.count("\n", 0, at) + 1
            at = text.find(name, at + 1)
        return 0

    def version(self, file: str, library: Library) -> tuple[str, int]:
        """Beside the declaration, or else the line that has the version and most words of the library's name."""
        declared = self.declaration(file, library)
        words = _words(library.name) - {"org", "com"}
        stating = list(self._stating(file, library.version)) if library.version else []
        for path, number, _ in stating:
            if path == file and declared and 0 <= number - declared < _LINES_OF_A_DECLARATION:
                return path, number
        best = max(stating, key=lambda place: len(words & _words(place[2])), default=None)
        return best[:2] if best and words & _words(best[2]) else (file, declared or 1)

    def _stating(self, file: str, version: str) -> Iterator[tuple[str, int, str]]:
        """Each line with the text that names what it is the version of, in the nearest files first."""
        pattern = re.compile(rf"{re.escape(version)}(?<![\w.]{re.escape(version)})(?![\w.-])")
        for path in sorted(self._having(version), key=lambda path: (path != file, -len(commonprefix([path, file])))):
            for found in pattern.finditer(text := self._text(path)):
                start = text.rfind("\n", 0, found.start())
                if text[start : found.start()].strip() == "<version>":
                    start = text.rfind("\n", 0, start)
                yield path, text.count("\n", 0, found.start()) + 1, text[start + 1 : found.start()]


def _plain(text: str) -> str:
    return text.lower().replace("-", ".").replace("_", ".")


def _words(text: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(text)}
