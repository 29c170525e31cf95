"""The kinds of question in `kinds.toml`, and which of them accounts for a request."""

import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from archmate.context.search.glossary import translations
from archmate.conversation.model import Term, has
from archmate.conversation.understanding.frame import Frame, Shape
from archmate.conversation.understanding.lexicon import terms_of
from archmate.conversation.understanding.linking import NOUNS, is_incidental, linked
from archmate.conversation.understanding.references import with_references
from archmate.conversation.understanding.slots import filler_of
from archmate.functions.registry import ROUTED

_HARMLESS = frozenset(
    {"cue:contents", "cue:also", "cue:brief", "cue:instead", "cue:defined", "cue:internal", "depth:direct"}
)
_WORDING = frozenset({"form:yes-no"})
"""An example that has it allows it, but does not ask for it."""
_BEFORE_A_CONDITION = (
    "grammar:be",
    "grammar:with",
    "grammar:in",
    "grammar:of",
    "not:not",
    "relation:uses",
    "grammar:wh",
    "form:count",
)
_MAX_PASSED_OVER = 2


@dataclass
class Kind:
    name: str
    function: str
    examples: str
    """One a line. A request has to hold all that one of them holds, apart from what the slots take."""
    slots: list[str] = field(default_factory=list)
    """Filled in this order. `name?` is optional, and `name: a b` takes only those kinds or values."""
    fixed: dict[str, Any] = field(default_factory=dict)
    allows: str = ""
    """Words, besides those of the examples, that do not change the question."""
    after: str = ""
    """What a conversation must hold for it to be on offer."""

    def filled(self, terms: Sequence[Term], shape: Shape | None) -> Frame | None:
        frame = Frame(terms, {}, shape)
        frame.arguments |= {name: value for name, value in self.fixed.items() if name != "kind" or not self._asks}
        for slot in self.slots:
            name, _, kinds = slot.partition(":")
            if not filler_of(name.removesuffix("?"))(frame, kinds.split()) and not name.endswith("?"):
                return None
        frame.arguments = self.fixed | frame.arguments
        return frame

    @cached_property
    def patterns(self) -> list[frozenset[str]]:
        frames = (self.filled(example_terms(example), None) for example in self.examples.strip().splitlines())
        return [frozenset(frame.terms[at].concept for at in frame.rest) - {"reference:"} for frame in frames if frame]

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        allowed = (term for phrase in self.allows.split(", ") for term in with_references(terms_of(phrase)))
        return _HARMLESS.union(*self.patterns, (term.concept for term in allowed))

    @property
    def _asks(self) -> bool:
        return any(slot.startswith("asked") for slot in self.slots)


class Match(NamedTuple):
    kind: Kind
    arguments: dict[str, Any]
    passed_over: list[str]


def best_match(terms: Sequence[Term], shape: Shape | None, on_offer: Collection[str] = ("",)) -> Match | None:
    """Of the kinds that account for all of the request, the one with the most particular example, or else the first."""
    ranked = []
    for number, kind in enumerate(kinds()):
        if kind.after in on_offer and (frame := kind.filled(terms, shape)):
            said = {terms[at].concept for at in frame.rest}
            sizes = [len(pattern) for pattern in kind.patterns if pattern - _WORDING <= said]
            spare = [at for at in frame.rest if terms[at].concept not in kind.vocabulary]
            has_cue = any(sizes) and kind.function not in (*ROUTED, "check") and not kind.after
            if sizes and _may_be_passed_over(frame, spare, has_cue):
                match = Match(kind, frame.arguments, [terms[at].text for at in spare])
                ranked.append((len(spare), -max(sizes), number, match))
    return min(ranked)[-1] if ranked else None


def closest_functions(terms: Sequence[Term], chosen: str) -> list[str]:
    """The reports to offer in place of the chosen function."""
    said = {term.concept for term in terms} - _HARMLESS
    others = [kind for kind in kinds() if kind.function in ROUTED and kind.function != chosen]
    sharing = sorted(others, key=lambda kind: -len(said & kind.vocabulary))
    searching = [] if chosen in ROUTED else ["explain_code"]
    return list(dict.fromkeys([*searching, *(kind.function for kind in sharing)]))[:2]


def example_terms(example: str) -> list[Term]:
    return with_references(linked(terms_of(example), None))


@cache
def kinds() -> list[Kind]:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return [Kind(name, **entry) for name, entry in entries.items()]


def _may_be_passed_over(frame: Frame, spare: list[int], has_cue: bool) -> bool:
    """A stray word in a question that is plain without it, unless it stands where it would narrow the answer."""
    terms = frame.terms
    is_anchored = any(term.category == "name" and at not in frame.rest for at, term in enumerate(terms))
    is_plain = has_cue or (is_anchored and has(terms, "relation", "access", "kind:table", "kind:field", "kind:topic"))

    def is_stray(at: int) -> bool:
        term = terms[at]
        if term.category != "word" and not (is_anchored and is_incidental(term)):
            return False
        if frame.after(at).partition(":")[0] in (*NOUNS, "party") or (translations(term.text) and not is_anchored):
            return False
        is_opening = at == 0 and has(terms[1:2], "grammar")
        return is_opening or (is_plain and frame.before(at) not in _BEFORE_A_CONDITION)

    return len(spare) <= _MAX_PASSED_OVER and all(map(is_stray, spare))
