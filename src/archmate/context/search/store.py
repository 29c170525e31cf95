"""A cache of each file's search terms."""

import os
import time
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import chain, count

from archmate.context.outline import declared_in
from archmate.context.search.passages import Kind, name_of, passages_of, telling_lines
from archmate.context.search.words import TOKEN, stems_of, words_in
from archmate.graph.codebase import Codebase
from archmate.phrase import Phrase
from archmate.scanning.workers import map_in_forks
from archmate.store.cache_file import CacheFile
from archmate.store.stamps import Stamp, is_settled, stamp_of
from archmate.syntax.nodes import Declarations

NAME, FOLDERS, DECLARED, FIRST_PASSAGE = range(4)
"""The fields of a file. Its passages are numbered on from `FIRST_PASSAGE`."""
_INDEXING = Phrase("Indexing", "正在建立索引")
_FILES_WORTH_A_WORKER = 100
_FILES_AT_ONCE = 4000
_MAX_COUNT = 2**16 - 1


class WordStore:
    """One file on disk for each repository."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._file = CacheFile(codebase.repository.root, "words")
        self._changed = False
        self.words: list[str] = []
        self.stems: list[str] = []
        self.files: dict[str, tuple[tuple[Stamp, Kind] | None, bytes, bytes, bytes]] = {}
        """For each file: how many words each field has, their places in `words`, and their counts (16 bits)."""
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
        trees, paths = self._codebase.trees, list(stale)
        trees.parse(path for path in paths if kinds[path] == "production")
        self._codebase.save()
        numbers = defaultdict(count(len(self.words)).__next__, zip(self.words, count()))
        for start in range(0, len(paths), _FILES_AT_ONCE):
            batch = paths[start : start + _FILES_AT_ONCE]
            counted = map_in_forks(self._count, batch, len(batch) // _FILES_WORTH_A_WORKER, _INDEXING)
            for path in batch:
                sizes, words, counts, problem = counted[path]
                repository.problems |= {path: problem} if problem else {}
                places = array("i", list(map(numbers.__getitem__, words.split()))).tobytes()
                version = (stale[path], kinds[path]) if is_settled(stale[path], now) else None
                self.files[path] = version, sizes, places, counts
        self.files = {path: self.files[path] for path in kinds}
        self.words = list(numbers)
        self.stems += stems_of(self.words[len(self.stems) :])
        self._changed = True

    def _count(self, path: str) -> tuple[bytes, str, bytes, str | None]:
        """As in `files`, but with the words spelt out, and then why the file could not be read."""
        repository, source = self._codebase.repository, self._codebase.files.get(path)
        text = None if os.path.islink(f"{repository.root}/{path}") else repository.read(path)
        declared = self._codebase.trees.outline(path) if source and source.role == "production" else Declarations()
        fields = [
            Counter(chain.from_iterable(map(words_in, TOKEN.findall(part))))
            for part in (_fields(path, text, declared) if text else ())
        ]
        counts = list(chain.from_iterable(field.values() for field in fields))
        if max(counts, default=0) > _MAX_COUNT:
            counts = [min(times, _MAX_COUNT) for times in counts]
        sizes, words = array("i", map(len, fields)).tobytes(), " ".join(chain(*fields))
        return sizes, words, array("H", counts).tobytes(), repository.problems.get(path)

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
