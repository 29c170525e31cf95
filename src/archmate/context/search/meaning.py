"""Query expansion: the repository's words that are semantically nearest to a word of any language."""

import numpy as np

from archmate.context.search.index import Index
from archmate.embedding.encoder import WIDTH, Encoder, unit

_NEIGHBOURS = 5
_MIN_COSINE, _SURE_COSINE = 0.22, 0.45
_STEPS = 127


class Meaning:
    def __init__(self, index: Index, encoder: Encoder) -> None:
        self._encoder, self._words = encoder, index.vocabulary
        stored = np.frombuffer(index.store.vectors(self._words, self._encoded), np.int8)
        vectors = unit(stored.reshape(-1, WIDTH).astype(np.float32))
        self._centre = vectors.sum(axis=0) / max(len(vectors), 1)
        self._vectors = unit(vectors - self._centre)

    def nearest(self, word: str) -> list[tuple[str, float]]:
        """Each with a likeness of up to 1."""
        cosines = (self._vectors @ unit(unit(self._encoder.word_mean(word)) - self._centre)).round(3)
        best = np.argsort(-cosines, kind="stable")[:_NEIGHBOURS].tolist()
        return [
            (self._words[at], min(float(cosines[at]) / _SURE_COSINE, 1) ** 2)
            for at in best
            if cosines[at] >= _MIN_COSINE
        ]

    def is_word(self, text: str) -> bool:
        """Whether the encoder has one token for this text."""
        if text.isascii():
            return len(self._encoder.tokens(text)) == len(self._encoder.tokens("a"))
        # The character in front takes the mark that starts a word.
        return len(self._encoder.tokens(f"之{text}")) == len(self._encoder.tokens("之")) + 1

    def _encoded(self, words: list[str]) -> list[bytes]:
        vectors = self._encoder.static_vectors(words)
        scaled = vectors * _STEPS / (np.abs(vectors).max(axis=1, keepdims=True) + 1e-9)
        return [row.tobytes() for row in np.rint(scaled).astype(np.int8)]
