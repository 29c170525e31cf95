"""The words in a name, and the styles of joining them. Letters that have no case fit every style."""

import re
from collections.abc import Callable


def _joined_by(separator: str) -> Callable[[str], bool]:
    return lambda name: name.replace(separator, "").isalnum()


def _is_one_word(name: str) -> bool:
    """An underscore may keep two numbers apart, as in `sha3_256`."""
    return name.isalnum() or re.sub(r"(?<=[0-9])_(?=[0-9])", "", name).isalnum()


_snake, _kebab = _joined_by("_"), _joined_by("-")
STYLES: dict[str, Callable[[str], bool]] = {
    "UpperCamelCase": lambda name: _is_one_word(name) and not name[0].islower(),
    "LowerCamelCase": lambda name: _is_one_word(name) and not name[0].isupper(),
    "CamelCase": _is_one_word,
    "SnakeCase": lambda name: _snake(name) and name == name.lower(),
    "ScreamingSnakeCase": lambda name: _snake(name) and name == name.upper(),
    "KebabCase": lambda name: _kebab(name) and name == name.lower(),
    "LowerCase": lambda name: name.isalnum() and name == name.lower(),
}
_BOUNDARY = re.compile(r"[\W_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s\b|s[A-Z]|v[0-9])[a-z])")
_INITIALISMS = {
    "api",
    "db",
    "dns",
    "html",
    "http",
    "id",
    "ip",
    "json",
    "rpc",
    "sql",
    "tls",
    "uri",
    "url",
    "uuid",
    "xml",
}
_IRREGULAR = {"person": "people", "child": "children", "analysis": "analyses", "shelf": "shelves", "quiz": "quizzes"}
_UNCOUNTED = ("data", "metadata", "media", "feedback", "info", "staff", "equipment", "people")


def plural(word: str) -> str:
    if word in _IRREGULAR or word in _UNCOUNTED or re.search(r"(?<![sui])s$|[^a-z]$", word):
        return _IRREGULAR.get(word, word)
    if re.search(r"[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")


def words_of(name: str) -> list[str]:
    return [word for word in _BOUNDARY.split(name) if word]


def has_several_words(name: str) -> bool:
    return _BOUNDARY.search(name) is not None if name.isalnum() else len(words_of(name)) > 1


def restyled(name: str, style: str, *, initialisms: bool = False) -> str:
    """With `initialisms`, camel case keeps words such as ID and URL in capitals, as Go does."""
    words = [word.lower() for word in words_of(name)]
    if separator := {"SnakeCase": "_", "KebabCase": "-"}.get(style):
        return separator.join(words)
    if style == "ScreamingSnakeCase":
        return "_".join(words).upper()
    if style == "LowerCase" or not words:
        return "".join(words)
    capitals = [word.upper() if initialisms and word in _INITIALISMS else word.capitalize() for word in words]
    upper = style == "UpperCamelCase" or (style == "CamelCase" and name[0].isupper())
    return "".join(capitals if upper else [words[0], *capitals[1:]])
