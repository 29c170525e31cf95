"""The code in a file, and the dialect that it is written in."""

import re
from typing import NamedTuple

_FRONT_MATTER = r"(?s)\A(\s*+(?:<!--.*?-->\s*+)?)---(.*?)(?:\n[ \t]*+---|\Z)"
_SCRIPTS = r"""<!--.*?(?:-->|\Z)|<script\b((?:[^<>"']++|"[^"]*+"|'[^']*+')*+)(?:(?<=/)>|>(.*?)(?:</script|\Z))"""


class Script(NamedTuple):
    text: str
    """Every line keeps its number."""
    jsx: bool


def script_of(text: str, path: str) -> Script:
    if path.endswith(".vue"):
        return _embedded(text, 'export {{ default }} from "{}";')
    if path.endswith(".svelte"):
        return Script(_embedded(text, "").text, False)
    if path.endswith(".astro"):
        front = re.match(_FRONT_MATTER, text)
        code = "\n" * front[1].count("\n") + front[2] + "\n" if front else ""
        return Script(code + _embedded(text[front.end() if front else 0 :], 'import "{}";').text, False)
    return Script(text, not path.endswith("ts"))


def _embedded(text: str, linked: str) -> Script:
    """The scripts of a component. `linked` is the statement that a `src` attribute amounts to."""
    parts, end, jsx = [], 0, True
    for found in re.finditer(_SCRIPTS, text, re.DOTALL):
        if found[1] is None:
            continue
        attributes = dict(re.findall(r"""\b(lang|src)\s*=\s*["']([^"'\n]*)""", found[1]))
        jsx = jsx and attributes.get("lang") != "ts"
        start = found.end(1)
        parts.append("\n" * text.count("\n", end, start))
        if "src" in attributes and "is:inline" not in found[1]:
            parts.append(linked.format(attributes["src"]))
        parts.append(found[2] or "")
        end = found.end()
    return Script("".join(parts), jsx)
