"""The code in a file, and the dialect that it is written in."""

import re
from typing import NamedTuple

_VUE_PARTS = r"""<!--.*?(?:-->|\Z)|<script\b((?:[^<>"']++|"[^"]*+"|'[^']*+')*+)(?:(?<=/)>|>(.*?)(?:</script|\Z))"""


class Script(NamedTuple):
    text: str
    """Every line keeps its number."""
    jsx: bool


def script_of(text: str, path: str) -> Script:
    if path.endswith(".vue"):
        return _vue_script(text)
    return Script(text, not path.endswith("ts"))


def _vue_script(text: str) -> Script:
    parts, end, jsx = [], 0, True
    for found in re.finditer(_VUE_PARTS, text, re.DOTALL):
        if found[1] is None:
            continue
        attributes = dict(re.findall(r"""\b(lang|src)\s*=\s*["']([^"'\n]*)""", found[1]))
        jsx = jsx and attributes.get("lang") != "ts"
        start = found.end(1)
        parts.append("\n" * text.count("\n", end, start))
        if "src" in attributes:
            parts.append(f'export {{ default }} from "{attributes["src"]}";')
        parts.append(found[2] or "")
        end = found.end()
    return Script("".join(parts), jsx)
