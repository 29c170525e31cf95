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
    """Each view's share of the similarity: the word table, then the encoder's layers. Spelling has the rest."""
    enough: float
    """The probability at which this stage decides."""

    def vectors(self, views: Vectors, statistics: Statistics) -> Vectors:
        """A row for each text, such that a dot product is the views' part of the similarity."""
        scales = np.sqrt(np.array(self.shares, np.float32))[:, None, None]
        return np.concatenate(statistics.whitened(views[: len(self.shares)]) * scales, axis=1)

    def blend(self, spelling: Vectors, products: Vectors) -> Vectors:
        return np.float32(1 - sum(self.shares)) * spelling + products


SPELLING = Stage("spelling", (), 0.95)
WORDS = Stage("words", (0.65,), 0.9)
SENTENCE = Stage("sentence", (0.15, 0.45, 0.15), 0.55)
STAGES = (SPELLING, WORDS, SENTENCE)


def views_of(text: str, stage: Stage, encoder: "Encoder") -> Vectors:
    words = encoder.word_mean(text)[None]
    return words if stage is WORDS else np.concatenate([words, encoder.layer_means(text, _LAYERS)])


def learn_spelling(examples: Examples) -> tuple[Spelling, Classifier]:
    def fit() -> Arrays:
        trim_cache()
        index = index_spelling(examples.texts)
        similarities = Spelling(index, len(examples.texts)).matrix(examples.texts)
        return index | fit_classifier(similarities, examples)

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
        vectors = stage.vectors(np.concatenate(views, axis=1), statistics)
        similarities = stage.blend(spelling.matrix(examples.texts), vectors @ vectors.T)
        return {"vectors": vectors} | fit_classifier(similarities, examples)

    arrays = remembered((stage, statistics.fingerprint, examples.identity), fit)
    return arrays["vectors"], Classifier(arrays, examples)


def _group_views(texts: Sequence[str], stage: Stage, encoder: "Encoder") -> Vectors:
    """Kept route by route, so that a change to one route encodes only that route again."""

    def encode() -> Arrays:
        return {"views": np.stack([views_of(text, stage, encoder) for text in texts], axis=1)}

    return remembered((stage, _LAYERS, texts), encode)["views"]
