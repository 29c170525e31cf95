"""The router's stages, cheapest first. Each compares a request with the examples in more ways than the last."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from archmate.embedding.vectors import Vectors
from archmate.events import Progress, emit
from archmate.phrase import Phrase
from archmate.routing.local.cache import Arrays, remembered, trim_cache
from archmate.routing.local.classifier import Classifier, fit_classifier
from archmate.routing.local.encoded import encoded_in_advance
from archmate.routing.local.examples import Examples
from archmate.routing.local.spelling import Spelling, index_spelling
from archmate.routing.local.statistics import Statistics

if TYPE_CHECKING:
    from archmate.embedding.encoder import Encoder

LAYERS = (10, 12)
_LEARNING = Phrase("Learning the routes", "正在学习路由示例")


class Stage(NamedTuple):
    name: str
    shares: tuple[float, ...]
    """Each view's share of the similarity. The views are spelling, the word table, and the encoder's layers."""
    unspaced_shares: tuple[float, ...]
    """The same for Chinese and the like, where a character has a meaning and the encoder knows fewer words."""
    enough: float
    """The probability at which this stage decides."""

    def shares_for(self, examples: Examples) -> list[float]:
        pairs = zip(self.shares, self.unspaced_shares, strict=True)
        return [spaced + (unspaced - spaced) * examples.unspaced_share for spaced, unspaced in pairs]


SPELLING = Stage("spelling", (1.0,), (1.0,), 0.95)
WORDS = Stage("words", (0.35, 0.65), (0.55, 0.45), 0.9)
SENTENCE = Stage("sentence", (0.25, 0.15, 0.4, 0.2), (0.42, 0.18, 0.27, 0.13), 0.6)
STAGES = (SPELLING, WORDS, SENTENCE)


def views_of(text: str, stage: Stage, encoder: "Encoder") -> Vectors:
    words = encoder.word_mean(text)[None]
    return words if stage is WORDS else np.concatenate([words, encoder.layer_means(text, LAYERS)])


def compare(spelling: Vectors, texts: Vectors, examples: Vectors) -> Vectors:
    """Similarities by view, text and example, from those of spelling and the whitened vectors of the other views."""
    return np.concatenate([spelling, texts @ examples.transpose(0, 2, 1)])


def learn_spelling(examples: Examples, statistics: Statistics) -> tuple[Spelling, Classifier]:
    def fit() -> Arrays:
        trim_cache()
        index = index_spelling(examples.texts, statistics.discounts)
        similarities = Spelling(index, len(examples.texts), statistics.discounts).matrix(examples.texts)
        return index | fit_classifier(similarities, SPELLING.shares, examples)

    arrays = remembered((SPELLING, statistics.fingerprint, examples.identity), fit)
    return Spelling(arrays, len(examples.texts), statistics.discounts), Classifier(arrays, examples)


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
        return {"vectors": vectors} | fit_classifier(similarities, stage.shares_for(examples), examples)

    arrays = remembered((stage, statistics.fingerprint, examples.identity), fit)
    return arrays["vectors"], Classifier(arrays, examples)


def _group_views(texts: Sequence[str], stage: Stage, encoder: "Encoder") -> Vectors:
    """Kept route by route, so that a change to one route encodes only that route again."""

    def views(text: str) -> Vectors:
        if stage is SENTENCE and (layers := encoded_in_advance(text)) is not None:
            return np.concatenate([views_of(text, WORDS, encoder), layers])
        return views_of(text, stage, encoder)

    def encode() -> Arrays:
        return {"views": np.stack(list(map(views, texts)), axis=1)}

    return remembered((stage.name, LAYERS, texts), encode)["views"]
