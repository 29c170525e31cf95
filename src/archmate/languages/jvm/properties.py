"""Java's `.properties` files."""

import re

_ENTRY = re.compile(r"^[ \t]*+([^\s#!=:]++)[ \t]*+[=:]?[ \t]*+(.*)", re.MULTILINE)


def parse_properties(text: str) -> dict[str, str]:
    joined = re.sub(r"\\\n[ \t]*", "", text)
    return {key: re.sub(r"\\(\W)", r"\1", value).strip() for key, value in _ENTRY.findall(joined)}
