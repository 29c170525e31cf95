"""What a clause is for, as far as its terms show: a request, background, a general question, a change to a draft."""

from collections.abc import Sequence
from itertools import pairwise

from archmate.conversation.model import Term, has
from archmate.conversation.understanding.linking import NOUNS, is_incidental, is_singular

_QUESTION_WORDS = ("grammar:wh", "grammar:who", "form:count", "cue:why", "cue:how", "cue:where")
_COMMANDS = (
    "grammar:show", "cue:check", "cue:diagram", "cue:explain", "cue:intro", "cue:summary", "cue:convert", "cue:create",
    "cue:trace", "cue:zoom",
)  # fmt: skip
_LOCATING = ("cue:where", "cue:how", "cue:why", "cue:explain", "cue:trace", "cue:handle", "cue:intro", "cue:defined")
_EDITS = ("cue:add", "cue:change", "cue:remove", "cue:split", "cue:also", "cue:need")
_ABOUT_CODE = (
    *NOUNS, "name", "relation", "rank", "side", "access", "cue:version", "cue:impact", "cue:split", "cue:zoom",
    "cue:layers", "cue:intro", "cue:where", "cue:trace", "cue:cycle", "cue:unused", "cue:instead", "cue:diagram",
    "cue:change", "cue:remove", "cue:same", "cue:domain", "cue:path", "form:count", "join",
)  # fmt: skip
_OPENING_TERMS = 4


def telling(terms: Sequence[Term]) -> list[Term]:
    return [term for term in terms if term.category != "grammar"]


def is_request(terms: Sequence[Term]) -> bool:
    return has(terms, *_QUESTION_WORDS, *_COMMANDS, "form:yes-no")


def is_question(terms: Sequence[Term]) -> bool:
    return has(terms, *_QUESTION_WORDS, "form:yes-no")


def is_background(terms: Sequence[Term]) -> bool:
    """As "I am new here" and "thanks" are."""
    is_empty = not any(term.category != "join" for term in telling(terms))
    return not is_request(terms) and (is_empty or has(terms[:2], "grammar:self", "grammar:here"))


def may_be_background(terms: Sequence[Term]) -> bool:
    """A whole statement before a request. "In the admin area," and "except the tests," are part of the request."""
    is_phrase = has(terms[:1], "grammar:in", "grammar:of", "grammar:at", "grammar:with") or len(terms) < _OPENING_TERMS
    return not (is_phrase or is_request(terms) or is_refusal(terms) or has(terms, "grammar:inside"))


def is_refusal(terms: Sequence[Term]) -> bool:
    """As "don't draw the layers" and "except the portal" are."""
    return has([term for term in telling(terms) if term.category not in ("form", "join")][:1], "not", "cue:hide")


def asks_for_a_draft(terms: Sequence[Term]) -> bool:
    return has(terms[:_OPENING_TERMS], "cue:create") and not has(terms[:_OPENING_TERMS], *_QUESTION_WORDS)


def asks_for_an_edit(terms: Sequence[Term]) -> bool:
    opening = [term for term in terms if term.concept != "grammar:filler"][:1]
    is_edit = has(terms, *_EDITS) or any(term.text.lower() in ("should", "include", "支持") for term in terms)
    return is_edit and not has(opening, *_QUESTION_WORDS, *_COMMANDS)


def asks_for_places(terms: Sequence[Term]) -> bool:
    """Whether the places that a search of the code finds are an answer, as they are to "what does Foo do"."""
    is_only_a_name = [term.category for term in telling(terms)] == ["name"]
    is_of_degree = any(
        term.text.lower() == "how" and has([word], "word", "name:plain", "cue:effort") and has([verb], "grammar:be")
        for term, word, verb in zip(terms, terms[1:], terms[2:], strict=False)
    )
    return (has(terms, *_LOCATING) and not is_of_degree) or (
        is_only_a_name and has(terms, "grammar:wh", "grammar:show")
    )


def is_settled_by_places(terms: Sequence[Term]) -> bool:
    """Places give no reason, no yes or no, no list of what is related to a name, and nothing if nothing is named."""
    is_a_query = has(terms, "relation", "cue:impact") and has(terms, "grammar:wh", "grammar:who")
    is_a_query = is_a_query and any(map(is_firm_name, terms))
    is_blind = has(terms, "reference") and not has(terms, "word", "name", "access")
    is_closed = has(terms, "form:yes-no") and not has(terms, "cue:where", "cue:how", "cue:explain", "cue:intro")
    return asks_for_places(terms) and not (has(terms, "cue:why") or is_blind or is_a_query or is_closed)


def may_name_code(terms: Sequence[Term]) -> bool:
    asks_for_many = any(
        has([term], "grammar:wh", "grammar:show", "grammar:the") and word.category == "word" and not is_singular(word)
        for term, word in pairwise(terms)
    )
    return asks_for_many or has(terms, *_ABOUT_CODE)


def is_general(terms: Sequence[Term]) -> bool:
    """It asks how one does something, or what a term means, and points at nothing in the repository."""
    if has(terms, "grammar:here", "pronoun", "reference") or any(map(is_firm_name, terms)):
        return False
    subject = [term for term in terms[2:] if term.concept not in ("grammar:any", "grammar:stop")]
    is_definition = (
        [term.concept for term in terms[:2]] == ["grammar:wh", "grammar:be"]
        and all(term.category in ("word", "cue", "name") and not is_spelt_like_code(term.text) for term in subject)
        and has(subject, "word", "name")
    )
    has_language = has(terms, "language") or any("language" in term.readings for term in terms)
    is_how = has_language and has(terms, "cue:how", "cue:why", "cue:explain") and not has(terms, "grammar:the")
    return has(terms, "cue:advice") or is_definition or is_how


def is_firm_name(term: Term) -> bool:
    """It surely names a part of the repository."""
    is_library = next(iter(term.readings), "") == "library"
    return term.category == "name" and term.value not in ("absent", "plain", "area") and not is_library


def is_missing_name(term: Term) -> bool:
    return term.concept == "name:absent" and is_spelt_like_code(term.text)


def is_spelt_like_code(text: str) -> bool:
    is_camel_case = text.isalpha() and not (text[1:].islower() or text.isupper())
    return " " not in text and text.isascii() and (is_camel_case or "." in text or "_" in text)


def without_preamble(terms: Sequence[Term]) -> list[Term]:
    """From the first command or question word on, if all before it is talk: "our auditors want a list of"."""
    start = next((at for at, term in enumerate(terms) if is_request([term]) and term.text), 0)
    before = telling(terms[:start])
    is_talk = all(term.category == "word" or is_incidental(term) or term.value in ("plain", "need") for term in before)
    return list(terms[start:] if is_talk and has(terms[:start], "grammar:self", "grammar:here") else terms)
