"""Rebuild the router's shipped statistics: common Chinese n-grams, each view's whitening, each stage's calibration.

    python scripts/build_routing_statistics.py INTENTS [--without SET] [--out FILE]

INTENTS is a folder of `label<TAB>text` files: clinc150.tsv, banking77.tsv and hwu64.tsv.
"""

import argparse
import random
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from routing_episodes import episodes_of, read_labelled

from archmate.embedding.encoder import load_encoder
from archmate.embedding.vectors import unit
from archmate.functions.intents import function_routes
from archmate.routing.local.cache import remembered
from archmate.routing.local.classifier import Classifier, fit_classifier
from archmate.routing.local.examples import Examples
from archmate.routing.local.spelling import Spelling, index_spelling, unspaced_grams
from archmate.routing.local.stages import SENTENCE, STAGES, compare, views_of
from archmate.routing.local.statistics import SHIPPED, Statistics
from archmate.routing.local.text import normalised

OWN_DATA = Path(__file__).parent.parent / "benchmarks" / "routing_data"
TEXTS_PER_INTENT = 50
DIRECTIONS = 64
HIDDEN_UNITS = 16
RARE_SHARE = 0.03
# Some requests are made to look as if they were in another language than the examples: each view then sees less.
FOREIGN_SHARE, FOREIGN_SIMILARITY = 0.08, np.array([0.1, 0.4, 0.75, 0.9], np.float32)[:, None, None]
RIGHT, OTHER, NONE = range(3)


class Views(dict):
    """Each text's views, encoded when first asked for."""

    def __missing__(self, text):
        self[text] = views_of(text, SENTENCE, load_encoder())
        return self[text]

    def of(self, texts):
        return np.stack([self[text] for text in texts], axis=1)

    def preload(self, texts):
        self.update(zip(texts, remembered(texts, lambda: {"all": self.of(texts)})["all"].swapaxes(0, 1), strict=True))


def read_intents(path):
    intents = read_labelled(path)
    intents.pop("oos", None)
    pick = random.Random(0).sample
    return {name: pick(texts, min(len(texts), TEXTS_PER_INTENT)) for name, texts in intents.items()}


def spread_of(intents, views):
    """The centre of a data set, and the covariance of its texts around their intents' centres."""
    groups = [unit(views.of(map(normalised, texts))) for texts in intents.values()]
    offsets = np.concatenate([group - group.mean(axis=1, keepdims=True) for group in groups], axis=1)
    count = offsets.shape[1]
    return np.concatenate(groups, axis=1).mean(axis=1), offsets.transpose(0, 2, 1) @ offsets / count, count


def neighbours_in(intents, views):
    names = np.array([*intents])
    centres = unit(np.array([views.of(map(normalised, texts))[-1].mean(axis=0) for texts in intents.values()]))
    return dict(zip(intents, names[np.argsort(-centres @ centres.T)].tolist(), strict=True))


def discounts_of(sets):
    """The more intents use a Chinese n-gram, the less it tells. A user's few examples cannot show that."""
    used = [set().union(*map(unspaced_grams, texts)) for intents in sets for texts in intents.values()]
    holders = Counter(gram for grams in used for gram in grams)
    common = sorted(gram for gram, count in holders.items() if count > 1)
    shares = np.array([holders[gram] for gram in common]) / sum(map(bool, used))
    discounts = np.log((1 + 2 * RARE_SHARE) / (shares + RARE_SHARE)) / np.log(1 / RARE_SHARE + 2)
    return {"common_grams": np.array(common, str), "discounts": discounts.astype(np.float16)}


def whitening(spreads):
    centres, covariances, counts = zip(*spreads, strict=True)
    weights = np.sqrt(counts)
    variances, axes = np.linalg.eigh(np.average(covariances, axis=0, weights=weights))
    scales = (1 + variances / variances.mean(axis=1, keepdims=True)) ** -0.5
    removed = 1 - scales[:, -DIRECTIONS:] / scales[:, -DIRECTIONS, None]
    directions = axes[:, :, -DIRECTIONS:].transpose(0, 2, 1) * np.sqrt(removed)[:, :, None]
    centre = np.average(centres, axis=0, weights=weights)
    return {"centres": centre.astype(np.float16), "directions": directions.astype(np.float16)}


