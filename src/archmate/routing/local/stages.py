"""The router's stages, cheapest first. Each compares a request with the examples in more ways than the last."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from archmate.embedding.vectors import Vectors
from archmate.events import Progress, emit
from archmate.phrase import Phrase
from archmate.routing.local.cache import Arrays, remembered, trim_cache
from archmate.routing.local.classifier import Classifier, fit_classifier
from archmate.routing.local.examples import Examples
from archmate.routing.local.spelling import Spelling, index_spelling
from archmate.routing.local.statistics import Statistics

if TYPE_CHECKING:
    from archmate.embedding.encoder import Encoder

_LAYERS = (10, 12)
_LEARNING = Phrase("Learning the routes", "正在学习路由示例")


class Stage(NamedTuple):
    name: str
    shares: tuple[float, ...]
    """Each view's share of the similarity. The views are spelling, the word table, and the encoder's layers."""
    enough: float
    """The probability at which this stage decides."""


SPELLING = Stage("spelling", (1.0,), 0.95)
WORDS = Stage("words", (0.35, 0.65), 0.9)
SENTENCE = Stage("sentence", (0.25, 0.15, 0.4, 0.2), 0.6)
STAGES = (SPELLING, WORDS, SENTENCE)


def views_of(text: str, stage: Stage, encoder: "Encoder") -> Vectors:
    words = encoder.word_mean(text)[None]
    return words if stage is WORDS else np.concatenate([words, encoder.layer_means(text, _LAYERS)])


def compare(spelling: Vectors, texts: Vectors, examples: Vectors) -> Vectors:
    """Similarities by view, text and example, from those of spelling and the whitened vectors of the other views."""
    return np.concatenate([spelling, texts @ examples.transpose(0, 2, 1)])


def learn_spelling(examples: Examples) -> tuple[Spelling, Classifier]:
    def fit() -> Arrays:
        trim_cache()
        index = index_spelling(examples.texts)
        similarities = Spelling(index, len(examples.texts)).matrix(examples.texts)
        return index | fit_classifier(similarities, SPELLING.shares, examples)

    arrays = remembered((SPELLING, examples.identity), fit)
    return Spelling(arrays, len(examples.texts)), Classifier(arrays, examples)


def learn_meaning(
    stage: Stage, examples: Examples, spelling: Spelling, encoder: "Encoder", statistics: Statistics
) -> tuple[Vectors, Classifier]:
    """The examples' vectors, and the classifier over them."""

    def fit() -> Arrays:
        views = []
        for start, group in zip(examples.starts.tolist(), examples.groups, strict=True):
            emit(Progress(_LEARNING, start, len(examples.texts)))
            views.append(_group_views(list(group), stage, encoder))
        vectors = statistics.whitened(np.concatenate(views, axis=1))
        similarities = compare(spelling.matrix(examples.texts), vectors, vectors)
        return {"vectors": vectors} | fit_classifier(similarities, stage.shares, examples)

    arrays = remembered((stage, statistics.fingerprint, examples.identity), fit)
    return arrays["vectors"], Classifier(arrays, examples)


def _group_views(texts: Sequence[str], stage: Stage, encoder: "Encoder") -> Vectors:
    """Kept route by route, so that a change to one route encodes only that route again."""

    def encode() -> Arrays:
        return {"views": np.stack([views_of(text, stage, encoder) for text in texts], axis=1)}

    return remembered((stage.name, _LAYERS, texts), encode)["views"]
