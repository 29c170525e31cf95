"""`accept("...")` lines, each of which lets the findings with one subject pass."""

import re
from fnmatch import fnmatchcase

from archmate.analysis.comparison import route_of
from archmate.phrase import Phrase
from archmate.spec import quote
from archmate.spec.model import Rule

_ADVICE = Phrase("If it is intended, add accept({}) to {}.", "如属有意为之，在 {1} 中添加 accept({0})。")


def is_accepted(rule: Rule, subject: str) -> bool:
    """`*` stands for any text, and the names of a path's parameters do not matter."""
    return any(fnmatchcase(_plain(subject), _plain(line).replace("[", "[[]")) for line in rule.values)


def how_to_accept(subject: str, statement: str) -> Phrase:
    return _ADVICE.fill(quote(subject), f"{statement}() {{ }}")


def _plain(subject: str) -> str:
    return " ".join(map(route_of, re.split(r"\s+", subject.strip())))
