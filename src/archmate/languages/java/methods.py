"""The names of Java's methods, found with no syntax tree."""

import re

from archmate.languages.java.dependencies import without_noise

# It is matched backwards, so that the search can skip from one bracket to the next.
_NAME_AND_TYPE = re.compile(r"\(\s*+([\w$]++)(?:\s++([\w$]++)|\s*+(?:\]|>(?!-)))")
_NO_TYPES = frozenset(
    {"new", "return", "throw", "else", "do", "assert", "yield", "case", "record", "public", "protected", "private"}
)


def method_names(text: str) -> list[str]:
    """Every method that the file declares, and now and then a call or a constructor that looks like one."""
    found = _NAME_AND_TYPE.findall(without_noise(text)[::-1])
    return [name[::-1] for name, before in found if before[::-1] not in _NO_TYPES]
