"""The places where a request may be cut. Whether it is cut there is found by trying."""

import re
from typing import NamedTuple

_MAX_PLAN_LENGTH = 1000
_MAX_CLAUSES = 16
_THEN = r"""[,;.?]? \s (?:and\s)? (?: then | after\sthat | afterwards | finally | next, ) ,? \s
  | [，,；;。？]? \s? (?: 然后再? | 接着 | 最后再? (?!一|那) | 之后再 | (?<!不)再 (?![来试]) )
  | [,;.，；。]? (?:\s|(?<=[，；。])) \d [.)、] \s?"""
_AND = r"""[,;.?]? \n | [,;:.?!] \s+ (?:(?:and|but|plus)\s)? | \s (?:and|as\swell\sas|plus|but|[&+—-]) \s
  | [，,；;：。？?！!] \s? (?:并且?|以及|还有)? | 、 | 并且 | 并(?![发行]) | 以及 | [和与及]"""
_CUT = re.compile(rf"""`[^`\n]*` | "[^"\n]*" | (?P<then>{_THEN}) | (?P<and>{_AND})""", re.IGNORECASE | re.VERBOSE)
_FIRST = re.compile(r"\s*(?:first,?\s(?!one)|首?先|1[.)、]\s?)?", re.IGNORECASE)
_PASTE = re.compile(r"(?::(?=\s)|：|\n)\s*")
_LAST_SENTENCE = re.compile(r"(?:(?<=[.!?]\s)|(?<=[\n。！？]))[^\n.!?。！？]+[.!?。！？]?\Z")


class Clause(NamedTuple):
    start: int
    end: int
    ordered: bool
    """A word such as "then" comes before it."""
    joined: bool = False
    """A word such as "and" does."""


def clauses_of(request: str) -> list[Clause]:
    whole = [Clause(0, len(request), False)]
    if len(request) > _MAX_PLAN_LENGTH:
        return whole
    opening = _FIRST.match(request)
    clauses, start, ordered, joined = [], opening.end() if opening else 0, False, False
    for found in _CUT.finditer(request, start + 1):
        is_pair = re.search(r"\bbetween\b(?!.*\band\b)", request[start : found.start()]) and "and" in found[0]
        if found.lastgroup and not is_pair:
            clauses.append(Clause(start, found.start(), ordered, joined))
            start, ordered, joined = found.end(), found.lastgroup == "then", bool(re.search(r"[\w&+、]", found[0]))
    clauses.append(Clause(start, len(request.rstrip()), ordered, joined))
    clauses = [clause for clause in clauses if request[clause.start : clause.end].strip()]
    return clauses if 1 < len(clauses) <= _MAX_CLAUSES else whole


def pastes_in(request: str) -> list[tuple[str, str]]:
    """The ways to read it as instructions and a pasted text: the text after a colon or a line break, or first."""
    request = request.strip()
    ways = []
    for found in list(_PASTE.finditer(request, 0, _MAX_PLAN_LENGTH))[:1]:
        ways.append((request[: found.start()], request[found.end() :]))
    if last := _LAST_SENTENCE.search(request, max(len(request) - _MAX_PLAN_LENGTH, 0)):
        ways.append((last[0], request[: last.start()].strip()))
    return [(instructions, paste) for instructions, paste in ways if paste]
