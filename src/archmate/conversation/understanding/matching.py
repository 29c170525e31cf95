"""Which kind of question a request is: the classifier proposes, and the slots have to account for it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from math import inf
from typing import Any, NamedTuple

from archmate.conversation.model import Term, has
from archmate.conversation.understanding.accounting import strange_among
from archmate.conversation.understanding.classifier import fitted, probabilities
from archmate.conversation.understanding.frame import Frame, Shape
from archmate.conversation.understanding.kinds import Form, Kind, kinds
from archmate.functions.registry import ROUTED

_WHOLE_REPORTS = (*ROUTED, "check")
_ALL_ENDPOINTS = {"kind": "endpoint"}
_FAULTS = ("cue:finding", "cue:check", "cue:risk", "cue:cycle", "cue:advice", "cue:intro", "not")
_WHOLE_ANSWERS = (*_WHOLE_REPORTS, "services", "review")
_WORTH_TRYING = 0.01
_SURE = (0.5, 0.65, 0.75, 0.85, 0.9)
"""By the number of strange words. A request with more is not answered."""
_SURE_OF_A_REPORT, _SURE_IF_ALL_IS_USED = 0.75, 0.3
_WEIGHT_OF_A_RIVAL, _WEIGHT_OF_AN_UNFIT_KIND = 0.5, 0.2
"""A kind that refuses counts in full against the best one. A rival's answer is often just as good."""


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
    is_inferred: bool = False

    @property
    def uses_all(self) -> bool:
        """It is then no request to refuse, since that always has some word that says so."""
        return not self.spare and self.anchors > 1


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
    refusing = 0 if best.uses_all else sum(by_kind[kind.name] for kind in kinds().values() if not kind.forms)
    rivals = sum(match.confidence for others in alike.values() for match in others) - own
    against = refusing + _WEIGHT_OF_A_RIVAL * rivals + _WEIGHT_OF_AN_UNFIT_KIND * (1 - own - refusing - rivals)
    confidence = own / (own + against)
    if (best.function in _WHOLE_ANSWERS or best.is_inferred) and own < _SURE[bool(best.spare)]:
        return None  # these fit any words, so that nothing else fits is no point in their favour
    return best._replace(confidence=round(confidence, 3)) if confidence >= _enough_for(best, terms) else None


def closest_functions(terms: Sequence[Term], chosen: str) -> list[str]:
    """The reports to offer in place of the chosen function."""
    likeliest = (form.function for name in probabilities(terms) for form in kinds()[name].forms)
    searching = [] if chosen in ROUTED else ["explain_code"]
    return list(dict.fromkeys([*searching, *(name for name in likeliest if name in ROUTED and name != chosen)]))[:2]


def _enough_for(match: Match, terms: Sequence[Term]) -> float:
    if match.function in _WHOLE_REPORTS:
        return _SURE_OF_A_REPORT
    if match.uses_all and has(terms, "relation"):
        return _SURE_IF_ALL_IS_USED
    return _SURE[len(match.passed_over)] if len(match.passed_over) < len(_SURE) else inf


def _match(kind: Kind, terms: Sequence[Term], shape: Shape | None, on_offer: Collection[str]) -> Match | None:
    """By the form that leaves the least over, or else the first."""
    found = []
    for form, frame, spare in kind.fillings(terms, shape, on_offer):
        strange = strange_among(frame, spare, fitted().vocabularies[kind.name])
        if strange is not None and _may_pass_over([terms[at] for at in strange], form, frame):
            passed_over = [terms[at].text for at in strange if terms[at].text]
            unused = sum(not has([terms[at]], "depth", "form", "cue:where") for at in spare)
            match = Match(kind.name, form.function, frame.arguments, passed_over, unused, len(frame.taken))
            found.append((len(spare), match._replace(is_inferred=frame.is_inferred)))
    return min(found, key=lambda entry: entry[0])[1] if found else None


def _may_pass_over(strange: list[Term], form: Form, frame: Frame) -> bool:
    """Not where the kind rests on the classifier alone. A report is then left to the router, which has the encoder."""
    if form.function in _WHOLE_REPORTS and has(frame.terms, "cue:where") and not has(frame.terms, *_FAULTS):
        return False
    is_anchored = any(frame.terms[at].category != "form" for at in frame.taken)
    if frame.is_inferred or not is_anchored or form.function in _WHOLE_REPORTS or frame.arguments == _ALL_ENDPOINTS:
        return not strange
    return not form.after or all(term.category == "word" for term in strange)
