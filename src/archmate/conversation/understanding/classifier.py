"""How likely each kind of question is. `scripts/fit_questions.py` fits the weights to the catalogue's examples."""

import gzip
import json
from collections.abc import Sequence
from functools import cache, lru_cache
from math import exp
from pathlib import Path
from typing import NamedTuple

from archmate.conversation.model import Term
from archmate.conversation.understanding.features import features_of

FITTED = Path(__file__).with_name("fitted.json.gz")
WEIGHT_STEP = 0.02


class Fitted(NamedTuple):
    digest: str
    """Of the examples' features, which shows when it is out of date."""
    kinds: list[str]
    weights: dict[str, str]
    """By feature: a kind's number and its weight in steps, for each kind. As text, since few are ever read."""
    vocabularies: dict[str, list[str]]
    """By kind: what its examples hold besides what the slots take."""


def probabilities(terms: Sequence[Term]) -> dict[str, float]:
    """By kind, the likeliest first."""
    return _probabilities(frozenset(features_of(terms)))


def likelihood(terms: Sequence[Term], *kinds: str) -> float:
    return sum(map(probabilities(terms).__getitem__, kinds))


@cache
def fitted() -> Fitted:
    return Fitted(**json.loads(gzip.decompress(FITTED.read_bytes())))


def scale_of(features: int) -> float:
    """So that a long request is no surer than a short one."""
    return float(features**-0.5)


@lru_cache(256)
def _probabilities(features: frozenset[str]) -> dict[str, float]:
    model = fitted()
    scores = [0] * len(model.kinds)
    for feature in features:
        numbers = map(int, model.weights.get(feature, "").split())
        for kind, steps in zip(numbers, numbers, strict=True):
            scores[kind] += steps
    scale, best = WEIGHT_STEP * scale_of(len(features)), max(scores)
    odds = [exp(scale * (score - best)) for score in scores]
    total = sum(odds)
    return {kind: odd / total for odd, kind in sorted(zip(odds, model.kinds, strict=True), reverse=True)}
