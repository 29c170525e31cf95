"""Kernel ridge regression over similarities, and the evidence that tells how far to trust its choice."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from archmate.embedding.vectors import Vectors
from archmate.routing.local.examples import Examples

_SHARPNESS = 2.0
_RIDGE = 0.05
_NAMED_BONUS = 0.5


class Scored(NamedTuple):
    scores: Vectors
    """For each request, each route's score: near 1 for its own examples and near 0 for the others'."""
    evidence: Vectors
    """For each request, the numbers from which its best route's probability is estimated."""


def fit_classifier(similarities: Vectors, examples: Examples) -> dict[str, NDArray[Any]]:
    """Weights from the examples' similarities to one another, and a profile of how well each route stands apart."""
    count = len(similarities)
    own = examples.labels[:, None] == np.arange(len(examples.groups))
    inverse = np.linalg.inv(_kernel(similarities) + np.float32(_RIDGE) * np.eye(count, dtype=np.float32))
    weights = np.add.reduceat(inverse, examples.starts, axis=1)
    left_out = own - weights / inverse.diagonal()[:, None]  # each example's scores, had it not been learnt
    nearest = np.maximum.reduceat(similarities - np.eye(count, dtype=np.float32), examples.starts, axis=1)
    columns = [left_out[own], _best_of(left_out, ~own), nearest[own], _best_of(nearest, ~own)]
    routes = len(examples.routes)
    each = (np.add.reduceat(np.stack(columns, axis=1), examples.starts) / examples.sizes[:, None])[:routes]
    whole = [*each.mean(axis=0), np.log(min(routes, 100)), routes == 1, len(examples.groups) > routes]
    taught = [np.log1p(np.minimum(examples.given, 80)), examples.given == 0, np.minimum(examples.subject_counts, 2)]
    profiles = np.column_stack([each, *taught, np.tile(whole, (routes, 1))])
    return {"coefficients": weights, "profiles": profiles.astype(np.float32)}


class Classifier:
    def __init__(self, fit: Mapping[str, NDArray[Any]], examples: Examples) -> None:
        self._weights, self._profiles, self._examples = fit["coefficients"], fit["profiles"], examples
        self._bonus = (_NAMED_BONUS / np.sqrt(1 + examples.given / 3)).astype(np.float32)

    def score(self, similarities: Vectors, spelling: Vectors, named: Vectors) -> Scored:
        """Each argument has a row for each request: similarities to the examples, and the routes that it names."""
        examples, routes = self._examples, len(self._examples.routes)
        groups = _kernel(similarities) @ self._weights
        scores = groups[:, :routes] + named * self._bonus
        rows, best = np.arange(len(scores)), scores.argmax(axis=1)
        measures = np.zeros((5, len(scores), len(examples.groups) + 1), np.float32)
        measures[0, :, :-1] = groups
        measures[0, :, :routes] = scores
        measures[1, :, :-1] = np.maximum.reduceat(similarities, examples.starts, axis=1)
        measures[2, :, :-1] = np.add.reduceat(similarities, examples.starts, axis=1) / examples.sizes
        measures[3, :, :-1] = np.maximum.reduceat(spelling, examples.starts, axis=1)
        measures[4, :, :routes] = named
        of_best = measures[:, rows, best]
        measures[:, rows, best] = 0
        of_rivals, of_off_topic = measures[:, :, :routes].max(axis=2), measures[:3, :, routes]
        total = groups.sum(axis=1)[None]
        return Scored(scores, np.concatenate([of_best, of_rivals, of_off_topic, total, self._profiles[best].T]).T)


def _kernel(similarities: Vectors) -> Vectors:
    return np.asarray(np.expm1(_SHARPNESS * similarities) / np.float32(np.expm1(_SHARPNESS)))


def _best_of(values: NDArray[Any], allowed: NDArray[np.bool_]) -> NDArray[Any]:
    return np.asarray(values.max(axis=1, where=allowed, initial=0))
