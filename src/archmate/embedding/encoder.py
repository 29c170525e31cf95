"""Texts as vectors, in some fifty languages. One encoder can be shared among threads."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from archmate.embedding.model import GRAPH_FILE, EncoderUnavailable
from archmate.embedding.store import prepare
from archmate.embedding.vectors import Vectors, unit
from archmate.embedding.vocabulary import END, START, Vocabulary, mapped
from archmate.events import Progress, emit
from archmate.phrase import Phrase

__all__ = ["WIDTH", "Encoder", "EncoderUnavailable", "Vectors", "load_encoder", "unit"]

WIDTH = 384
LAST_LAYER = 12
_MAX_TOKENS = 126
_MAX_STATIC_TOKENS = 1024
_COMMON_PROBABILITY = 1e-3
_ENCODING = Phrase("Encoding text", "正在编码文本")


def load_encoder(folder: Path | None = None) -> "Encoder":
    """The process's encoder, from `folder` or else downloaded on first use. Raises EncoderUnavailable."""
    return _encoder_in(prepare(folder))


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            self._vocabulary = Vocabulary(folder)
            self._words, self._scales = mapped(folder / "words.npy"), mapped(folder / "scales.npy")
        except (OSError, ValueError, EOFError) as error:
            raise self._damaged(error) from None
        self._session: Any = None
        self._loading = Lock()

    def sentence_vectors(self, texts: Sequence[str]) -> Vectors:
        """A unit row for each text, from its first 126 tokens. Milliseconds a text."""
        return _each(texts, lambda text: self.layer_means(text, [LAST_LAYER])[0])

    def static_vectors(self, texts: Sequence[str]) -> Vectors:
        """A unit row for each text, from the word table alone: far cheaper, and blind to word order."""
        return _each(texts, self.word_mean)

    def word_mean(self, text: str) -> Vectors:
        """The mean of the text's word vectors, in which common words count for less."""
        tokens = np.array(self.tokens(text, _MAX_STATIC_TOKENS), np.intp)
        weights = _COMMON_PROBABILITY / (_COMMON_PROBABILITY + np.exp(self._vocabulary.scores[tokens]))
        mean: Vectors = (weights * self._scales[tokens] / max(len(tokens), 1)) @ self._words[tokens].astype(np.float32)
        return mean

    def layer_means(self, text: str, layers: Sequence[int]) -> Vectors:
        """The mean token state after each of the given layers, which count from 1."""
        tokens = np.array([START, *self.tokens(text), END])
        words = self._words[tokens] * self._scales[tokens, None]
        states = self._runtime().run([f"layer{layer}" for layer in layers], {"words": words[None]})
        means: Vectors = np.concatenate(states).mean(axis=1)
        return means

    def tokens(self, text: str, limit: int = _MAX_TOKENS) -> list[int]:
        return self._vocabulary.tokens(text, limit)

    def _runtime(self) -> Any:
        with self._loading:
            if self._session is None:
                onnxruntime = _onnxruntime()
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = 1
                options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # already fused
                try:
                    graph = str(self._folder / GRAPH_FILE)
                    self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
                except Exception as error:  # ONNX Runtime's errors share no base class
                    raise self._damaged(error) from None
            return self._session

    def _damaged(self, error: Exception) -> EncoderUnavailable:
        return EncoderUnavailable(f"The sentence encoder is damaged ({error}). Delete {self._folder} and try again.")


_encoder_in = cache(Encoder)


def _onnxruntime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
    try:
        import onnxruntime
    except ImportError as error:
        advice = "Run `pip install onnxruntime`, or use Python 3.11 to 3.14 if that finds none."
        raise EncoderUnavailable(f"The sentence encoder needs ONNX Runtime ({error}). {advice}") from None
    return onnxruntime


def _each(texts: Sequence[str], encode: Callable[[str], Vectors]) -> Vectors:
    vectors = np.empty((len(texts), WIDTH), np.float32)
    for done, text in enumerate(texts):
        if done % 64 == 63:
            emit(Progress(_ENCODING, done, len(texts)))
        vectors[done] = encode(text)
    return unit(vectors)
