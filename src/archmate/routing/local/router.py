"""Choosing a route on this machine, with a probability that says when to abstain."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from archmate.embedding.vectors import Vectors
from archmate.errors import ModelError
from archmate.events import Notice, emit
from archmate.phrase import Phrase
from archmate.routing.local.classifier import Classifier
from archmate.routing.local.ecosystems import languages_in
from archmate.routing.local.examples import WELL_TAUGHT, Examples
from archmate.routing.local.spelling import words_of
from archmate.routing.local.stages import SPELLING, STAGES, Stage, compare, learn_meaning, learn_spelling, views_of
from archmate.routing.local.statistics import Statistics, load_statistics
from archmate.routing.local.text import normalised, parts_of, passages
from archmate.routing.route import Candidate, Decision, Neighbour, Route

if TYPE_CHECKING:
    from archmate.embedding.encoder import Encoder

_SHOWN = 3
_ENOUGH_WITHOUT_ENCODER = 0.7
_ENOUGH_WHEN_WELL_TAUGHT = 0.5
_ENOUGH_WITHOUT_EXAMPLES = 0.7
_ENOUGH_WITHOUT_ITS_NAME = 0.9
_ENOUGH_FOR_A_PART = 0.85
_PLAINLY_OFF_TOPIC = 0.9
_NO_CONTENDER = 0.35
_RUNNER_UP_SHARPNESS = 8
_CLOSING_QUESTION_BONUS = 0.15
_RETRY_SECONDS = 600
_NO_ENCODER = Phrase("{} Routing goes on by spelling alone.", "{} 暂时只按字面相似度路由。")


class _Opinion(NamedTuple):
    similarities: Vectors
    scores: Vectors
    right: float
    """The probability that the best route is right."""
    other: float
    """The probability that another route is."""


class LocalRouter:
    """Routes by examples and descriptions. `off_topic` are requests that no route should get. Thread-safe."""

    def __init__(
        self,
        routes: Sequence[Route],
        *,
        off_topic: Sequence[str] = (),
        encoder_folder: Path | None = None,
        statistics: Statistics | None = None,
    ) -> None:
        self._examples = Examples(routes, off_topic)
        self._statistics = statistics or load_statistics()
        self._encoder_folder = encoder_folder
        self._spelling, self._by_spelling = learn_spelling(self._examples, self._statistics)
        self._learnt: dict[Stage, tuple[Encoder, Vectors, Classifier]] = {}
        self._learning = Lock()
        self._retry_at = 0.0
        # Beside well-taught routes and their off-topic examples, a route with few examples claims little. So what
        # the well-taught routes do not want is offered to those routes by themselves.
        sparse = [route for route in routes if len(route.examples) < WELL_TAUGHT]
        described = {
            route.name: languages_in(f"{route.name} {route.description}") for route in sparse if not route.examples
        }
        self._languages = {name: languages for name, languages in described.items() if languages}
        self._sparse_names = {route.name for route in sparse}
        self._second_look = (
            LocalRouter(sparse, encoder_folder=encoder_folder, statistics=statistics)
            if 0 < len(sparse) < len(routes)
            else None
        )

    def decide(self, text: str) -> Decision:
        """The route for a request, or `route=None` with `decided_by="default"` when none is likely enough."""
        last, *others = map(self._decide_by_language, passages(text))
        best = max(others, key=lambda decision: decision.confidence, default=last)
        return last if last.route and last.confidence + _CLOSING_QUESTION_BONUS >= best.confidence else best

    def prepare(self) -> None:
        """Fit every stage now. Otherwise each is fitted when a request first needs it."""
        for stage in STAGES[1:]:
            self._learn(stage)
        if self._second_look:
            self._second_look.prepare()

    def _decide_by_language(self, passage: str) -> Decision:
        """FastAPI implies Python, and a route for some languages gets no request that is only about others."""
        implied = languages_in(passage) if self._languages else set()
        takers = [route for route, own in self._languages.items() if own & implied]
        is_unsaid = len(implied) == len(takers) == 1 and not self._examples.named_in(passage).any()
        decision = self._decide_passage(f"{min(implied)}: {passage}" if is_unsaid else passage)
        if implied and decision.route in self._languages and decision.route not in takers:
            return replace(decision, route=None, decided_by="default", off_topic=not takers)
        return decision

    def _decide_passage(self, passage: str) -> Decision:
        decision = self._decide_among_all(passage)
        if decision.route or not decision.candidates:
            return decision
        decision = self._offered_to_sparse(passage, decision)
        return decision if decision.route else self._by_its_parts(passage, decision)

    def _by_its_parts(self, passage: str, decision: Decision) -> Decision:
        """Small talk around a request draws it to the off-topic examples. The part that asks is still plain alone."""
        closest = decision.candidates[0].route
        if closest in self._sparse_names:
            return decision
        # A later part may speak of an earlier one, as in "I wrote an essay. Summarize it", unless it has a subject.
        parts = [part for at, part in enumerate(parts_of(passage)) if at == 0 or self._examples.is_in_field(part)]
        plain = [
            decision for decision in map(self._decide_among_all, parts) if decision.confidence >= _ENOUGH_FOR_A_PART
        ]
        return plain[0] if {decision.route for decision in plain} == {closest} else decision

    def _offered_to_sparse(self, passage: str, decision: Decision) -> Decision:
        if self._second_look is None:
            return decision
        if (
            sum(candidate.probability for candidate in decision.candidates if candidate.route not in self._sparse_names)
            >= _NO_CONTENDER
        ):
            return decision
        self._second_look._retry_at = max(self._second_look._retry_at, self._retry_at)
        second = self._second_look._decide_among_all(passage)
        return second if second.route or (decision.off_topic and not second.off_topic) else decision

    def _decide_among_all(self, passage: str) -> Decision:
        text = normalised(passage)
        owners = self._examples.owners.get(text)
        if not owners and not words_of(text):
            return Decision(None, 0.0, "default", off_topic=True)
        text = normalised(self._examples.spelt_out(passage))
        spelling, named = self._spelling.matrix([text]), self._examples.named_in(passage)[None]
        opinion = self._opinion(SPELLING, self._by_spelling, spelling, named)
        if owners is not None:
            return self._known_example(owners, opinion)
        try:
            for earlier, stage in pairwise(STAGES):
                # Between a named subject and well-taught routes, only the whole sentence can tell.
                if opinion.right >= earlier.enough and not (self._second_look and named.any()):
                    return self._decision(opinion, sure=True)
                if time.monotonic() < self._retry_at:
                    return self._by_spelling_alone(opinion)
                opinion = self._by_meaning(stage, text, spelling, named)
        except ModelError as error:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            emit(Notice(_NO_ENCODER.fill(str(error))))
            return self._by_spelling_alone(opinion)
        sure = opinion.right >= self._enough_for(int(opinion.scores.argmax()), named)
        return self._decision(opinion, sure=sure, off_topic=1 - opinion.right - opinion.other >= _PLAINLY_OFF_TOPIC)

    def _enough_for(self, route: int, named: Vectors) -> float:
        """The fewer examples a route has, the more is asked of it, and most when the request names another."""
        if named.any() and not named[0, route]:
            return _ENOUGH_WITHOUT_ITS_NAME
        if self._examples.given[route] >= WELL_TAUGHT:
            return _ENOUGH_WHEN_WELL_TAUGHT
        if self._examples.given[route]:
            return STAGES[-1].enough
        unsaid = self._examples.has_proper_noun[route] and not named[0, route]
        return _ENOUGH_WITHOUT_ITS_NAME if unsaid else _ENOUGH_WITHOUT_EXAMPLES

    def _by_spelling_alone(self, opinion: _Opinion) -> Decision:
        """Spelling cannot tell an off-topic request from one in other words, so the closest routes stay on offer."""
        return self._decision(opinion, sure=opinion.right >= _ENOUGH_WITHOUT_ENCODER)

    def _known_example(self, owners: list[int], opinion: _Opinion) -> Decision:
        """An example goes to its route. One that stands under several routes goes to none."""
        share = 1 / len(owners) if owners else 0.0
        scores = opinion.scores.copy()
        scores[owners] = 2 * np.abs(scores).max() + 1
        certain = _Opinion(opinion.similarities, scores, share, 1 - share if owners else 0.0)
        return self._decision(certain, sure=len(owners) == 1, off_topic=not owners)

    def _by_meaning(self, stage: Stage, text: str, spelling: Vectors, named: Vectors) -> _Opinion:
        encoder, vectors, classifier = self._learnt.get(stage) or self._learn(stage)
        request = self._statistics.whitened(views_of(text, stage, encoder)[:, None])
        return self._opinion(stage, classifier, compare(spelling, request, vectors), named)

    def _learn(self, stage: Stage) -> tuple["Encoder", Vectors, Classifier]:
        from archmate.embedding.encoder import load_encoder

        with self._learning:
            if stage not in self._learnt:
                encoder = load_encoder(self._encoder_folder)
                fit = learn_meaning(stage, self._examples, self._spelling, encoder, self._statistics)
                self._learnt[stage] = encoder, *fit
            return self._learnt[stage]

    def _opinion(self, stage: Stage, classifier: Classifier, by_view: Vectors, named: Vectors) -> _Opinion:
        scores, similarities, evidence = classifier.score(by_view, named)
        right, other, _ = self._statistics.outcomes(stage.name, evidence)[0].tolist()
        if named[0, scores.argmax()] and (subjects := float(named.sum())) > 1:  # "Python or Go?"
            right, other = right / subjects, other + right - right / subjects
        return _Opinion(similarities[0], scores[0], right, other)

    def _decision(self, opinion: _Opinion, *, sure: bool, off_topic: bool = False) -> Decision:
        examples = self._examples
        order = np.argsort(-opinion.scores, kind="stable")
        weights = np.exp(_RUNNER_UP_SHARPNESS * (opinion.scores[order[1:]] - opinion.scores[order[0]]).astype(float))
        shares = np.minimum(opinion.other * weights[: _SHOWN - 1] / (weights.sum() or 1), opinion.right)
        candidates = tuple(
            Candidate(examples.routes[number], round(probability, 3))
            for number, probability in zip(order[:_SHOWN].tolist(), [opinion.right, *shares.tolist()], strict=True)
        )
        on_topic = opinion.similarities[: examples.sizes[: len(examples.routes)].sum()]
        nearest = tuple(
            Neighbour(examples.routes[examples.labels[row]], examples.as_written[row], round(float(on_topic[row]), 3))
            for row in np.argsort(-on_topic)[:_SHOWN].tolist()
            if on_topic[row] > 0
        )
        best = candidates[0]
        if sure:
            return Decision(best.route, best.probability, "local", candidates, nearest)
        return Decision(None, best.probability, "default", candidates, nearest, off_topic)
