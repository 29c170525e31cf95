"""Text to token ids.

Compiling a tokenizer over all 250,000 pieces would take most of a start. So the pieces lie in a sorted,
memory-mapped table, and each new word is split by a tokenizer over only the pieces that occur in it.
"""

import re
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tokenizers.models import Unigram

START, END, UNKNOWN = 0, 2, 3
_MAX_PIECE_LENGTH = 16
_CHARACTERS_PER_TOKEN = 12
_WORD = re.compile("[^\\s\0-\x1f\u200b-\u200f\u2581\ufeff\ufffd\ud800-\udfff]+")


def write_vocabulary(tokenizer: dict[str, Any], folder: Path) -> None:
    pieces, scores = zip(*tokenizer["model"]["vocab"], strict=True)
    special = {token["id"] for token in tokenizer["added_tokens"]}
    ids = sorted(set(range(len(pieces))) - special, key=pieces.__getitem__)
    np.save(folder / "pieces.npy", np.array([pieces[token] for token in ids], f"U{_MAX_PIECE_LENGTH}"))
    np.save(folder / "ids.npy", np.array(ids, np.int32))
    np.save(folder / "scores.npy", np.array(scores, np.float32))


def mapped(path: Path) -> NDArray[Any]:
    return np.asarray(np.load(path, mmap_mode="r"))


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self._pieces, self._ids = mapped(folder / "pieces.npy"), mapped(folder / "ids.npy")
        self.scores: NDArray[np.float32] = mapped(folder / "scores.npy")
        """The log probability of each token."""
        self._split = lru_cache(50_000)(self._likeliest_split)

    def tokens(self, text: str, limit: int) -> list[int]:
        """The first `limit` tokens, without start and end marks."""
        tokens: list[int] = []
        for word in _WORD.findall(unicodedata.normalize("NFKC", text[: limit * _CHARACTERS_PER_TOKEN])):
            tokens += self._split("▁" + word)
            if len(tokens) >= limit:
                break
        return tokens[:limit]

    def _likeliest_split(self, word: str) -> list[int]:
        sizes = range(1, min(len(word), _MAX_PIECE_LENGTH) + 1)
        parts = {word[start : start + size] for size in sizes for start in range(len(word) - size + 1)}
        wanted = np.array(sorted(parts), self._pieces.dtype)
        rows = np.minimum(self._pieces.searchsorted(wanted), len(self._pieces) - 1)
        rows = rows[self._pieces[rows] == wanted]
        ids = self._ids[rows]
        pieces = [*zip(self._pieces[rows].tolist(), self.scores[ids].tolist(), strict=True), (" ", 0.0)]
        known = [*ids.tolist(), UNKNOWN]
        return [known[index] for index in Tokenizer(Unigram(pieces, len(ids))).compile().encode(word).ids]
