"""Comparisons, and the methods of strings and lists with which guards exempt paths. None is an unknown answer."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache

from archmate.extractors.http.access.names import is_failure
from archmate.extractors.http.access.state import (
    ABSENT,
    FAILURE,
    UNKNOWN,
    Datum,
    Enumerated,
    Symbolic,
    is_plain,
    is_unknown,
)
from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.values import External

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MAX_PATTERN = 200
_OF_TEXT: dict[str, Callable[[str, str], Datum]] = {
    **dict.fromkeys(("startswith", "hasprefix"), str.startswith),
    **dict.fromkeys(("endswith", "hassuffix"), str.endswith),
    **dict.fromkeys(("includes", "contains"), str.__contains__),
    **dict.fromkeys(("equalsignorecase", "equalfold"), lambda text, other: text.lower() == other.lower()),
    **dict.fromkeys(("removeprefix", "trimprefix"), str.removeprefix),
    **dict.fromkeys(("removesuffix", "trimsuffix"), str.removesuffix),
    "indexof": str.find,
    "split": lambda text, separator: text.split(separator or None),
    "rstrip": str.rstrip,
    "lstrip": str.lstrip,
    "strip": str.strip,
}
_SAME_TEXT = ("tostring", "string", "trim", "strip", "name", "value", "path", "pathname", "getpath")


@lru_cache(maxsize=4000)
def _ant_regex(pattern: str) -> re.Pattern[str]:
    pattern = re.sub(r"\{[^/]*\}", "*", re.sub(r"\{\*\w*\}", "**", pattern))
    parts = [
        "(?:/[^/]*+)*" if part == "**" else "/" + "[^/]*".join(map(re.escape, re.split(r"\*+", part, maxsplit=3)))
        for part in re.sub(r"(\*\*/)+(?=\*\*)", "", pattern).strip("/").split("/")
    ]
    return re.compile("".join(parts))


def fits(pattern: str, path: str) -> bool:
    """Whether an Ant pattern, such as `/api/**`, matches a path."""
    return pattern == "/**" or bool(_ant_regex(pattern).fullmatch("/" + path.strip("/")))


def searches(pattern: str, text: str) -> bool | None:
    """A pattern that repeats a repetition could take any time, so it is not tried."""
    if len(pattern) > _MAX_PATTERN or re.search(r"\)[*+{]", pattern) or len(re.findall("[*+]", pattern)) > 3:
        return None
    try:
        return bool(re.search(pattern.replace("[[", r"[\["), text[:_MAX_PATTERN]))
    except re.error:
        return None


def constant(value: Datum) -> Datum:
    """With a library's name for a verb as that verb."""
    if isinstance(value, External):
        if value.simple_name == "SAFE_METHODS":
            return ["GET", "HEAD", "OPTIONS"]
        verb = value.name.removesuffix(".name").rpartition(".")[2].upper().removeprefix("METHOD")
        if "Method" in value.name and verb in VERBS:
            return verb
    return value


def request_matcher(value: Datum) -> list[str]:
    """The pattern and the verb, if any, of one of Spring Security's matchers that can be read."""
    is_matcher = isinstance(value, External) and value.simple_name in ("AntPathRequestMatcher", "antMatcher")
    given = list(map(constant, value.arguments)) if is_matcher else []
    return sorted(given, key=VERBS.__contains__) if all(isinstance(text, str) for text in given) else []


def is_error(value: Datum) -> bool:
    is_made = isinstance(value, External) and value.line and not re.match(r"(?i)[ia]s$|Is[A-Z]", value.simple_name)
    return value is FAILURE or bool(is_made and is_failure(value.name))


def equals(left: Datum, right: Datum) -> bool | None:
    if right is ABSENT:
        left, right = right, left
    if left is ABSENT:
        return None if right is ABSENT else is_plain(right) and right in (None, "", 0, "undefined", "anonymousUser")
    if isinstance(left, Enumerated) != isinstance(right, Enumerated):
        return None
    if is_plain(left) and is_plain(right):
        return bool(left == right)
    if left is right and not isinstance(left, Symbolic):
        return True
    other = left if right is None else right if left is None else UNKNOWN
    return False if is_error(other) or not is_unknown(other) else None


def contains(collection: Datum, item: Datum) -> bool | None:
    if collection is ABSENT or item is ABSENT:
        return False
    if isinstance(collection, str) and isinstance(item, str):
        return item in collection
    if isinstance(collection, list | dict):
        return any_of([None if element == "" else equals(constant(element), item) for element in collection])
    return None


def any_of(answers: list[bool | None]) -> bool | None:
    return True if any(answers) else None if None in answers else False


def compare(sign: str, left: Datum, right: Datum) -> bool | None:
    if sign in _ORDERS:
        left, right = (0 if value is ABSENT else value for value in (left, right))
        return _ORDERS[sign](left, right) if isinstance(left, int) and isinstance(right, int) else None
    answer = contains(right, left) if sign.endswith("in") else equals(left, right)
    return answer if answer is None or not sign.startswith("!") else not answer


def builtin(name: str, operands: list[Datum]) -> Datum:
    """A method or a function, which are alike once the receiver is the first operand. None if it is not known."""
    name = name.lower()
    match operands:
        case [left, right] if name == "equals":
            return equals(left, right)
        case [str(left), str(right), True] if name == "equals":  # Kotlin's `ignoreCase`
            return left.lower() == right.lower()
        case [list() | dict() as items, item] if name in ("includes", "contains", "has", "containskey"):
            return contains(items, item)
        case [list(items), str(item)] if name == "indexof" and items and all(map(is_plain, items)):
            return items.index(item) if item in items else -1
        case [str() | None as text] if found := re.fullmatch(
            r"is(not)?(?:empty|blank|null\w*)|(has)(?:text|length)", name
        ):
            return bool(text) == any(found.groups())
        case [list(items)] if name == "any":
            return any_of([bool(item) if is_plain(item) else None for item in items])
        case [list() | str() as sized] if name in ("len", "length", "size"):
            return len(sized)
        case [list(items)] if name in ("stream", "tuple", "set", "list", "toarray", "tolist"):
            return items
        case [*_] if name in ("listof", "setof", "arrayof", "aslist"):
            return operands
        case [dict(entries), str(key), *default] if name in ("get", "pop") and (entries or default):
            return entries.get(key, default[0] or False if default else False) if "" not in entries else None
        case [str(text)] if name in _SAME_TEXT or "lower" in name or "upper" in name:
            return text.lower() if "lower" in name else text.upper() if "upper" in name else text
        case [str(text), str(other)] if name in _OF_TEXT:
            return _OF_TEXT[name](text, other)
        case [str(text), list(others)] if name in ("startswith", "endswith") and others:
            return any_of([builtin(name, [text, other]) for other in others])
        case [External(arguments=[str(pattern), *_]) as regex, str(text)] | [
            str(text),
            External(arguments=[str(pattern), *_]) as regex,
        ] if re.search(r"(?i)regex|^re\.", regex.name):
            return searches(pattern, text) if name in ("test", "match", "matchstring", "search") else None
        case [External("path-to-regexp" | "path-to-regexp.pathToRegexp", [list(paths)]), str(text)] if name == "test":
            return contains(paths, text) if not re.search("[:*(]", str(paths)) else None
        case [*_, str(pattern), str(text)] if name in ("match", "matches") and re.fullmatch(r"[\w/*.{}-]+", pattern):
            return None if "*" in text or ".*" in pattern else fits(pattern, text)
    return None
