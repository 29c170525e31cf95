"""The headings, paragraphs, list items, table rows and code blocks of Markdown or plain text.

A Markdown parser would run a text standard's one-clause lines together, and take its indented clauses for code.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from wcwidth import wcswidth

_FENCE = re.compile(r"(`{3,}|~{3,})\s*([\w+#-]*)[^`]*")
_HEADING = re.compile(r"#{1,6}(?:\s+|(?=[^\0-\x7f]))(.*)")
_RULER = re.compile(r"[-=*_|:+\s]{3,}")
_MARKER = re.compile(
    r"[-*+]\s+(?:\[[ xX]\]\s+)?|[•·●▪]\s*|\d{1,3}(?:\.\d{1,3})*(?:[.)]\s+|[、）．]\s*|\.(?=[^\0-\x7f]))"
    r"|\d{1,3}(?:\.\d{1,3})+\s+"
    r"|[(（](?:\d{1,3}|[a-z]|[一二三四五六七八九十]+)[)）]\s*|[a-z]\)\s+|[一二三四五六七八九十]+、\s*"
)
_FORMATTING = re.compile(r"</?(?:br|span|strong|b|em|i|u|font|p|div|li|ul|ol)\b[^<>]{0,200}>")
_ENDS = tuple(".!?:;。！？：；")
_WRAPPED_WIDTH = 60


@dataclass
class Passage:
    kind: Literal["heading", "text", "row", "code"]
    line: int
    lines: list[str]
    """Without list markers. A row's are its cells."""
    labels: list[str] = field(default_factory=list)
    """A code block's language, or the header of a row's table."""
    item: int = 0
    """The line of the list item that it is a part of."""


def passages_of(text: str) -> list[Passage]:
    passages: list[Passage] = []
    header: list[str] = []
    lines = enumerate(text.split("\n"), 1)
    for number, written in lines:
        line = re.sub("</?code>", "`", _FORMATTING.sub("", written)).strip().lstrip("> ")
        last = passages[-1] if passages else None
        above = last if last and last.line + (1 if last.kind == "row" else len(last.lines)) == number else None
        header = header if "|" in line else []
        if fence := _FENCE.fullmatch(line):
            passages.append(Passage("code", number + 1, list(_until(fence[1], lines)), [fence[2].lower()]))
        elif _RULER.fullmatch(line):
            if above and "|" in line:
                header = above.lines if above.kind == "row" else _cells(above.lines[-1])
                above.kind, above.lines = "heading", [" | ".join(header)]
            elif above and above.kind == "text" and len(above.lines) == 1 and not above.lines[0].endswith(_ENDS):
                above.kind = "heading"
        elif heading := _HEADING.fullmatch(line):
            passages.append(Passage("heading", number, [heading[1].rstrip("# ")]))
        elif header or line.startswith("|"):
            passages.append(Passage("row", number, _cells(line), header))
        elif marker := _MARKER.match(line):
            passages.append(Passage("text", number, [line[marker.end() :]], item=number))
        elif line and above and above.kind == "text" and _continues(above.lines[-1], line):
            above.lines.append(line)
        elif line:
            passages.append(Passage("text", number, [line], item=above.item if above else 0))
    return passages


def _until(fence: str, lines: Iterator[tuple[int, str]]) -> Iterator[str]:
    for _, line in lines:
        if line.strip().lstrip("> ").startswith(fence):
            return
        yield line


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip("|"))]


def _continues(before: str, line: str) -> bool:
    """Whether a sentence was wrapped, as against a new clause on a new line."""
    if before.endswith(_ENDS):
        return False
    return line[0].islower() or before.endswith((",", "，", "、")) or wcswidth(before) >= _WRAPPED_WIDTH
