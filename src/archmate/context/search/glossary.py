"""The bilingual glossary of software and business words."""

from collections import defaultdict
from functools import cache
from pathlib import Path


def translations(chinese: str) -> list[str]:
    """The English words that code uses for it, the usual one first."""
    return _english().get(chinese, [])


def synonyms(stem: str) -> list[str]:
    return _synonyms().get(stem, [])


@cache
def _lines() -> list[list[str]]:
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if not line.startswith("#")]


@cache
def _english() -> dict[str, list[str]]:
    english = defaultdict[str, list[str]](list)
    for words in _lines():
        for chinese in (word for word in words if not word.isascii()):
            english[chinese] += filter(str.isascii, words)
    return english


@cache
def _synonyms() -> dict[str, list[str]]:
    from archmate.context.search.words import stems_of

    found = defaultdict[str, list[str]](list)
    for line in _lines():
        words = list(filter(str.isascii, line))
        for stem in stems_of(words):
            found[stem] += words
    return found
