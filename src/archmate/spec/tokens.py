"""The tokenizer of the rules language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# An unfinished comment or string runs to the end of the text or line, so that more text can only lengthen it.
_TOKEN = re.compile(
    r"""(?P<newline>\n)|(?P<space>[^\S\n]+|\ufeff)"""
    r"""|(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))"""
    r'''|(?P<string>""".*?(?:"{3,}|\Z)|"(?:[^"\\\n]+|\\[^\n]?)*+"?)'''
    r"""|(?P<number>[0-9]+)|(?P<word>\w+)|(?P<mark>\+=|.)""",
    re.DOTALL,
)
_DOLLAR = "${'$'}"
_ESCAPE = r"\\?\$\{'\$'\}|(?:\\u[0-9a-fA-F]{4})+|\\."
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", '"': '"', "'": "'", "$": "$"}


class Token(NamedTuple):
    kind: str
    """newline, comment, string, number, word, end, or the mark itself, such as `{`."""
    text: str
    offset: int


def tokenize(text: str, start: int = 0) -> Iterator[Token]:
    for found in _TOKEN.finditer(text, start):
        kind = found.lastgroup or ""
        if kind != "space":
            yield Token(found[0] if kind == "mark" else kind, found[0], found.start())


def is_closed(token: Token) -> bool:
    """Whether a string or a comment has its end."""
    text = token.text
    if token.kind == "comment":
        return text.startswith("//") or text.endswith("*/", 2)
    if text.startswith('"""'):
        return text.endswith('"""', 3)
    return text.endswith('"', 1) and (len(text) - 1 - len(text[:-1].rstrip("\\"))) % 2 == 0


def unquote(literal: str) -> str:
    """An escape that Kotlin does not know, such as a regular expression's `\\.`, stays as it is written."""
    if literal.startswith('"""'):
        return literal[3:-3].replace(_DOLLAR, "$").replace("\r\n", "\n")
    return re.sub(_ESCAPE, _unescape, literal[1:-1]) if "\\" in literal or _DOLLAR in literal else literal[1:-1]


def _unescape(found: re.Match[str]) -> str:
    escape = found[0]
    if escape.endswith(_DOLLAR):
        return "$"
    if len(escape) > 2:
        return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be", errors="replace")
    return _ESCAPED.get(escape[1], escape)


def quote(text: str) -> str:
    """A string literal that reads back as `text`."""
    text = text.replace("\\", "\\\\").replace('"', '\\"').replace("${", "\\u0024{").replace("\n", "\\n")
    return '"' + re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", text) + '"'
