"""Detecting conventions that a repository follows instead of a preset's, which are not findings."""

from collections import Counter
from collections.abc import Iterable

from archmate.analysis.rules.facts import Api, Facts
from archmate.analysis.rules.words import STYLES, has_several_words
from archmate.spec.loading import PRESET
from archmate.spec.model import Rule

_JOININGS = ("KebabCase", "SnakeCase", "LowerCamelCase", "UpperCamelCase")
_LEAD = 2


def is_lenient(rule: Rule, api: Api) -> bool:
    """A preset is, on existing code. A rule that the team wrote means what it says."""
    return rule.file.startswith(PRESET) and isinstance(api, Facts)


def is_habit(followed: int, broken: int, least: int) -> bool:
    return followed >= least and followed > _LEAD * broken


def usual_style(names: Iterable[str], least: int) -> str | None:
    """The way of joining words that most of the distinct names of several words share."""
    joined = (name for name in set(names) if has_several_words(name))
    styles = Counter(next((style for style in _JOININGS if STYLES[style](name)), None) for name in joined)
    return next((style for style, count in styles.items() if is_habit(count, styles.total() - count, least)), None)
