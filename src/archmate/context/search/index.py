"""A repository's words as arrays, and BM25 over each field of its files."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from archmate.context.search.passages import searched_files
from archmate.context.search.store import DECLARED, FIRST_PASSAGE, WordStore
from archmate.context.search.words import whole
from archmate.graph.codebase import Codebase

Scores = NDArray[np.float64]
_SATURATION = 1.2
_LENGTH_EFFECT = 0.75
_RUNS_AT_ONCE = 50_000


class Matches(NamedTuple):
    """How well one stem is found, from 0 to 1: for each file, and last for each passage."""

    name: Scores
    folders: Scores
    declared: Scores
    text: Scores
    passages: Scores


class Index:
    def __init__(self, codebase: Codebase) -> None:
        self.kinds = searched_files(codebase)
        self.paths = list(self.kinds)
        self.store = WordStore(codebase)
        self.store.update(self.kinds)
        records = [self.store.files[path] for path in self.paths]
        sizes = np.frombuffer(b"".join(record[1] for record in records), np.int32)
        self._word = np.frombuffer(b"".join(record[2] for record in records), np.int32)
        self._count = np.frombuffer(b"".join(record[3] for record in records), np.uint16)
        fields = np.array([len(record[1]) // 4 for record in records], np.intp)
        # A run is the entries of one field of one file. Only `_word` and `_count` have a row for each entry.
        runs = np.flatnonzero(sizes)
        self._run_file = np.repeat(np.arange(len(records)), fields)[runs]
        self._run_field = runs - (np.cumsum(fields) - fields)[self._run_file]
        self._run_size = sizes[runs]
        self._run_start = np.cumsum(self._run_size) - self._run_size
        self._run_length = np.add.reduceat(self._count, self._run_start, dtype=np.uint32).astype(float)
        self._is_passage = self._run_field >= FIRST_PASSAGE
        self.name_lengths, _, self._declared_lengths, self.lengths = self._by_field(self._run_length)

    @cached_property
    def stems(self) -> dict[str, list[int]]:
        """The words behind each stem that the repository has."""
        stems, words = self.store.stems, defaultdict(list)
        for number in np.flatnonzero(self._uses(np.ones(len(self._run_size)))).tolist():
            words[stems[number]].append(number)
        return dict(words)

    @cached_property
    def vocabulary(self) -> list[str]:
        """The plain words that the production code declares or repeats, sorted."""
        is_production = np.array([kind == "production" for kind in self.kinds.values()])[self._run_file]
        used = np.flatnonzero(self._uses(np.where(self._is_passage, 1, 2) * is_production) >= 2).tolist()
        words = map(self.store.words.__getitem__, used)
        return sorted(word for word in words if len(word) > 2 and word.isascii() and word.isalpha())

    def files_with(self, name: str, *, declaring: bool = False) -> list[str]:
        """The files in which a name may stand, or be declared. Its casing is ignored."""
        runs = self._runs_of(self._entries([self._numbers.get(whole(name), -1)]))
        files = self._run_file[runs[self._run_field[runs] == DECLARED] if declaring else runs]
        return [self.paths[number] for number in np.unique(files).tolist()]

    def matches(self, stem: str) -> Matches:
        entries = self._entries(self.stems[stem])
        counts = np.bincount(self._runs_of(entries), self._count[entries], len(self._run_length))
        name, folders, declared, text = self._by_field(counts)
        return Matches(
            np.minimum(name, 1),
            np.minimum(folders, 1),
            _saturated(declared, self._declared_lengths),
            _saturated(text, self.lengths),
            _saturated(counts * self._is_passage, self._run_length * self._is_passage),
        )

    def best_passages(self, scores: Scores) -> Scores:
        """For each file, the highest score among its passages."""
        best = np.zeros(len(self.paths))
        np.maximum.at(best, self._run_file, scores)
        return best

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.store.words)}

    def _uses(self, of_runs: NDArray[np.number]) -> Scores:
        """For each word, the sum over the runs that it is in. A slice at a time, which spares memory."""
        total = np.zeros(len(self.store.words))
        for first in range(0, len(of_runs), _RUNS_AT_ONCE):
            runs = slice(first, first + _RUNS_AT_ONCE)
            weights, start = np.repeat(of_runs[runs], self._run_size[runs]), self._run_start[first]
            total += np.bincount(self._word[start : start + len(weights)], weights, len(total))
        return total

    def _runs_of(self, entries: NDArray[np.intp]) -> NDArray[np.intp]:
        return np.searchsorted(self._run_start, entries, side="right") - 1

    def _entries(self, words: Iterable[int]) -> NDArray[np.intp]:
        return np.concatenate([np.flatnonzero(self._word == word) for word in words])

    def _by_field(self, of_runs: NDArray[np.number]) -> Scores:
        cells = np.minimum(self._run_field, FIRST_PASSAGE) * len(self.paths) + self._run_file
        return (
            np.bincount(cells, of_runs, (FIRST_PASSAGE + 1) * len(self.paths))
            .astype(float)
            .reshape(FIRST_PASSAGE + 1, -1)
        )


def _saturated(counts: NDArray[np.number], lengths: NDArray[np.number]) -> Scores:
    usual = lengths.sum() / max(np.count_nonzero(lengths), 1) or 1
    saturated = counts / (counts + _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths / usual))
    return np.asarray(saturated)
