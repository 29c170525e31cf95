"""`${name}` and `${name:default}`, as Maven, Gradle, Spring and Quarkus fill them in."""

import re
from collections.abc import Mapping

_INNERMOST = re.compile(r"\$\{([^${}:]*+)(?::([^${}]*+))?\}")
_MAX_ROUNDS = 10
_MAX_LENGTH = 2000
_UNKNOWN = "\0"


def fill(text: str, values: Mapping[str, str]) -> str | None:
    """None if a name has no value and no default, or if values refer to each other without end."""

    def value_of(found: re.Match[str]) -> str:
        return values.get(found[1], _UNKNOWN if found[2] is None else found[2])[:_MAX_LENGTH]

    for _ in range(_MAX_ROUNDS):
        if "${" not in text:
            return None if _UNKNOWN in text else text
        if len(text) > _MAX_LENGTH:
            break
        text = _INNERMOST.sub(value_of, text)
    return None
