"""A text as its author wrote it: without the margins of a diff or a listing, and with quoted documents unescaped."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from archmate.audit.detection.formats import Part, Parts
from archmate.audit.detection.labels import mentions_a_label
from archmate.audit.detection.secret import Span

_MAX_QUOTING = 4
_MAX_DIFFS = 2
"""A patch file that is itself changed has two columns of marks."""
_FILE = r"(?:[\w.@-]{0,80}+/){0,20}+[\w-]{0,80}+(?:\.[\w-]{1,20}?){0,3}?"
_MARGIN = re.compile(
    rf"""(?: [ \t>#+-]{{0,40}}+
             (?: L?\d{{1,6}} (?:\ {{0,4}}[|│→] | [:\t] | [.)]?(?=\ ) | -(?!\d))                # a line number
               | {_FILE}\.[a-z]{{1,10}} (?::\d{{1,6}}:|-\d{{1,6}}-)                            # grep -n
               | {_FILE}\.(?:ya?ml|json|toml|xml|properties|env|ini|conf|tf) (?::(?!\s*$|\ [|>])|-(?=\s))
               | \^?[0-9a-f]{{7,40}}\ [^()\n]{{0,100}}\([^()\n]{{1,100}}\d\)                   # git blame
               | \[\d{{1,6}}\](?=\ ) | @@[-+\d,\ ]{{1,40}}@@(?=\ )
               | \d{{4}}-\d\d-\d\dT[\d:.]{{8,18}}Z | [\w.-]{{1,40}}[_-]\d{{1,3}}\ {{1,20}}\|   # a log
             ) ){{1,4}}""",
    re.ASCII | re.VERBOSE,
)
_MARKS = re.compile(
    r"(?:[ \t\ufeff]|[+>](?![^\s\w\"'<\[{}()#+>?:|\x80-\U0010ffff-])"
    r"|[<!*](?=\ )|\#++|//|(?!--[\w.-]++(?:=|\ [^=]))-(?!----))*+",
    re.ASCII,
)
_ITEM = re.compile(r"""(?<=.- )(?:["']?[\w.-]++["']?:|\{)""")
_EXPLICIT_KEY = re.compile(r"""(?m)^([ \t-]{0,200}+)\? ([\w."'-]{1,100}+)(\r?\n[ \t]*+):(?=\s)""")
"""YAML's `? key` above `: value`, which is rewritten to the same length."""
_STRING = re.compile(
    r"""(?<!\\)"((?:[^"\\\n]|\\.)*+)"?|(?<![\w\\])[bu]?'((?:[^'\\\n]|\\.)*+)'?|((?:\\[n"]|&lt;|&quot;).*)"""
)
_IS_ESCAPED = re.compile(r"""\\(?:[nt"']|u[0-9a-fA-F]{4})""")
_IS_SETTING = re.compile(r"""[^"<{&]*+["<{&]|[\w\s.+>#|→/@-]{1,100}+[:=]""")
_ESCAPE = re.compile(r"""\\(?:u[0-9a-fA-F]{4}|[nrt"'\\/])|&(?:lt|gt|quot|amp);""")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}

_Piece = tuple[int, str]
"""Where it begins in the text that it was taken from, and what it reads as."""


class _Document(NamedTuple):
    start: int
    end: int
    is_escaped_string: bool = False


class View:
    def __init__(self, pieces: Iterable[_Piece], source: "View | None", parts: Parts | None = None) -> None:
        self._parts, self.source = parts, source
        """The same text with its margins, if that is not the text as it was given."""
        self._starts: list[int] = []
        self._origins: list[int] = []
        texts, length = [], 0
        for origin, text in pieces:
            self._starts.append(length)
            self._origins.append(origin)
            texts.append(text)
            length += len(text)
        self.text = "".join(texts)
        if "? " in self.text:
            self.text = _EXPLICIT_KEY.sub(r"\1\2: \3 ", self.text)

    @cached_property
    def documents(self) -> list[_Document]:
        return list(_documents_in(self.text))

    def is_escaped_at(self, position: int) -> bool:
        """In a string whose escapes would mislead here. A later view has it unescaped."""
        index = bisect_right(self.documents, position, key=lambda document: document.start) - 1
        return index >= 0 and position < self.documents[index].end and self.documents[index].is_escaped_string

    def part_at(self, position: int) -> Part:
        """The kind of file that this place is in, or else the string that holds it."""
        index = bisect_right(self._starts, position) - 1
        position = self._origins[index] + position - self._starts[index]
        own = self._parts.at(position) if self._parts else Part(0, "")
        return self.source.part_at(position) if self.source and not (own.format or own.is_certain) else own

    def original(self, start: int, end: int) -> Span:
        """Where this part of the view stands in the text as it was given."""
        last = bisect_right(self._starts, end - 1) - 1
        first = bisect_right(self._starts, start) - 1
        start = self._origins[first] + start - self._starts[first]
        # An escape is longer than what it reads as. An empty piece marks where it ends.
        is_marked = self._starts[last + 1 : last + 3] == [end, end]
        end = self._origins[last + 1] if is_marked else self._origins[last] + end - self._starts[last]
        return self.source.original(start, end) if self.source else (start, end)


def views_of(text: str, path: str = "") -> Iterator[View]:
    """The text itself, then the documents in its string literals, then those in theirs."""
    source = None
    for _ in range(_MAX_QUOTING + 1):
        lines, parts = list(_lines(text)), Parts(text, "" if source else path)
        view = View((line.piece for line in lines), source, parts)
        yield view
        for column in range(_MAX_DIFFS):
            if len(after := _after_the_change(lines, column)) < len(lines):
                yield View((line.piece for line in after), source, parts)
        if not view.documents:
            return
        source = View(_unescaped(view.text, view.documents), view)
        text = source.text


class _Line(NamedTuple):
    piece: _Piece
    marks: str


def _lines(text: str) -> Iterator[_Line]:
    """Numbers are cut off. The marks of diffs, quotations and comments become indentation, so columns still line up."""
    lines, start = text.split("\n"), 0
    margins = [_MARGIN.match(line) for line in lines]
    for number, (line, margin) in enumerate(zip(lines, margins, strict=True)):
        is_alone = margin and number > 0 and not margins[number - 1] and not any(margins[number + 1 : number + 2])
        may_be_value = is_alone and line[:1].isspace() and not re.search(r"[:=] ?\S", line)
        cut = margin.end() if margin and not may_be_value else 0
        marks = indent = found[0] if (found := _MARKS.match(line, cut)) else ""
        if marks.strip(" \t"):
            indent = ("- " if len(marks) > 2 and _ITEM.match(line, cut + len(marks)) else "").rjust(len(marks))
        piece = start + cut, f"{indent}{line[cut + len(marks) :]}\n"
        marks = "" if marks.startswith(" ") and marks.endswith(" - ") else marks.lstrip(" \t>#")
        yield _Line(piece, line[0] + marks if cut and line[0] in "+-" else marks)
        start += len(line) + 1


def _after_the_change(lines: list[_Line], column: int) -> list[_Line]:
    """Without the lines that a diff replaces, which stand between a label and its new value."""
    kept, is_replaced = [], False
    for line in reversed(lines):
        mark = line.marks[column : column + 1]
        is_replaced = mark == "+" or (is_replaced and mark == "-")
        if not (is_replaced and mark == "-"):
            kept.append(line)
    return kept[::-1]


def _unescaped(text: str, documents: list[_Document]) -> Iterator[_Piece]:
    for start, end, _ in documents:
        for escape in _ESCAPE.finditer(text, start, end):
            yield start, text[start : escape.start()]
            yield escape.start(), _character(escape[0])
            start = escape.end()
            yield start, ""
        yield start, text[start:end] + ("" if text.endswith("\\n", 0, end) else "\n")


def _character(escape: str) -> str:
    if escape.startswith("&"):
        return html.unescape(escape)
    return chr(int(escape[2:], 16)) if len(escape) > 2 else _ESCAPED.get(escape[1], escape[1])


def _documents_in(text: str) -> Iterator[_Document]:
    previous_end = 0
    for found in _STRING.finditer(text):
        start, end = found.span(found.lastindex or 0)
        if found[3]:  # escapes outside any quotes: a piece cut from a string
            yield _Document(max(previous_end, text.rfind("\n", previous_end, start) + 1), end)
        elif _IS_ESCAPED.search(text, start, end):
            yield _Document(start, end, True)
        elif _IS_SETTING.match(text, start, end) or (" " in (inner := text[start:end]) and mentions_a_label(inner)):
            yield _Document(start, end)
        previous_end = found.end()
