"""The catalogue's examples as terms, to fit the classifier to and to test it with."""

import hashlib
from collections.abc import Iterator

from archmate.conversation.model import Term, has
from archmate.conversation.understanding.features import features_of
from archmate.conversation.understanding.kinds import Kind, kinds
from archmate.conversation.understanding.lexicon import terms_of
from archmate.conversation.understanding.linking import linked
from archmate.conversation.understanding.references import with_references
from archmate.functions.intents import examples_of


def own_examples(kind: Kind) -> Iterator[tuple[str, list[Term]]]:
    """In a question that stands alone, "it" points at something in the same sentence, or at the repository."""
    stands_alone = bool(kind.forms) and not any(form.after for form in kind.forms)
    for text in kind.examples.strip().splitlines():
        yield text, [term for term in _terms(text) if not (stands_alone and term.category == "reference")]


def labelled_examples() -> Iterator[tuple[str, str, list[Term]]]:
    """Each with its kind and its text."""
    for kind in kinds().values():
        yield from ((kind.name, *example) for example in own_examples(kind))
        borrowed = ((text, _terms(text)) for route in kind.routed for text in examples_of(route))
        yield from ((kind.name, text, terms) for text, terms in borrowed if not has(terms, *kind.unless))


def digest() -> str:
    features = [(kind, sorted(features_of(terms))) for kind, _, terms in labelled_examples()]
    return hashlib.sha256(ascii(features).encode()).hexdigest()[:16]


def _terms(text: str) -> list[Term]:
    return linked(with_references(terms_of(text)), None)
