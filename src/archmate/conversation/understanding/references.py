"""Words that point at something shown before, as "it", "that file" and "the second warning" do."""

from collections.abc import Sequence
from itertools import takewhile

from archmate.conversation.model import Term, has
from archmate.conversation.understanding.lexicon import is_chinese
from archmate.conversation.understanding.linking import KINDS_OF_NOUN, NOUNS, is_singular

ANY_SORT = "item"
SINGLED_OUT = "one"
"""The sort of "that one", which is sooner an item of the last answer than its subject."""
_NEVER_BEFORE_ITS_NOUN = ("its", "it", "其", "它")


def with_references(terms: Sequence[Term]) -> list[Term]:
    """A `reference` has the item's position as its value, if one was said, and the concept of its noun as its text."""
    found: list[Term] = []
    at = 0
    while at < len(terms):
        term, noun = terms[at], _noun_after(terms, at)
        if _is_reference(terms, at, noun) and not _description_at(terms, at):
            is_party = noun is not None and noun.category == "relation"
            sort = (
                SINGLED_OUT
                if is_party
                else noun.concept
                if noun
                else SINGLED_OUT
                if term.text.lower().endswith((" one", "that"))
                else ANY_SORT
            )
            found.append(Term("reference", term.value if term.category == "ordinal" else "", sort))
            at += bool(noun) + is_party
        elif term.concept == "grammar:inside" and len(term.text) > 1 and not found:
            found.append(Term("pronoun", "many", term.text))
        elif _is_some_of_them(term, found):
            found += [term, Term("pronoun", "many", "")]  # as in "the ones under /api"
        elif (
            term.category == "number" and found and (found[-1].text in ("这", "那") or has(found[-1:], "pronoun:many"))
        ):
            found[-1] = Term("pronoun", "many", found[-1].text)  # as in "those two"
        elif described := _description_at(terms, at):
            at += described
        elif term.category != "ordinal" and term.concept != "pronoun:one":
            found.append(term)
        at += 1
    return found


def _is_some_of_them(term: Term, before: Sequence[Term]) -> bool:
    is_led = term.text in ("one", "ones") and has(before[-1:], "grammar:the", "grammar:wh")
    return (is_led or term.text == "which ones") and not has(before, *NOUNS, "name", "number", "rank")


def _description_at(terms: Sequence[Term], at: int) -> int:
    """How many words describe a name before its noun, as in `CartClient` 这个 Feign 接口."""
    if not (has(terms[at : at + 1], "pronoun:one") and is_chinese(terms[at].text) and has(terms[at - 1 : at], "name")):
        return 0
    words = len(list(takewhile(lambda term: has([term], "word", "name"), terms[at + 1 :])))
    return words if has(terms[at + 1 + words : at + 2 + words], *NOUNS) else 0


def _is_reference(terms: Sequence[Term], at: int, noun: Term | None) -> bool:
    term, following = terms[at], terms[at + 1 : at + 2]
    is_last = not following or has(following, "grammar:stop")
    match term.concept:
        case "pronoun:one":
            is_apposition = (
                is_chinese(term.text)
                and noun
                and any(other.text.isascii() and other.category != "grammar" for other in terms[at - 1 : at])
            )
            if (
                is_last
                and has(terms, "cue:version")
                and term.text.lower() in ("this", "it")
                and has(terms, "name", "word")
            ):
                return False
            return not is_apposition and not (has(following, "name") and term.text.lower() in ("this", "这个", "该"))
        case "grammar:that":
            return bool(noun) or is_last or has(terms[at - 1 : at], "grammar:be", "grammar:aux")
        case "grammar:the":
            return bool(noun) and has(following, "severity", "cue:finding")
    return term.category == "ordinal" and (at > 0 or term.text.lower() != "first" or bool(noun) or is_last)


def _noun_after(terms: Sequence[Term], at: int) -> Term | None:
    """In "the Item table", Item is a name."""
    if at + 1 == len(terms) or terms[at].text.lower() in _NEVER_BEFORE_ITS_NOUN:
        return None
    noun = terms[at + 1]
    is_noun = has([noun], *KINDS_OF_NOUN, "cue:finding", "cue:risk", "cue:cycle", "severity") and noun.value != "layers"
    is_noun |= noun.category == "relation" and has(terms[at + 2 : at + 3], "party")
    is_name = noun.text.istitle() or has(terms[at + 2 : at + 3], *NOUNS)
    return noun if is_noun and is_singular(noun) and not is_name else None
