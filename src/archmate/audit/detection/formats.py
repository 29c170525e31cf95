"""The parts of a text that are a settings file, by the path above or beside them or by their fence."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

_FORMAT = re.compile(r"(?i)(?:^|\.)(ya?ml|properties|(?:dot)?env|toml|ini|cfg|cnf|[ct]sv|json[c5]?)(?:\.[\w-]+)?$")
_ENVIRONMENT = re.compile(r"(?:^|/)\.env\b")
_OTHER_DATA = re.compile(
    r"(?i)(?:^|/)(?:(?:i18n|l10n|locales?|lang(?:uage)?s?|translations?)/|messages[\w-]*\.|package\.json|\w+-lock\.)"
)
"""Translations and lists of packages have the same formats, and keys that only speak of secrets."""
NAMES_A_FILE = "(?i:file|path|file_?(?:path|name))"
_PATH = r"[\w./\\@+~-]{1,300}+"
_BOUNDARY = re.compile(
    rf"""^\ {{0,3}}(?P<fence>```++|~~~++)[ \t]*+(?P<info>[^\s`]*+)[^\n`]*+$
       | ^(?:---|\+\+\+|==>)\ (?P<header>{_PATH})(?:\ \(\d+\ lines\)|\ <==|\t[^\n]*+)?\r?$
       | "{NAMES_A_FILE}":\ ?"(?P<key>{_PATH})"
       | ^(?P<searched>{_PATH})(?=:\S|:[ \t]+\S+[:=])
       | ^(?:(?:\#++|//)\ |(?![\s#/-])[^\n=]{{0,100}}?(?<![\w./@+~\\-]))
         [`*]{{0,2}}(?P<named>{_PATH})[`*:：]{{0,4}}\r?$""",
    re.ASCII | re.MULTILINE | re.VERBOSE,
)


class Part(NamedTuple):
    start: int
    format: str
    """Empty for what is not settings."""
    is_certain: bool = False
    """False where nothing says what the text is, and after a mere mention of a path, where code may follow."""


def format_of(name: str) -> str:
    """Of a path or a fence's language. `app.yml.example` is YAML, and `env.ts` is code."""
    if _ENVIRONMENT.search(name):
        return "env"
    found = _FORMAT.search(name)
    is_whole = found and (found.end(1) == len(name) or name.endswith((".example", ".sample", ".template", ".dist")))
    return found[1].lower() if found and is_whole and not _OTHER_DATA.search(name) else ""


class Parts:
    def __init__(self, text: str, path: str = "") -> None:
        self._text, self._path = text, path

    @cached_property
    def _parts(self) -> list[Part]:
        known = format_of(self._path) if "." in self._path else ""
        return [Part(0, known, True)] if known else list(_parts_of(self._text))

    def at(self, position: int) -> Part:
        return self._parts[bisect_right(self._parts, position, key=lambda part: part.start) - 1]


def _parts_of(text: str) -> Iterator[Part]:
    yield (part := Part(0, ""))
    fence, line_end = "", 0
    for found in _BOUNDARY.finditer(text):
        start, name = found.start(), found[found.lastgroup or 0]
        if 0 < line_end <= start:
            yield part._replace(start=line_end)
            line_end = 0
        if found["fence"]:
            closes = bool(fence) and found["fence"].startswith(fence) and not name
            if fence and not closes:
                continue
            fence = "" if closes else found["fence"]
            part = Part(start, format_of(name), not closes) if name or closes else part
        elif found["header"]:
            part = part if name == "/dev/null" else Part(start, format_of(name), True)
        elif found["key"] or found["searched"]:  # these hold for one line
            if not part.format and (found["key"] or ("." in name and format_of(name))):
                yield Part(start, format_of(name), True)
                line_end = line_end or text.find("\n", start) + 1 or len(text)
            continue
        elif not part.is_certain and "." in name and format_of(name.rstrip(".")):
            part = Part(start, format_of(name.rstrip(".")))
        else:
            continue
        yield (part := part._replace(start=start))
    if line_end:
        yield part._replace(start=line_end)
