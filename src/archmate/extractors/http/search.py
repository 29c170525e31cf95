"""Searches through every file, and stored results that hold for as long as their searches find the same.

A result that rests on a search would otherwise have read every file, and any edit would redo it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from archmate.languages.facts import SourceFile
from archmate.languages.registry import LANGUAGES
from archmate.scanning.sources import Sources

if TYPE_CHECKING:
    from archmate.semantics.program import Program

Plain = TypeVar("Plain")
_Query = tuple[str, str, Any]
"""The name of a method that looks at one file, the family of languages or nothing for all, and its argument."""

_MANY_FILES = 30
_ONLY_WORDS = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256)))


class Search:
    """Tests are never searched."""

    def __init__(self, codebase: Sources) -> None:
        self.codebase = codebase
        self._asked: dict[_Query, dict[str, Any]] = {}
        self._texts: dict[str, str] = {}
        self._names: dict[str, set[str]] = {}

    @cached_property
    def program(self) -> "Program":
        from archmate.semantics.program import Program

        return Program(self.codebase)

    @cached_property
    def importers(self) -> dict[str, list[str]]:
        """Of each file. Like the codebase's edges, they are for work that has read everything."""
        importers = defaultdict(list)
        for path in self.codebase.files:
            for target in self.codebase.targets_of(path):
                importers[target].append(path)
        return importers

    def parse_with_imports(self, paths: list[str]) -> None:
        """Before many files are shared among cores, each of which would parse again what they have in common."""
        files, targets_of = self.codebase.files, self.codebase.targets_of
        imported = {target for path in paths for target in targets_of(path)} if len(paths) >= _MANY_FILES else set()
        self.codebase.trees.parse(sorted(files.keys() & imported.union(paths)))

    def derive(self, name: str, compute: Callable[[], Plain], given: object = None, *, lists: bool = True) -> Plain:
        """Like `inputs.derive`, for work that searches, or that depends on the plain data in `given`.

        The searches count for this result alone, so whatever is derived from it must have read everything.
        Unless it `lists` the source files, it finds them only by searches and names, and a new one need not redo it.
        """
        inputs, files = self.codebase.inputs, self.codebase.files

        def searched() -> tuple[Any, ...]:
            inputs.read_listing() if lists else inputs.read_other_files()
            self._asked = {}
            return compute(), given, self._asked.copy(), {path: (file.stamp, file.role) for path, file in files.items()}

        def holds(stored: tuple[Any, ...]) -> bool:
            _, was_given, asked, stamps = stored
            edited = [
                file for path, file in files.items() if not file.stamp or (file.stamp, file.role) != stamps.get(path)
            ]
            return was_given == given and all(
                self._run(query, edited) == {file.path: found[file.path] for file in edited if file.path in found}
                and found.keys() <= files.keys()
                for query, found in asked.items()
            )

        value: Plain = inputs.derive(name, searched, holds)[0]
        return value

    def text(self, path: str) -> str:
        self.codebase.inputs.read_content(path)
        if path not in self._texts:
            self._texts[path] = self.codebase.repository.read(path) or ""
        return self._texts[path]

    def importing(self, libraries: Iterable[str]) -> dict[str, list[str]]:
        """The production files that use these libraries or something under them, each with those that it uses."""
        return self._ask(("_libraries", "", tuple(libraries)))

    def imports_matching(self, pattern: str) -> dict[str, list[str]]:
        """The first group of each match in a production file's imports, written as `module.name`."""
        return self._ask(("_imports", "", pattern))

    def naming(self, family: str, names: Iterable[str], endings: Iterable[str] = ()) -> list[str]:
        """The files that import or refer to one of these names, or to a type's name with such an ending."""
        return list(self._ask(("_has_name", family, (frozenset(names), tuple(endings)))))

    def lines(self, family: str, pattern: str) -> dict[str, list[int]]:
        return self._ask(("_lines", family, pattern))

    def words(self, family: str, words: Iterable[str]) -> dict[str, dict[str, list[int]]]:
        """By file, the lines on which each of these identifiers stands."""
        return self._ask(("_words", family, frozenset(word.encode() for word in words)))

    def _ask(self, query: _Query) -> dict[str, Any]:
        if query not in self._asked:
            self._asked[query] = self._run(query, self.codebase.files.values())
        return self._asked[query]

    def _run(self, query: _Query, files: Iterable[SourceFile]) -> dict[str, Any]:
        look, (_, family, argument) = getattr(self, query[0]), query
        with self.codebase.inputs.untracked():
            return {
                file.path: found
                for file in files
                if file.role != "test" and family in ("", LANGUAGES[file.language].family)
                if (found := look(file, argument))
            }

    def _libraries(self, file: SourceFile, libraries: tuple[str, ...]) -> list[str]:
        """A name that is written in full is a use of its library too, and so is a file such as `next.config.js`."""
        if file.role != "production":
            return []
        names = [*[imported.module for imported in file.imports], *[name for name in file.references if "." in name]]
        if ".config." in file.path:
            names.append(file.path.rpartition("/")[2].partition(".config.")[0])
        near = [name for name in names if name.startswith(libraries)]
        return sorted({library for name in near for library in libraries if is_under(name, library)})

    def _imports(self, file: SourceFile, pattern: str) -> list[str]:
        imports = file.imports if file.role == "production" else ()
        return re.findall(pattern, "\n".join([f"{imported.module}.{imported.name}" for imported in imports]), re.M)

    def _has_name(self, file: SourceFile, wanted: tuple[frozenset[str], tuple[str, ...]]) -> bool:
        if file.path not in self._names:
            written = (*file.references, *[imported.module for imported in file.imports])
            self._names[file.path] = {name.rpartition(".")[2] for name in written}
        own, (names, endings) = self._names[file.path], wanted
        return not own.isdisjoint(names) or bool(endings and [n for n in own if n.endswith(endings) and n[0].isupper()])

    def _lines(self, file: SourceFile, pattern: str) -> list[int]:
        return list(_lines_of(pattern, self.text(file.path)))

    def _words(self, file: SourceFile, words: frozenset[bytes]) -> dict[str, list[int]]:
        text = self.text(file.path)
        present = map(bytes.decode, sorted(words.intersection(text.encode().translate(_ONLY_WORDS).split())))
        return {word: list(_lines_of(rf"{word}\b(?<!\w{word})", text)) for word in present}


def is_under(name: str, library: str) -> bool:
    return name.startswith(library) and name[len(library) : len(library) + 1] in "./"


def _lines_of(pattern: str, text: str) -> Iterator[int]:
    line, last = 1, 0
    for found in re.finditer(pattern, text):
        line += text.count("\n", last, found.start())
        last = found.start()
        yield line