def observe(episode, views, statistics, generator):
    """For each stage: the evidence on each request of an episode, the true outcomes, and the requests' weights."""
    examples = Examples(episode.routes, episode.off_topic)
    texts = examples.texts + [normalised(request) for request, _ in episode.requests]
    known = len(examples.texts)
    truth = np.array([examples.routes.index(route) if route else -1 for _, route in episode.requests])
    named = np.array([examples.named_in(request) for request, _ in episode.requests])
    outside = truth < 0
    weights = np.where(outside, episode.outside_share / outside.sum(), (1 - episode.outside_share) / (~outside).sum())
    spelling = Spelling(index_spelling(examples.texts, statistics.discounts), known, statistics.discounts).matrix(texts)
    vectors = statistics.whitened(views.of(texts))
    by_view = compare(spelling, vectors, vectors[:, :known])
    if examples.given.min() >= 2:
        by_view[:, known + np.flatnonzero(generator.random(len(truth)) < FOREIGN_SHARE)] *= FOREIGN_SIMILARITY
    for stage in STAGES:
        of_examples, of_requests = np.split(by_view[: len(stage.shares)], [known], axis=1)
        classifier = Classifier(fit_classifier(of_examples, stage.shares_for(examples), examples), examples)
        scores, _, evidence = classifier.score(of_requests, named)
        outcomes = np.where(outside, NONE, np.where(scores.argmax(axis=1) == truth, RIGHT, OTHER))
        yield stage.name, (evidence, outcomes, weights * episode.weight)


def calibration(evidence, outcomes, weights, steps=6000, batch=512, decay=7e-4):
    """A network with one hidden layer, fitted to the outcomes by Adam."""
    generator = np.random.default_rng(0)
    mean, deviation = evidence.mean(axis=0), evidence.std(axis=0) + 0.05
    inputs, targets = (evidence - mean) / deviation, np.eye(3)[outcomes]
    shapes = [(inputs.shape[1], HIDDEN_UNITS), HIDDEN_UNITS, (HIDDEN_UNITS, 3), 3]
    hidden, hidden_bias, out, out_bias = parameters = [generator.normal(0, 0.1, shape) for shape in shapes]
    moments = [(np.zeros(shape), np.zeros(shape)) for shape in shapes]
    for step, rows in enumerate(generator.choice(len(inputs), (steps, batch), p=weights / weights.sum())):
        active = np.tanh(inputs[rows] @ hidden + hidden_bias)
        odds = np.exp(active @ out + out_bias)
        error = (odds / odds.sum(axis=1, keepdims=True) - targets[rows]) / batch
        back = error @ out.T * (1 - active**2)
        gradients = [inputs[rows].T @ back + decay * hidden, back.sum(0), active.T @ error + decay * out, error.sum(0)]
        for parameter, gradient, (first, second) in zip(parameters, gradients, moments, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            parameter -= 0.01 * (1 - step / steps) * first / (np.sqrt(second) + 1e-8)
    scaled = hidden / deviation[:, None]
    return {"hidden": scaled, "hidden_bias": hidden_bias - mean @ scaled, "out": out, "out_bias": out_bias}


def build(folder, without=None):
    paths = [*sorted(folder.glob("*.tsv")), *sorted(OWN_DATA.glob("chinese*.tsv"))]
    sets = {path.stem: read_intents(path) for path in paths if path.stem != without}
    views = Views()
    for intents in sets.values():
        views.preload([normalised(text) for texts in intents.values() for text in texts])
    spreads = {name: spread_of(intents, views) for name, intents in sets.items()}
    spreads["functions"] = spread_of({route.name: route.examples for route in function_routes()}, views)
    discounts = discounts_of(sets.values())
    observed, generator = defaultdict(list), np.random.default_rng(0)
    experts = read_labelled(OWN_DATA / "experts.tsv")
    for name, episodes in episodes_of(sets, experts, partial(neighbours_in, views=views)):
        # Users' routes are never in the whitening, so neither is the set that an episode is drawn from.
        statistics = Statistics(discounts | whitening([spread for other, spread in spreads.items() if other != name]))
        for episode in episodes:
            for stage, observation in observe(episode, views, statistics, generator):
                observed[stage].append(observation)
    arrays = discounts | whitening(spreads.values())
    for stage, observations in observed.items():
        network = calibration(*map(np.concatenate, zip(*observations, strict=True)))
        arrays |= {f"{stage}.{name}": array.astype(np.float32) for name, array in network.items()}
    return arrays


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("intents", type=Path)
    parser.add_argument("--without", help="leave this set out, in order to score the router on it")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    options = parser.parse_args()
    np.savez(options.out, **build(options.intents, options.without))
