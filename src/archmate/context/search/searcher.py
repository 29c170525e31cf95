"""Searching one repository."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from archmate.context.search.index import Index
from archmate.context.search.meaning import Meaning
from archmate.context.search.places import Wanted
from archmate.context.search.question import concepts_of, words_present
from archmate.context.search.ranking import Ranking, rarity
from archmate.embedding.encoder import Encoder
from archmate.graph.codebase import Codebase


class SearchResult(NamedTuple):
    scores: dict[str, float]
    """The files that match at all, best first."""
    wanted: Wanted
    absent: tuple[str, ...] = ()
    """The question's words that the repository lacks, if they are most of it."""


class Searcher:
    """Making one brings the stored index up to date. Without an encoder it goes by words and the glossary."""

    def __init__(self, codebase: Codebase, encoder: Encoder | None) -> None:
        self.index = Index(codebase)
        self._meaning = Meaning(self.index, encoder) if encoder else None
        self.index.store.save()
        self._ranking = Ranking(codebase, self.index)

    def search(self, question: str, focus: Mapping[str, float] = {}) -> SearchResult:
        """`focus` weighs the files that the user has open or has changed."""
        concepts = concepts_of(question, self.index, self._meaning)
        present = words_present(question, self.index, self._meaning)
        absent = tuple(word for word, is_there in present.items() if not is_there)
        if not concepts or (absent and len(absent) == len(present)):
            return SearchResult({}, [])
        scores = self._ranking.scores(question, concepts, focus).round(4)
        order = [at for at in np.argsort(-scores, kind="stable").tolist() if np.isfinite(scores[at])]
        wanted = [
            {stem: weight * sure * rarity(self.index.matches(stem).text) for stem, sure in stems.items()}
            for weight, stems in concepts
        ]
        best = {self.index.paths[at]: float(scores[at]) for at in order}
        return SearchResult(best, wanted, absent if 2 * len(absent) > len(present) else ())
