"""What unknown words must mean where the shape of the sentence leaves one reading. The plan names each such word."""

from collections.abc import Iterator, Sequence

from archmate.conversation.model import Term, has
from archmate.conversation.understanding.linking import NOUNS, is_incidental
from archmate.conversation.understanding.purposes import is_firm_name, telling

GUESSED = "guessed"
_CODE = frozenset({"type", "function", "package", "module", "service", "file"})
_CONDITIONS = ("if", "when", "suppose", "如果", "假如", "要是", "的话")
_WEAK_VERBS = ("grammar:show", "grammar:with", "cue:create")
_ASKING = ("grammar:wh", "form:count")
_MAX_VERB_WORDS = 3
_MAX_CONSEQUENCE_WORDS = 5


def readings_by_shape(terms: Sequence[Term]) -> Iterator[list[Term]]:
    if not has(terms, "beyond", "not", "cue:how", "cue:why", "cue:advice"):
        yield from filter(None, (_as_consequence(terms), _as_use(terms)))


def _as_consequence(terms: Sequence[Term]) -> list[Term]:
    """ "If Cart starts raising, which endpoints suffer?" asks for the impact, whatever the two verbs are."""
    names = [at for at, term in enumerate(terms) if is_firm_name(term)]
    asking = next((at for at, term in enumerate(terms) if has([term], *_ASKING)), None)
    if len(names) != 1 or asking is None or asking < names[0]:
        return []
    is_supposed = has(terms[:asking], "cue:change", "cue:remove")
    is_supposed |= any(term.text.lower() in _CONDITIONS for term in terms[:asking])
    unknown = [term for term in terms if _is_unknown(term)]
    narrows = _is_unknown(terms[min(asking + 1, len(terms) - 1)]) and has(terms[asking + 2 : asking + 3], *NOUNS)
    if not is_supposed or narrows or len(unknown) > _MAX_CONSEQUENCE_WORDS or has(terms[asking:], "relation"):
        return []
    known = [term for term in terms if term not in unknown and term.category != "relation"]
    return [*known, _guess("cue", "impact", unknown)]


def _as_use(terms: Sequence[Term]) -> list[Term]:
    """Whatever code does to code, as in "which classes wrap Cart" and "does Cart consult Stock", it uses it."""
    names = [at for at, term in enumerate(terms) if is_firm_name(term)]
    nouns = [at for at, term in enumerate(terms) if term.category in NOUNS and has(terms[:at], *_ASKING)]
    if len(names) == 2 and has(terms, "form:yes-no") and not has(terms[: names[0]], "grammar:be"):
        start, end = names
    elif len(names) == 1 and nouns and nouns[-1] < names[0]:
        start, end = nouns[-1], names[0]
    else:
        return []
    between = terms[start + 1 : end]
    verb = [term for term in between if _is_unknown(term) or has([term], *_WEAK_VERBS)]
    is_alone = all(term in verb or term.category in ("depth", "form") for term in telling(between))
    is_active = not has(between, "grammar:be", "grammar:agent") and not has(between[:1], "grammar:aux")
    is_code = next(iter(terms[end].readings), "") in _CODE
    if not (0 < len(verb) <= _MAX_VERB_WORDS and is_alone and is_active and is_code):
        return []
    depths = [term for term in between if term.category in ("depth", "form")]
    return [*terms[: start + 1], *depths, _guess("relation", "uses", verb), *terms[end:]]


def _is_unknown(term: Term) -> bool:
    is_loose = term.concept == "name:absent" and term.text.isalpha() and term.text.islower()
    return term.category == "word" or is_incidental(term) or is_loose


def _guess(category: str, value: str, words: Sequence[Term]) -> Term:
    return Term(category, value, value, {GUESSED: " ".join(word.text for word in words)})
