"""The kinds of question in `catalogue/`."""

import tomllib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from archmate.conversation.model import Term, has
from archmate.conversation.understanding.accounting import left_over
from archmate.conversation.understanding.frame import Frame, Shape
from archmate.conversation.understanding.lexicon import terms_of
from archmate.conversation.understanding.linking import NOUNS
from archmate.conversation.understanding.references import with_references
from archmate.conversation.understanding.slots import filler_of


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
        if self.fixed.get("answer") == "yes-no" and any(
            word.concept == "grammar:wh" and has(terms[at + 1 : at + 3], *NOUNS) for at, word in enumerate(terms)
        ):
            return None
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


@cache
def kinds() -> dict[str, Kind]:
    paths = sorted(Path(__file__).with_name("catalogue").glob("*.toml"))
    entries = (entry for path in paths for entry in tomllib.loads(path.read_text(encoding="utf-8")).items())
    return {
        name: Kind(name, **entry | {"forms": [Form(**form) for form in entry.get("forms", ())]})
        for name, entry in entries
    }
