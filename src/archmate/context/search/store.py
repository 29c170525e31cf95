"""A cache of each file's search terms."""

import os
import time
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import chain

from archmate.context.outline import declared_in
from archmate.context.search.passages import Kind, name_of, passages_of, telling_lines
from archmate.context.search.words import TOKEN, stems_of, words_in
from archmate.events import Progress, emit
from archmate.graph.codebase import Codebase
from archmate.phrase import Phrase
from archmate.store.cache_file import CacheFile
from archmate.store.stamps import Stamp, is_settled, stamp_of
from archmate.syntax.nodes import Declarations

NAME, FOLDERS, DECLARED, FIRST_PASSAGE = range(4)
"""The fields of a file. Its passages are numbered on from `FIRST_PASSAGE`."""
_INDEXING = Phrase("Indexing", "正在建立索引")
_PROGRESS_EVERY = 50


class WordStore:
    """One file on disk for each repository."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._file = CacheFile(codebase.repository.root, "words")
        self._changed = False
        self.words: list[str] = []
        self.stems: list[str] = []
        self.files: dict[str, tuple[tuple[Stamp, Kind] | None, bytes]] = {}
        """For each file, triples of 32-bit numbers: a field, a word's place in `words`, and its count there."""
        self._vectors: dict[str, bytes] = {}
        self._load()

    def update(self, kinds: Mapping[str, Kind]) -> None:
        repository, now, stale = self._codebase.repository, time.time_ns(), {}
        for path, kind in kinds.items():
            stamp = _stamp(f"{repository.root}/{path}")
            if path not in self.files or self.files[path][0] != (stamp, kind):
                stale[path] = stamp
        if not stale and len(self.files) == len(kinds):
            return
        declared = self._codebase.declarations(path for path in stale if kinds[path] == "production")
        numbers = {word: number for number, word in enumerate(self.words)}
        for done, (path, stamp) in enumerate(stale.items(), 1):
            text = None if os.path.islink(f"{repository.root}/{path}") else repository.read(path)
            counts = array("i")
            for field, part in enumerate(_fields(path, text, declared.get(path, Declarations())) if text else ()):
                for word, count in Counter(chain.from_iterable(map(words_in, TOKEN.findall(part)))).items():
                    counts.extend((field, numbers.setdefault(word, len(numbers)), count))
            self.files[path] = (stamp, kinds[path]) if is_settled(stamp, now) else None, counts.tobytes()
            if done % _PROGRESS_EVERY == 0:
                emit(Progress(_INDEXING, done, len(stale)))
        self.files = {path: self.files[path] for path in kinds}
        self.words = list(numbers)
        self.stems += stems_of(self.words[len(self.stems) :])
        self._changed = True

    def vectors(self, words: list[str], encode: Callable[[list[str]], Iterable[bytes]]) -> bytes:
        """The words' vectors, one after another. `encode` gets only the words that it has never had."""
        if new := [word for word in words if word not in self._vectors]:
            self._vectors.update(zip(new, encode(new), strict=True))
            self._changed = True
        return b"".join(map(self._vectors.__getitem__, words))

    def save(self) -> None:
        if self._changed:
            self._changed = False
            self._file.save(("\n".join(self.words), "\n".join(self.stems), self.files, self._vectors))

    def _load(self) -> None:
        words, stems, files, vectors = self._file.load() or ("", "", {}, {})
        if words:
            self.words, self.stems = words.split("\n"), stems.split("\n")
            self.files, self._vectors = files, vectors


def _stamp(file: str) -> Stamp:
    try:
        return stamp_of(os.lstat(file))
    except OSError:
        return 0, 0, 0, 0


def _fields(path: str, text: str, declared: Declarations) -> list[str]:
    lines = telling_lines(text)
    return [
        name_of(path).replace("-", "_").replace(".", "_"),
        " ".join(dict.fromkeys(path.split("/")[:-1])).replace("-", "_"),
        " ".join(declaration.name for _, declaration in declared_in(declared)),
        *("\n".join(lines[passage.first - 1 : passage.last]) for passage in passages_of(lines, declared)),
    ]
