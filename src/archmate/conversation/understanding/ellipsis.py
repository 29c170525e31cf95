"""Requests that leave something unsaid: "what about Foo?", "only the POST ones", "who calls A and B"."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from archmate.conversation.model import Term, has
from archmate.conversation.understanding.linking import NOUNS, is_incidental
from archmate.conversation.understanding.purposes import is_known_name, is_question, telling

_REPLACED = ("method", "access", "relation", "party", "severity", "rank", "number", "form", "depth")
_DISTRIBUTED = (*NOUNS, "name", "method", "relation", "access")
_JOINTS = ("cue:instead", "cue:same", "cue:only", "cue:also", "cue:again", "cue:reverse", "join", "pronoun:many")
JOINT = Term("grammar", "stop", ",")
"""It stands between an earlier request and what a follow-up adds."""
_OF_A_WHOLE_QUESTION = ("grammar:here", "grammar:self", "grammar:who", "grammar:show", "language")
_LISTABLE = frozenset(
    {"service", "module", "package", "file", "type", "function", "endpoint", "job", "entity", "table", "topic"}
)
_MAX_AMONG = 200
_METHODS = {"cue:remove": "DELETE", "relation:writes": "writing", "relation:reads": "GET"}
_ANYONE_ELSE = ("别的", "其他", "其它", "else", "other")
_OWN_SUBJECT = ("their", "they")
"""These may stand for a noun of the same sentence."""


def leans_back(terms: Sequence[Term]) -> bool:
    """Whether it plainly goes on from the last request, as "which of those", "what about" and "and files?" do."""
    is_question = has(terms, "grammar:wh", "grammar:who", "form:yes-no")
    said = [term for term in terms if term.concept != "grammar:stop"]
    is_curt = has(said[:1], "join:and") or (len(said) <= 2 and has(said[:1], "grammar:wh"))
    is_headless = not has(terms, *NOUNS, "name") or all(term.category == "name" for term in telling(terms))
    if is_fragment(terms) and (is_curt or is_headless) and not has(terms, *_OF_A_WHOLE_QUESTION):
        return True
    return has(terms, "pronoun:many", "cue:same", "cue:reverse") or (
        has(terms, "cue:only", "cue:instead") and not is_question
    )


def counts_the_results(earlier: Sequence[Term], terms: Sequence[Term]) -> bool:
    """As "how many modules?" does after a question on some modules. Nobody wants the number of all functions."""
    said, nouns = telling(terms), [term.concept for term in earlier if term.category in NOUNS]
    is_a_count = len(said) == 2 and has(said, "form:count") and has(said, "kind:function", "kind:type", *nouns)
    is_whole = has(terms, *_OF_A_WHOLE_QUESTION, "grammar:be") or any(term.text == "有" for term in terms)
    return is_a_count and not is_whole


def has_verb_and_name(terms: Sequence[Term]) -> bool:
    return (
        has(terms, "relation", "grammar:aux")
        and has(terms, "name", "reference")
        and has(terms, "grammar:wh", "grammar:who")
    )


def is_about_the_results(terms: Sequence[Term]) -> bool:
    return any(term.concept == "pronoun:many" and term.text not in _OWN_SUBJECT for term in terms)


def is_fragment(terms: Sequence[Term]) -> bool:
    """It lacks a verb or a thing to apply it to, as in "and Foo?" and "how many?"."""
    said = [
        term for term in telling(terms) if not has([term], *_JOINTS, "cue:need", "cue:top", "cue:path", "cue:starts")
    ]
    is_whole = (
        has(said, "cue", "reference")
        or (has(said, "word") and not has(terms, "cue:path"))
        or (has(said, "relation") and has(said, "name"))
    )
    return not is_whole and (bool(said) or has(terms, "grammar:wh"))


def may_filter_findings(terms: Sequence[Term]) -> bool:
    is_another_question = any(
        term.category in ("relation", *NOUNS) and term.value not in ("file", "module", "package") for term in terms
    )
    is_filter = has(terms, "pronoun:many", "cue:only", "cue:instead") or has(
        terms, "severity", "form:count", "cue:hide", "cue:fix", "cue:why"
    )
    return is_filter and not is_another_question


def without_detour(terms: Sequence[Term]) -> list[Term]:
    """ "skip the service and call a repository" says "call a repository directly"."""
    start = next((at for at, term in enumerate(terms) if term.concept == "cue:bypass"), None)
    verb = next((at for at, term in enumerate(terms) if start and at > start and term.category == "relation"), None)
    if start and verb is None and has(terms[:start], "relation") and len(telling(terms[start + 1 :])) == 1:
        verb = len(terms)  # as in "call a repository without going through a service"
    if start is None or verb is None or not has(terms[start:verb], "name", *NOUNS):
        return list(terms)
    return [*terms[: start - 1], Term("depth", "direct", terms[start - 1].text), *terms[verb:]]


def with_means_as_a_word(terms: Sequence[Term]) -> list[Term]:
    """In "calls it through Feign", the library is how, and no end of the relation. The plan says it was passed over."""
    is_means = [has(terms[at - 1 : at], "grammar:with") and "library" in term.readings for at, term in enumerate(terms)]
    if not (
        has(terms, "relation:calls")
        and any("service" in term.readings and not means for term, means in zip(terms, is_means, strict=True))
    ):
        return list(terms)
    return [Term("word", term.text, term.text) if means else term for term, means in zip(terms, is_means, strict=True)]


def from_the_route(terms: Sequence[Term]) -> list[Term]:
    """What stands just before a route only describes it, as in 删除用户的 DELETE /users/{id}."""
    start = next((at for at, term in enumerate(terms) if term.value == "route"), 0)
    before = terms[:start]
    is_described = not (
        is_question(before) or has(before, "not", "access", "method") or any(map(is_known_name, before))
    )
    return list(terms[start:] if is_described else terms)


def hides_items(terms: Sequence[Term]) -> bool:
    """As "drop the GETs" does. No query has such a filter, so the items that were shown are filtered."""
    said = telling(terms)
    if is_question(terms):
        return has(said[:1], "cue:hide") and not has(terms, *NOUNS, "relation")
    return has(said[:1], "cue:hide", "cue:remove", "not") or has(said[-1:], "cue:hide", "cue:remove")


def alone(terms: Sequence[Term]) -> list[Term]:
    """Without the words that only join it to what went before."""
    joints = [term for term in telling(terms)[:1] if has([term], "cue:only", "join")]
    joints += [term for term in terms if term.concept == "cue:instead" and has_verb_and_name(terms)]
    joints += [term for term in terms if term.text.lower() in ("just", *_OWN_SUBJECT)]
    return [term for term in terms if not any(term is joint for joint in joints)]


def without_the_mistake(earlier: Sequence[Term], terms: Sequence[Term]) -> list[Term]:
    """ "Not Cart, Order" says "Order instead"."""
    said, named = telling(terms), {term.text for term in earlier if term.category == "name"}
    for negation, name in pairwise(said):
        if negation.category == "not" and name.text in named and sum(term.category == "name" for term in said) == 2:
            return [*(term for term in terms if term is not negation and term is not name), Term("cue", "instead", "")]
    return list(terms)


def with_verb_as_a_method(earlier: Sequence[Term], terms: Sequence[Term]) -> list[Term]:
    """After a list of endpoints, "just the delete one" and "those that write" say which methods."""
    said = [term for term in telling(terms) if not has([term], *_JOINTS)]
    method = _METHODS.get(said[0].concept) if len(said) == 1 and has(earlier, "kind:endpoint") else None
    if method is None or (has(said, "relation") and has(earlier, "relation")):
        return list(terms)
    return [Term("method", method, term.text) if term is said[0] else term for term in terms]


def with_dropped_end(earlier: Sequence[Term], terms: Sequence[Term]) -> list[Term]:
    """In 有没有引 Cart and Cart 也用了吗, the other end of the relation is the name in the request before."""
    ends = [
        [term for term in each if is_known_name(term) or term.concept == "name:plain" or term.category == "relation"]
        for each in (earlier, terms)
    ]
    is_bare = has(terms, "form:yes-no") and not any(term.text in _ANYONE_ELSE for term in terms)
    is_bare &= not has(terms, *NOUNS, "grammar:who", "grammar:here", "grammar:any")
    shapes = [[term.category for term in each] for each in ends]
    if is_bare and shapes[0] == ["name", "relation", "name"] and shapes[1] in (["name"], ["name", "relation"]):
        return [ends[1][0] if term is ends[0][0] else term for term in earlier]  # as in "Does Cart?"
    if not is_bare or shapes[0] not in (["name", "relation"], ["relation", "name"]) or shapes[1] != shapes[0][::-1]:
        return []
    rest = [term for term in terms if not has([term], *_JOINTS)]
    verb = rest.index(next(term for term in ends[1] if term.category == "relation"))
    return [ends[0][0], *rest] if shapes[0][0] == "name" else [*rest[: verb + 1], ends[0][1], *rest[verb + 1 :]]


def lacks_an_end(terms: Sequence[Term]) -> bool:
    """As 和哪些表有关联 does, whose subject is that of the part before."""
    said = telling(terms)
    nouns, others = sum(term.category in NOUNS for term in said), ("name", "not", "reference", "cue", "rank", "party")
    is_related = has(said, "relation", "depth") and has(terms, "grammar:wh")
    return is_related and nouns == 1 and not (has(said, *others) or has(terms, "grammar:here"))


def among(items: Sequence[Mapping[str, str]], terms: Sequence[Term]) -> list[Term]:
    """ "Which of those use Cart" as a question of its own, which carries the items that it is limited to."""
    kinds = {item["kind"] for item in items}
    if not (kinds <= _LISTABLE and 0 < len(items) <= _MAX_AMONG):
        return []
    noun = Term("kind", kinds.pop() if len(kinds) == 1 else "symbol", "")
    asked = [term for term in terms if not has([term], *_JOINTS, "grammar:inside")]
    at = next((at + 1 for at, term in enumerate(asked) if has([term], "grammar:wh", "form:count")), 0)
    marker = Term("grammar", "among", "", {item["name"]: item["kind"] for item in items})
    return [*asked[:at], *[noun] * (not has(asked[at : at + 1], *NOUNS)), *asked[at:], marker]


def with_dropped_subject(earlier: Sequence[Term], terms: Sequence[Term]) -> list[Term]:
    """As in 又被谁调用 and "which tests should I run", where "it" goes unsaid."""
    subjects = [
        term for term in earlier if is_known_name(term) or (term.value == "plain" and "library" in term.readings)
    ]
    is_headless = has(terms, "grammar:wh", "grammar:who", "cue:where", "form:count") and not has(
        terms, "name", "pronoun"
    )
    is_headless &= not (has(terms, "cue:where") and has(terms, "word"))
    return [subjects[0], *alone(terms)] if subjects and is_headless else []


def distributed(terms: list[Term]) -> list[list[Term]]:
    """One request for each of "A and B". Empty if it has none, or is about how they stand to each other."""
    places = [at for at, term in enumerate(terms) if term.text and term.concept not in ("grammar:the", "grammar:of")]
    for left, joint, right in zip(places, places[1:], places[2:], strict=False):
        sides = {terms[at].category.replace("language", "name") for at in (left, right)}
        is_list = terms[joint].concept == "join:and" and len(sides) == 1 and sides <= set(_DISTRIBUTED)
        if is_list and not has(terms, "cue:between", "cue:mutual", "cue:share", "relation:related"):
            rest = terms[:left] + terms[right:]
            end = right + 1
            while has(terms[end : end + 1], "join:and") and has(terms[end + 1 : end + 2], terms[right].category):
                end += 2
            return [terms[:joint] + terms[end:], *(distributed(rest) or [rest])]
    return []


def continued(earlier: Sequence[Term], terms: Sequence[Term]) -> list[Term] | None:
    """The earlier request, with this one's terms in the place of those of their category and the others added.

    None where "of those" would need two relations or two rankings at once, which no query has.
    """
    if hides_items(terms) and not has(terms, "access"):
        return None
    is_narrowing = has(terms, "pronoun:many", "cue:only")
    new = [term for term in terms if not has([term], *_JOINTS)]
    if has(new, "access") and not has(new, "name"):
        new = [term for term in new if term.category != "relation"]  # as in "allow access without a login"
    if is_narrowing and any(has(new, category) and has(earlier, category) for category in ("relation", "rank")):
        return None
    if any(term.concept == "cue:same" and noun.category in NOUNS for term, noun in pairwise(terms)):
        return None  # "in the same file" is a condition
    outdated = (
        ["form"] if is_narrowing or not (telling(new) or has(terms, "cue:reverse")) or has(new, "form", "rank") else []
    )
    if any(has(new, category) and has(earlier, category) for category in ("access", "relation")):
        outdated += ["not", "party"]
    merged, added = [term for term in earlier if term.category not in outdated], []
    for at, term in enumerate(new):
        is_scope = has(new[max(at - 2, 0) : at], "grammar:in") or has(new[at + 1 : at + 2], "grammar:inside")
        is_extra = term.category == "name" and (
            is_narrowing or has(new, "cue:path") or (is_scope and has(earlier, "relation"))
        )
        is_extra |= is_incidental(term) and any(is_known_name(other) for other in new if other is not term)
        places = [place for place, other in enumerate(merged) if _takes_place_of(term, other) and not is_extra]
        places = [place for place in places if not any(merged[place] is own for own in new)]
        if places:
            place = places[0 if term.category in NOUNS else -1]
            merged[place] = new[at] = _like(term, merged[place], has(earlier, "cue:version"))
        elif term.category != "grammar" or term.concept in ("grammar:in", "grammar:inside"):
            added.append(term)
    return _reversed(merged) if has(terms, "cue:reverse") else [*merged, JOINT, *added]


def _like(term: Term, replaced: Term, is_of_a_version: bool) -> Term:
    """A name is first read as the same kind of thing as the one whose place it takes."""
    if is_of_a_version and "language" in term.readings:
        return Term("language", term.readings["language"], term.text)
    alike = {kind: term.readings[kind] for kind in replaced.readings if kind in term.readings}
    return replace(term, readings=alike | term.readings)


def _reversed(terms: list[Term]) -> list[Term] | None:
    names = [at for at, term in enumerate(terms) if term.category == "name"]
    if len(names) != 2:
        return None
    terms[names[0]], terms[names[1]] = terms[names[1]], terms[names[0]]
    return terms


def _takes_place_of(term: Term, other: Term) -> bool:
    groups = (NOUNS, ("name", "language"), *((category,) for category in _REPLACED))
    return any(term.category in group and other.category in group for group in groups)
