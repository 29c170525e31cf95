"""Kernel ridge regression over similarities, and the evidence that tells how far to trust its choice."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from archmate.embedding.vectors import Vectors
from archmate.routing.local.examples import WELL_TAUGHT, Examples

_SHARPNESS = 1.0
_RIDGE = 0.1
_NAMED_BONUS = 0.5


class Scored(NamedTuple):
    scores: Vectors
    """For each request, each route's score: near 1 for its own examples and near 0 for the others'."""
    similarities: Vectors
    """Each request's similarity to each example, over all views."""
    evidence: Vectors
    """For each request, the numbers from which its best route's probability is estimated."""


def fit_classifier(by_view: Vectors, shares: Sequence[float], examples: Examples) -> dict[str, NDArray[Any]]:
    """Weights from the examples' similarities to one another, and a profile of how well each route stands apart."""
    similarities = _blend(by_view, np.array(shares, np.float32))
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
    taught = [np.log1p(np.minimum(examples.given, 80)), examples.given == 0, examples.has_proper_noun]
    profiles = np.column_stack([each, *taught, np.tile(whole, (routes, 1))])
    return {"coefficients": weights, "profiles": profiles.astype(np.float32), "shares": np.array(shares, np.float32)}


class Classifier:
    def __init__(self, fit: Mapping[str, NDArray[Any]], examples: Examples) -> None:
        self._weights, self._profiles, self._examples = fit["coefficients"], fit["profiles"], examples
        self._shares = fit["shares"]
        # Beside well-taught routes a subject may be named in passing: "check this Python code".
        bonus = _NAMED_BONUS if examples.given.max() < WELL_TAUGHT else _NAMED_BONUS / 4
        self._bonus = (bonus / np.sqrt(1 + examples.given / 3)).astype(np.float32)

    def score(self, by_view: Vectors, named: Vectors) -> Scored:
        """From similarities by view, request and example, and the routes that each request names."""
        examples, routes = self._examples, len(self._examples.routes)
        similarities = _blend(by_view, self._shares)
        groups = _kernel(similarities) @ self._weights
        scores = groups[:, :routes] + named * self._bonus
        # By measure, request and group. A spare group of zeros stands in where there are no off-topic texts.
        measures = np.zeros((4 + len(by_view), len(scores), routes + 1), np.float32)
        filled = measures[:, :, : len(examples.groups)]
        filled[0] = groups
        filled[1] = np.maximum.reduceat(similarities, examples.starts, axis=1)
        filled[2] = np.add.reduceat(similarities, examples.starts, axis=1) / examples.sizes
        filled[3, :, :routes] = named
        filled[4:] = np.maximum.reduceat(by_view, examples.starts, axis=2)
        rows, best = np.arange(len(scores)), scores.argmax(axis=1)
        of_best = measures[:, rows, best]
        measures[:, rows, best] = 0
        of_rivals, of_off_topic = measures[:, :, :routes].max(axis=2), measures[:3, :, routes]
        evidence = [of_best, of_rivals, of_off_topic, groups.sum(axis=1)[None], self._profiles[best].T]
        return Scored(scores, similarities, np.concatenate(evidence).T)


def _blend(by_view: Vectors, shares: Vectors) -> Vectors:
    return (shares @ by_view.reshape(len(shares), -1)).reshape(by_view.shape[1:])


def _kernel(similarities: Vectors) -> Vectors:
    return np.asarray(np.expm1(_SHARPNESS * similarities) / np.float32(np.expm1(_SHARPNESS)))


def _best_of(values: NDArray[Any], allowed: NDArray[np.bool_]) -> NDArray[Any]:
    return np.asarray(values.max(axis=1, where=allowed, initial=0))
