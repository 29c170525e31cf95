"""How alike texts are spelt: the cosine of their character n-grams, weighted by rarity. It needs no model."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
"""The characters of scripts that put no space between words."""

_WORD = re.compile(f"[{UNSPACED}]+|(?:[^\\W_{UNSPACED}]|[\u0900-\u0dff])+[+#]*")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
# Most pairs of Chinese characters straddle two words, and related words share a character more often than a pair.
_CHARACTER_WORTH, _PAIR_WORTH = 1.5, 0.45


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


def is_unspaced(text: str) -> bool:
    return _IS_UNSPACED.search(text) is not None


def unspaced_grams(text: str) -> set[str]:
    return {gram for word in words_of(text) if is_unspaced(word) for gram in _word_grams(word)}


def terms_of(text: str) -> set[str]:
    """The words of three letters or more, and the pairs of unspaced characters."""
    words = {word for word in words_of(text) if len(word) > 2 and not is_unspaced(word)}
    return words | {gram for gram in unspaced_grams(text) if len(gram) == 2}


def index_spelling(examples: Sequence[str], discounts: Mapping[str, float]) -> dict[str, NDArray[Any]]:
    """For each n-gram, the examples that hold it and its weight in each."""
    holders: dict[str, list[int]] = {}
    for row, example in enumerate(examples):
        for gram in _grams(example):
            holders.setdefault(gram, []).append(row)
    counts = np.array([len(rows) for rows in holders.values()], np.int32)
    rows = np.array([row for rows in holders.values() for row in rows], np.int32)
    weights = np.repeat(_rarity(counts, len(examples)) * [_worth(gram, discounts) for gram in holders], counts)
    lengths = np.sqrt(np.bincount(rows, weights**2, len(examples)))
    index = {"grams": np.array(list(holders), str), "counts": counts, "rows": rows}
    return index | {"importances": weights[counts.cumsum() - 1], "weights": weights / lengths[rows]}


class Spelling:
    def __init__(self, index: Mapping[str, NDArray[Any]], examples: int, discounts: Mapping[str, float]) -> None:
        self._examples, self._discounts = examples, discounts
        self._numbers = {gram: number for number, gram in enumerate(index["grams"].tolist())}
        self._counts, self._rows, self._weights = index["counts"], index["rows"], index["weights"]
        self._ends = np.cumsum(self._counts)
        self._importances = index["importances"]
        self._unseen_rarity = float(_rarity(np.zeros(1), examples)[0])

    def _similarities(self, text: str) -> NDArray[np.float32]:
        """The text's cosine with each example. N-grams that no example holds lower them all."""
        grams = _grams(text)
        known = np.array([self._numbers[gram] for gram in grams if gram in self._numbers], np.intp)
        importances, counts = self._importances[known], self._counts[known]
        unseen = sum(_worth(gram, self._discounts) ** 2 for gram in grams if gram not in self._numbers)
        length = math.sqrt(importances @ importances + unseen * self._unseen_rarity**2) or 1.0
        entries = (self._ends[known] - counts.cumsum()).repeat(counts)
        entries += np.arange(len(entries))
        products = self._weights[entries] * (importances / length).repeat(counts)
        return np.bincount(self._rows[entries], products, self._examples).astype(np.float32)

    def matrix(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Similarities by text and example, as a stack of one view."""
        return np.array([[self._similarities(text) for text in texts]])


def _worth(gram: str, discounts: Mapping[str, float]) -> float:
    """An n-gram's weight before its rarity among the examples. Only unspaced scripts have ones shorter than three."""
    if len(gram) > 2:
        return 1.0
    return (_CHARACTER_WORTH if len(gram) == 1 else _PAIR_WORTH) * discounts.get(gram, 1.0)


def _rarity(holders: NDArray[Any], examples: int) -> NDArray[np.float64]:
    return np.asarray(np.log((examples + 1) / (holders + 1)) + 1)


def _grams(text: str) -> dict[str, None]:
    """An ordered set, so that sums over it come out the same in every process."""
    words = words_of(text)
    pairs = [f"{first[-4:]}_{second[:4]}" for first, second in pairwise(words)]
    return dict.fromkeys([gram for word in words for gram in _word_grams(word)] + pairs)


@lru_cache(20_000)
def _word_grams(word: str) -> list[str]:
    padded, sizes = (word, (1, 2)) if _IS_UNSPACED.match(word) else (f" {word} ", (3, 4))
    return [padded[start : start + size] for size in sizes for start in range(len(padded) - size + 1)]
