"""Words that point back, as "it" and "the second warning" do, and follow-ups that leave most of a request unsaid."""

from collections.abc import Sequence

from archmate.conversation.model import Term
from archmate.conversation.understanding.linking import KINDS_OF_NOUN, NOUNS, is_singular

_REPLACED = ("name", "method", "access", "relation", "party", "severity", "rank", "number", "language", "form", "depth")
_LINKING_CUES = (
    "cue:instead",
    "cue:same",
    "cue:only",
    "cue:also",
    "cue:again",
    "join:and",
    "pronoun:many",
    "cue:reverse",
)


def with_references(terms: Sequence[Term]) -> list[Term]:
    """A `reference` has the item's position as its value, if one was said, and the concept of its noun as its text."""
    found: list[Term] = []
    at = 0
    while at < len(terms):
        term, following = terms[at], terms[at + 1 : at + 2]
        noun = next((other for other in following if _is_item_noun(other)), None)
        is_last = all(other.concept == "grammar:stop" for other in following)
        is_name = noun and (noun.text.istitle() or any(other.category in NOUNS for other in terms[at + 2 : at + 3]))
        if is_name or term.text.lower() in ("its", "其", "它", "it"):
            noun = None
        points = term.concept == "pronoun:one" or (term.concept == "grammar:that" and bool(noun or is_last))
        points = points or (term.concept == "grammar:the" and bool(noun and noun.category in ("severity", "cue")))
        if term.category == "ordinal" and (found or term.text.lower() != "first" or noun or is_last):
            found.append(Term("reference", term.value, noun.concept if noun else "item"))
        elif points and not any(
            other.category == "name" for other in following if term.text.lower() in ("this", "这个", "该")
        ):
            found.append(Term("reference", "", noun.concept if noun else "item"))
        elif term.category not in ("ordinal", "pronoun") or term.concept == "pronoun:many":
            found.append(term)
            noun = None
        at += 2 if noun else 1
    return found


def leans_back(terms: Sequence[Term]) -> bool:
    """Whether it says that it goes on from the last request, as "which of those" and "what about" do."""
    telling = [term for term in terms if term.category != "grammar"]
    return any(term.concept in ("pronoun:many", "cue:same", "cue:reverse") for term in telling) or (
        any(term.concept in ("cue:only", "cue:instead") for term in telling)
        and not any(term.concept in ("grammar:wh", "grammar:who", "form:yes-no") for term in terms)
    )


def continued(earlier: Sequence[Term], terms: Sequence[Term]) -> list[Term] | None:
    """The earlier request with this one's terms in the place of those of their category, and the others added."""
    is_narrowing = any(term.concept in ("pronoun:many", "cue:only") for term in terms)
    new = [term for term in terms if term.concept not in _LINKING_CUES]
    said = {term.category for term in new}
    if is_narrowing and any(category in said and _has(earlier, category) for category in ("relation", "rank")):
        return None
    asks_anew = is_narrowing or not said - {"grammar"} or "form" in said
    merged = [term for term in earlier if not (asks_anew and term.category == "form")]
    if said & {"access", "relation"}:
        outdated = (
            ("not", "party") if any(_has(earlier, category) for category in said & {"access", "relation"}) else ()
        )
        merged = [term for term in merged if term.category not in outdated]
    added = []
    for at, term in enumerate(new):
        is_scope = at > 0 and any(other.concept == "grammar:in" for other in new[max(at - 2, 0) : at])
        places = [place for place, other in enumerate(merged) if _takes_place_of(term, other)]
        if places and not (term.category == "name" and (is_narrowing or (is_scope and _has(earlier, "relation")))):
            merged[places[0 if term.category in NOUNS else -1]] = term
        else:
            added.append(term)
    if any(term.concept == "cue:reverse" for term in terms):
        return _reversed(merged)
    return [*merged, Term("grammar", "stop", ","), *added]


def _reversed(terms: list[Term]) -> list[Term] | None:
    names = [at for at, term in enumerate(terms) if term.category == "name"]
    if len(names) != 2:
        return None
    terms[names[0]], terms[names[1]] = terms[names[1]], terms[names[0]]
    return terms


def _takes_place_of(term: Term, other: Term) -> bool:
    if term.category in NOUNS:
        return other.category in NOUNS
    if term.category == "language":
        return other.category in ("language", "name")
    if term.category == "name":
        return other.category in ("name", "language")
    return term.category in _REPLACED and term.category == other.category


def _has(terms: Sequence[Term], category: str) -> bool:
    return any(term.category == category for term in terms)


def _is_item_noun(term: Term) -> bool:
    is_noun = term.concept in (*KINDS_OF_NOUN, "cue:finding", "cue:risk", "cue:cycle") or term.category == "severity"
    return is_noun and is_singular(term) and term.concept != "cue:layers"
