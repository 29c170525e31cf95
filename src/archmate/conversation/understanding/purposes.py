"""What a clause is for: a request, talk around one, a general question, a change to a draft."""

from collections.abc import Sequence
from itertools import pairwise

from archmate.conversation.model import Term, has
from archmate.conversation.understanding.classifier import likelihood, probabilities
from archmate.conversation.understanding.linking import NOUNS, is_singular, is_spelt_like_code

_QUESTION_WORDS = ("grammar:wh", "grammar:who", "form:count", "cue:why", "cue:how", "cue:where")
_COMMANDS = (
    "grammar:show", "cue:check", "cue:diagram", "cue:explain", "cue:intro", "cue:summary", "cue:convert", "cue:create",
    "cue:trace", "cue:zoom",
)  # fmt: skip
_EDITS = ("cue:add", "cue:change", "cue:remove", "cue:split", "cue:also", "cue:need")
_ABOUT_CODE = (
    *NOUNS, "name", "relation", "rank", "side", "access", "cue:version", "cue:impact", "cue:split", "cue:zoom",
    "cue:layers", "cue:intro", "cue:where", "cue:trace", "cue:cycle", "cue:unused", "cue:instead", "cue:diagram",
    "cue:change", "cue:remove", "cue:same", "cue:domain", "cue:path", "form:count", "join",
)  # fmt: skip
_OPENING_TERMS, _SHORTEST_SUBJECT = 4, 4
_LOCATING = ("cue:where", "cue:how", "cue:explain", "cue:trace", "cue:handle", "cue:intro")
_PLAUSIBLE, _LIKELY, _VERY_LIKELY = 0.2, 0.5, 0.85


def telling(terms: Sequence[Term]) -> list[Term]:
    return [term for term in terms if term.category != "grammar"]


def is_probably(terms: Sequence[Term], *kinds: str) -> bool:
    """Whether it is of one of these kinds of the catalogue."""
    return likelihood(terms, *kinds) >= _LIKELY


def likeliest_kind(terms: Sequence[Term]) -> str:
    return next(iter(probabilities(terms)))


def is_request(terms: Sequence[Term]) -> bool:
    """By its form: it has a question word or a command."""
    return has(terms, *_QUESTION_WORDS, *_COMMANDS, "form:yes-no")


def is_question(terms: Sequence[Term]) -> bool:
    return has(terms, *_QUESTION_WORDS, "form:yes-no")


def is_talk(terms: Sequence[Term]) -> bool:
    """As "I am new here" and "thanks" are."""
    is_empty = not any(term.category != "join" for term in telling(terms)) and not has(
        terms, "grammar:wh", "grammar:who"
    )
    return (is_empty and not (is_request(terms) and has(terms, "grammar:here"))) or is_probably(terms, "talk")


def is_an_afterthought(terms: Sequence[Term]) -> bool:
    """As "which class is it?" and "where is the code?" are, which ask for no more than an answer's items give."""
    return all(
        has([term], "kind:type", "kind:file", "cue:where", "cue:named", "pronoun", "form", "reference")
        for term in telling(terms)
    )


def has_own_subject(terms: Sequence[Term]) -> bool:
    """As 图片上传又在哪 has, after another question."""
    is_asked = has(terms, "cue:where", "form:count") and not has(terms, "pronoun", "reference")
    return is_asked and sum(len(term.text) for term in terms if has([term], "word", "name")) >= _SHORTEST_SUBJECT


def only_asks_where(terms: Sequence[Term]) -> bool:
    """As "where should I look?" does, whose subject stands before it."""
    return has(terms, "cue:where") and all(has([term], "cue:where", "cue:advice") for term in telling(terms))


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
    is_blind = has(terms, "reference") and not has(terms, "word", "name", "access")
    if is_blind or not has(terms, *_LOCATING, *NOUNS, "name", "grammar:show", "grammar:who"):
        return False
    is_implemented = has(terms, "cue:handle", "relation:implements") and has(terms, "word", "name")
    is_described = has(terms, "word") and has(terms, "name") and not has(terms, "relation")
    if has(terms, "cue:where") and (is_implemented or is_described):
        return True
    enough = _PLAUSIBLE if has(terms, "cue:where") else _VERY_LIKELY if any(map(is_firm_name, terms)) else _LIKELY
    # Only its subject tells "how does billing work" from an off-topic question, and the router judges that.
    alike = ["off topic"] if has(terms, "cue:how", "cue:explain") else []
    return likelihood(terms, "place", "explanation", "definition", *alike) >= enough


def may_name_code(terms: Sequence[Term]) -> bool:
    asks_for_many = any(
        has([term], "grammar:wh", "grammar:show", "grammar:the") and word.category == "word" and not is_singular(word)
        for term, word in pairwise(terms)
    )
    return asks_for_many or has(terms, *_ABOUT_CODE)


def is_general(terms: Sequence[Term]) -> bool:
    """It asks how one does something, or what a term means, and points at nothing in the repository."""
    points = has(terms, "grammar:here", "pronoun", "reference") or any(map(is_firm_name, terms))
    return not points and likeliest_kind(terms) == "general"


def is_firm_name(term: Term) -> bool:
    """It surely names a part of the repository."""
    is_library = next(iter(term.readings), "") == "library"
    return term.category == "name" and term.value not in ("absent", "plain", "area") and not is_library


def is_known_name(term: Term) -> bool:
    """Of a part of the repository or of a library."""
    return is_firm_name(term) or (term.value != "absent" and next(iter(term.readings), "") == "library")


def is_missing_name(term: Term) -> bool:
    return term.concept == "name:absent" and is_spelt_like_code(term.text)
