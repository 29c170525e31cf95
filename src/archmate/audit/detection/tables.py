"""Values in CSV, or in a Markdown or database table, that are labelled by their heading or by a name in their row."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from archmate.audit.detection.labels import (
    SETTING_NAME,
    Label,
    column_label,
    describes,
    holds_the_value,
    mentions_a_label,
)
from archmate.audit.detection.secret import Secret
from archmate.audit.detection.values import is_literal, is_secret
from archmate.audit.detection.views import View

_HEADING = re.compile(r"(?:[^\W\d][\w ./#*-]{0,80}+(?:\([\w ./-]{1,40}+\))?)?")
_FIRST_ROW = re.compile(
    rf'(?m)^[ \t]*+(?=\S)(?:\| *+)?["`]?{_HEADING.pattern}["`]? *+(?P<separator>[|\t,;])[^\r\n]*+',
)
_NEXT_LINE = re.compile(r"(?:\r\n?|\n)([^\r\n]*+)")
_RULER = re.compile(r"[ |:+-]++")
_CSV = ("csv", "tsv")


class _Cell(NamedTuple):
    start: int
    text: str


def values_in_tables(view: View) -> Iterator[Secret]:
    text, position = view.text, 0
    while first := _FIRST_ROW.search(text, position):
        position, separator = first.end(), first["separator"]
        is_csv = view.part_at(first.start()).format in _CSV
        if not is_csv and separator in ",;" and text.startswith(" ", first.end("separator")):  # prose, or code
            continue
        rows = [_cells(text, *first.span(), separator)]
        if sum(bool(cell.text) for cell in rows[0]) < 2:  # a title
            continue
        while line := _NEXT_LINE.match(text, position):
            cells = [] if _RULER.fullmatch(line[1]) else _cells(text, *line.span(1), separator)
            goes_on = is_csv and line.end() < len(text) and view.part_at(line.start(1)).format in _CSV
            if not (goes_on or len(cells) in (0, len(rows[0]))):
                break
            position = line.end()
            rows.append(cells)
        if mentions_a_label(text[first.start() : position]):
            for cell, label in _labelled_cells(rows, separator):
                if is_literal(cell.text) if is_csv and label.is_certain else is_secret(cell.text, label):
                    yield Secret(cell.start, cell.start + len(cell.text), label.kind)


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    plain = f"[^{separator}]*+"
    return re.compile(rf'(?:^|(?<=[{separator}])) *+(?:"((?:[^"]|"")*+)" *+(?![^{separator}])|({plain}))')


def _cells(text: str, start: int, end: int, separator: str) -> list[_Cell]:
    cells = []
    for found in _cell_pattern(separator).finditer(text[start:end]):
        written = found[found.lastindex or 0]
        value = written.strip(' \t"`')
        cells.append(_Cell(start + found.start(found.lastindex or 0) + written.index(value), value))
    return cells


def _labelled_cells(rows: list[list[_Cell]], separator: str) -> Iterator[tuple[_Cell, Label]]:
    """Where the first row may be headings or data, it is read both ways."""
    first = [cell.text for cell in rows[0]]
    headings = first if len(rows) > 1 and all(map(_HEADING.fullmatch, first)) else []
    labels = list(map(column_label, headings))
    for row in rows[1:]:
        for heading, label, cell in zip(headings, labels, row, strict=False):
            if label and not (SETTING_NAME.fullmatch(heading) and SETTING_NAME.fullmatch(cell.text)):
                yield cell, label
    value_columns = {column for column, heading in enumerate(headings) if _heads_values(heading)}
    for row in rows[:1] if value_columns - {0} else rows:
        for column, name in enumerate(row[:2]):
            if (label := _row_label(name)) and _is_followed_by_its_value(row, column, headings, separator):
                yield row[column + 1], label
    for row in rows[1:] if value_columns else ():
        names = (cell for column, cell in enumerate(row) if column not in value_columns)
        if label := next(filter(None, map(_row_label, names)), None):
            yield from ((cell, label) for column, cell in enumerate(row) if column in value_columns)


def _row_label(name: _Cell) -> Label | None:
    return column_label(name.text) if _HEADING.fullmatch(name.text) else None


def _heads_values(heading: str) -> bool:
    return heading == "值" or holds_the_value(heading.rpartition(" ")[2])


def _is_followed_by_its_value(row: list[_Cell], column: int, headings: list[str], separator: str) -> bool:
    """Code and documentation are laid out with bars too, so there it takes the name of a setting."""
    if column + 1 == len(row):
        return False
    if separator == "|" and (sum(map(bool, headings)) > 2 or any(map(describes, headings[column + 1 :]))):
        return False
    if SETTING_NAME.fullmatch(row[column].text):
        return not SETTING_NAME.fullmatch(row[column + 1].text)
    if column or separator == "|":
        return False
    return len(row) == 2 or (separator != "\t" and [cell.text for cell in row] != headings)
