"""What a form of question leaves over of a request, and whether its answer would still be the one asked for."""

from collections.abc import Container, Iterable, Sequence

from archmate.conversation.model import Term, has
from archmate.conversation.understanding.features import symbol_of
from archmate.conversation.understanding.frame import Frame
from archmate.conversation.understanding.linking import NOUNS, is_incidental

_CONSTRAINTS = (
    "method", "access", "not", "rank", "number", "language", "side", "tag", "role", "ending", "severity", "reference",
    "beyond", "form:count", "cue:hide", "cue:advice", "cue:threshold", "cue:outside",
)  # fmt: skip
_NARROWING_NOUNS = ("kind:file", "kind:service", "kind:module", "kind:package")
ACTIONS = ("relation:reads", "relation:writes", "cue:add", "cue:change", "cue:create", "cue:remove")
_TELLING_RELATIONS = ("relation:implements", "relation:related", "relation:consumes", "relation:publishes", "party")


def left_over(frame: Frame, allowed: Iterable[str]) -> list[int] | None:
    """None if a name or a constraint is among it."""
    used = {frame.terms[at].text for at in frame.taken}
    spare = [at for at in frame.rest if not has([frame.terms[at]], *allowed)]
    spare = [at for at in spare if not (frame.terms[at].category == "name" and frame.terms[at].text in used)]
    return None if any(_is_constraint(frame, at) for at in spare) else spare


def strange_among(frame: Frame, spare: list[int], vocabulary: Container[str]) -> list[int] | None:
    """What no example of the kind holds. None if such a word stands where it narrows the answer."""
    strange = [at for at in spare if entry_of(frame.terms[at]) not in vocabulary]
    return None if any(_narrows(frame, at) for at in strange) else strange


def entry_of(term: Term) -> str:
    return term.text.lower() if term.category in ("name", "word") else term.concept


def _is_constraint(frame: Frame, at: int) -> bool:
    """So is the other half of "endpoints and jobs"."""
    term = frame.terms[at]
    partners = [
        other
        for other, joint in ((at - 2, at - 1), (at + 2, at + 1))
        if other in frame.taken and has([frame.terms[joint]], "join:and")
    ]
    is_paired = any(frame.terms[other].category == term.category for other in partners)
    if term.category == "number" and is_a_modifier(frame.terms, at) and not has(frame.terms, "cue:threshold", "rank"):
        return False  # as in "the three services"
    is_a_name = symbol_of(term) in ("name", "route") and term.value != "absent"
    is_a_name = is_a_name or (term.category == "name" and _is_an_object(frame, at))
    is_asked_too = term.category in NOUNS and frame.before(at) == "join:and" and max(frame.taken, default=at) < at
    return is_paired or is_asked_too or is_a_name or has([term], *_CONSTRAINTS) or _qualifies_the_list(frame, at)


def _qualifies_the_list(frame: Frame, at: int) -> bool:
    """A verb that is idle elsewhere, as in "the create endpoints" and "the classes that listen"."""
    if frame.arguments.keys() == {"target"} and has(frame.terms, "form:yes-no"):
        return has(frame.terms[at : at + 1], "relation:publishes", "relation:consumes")
    if frame.arguments.keys() & {"target", "without", "rank"}:
        return False
    is_before_it = at + 1 in frame.taken and has(frame.terms[at + 1 : at + 2], *NOUNS)
    is_of_code = frame.arguments.get("kind") in ("type", "function", "file", "service", "module", "package")
    is_a_listing = bool(frame.taken) and not frame.arguments
    if frame.terms[at].concept == "cue:where" and frame.arguments.get("access"):
        return not has(frame.terms, "grammar:wh", "name:route")  # it asks where access is checked
    return has(
        frame.terms[at : at + 1],
        *_NARROWING_NOUNS * is_a_listing,
        *ACTIONS * is_before_it,
        *_TELLING_RELATIONS * is_of_code,
    )


def _narrows(frame: Frame, at: int) -> bool:
    """As in "legacy endpoints" and 已废弃的接口, as the name of a part of the repository, or as what is asked for."""
    term = frame.terms[at]
    if term.category not in ("word", "name", "cue"):
        is_asked = term.category in NOUNS and has(frame.terms[max(at - 2, 0) : at], "grammar:wh", "form:count")
        is_a_part = term.category in NOUNS and at - 2 in frame.taken and frame.before(at) == "grammar:possessive"
        return is_asked or is_a_part or has([term], *_TELLING_RELATIONS)
    if "library" in term.readings and frame.arguments.get("kind") == "library":
        return True
    if symbol_of(term) == "name" or (term.value == "plain" and not is_incidental(term)):
        return True
    return is_a_modifier(frame.terms, at)


def _is_an_object(frame: Frame, at: int) -> bool:
    return at - 1 in frame.taken and has(frame.terms[at - 1 : at], "relation", "cue:import")


def is_a_modifier(terms: Sequence[Term], at: int) -> bool:
    head = next((term for term in terms[at + 1 :] if not _joins_a_modifier(term)), None)
    return head is not None and head.category in NOUNS


def _joins_a_modifier(term: Term) -> bool:
    return has([term], "grammar:possessive", "relation:related")
