"""Other ways to link a request, which are tried where the first leaves something over."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise, takewhile

from archmate.analysis.rules.words import words_of
from archmate.context.search.glossary import translations
from archmate.conversation.model import Term, has
from archmate.conversation.understanding.lexicon import is_chinese
from archmate.conversation.understanding.linking import NEVER_IN_A_NAME
from archmate.conversation.understanding.names import Names

_MAX_WORDS_TRIED = 4
_PLACES = ("service", "module", "package")


def other_linkings(terms: Sequence[Term], names: Names) -> Iterator[list[Term]]:
    yield from filter(
        None,
        [
            _with_places_joined(terms, names),
            _without_descriptions(terms),
            _without_framework(terms),
            _without_paraphrase(terms),
        ],
    )
    yield from _with_a_sort(terms, names)
    yield from _with_other_names(terms, names)


def _without_descriptions(terms: Sequence[Term]) -> list[Term]:
    """Chinese words that touch a Latin name say what it is, as in 会员服务 mall-ums. Empty if it has none."""
    describing: set[int] = set()
    for at in (at for at, term in enumerate(terms) if term.category == "name" and term.text.isascii()):
        for side in (range(at - 1, -1, -1), range(at + 1, len(terms))):
            describing.update(
                takewhile(
                    lambda other: (
                        is_chinese(terms[other].text) and has([terms[other]], "name", "word", "grammar:possessive")
                    ),
                    side,
                )
            )
    is_described = has([terms[at] for at in describing], "name", "word")
    return [term for at, term in enumerate(terms) if at not in describing] if is_described else []


def _without_framework(terms: Sequence[Term]) -> list[Term]:
    """In "the Room tables", the library narrows nothing. Empty if it has none."""
    kept = [
        term for term in terms if term.value == "absent" or "library" not in term.readings or "service" in term.readings
    ]
    is_a_listing = has(terms, "kind:table", "kind:entity", "kind:job") and not has(terms, "relation")
    return kept if is_a_listing and len(kept) < len(terms) else []


def _without_paraphrase(terms: Sequence[Term]) -> list[Term]:
    """In "which payment channels implement Gateway", the subject only says what a Gateway is. Empty if it has none."""
    subject = list(takewhile(lambda term: has([term], "word", "name:plain"), terms[1:]))
    rest = terms[1 + len(subject) :]
    return (
        [terms[0], *rest] if subject and has(terms[:1], "grammar:wh") and has(rest[:1], "relation:implements") else []
    )


def _with_a_sort(terms: Sequence[Term], names: Names) -> Iterator[list[Term]]:
    """哪些 ViewModel and 哪些视图 ask for the types whose names end so."""
    for at, term in enumerate(terms):
        is_asked = has(terms[max(at - 1, 0) : at], "grammar:wh", "grammar:stop", "form:count")
        if is_asked and has([term], "name", "word", "access") and "type" not in term.readings:
            spellings = translations(term.text) if is_chinese(term.text) else [term.text]
            for ending in filter(None, (names.common_ending(*words_of(spelling)) for spelling in spellings)):
                yield [*terms[:at], Term("ending", ending, term.text), *terms[at + 1 :]]


def _with_other_names(terms: Sequence[Term], names: Names) -> Iterator[list[Term]]:
    """Each way to read one or two words of the lexicon as names, as `users` may be that of a service."""
    others = {at: name for at in range(len(terms)) if (name := _other_name(terms, at, names))}
    tried = list(others)[:_MAX_WORDS_TRIED]
    for chosen in (*combinations(tried, 1), *combinations(tried, 2)):
        replaced = {
            after
            for at in chosen
            for after in takewhile(lambda after: not terms[after].text, range(at + 1, len(terms)))
        }
        yield [others[at] if at in chosen else term for at, term in enumerate(terms) if at not in replaced]


def _other_name(terms: Sequence[Term], at: int, names: Names) -> Term | None:
    term = terms[at]
    if term.category in (*NEVER_IN_A_NAME, "grammar", "name", "form", "language") or not (
        term.text and term.text.isascii()
    ):
        return None
    readings = {kind: name for kind, name in names.readings(term.text).items() if kind != term.value}
    is_in_a_path = "path" in readings and term.concept != "kind:endpoint" and has(terms, "kind:endpoint")
    is_its_name = any(readings.get(kind) == f"{kind}:{term.text}" for kind in (*_PLACES, "table", "entity"))
    return Term("name", "plain", term.text, readings) if is_in_a_path or is_its_name else None


def _with_places_joined(terms: Sequence[Term], names: Names) -> list[Term]:
    """ "Cart in the shop package" is one name. Empty if it has none such."""
    places = [at for at, term in enumerate(terms) if term.category == "name"]
    for start, end in pairwise(places):
        joints = {term.value for term in terms[start + 1 : end]} - {"the", "possessive"}
        symbol, place = (terms[end], terms[start]) if joints <= {"inside"} else (terms[start], terms[end])
        if joints <= {"in", "inside", "of", "from"} and (readings := names.placed(symbol.readings, place.readings)):
            return [*terms[:start], replace(symbol, value="", readings=readings), *terms[end + 1 :]]
    return []
