"""The spellings of an entity's name in requests and in paths."""

import re
from functools import cache
from importlib.resources import files

from archmate.analysis.rules.words import plural, words_of
from archmate.extractors.storage import Entity

_STORAGE_SUFFIXES = ("model", "entity", "do", "po", "orm", "jpa", "db", "data")
_MODULE_PREFIX = re.compile(r"sys|tb?|tbl|db|[a-z]ms")

Words = tuple[str, ...]


def lower_words(name: str) -> Words:
    return tuple(word.lower() for word in words_of(name))


def pluralised(words: Words) -> Words:
    return (*words[:-1], plural(words[-1]))


def key_of(words: Words) -> str:
    """The same for `OrderItem`, `order-items` and `orderitem`."""
    return "".join(pluralised(words)) if words else ""


def resource_words(entity: Entity) -> Words:
    """Its name without what only says how it is stored: `SysUserEntity` is `user`."""
    words = lower_words(entity.name) or (entity.name,)
    while (
        len(words) > 1 and words[-1] in _STORAGE_SUFFIXES and not (words[-1] == "data" and entity.name[-4:] == "Data")
    ):
        words = words[:-1]
    return words[1:] if len(words) > 1 and _MODULE_PREFIX.fullmatch(words[0]) else words


def keys_of(entity: Entity) -> list[str]:
    """The exact name first."""
    return [key_of(words) for words in (lower_words(entity.name), resource_words(entity), lower_words(entity.table))]


@cache
def chinese_nouns() -> dict[str, list[str]]:
    """Each noun's keys."""
    lines = files(__package__).joinpath("nouns.txt").read_text(encoding="utf-8").splitlines()[1:]
    return {
        noun: [key_of(lower_words(name)) for name in line.split() if name.isascii()]
        for line in lines
        for noun in line.split()
        if not noun.isascii()
    }
