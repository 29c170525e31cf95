"""Routes as the labelled texts that the router learns from."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from archmate.errors import UsageError
from archmate.routing.local.spelling import is_unspaced, terms_of, words_of
from archmate.routing.local.subjects import mention_pattern, proper_nouns, short_names, spoken, subjects_of, topic_of
from archmate.routing.local.text import normalised
from archmate.routing.route import Route

MAX_TEXTS = 12_000
WELL_TAUGHT = 20
"""A route with this many examples is known by them alone, and not by its name."""
_FEW = 3
_FIELD_ROUTES, _FIELD_ODDS = 3, 2.5


class Examples:
    """Texts grouped by route, in the routes' order. Off-topic texts, if any, make one more group at the end."""

    def __init__(self, routes: Sequence[Route], off_topic: Sequence[str] = ()) -> None:
        _check(routes)
        self.routes = [route.name for route in routes]
        subjects = _own_subjects(routes)
        self.groups = [_texts_of(route, own) for route, own in zip(routes, subjects, strict=True)]
        self.owners: dict[str, list[int]] = {}
        """The routes that have a text. An off-topic text has none."""
        for number, group in enumerate(self.groups):
            for text in group:
                self.owners.setdefault(text, []).append(number)
        if refused := {text: shown for text, shown in _distinct(off_topic).items() if text not in self.owners}:
            self.groups.append(refused)
            self.owners |= {text: [] for text in refused}
        self.texts = [text for group in self.groups for text in group]
        if len(self.texts) > MAX_TEXTS:
            raise UsageError(f"The routes have {len(self.texts):,} examples, and the limit is {MAX_TEXTS:,}.")
        self.unspaced_share = sum(map(is_unspaced, self.texts)) / len(self.texts)
        self.as_written = [shown for group in self.groups for shown in group.values()]
        self.sizes = np.array([len(group) for group in self.groups])
        self.starts = self.sizes.cumsum() - self.sizes
        self.labels = np.arange(len(self.groups)).repeat(self.sizes)
        self.given = np.array([len(route.examples) for route in routes])
        self.has_proper_noun = np.array([_is_known_by_name(r) and bool(proper_nouns(r.description)) for r in routes])
        self._mentions = [(number, mention_pattern(own)) for number, own in enumerate(subjects) if own]
        self._short_forms = [
            (mention_pattern([short]), full)
            for own in subjects
            for short in short_names(own)
            for full in own
            if full.lower() == f"{short.lower()}lang"
        ]

    def spelt_out(self, request: str) -> str:
        """The request with Golang for Go, where that is how a route puts it."""
        for mention, full in self._short_forms:
            request = mention.sub(full, request)
        return request

    @property
    def identity(self) -> object:
        """All that a fit depends on."""
        return self.texts, self.sizes.tolist(), self.given.tolist(), self.has_proper_noun.tolist()

    def named_in(self, request: str) -> NDArray[np.float32]:
        """1 for each route whose subject the request names."""
        named = np.zeros(len(self.routes), np.float32)
        for number, mention in self._mentions:
            named[number] = mention.search(request) is not None
        return named

    def is_in_field(self, request: str) -> bool:
        """Whether it has a word that several routes use far more than the off-topic texts do, such as "API"."""
        return not self._field_terms.isdisjoint(terms_of(normalised(request)))

    @cached_property
    def _field_terms(self) -> set[str]:
        counts = [Counter(term for text in group for term in terms_of(text)) for group in self.groups]
        routes = len(self.routes)
        inside, outside = (sum(some, Counter[str]()) for some in (counts[:routes], counts[routes:]))
        odds = _FIELD_ODDS * self.sizes[:routes].sum() / max(self.sizes[routes:].sum(), 1)
        shared = Counter(term for count in counts[:routes] for term in count)
        typical = {term for term, count in inside.items() if count >= odds * (outside[term] + 0.5)}
        return {term for term in typical if shared[term] >= _FIELD_ROUTES}


def _check(routes: Sequence[Route]) -> None:
    if not routes:
        raise UsageError("There are no routes to choose among.")
    name, count = Counter(route.name for route in routes).most_common(1)[0]
    if count > 1:
        raise UsageError(f"Two routes are named {name!r}.")
    for route in routes:
        if isinstance(route.examples, str):
            raise UsageError(f"The examples of route {route.name!r} must be a list of texts, not one text.")
        if not any(words_of(text) for text in (route.description, *route.examples)):
            raise UsageError(f"Route {route.name!r} needs a description or examples, in words.")


def _own_subjects(routes: Sequence[Route]) -> list[list[str]]:
    """Each route's subjects, without those that another route has too."""
    subjects = [subjects_of(route.name, route.description) if _is_known_by_name(route) else [] for route in routes]
    holders = Counter(subject.lower() for own in subjects for subject in own)
    return [
        [subject for subject in own if holders[subject.lower()] == 1 or subject.lower() == route.name.lower()]
        for route, own in zip(routes, subjects, strict=True)
    ]


def _is_known_by_name(route: Route) -> bool:
    return len(route.examples) < (WELL_TAUGHT if route.description else _FEW)


def _texts_of(route: Route, subjects: list[str]) -> dict[str, str]:
    telling = [subject for subject in subjects if subject not in short_names(subjects)]
    if len(route.examples) < WELL_TAUGHT and len(route.name) > 2:
        telling.append(spoken(route.name))
    return _distinct([*route.examples, topic_of(route.description), *telling]) or _distinct([route.description])


def _distinct(texts: Sequence[str]) -> dict[str, str]:
    """Each normalised text, and how it was written."""
    return {plain: text for text in texts if (plain := normalised(text))}
