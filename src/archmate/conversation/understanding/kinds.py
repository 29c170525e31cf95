"""The kinds of question in `catalogue/`, and which of them a request is."""

import tomllib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from archmate.conversation.model import Term, has
from archmate.conversation.understanding.accounting import left_over, strange_among
from archmate.conversation.understanding.classifier import fitted, probabilities
from archmate.conversation.understanding.frame import Frame, Shape
from archmate.conversation.understanding.lexicon import terms_of
from archmate.conversation.understanding.references import with_references
from archmate.conversation.understanding.slots import filler_of
from archmate.functions.registry import ROUTED

_WHOLE_REPORTS = (*ROUTED, "check")
"""A request for one of these with a strange word is left to the router, which has the encoder."""
_WORTH_TRYING = 0.01
_SURE_OF_A_REPORT, _SURE_IF_ALL_IS_USED = 0.75, 0.3
_SURE = (0.5, 0.65, 0.75, 0.85, 0.9)
"""By the number of strange words. A request with more is not answered."""
_WEIGHT_OF_A_RIVAL, _WEIGHT_OF_AN_UNFIT_KIND = 0.5, 0.2
"""A kind that refuses counts in full against the best one. A rival's answer is often just as good."""


@dataclass
class Form:
    """One way to answer a kind of question."""

    function: str
    slots: list[str] = field(default_factory=list)
    """Filled in this order. `name?` is optional, and `name: a b` takes only those kinds or values."""
    fixed: dict[str, Any] = field(default_factory=dict)
    allows: str = ""
    """Constraints, such as a negation or a language, that no slot takes and that do not change the question."""
    after: str = ""
    """What a conversation must hold for it to be on offer."""

    def filled(self, terms: Sequence[Term], shape: Shape | None) -> Frame | None:
        asks = any(slot.startswith("asked") for slot in self.slots)
        frame = Frame(terms, {name: value for name, value in self.fixed.items() if name != "kind" or not asks}, shape)
        for slot in self.slots:
            name, _, kinds = slot.partition(":")
            if not filler_of(name.removesuffix("?"))(frame, kinds.split()) and not name.endswith("?"):
                return None
        frame.arguments = self.fixed | frame.arguments
        return frame

    @cached_property
    def allowed(self) -> frozenset[str]:
        terms = (term for words in self.allows.split(", ") for term in with_references(terms_of(words)))
        return frozenset(term.category if term.category == "number" else term.concept for term in terms)


@dataclass
class Kind:
    name: str
    examples: str
    """One a line. `<type>` stands for the name of a type."""
    forms: list[Form]
    routed: Sequence[str] = ()
    """Functions whose examples for the router are its own too."""
    unless: Sequence[str] = ()
    """Concepts that mark one of those as a question for a query instead."""

    def fillings(
        self, terms: Sequence[Term], shape: Shape | None, on_offer: Collection[str]
    ) -> Iterator[tuple[Form, Frame, list[int]]]:
        """Each form that uses all the request's names and constraints, with what else it leaves over."""
        for form in self.forms:
            frame = form.filled(terms, shape) if form.after in on_offer else None
            if frame and (spare := left_over(frame, form.allowed)) is not None:
                yield form, frame, spare


class Match(NamedTuple):
    kind: str
    function: str
    arguments: dict[str, Any]
    passed_over: list[str]
    spare: int
    """How many terms that mean something no slot took."""
    anchors: int
    """How many they did take."""
    confidence: float = 1.0


def best_match(terms: Sequence[Term], shape: Shape | None, on_offer: Collection[str] = ("",)) -> Match | None:
    """The likeliest answer that accounts for the request, if it is likely enough. Kinds that agree add up."""
    by_kind = probabilities(terms)
    alike = defaultdict(list)
    for name, probability in by_kind.items():
        if probability >= _WORTH_TRYING and (match := _match(kinds()[name], terms, shape, on_offer)):
            alike[match.function, str(sorted(match.arguments.items()))].append(match._replace(confidence=probability))
    if not alike:
        return None
    matches = max(alike.values(), key=lambda matches: sum(match.confidence for match in matches))
    best, own = min(matches, key=lambda match: match.spare), sum(match.confidence for match in matches)
    # A request that no query answers always has some word that says so.
    refusing = (
        sum(by_kind[kind.name] for kind in kinds().values() if not kind.forms) if best.spare or best.anchors < 2 else 0
    )
    rivals = sum(match.confidence for others in alike.values() for match in others) - own
    against = refusing + _WEIGHT_OF_A_RIVAL * rivals + _WEIGHT_OF_AN_UNFIT_KIND * (1 - own - refusing - rivals)
    confidence = own / (own + against)
    is_sure = len(best.passed_over) < len(_SURE) and confidence >= _SURE[len(best.passed_over)]
    is_sure = is_sure or (
        not best.spare and best.anchors >= 2 and has(terms, "relation") and confidence >= _SURE_IF_ALL_IS_USED
    )
    is_sure = is_sure and (best.function not in _WHOLE_REPORTS or confidence >= _SURE_OF_A_REPORT)
    return best._replace(confidence=round(confidence, 3)) if is_sure else None


def closest_functions(terms: Sequence[Term], chosen: str) -> list[str]:
    """The reports to offer in place of the chosen function."""
    likeliest = (form.function for name in probabilities(terms) for form in kinds()[name].forms)
    searching = [] if chosen in ROUTED else ["explain_code"]
    return list(dict.fromkeys([*searching, *(name for name in likeliest if name in ROUTED and name != chosen)]))[:2]


@cache
def kinds() -> dict[str, Kind]:
    paths = sorted(Path(__file__).with_name("catalogue").glob("*.toml"))
    entries = (entry for path in paths for entry in tomllib.loads(path.read_text(encoding="utf-8")).items())
    return {
        name: Kind(name, **entry | {"forms": [Form(**form) for form in entry.get("forms", ())]})
        for name, entry in entries
    }


def _match(kind: Kind, terms: Sequence[Term], shape: Shape | None, on_offer: Collection[str]) -> Match | None:
    """By the form that leaves the least over, or else the first."""
    found = []
    for form, frame, spare in kind.fillings(terms, shape, on_offer):
        strange = strange_among(frame, spare, fitted().vocabularies[kind.name])
        if strange is None or (strange and (frame.is_inferred or not frame.taken or form.function in _WHOLE_REPORTS)):
            continue
        if not (form.after and any(terms[at].category != "word" for at in strange)):
            passed_over = [terms[at].text for at in strange if terms[at].text]
            unused = sum(not has([terms[at]], "depth", "form", "cue:where") for at in spare)
            found.append(
                (len(spare), Match(kind.name, form.function, frame.arguments, passed_over, unused, len(frame.taken)))
            )
    return min(found, key=lambda entry: entry[0])[1] if found else None
