"""A request's terms while one kind of question takes what it can use from them."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from archmate.conversation.model import Term
from archmate.conversation.understanding.linking import NOUNS


class Shape(Protocol):
    """What decides the meaning of "service", "module", "package" and "app" in a repository."""

    @property
    def has_services(self) -> bool: ...

    @property
    def has_modules(self) -> bool: ...

    @property
    def has_apps(self) -> bool: ...

    @property
    def has_workspaces(self) -> bool: ...


class Frame:
    def __init__(self, terms: Sequence[Term], fixed: dict[str, Any], shape: Shape | None) -> None:
        self.terms, self.arguments = terms, dict(fixed)
        self._shape = shape
        self.taken: set[int] = set()
        self.is_inferred = False
        """A particular relation was taken from the kind of question, since no known verb states it."""

    @property
    def has_services(self) -> bool:
        return self._shape is None or self._shape.has_services

    @property
    def has_modules(self) -> bool:
        return self._shape is None or self._shape.has_modules

    @property
    def has_apps(self) -> bool:
        return self._shape is not None and self._shape.has_apps

    @property
    def has_workspaces(self) -> bool:
        return self._shape is not None and self._shape.has_workspaces

    def places(self, *wanted: str) -> list[int]:
        """Of the terms not yet taken that are of these categories or concepts."""
        return [at for at, term in self._open() if term.category in wanted or term.concept in wanted]

    def take(self, *places: int) -> None:
        self.taken.update(places)

    def take_all(self, *wanted: str) -> bool:
        places = self.places(*wanted)
        self.take(*places)
        return bool(places)

    def take_value(self, category: str) -> str | None:
        """The first value of a closed set. Any other stays, and so is left over."""
        for at in self.places(category)[:1]:
            self.take_all(self.terms[at].concept)
            return self.terms[at].value
        return None

    def before(self, at: int) -> str:
        """The concept before a term, articles aside."""
        return _first_telling(self.terms[:at][::-1])

    def after(self, at: int) -> str:
        return _first_telling(self.terms[at + 1 :])

    def is_scope(self, at: int) -> bool:
        """Whether the name says where to look, as in "in portal", "portal 里" and "portal's endpoints"."""
        following = [term for term in self.terms[at + 1 :] if term.concept not in ("grammar:possessive", "grammar:wh")]
        leading = [term for term in self.terms[:at] if term.concept not in ("grammar:the", "grammar:of")]
        return (
            self.before(at) == "grammar:in"
            or self.after(at) == "grammar:inside"
            or (self.terms[at].value == "area" and any(term.category in NOUNS for term in following[:1]))
            or (self.after(at) != "grammar:wh" and any(term.category in NOUNS for term in following[:1]))
            or (self.before(at) == "grammar:of" and any(term.category in NOUNS for term in leading[-1:]))
        )

    @property
    def rest(self) -> list[int]:
        return [at for at, term in self._open() if term.category != "grammar"]

    def _open(self) -> Iterator[tuple[int, Term]]:
        return ((at, term) for at, term in enumerate(self.terms) if at not in self.taken)


def _first_telling(terms: Sequence[Term]) -> str:
    passed = ("grammar:the", "grammar:filler", "grammar:any")
    return next((term.concept for term in terms if term.text and term.concept not in passed), "")
