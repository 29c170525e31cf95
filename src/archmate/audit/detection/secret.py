"""Where a secret stands, and a pattern that finds one with no label to go by."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

Span = tuple[int, int]


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


class Shape(NamedTuple):
    kind: str
    signs: tuple[str, ...]
    """The pattern is compiled and tried only for text that has one of these."""
    pattern: str
    """Verbose. Its last group that matched, or else all of it, is the secret."""
    confirm: Callable[[str], object] = bool


def find_shapes(text: str, shapes: Iterable[Shape]) -> Iterator[Secret]:
    for kind, signs, pattern, confirm in shapes:
        if any(map(text.__contains__, signs)):
            for found in _compiled(pattern).finditer(text):
                group = found.lastindex or 0
                if confirm(found[group]):
                    yield Secret(*found.span(group), kind)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII | re.VERBOSE)
