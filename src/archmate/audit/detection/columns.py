"""Values that are labelled by their column: in CSV, a Markdown or database table, or an SQL `INSERT`."""

import re
from collections.abc import Iterator

from archmate.audit.detection.labels import FLAGS, Label, label_of
from archmate.audit.detection.secret import Secret
from archmate.audit.detection.values import is_secret

_HEADER = re.compile(
    r"""^[ \t]*+\|?\ *+"?[a-z_]\w*+"?\ *+ (?P<separator>[|\t]|[,;](?!\ ))
        (?:\ *+"?[a-z_]\w*+"?\ *+ (?P=separator)(?!$))*+ \ *+"?[a-z_]\w*+"?\ *+\|?\r?$""",
    FLAGS | re.MULTILINE,
)
_LINE = re.compile(r"\r?\n([^\r\n]++)")
_RULER = re.compile(r"[ |:+-]++")
_INSERT = re.compile(r"""insert\s{1,80}+into\ [\w."`]{1,200}+\s{0,80}+\(([\w\s,"`]{1,2000}+)\)\s{0,80}+values""", FLAGS)
_SQL_VALUE = r"(?:'[^'\n]{0,1000}+'|\([^()\n]{0,200}+\)|[^,()']){1,1000}+"
_SQL_CELL = re.compile(_SQL_VALUE)
_SQL_ROW = re.compile(rf"[\s,]{{0,200}}+\(({_SQL_VALUE}(?:,{_SQL_VALUE}){{0,200}}+)\)")
_SQL_STRING = re.compile(r"\s*+'(.+)'\s*+")


def values_in_columns(text: str) -> Iterator[Secret]:
    yield from _tables(text)
    for statement in _INSERT.finditer(text):
        labels, position = _labels(statement[1].split(",")), statement.end()
        while any(labels) and (row := _SQL_ROW.match(text, position)):
            position = row.end()
            for label, cell in zip(labels, _SQL_CELL.finditer(text, *row.span(1)), strict=False):
                if label and (value := _SQL_STRING.fullmatch(text, *cell.span())) and is_secret(value[1], label):
                    yield Secret(*value.span(1), label.kind)


def _tables(text: str) -> Iterator[Secret]:
    position = 0
    while header := _HEADER.search(text, position):
        position, separator = header.end(), header["separator"]
        labels = _labels(header[0].split(separator))
        while any(labels) and (line := _LINE.match(text, position)):
            cells, start = line[1].split(separator), line.start(1)
            if _RULER.fullmatch(line[1]):
                cells = []
            elif len(cells) != len(labels):
                break
            position = line.end()
            for label, cell in zip(labels, cells, strict=False):
                if label and is_secret(value := cell.strip(' "`'), label):
                    yield Secret(start + cell.index(value), start + cell.index(value) + len(value), label.kind)
                start += len(cell) + 1


def _labels(names: list[str]) -> list[Label | None]:
    """A plural, such as `tokens`, heads a count."""
    labels = (label_of(name.strip().strip('"`')[-100:]) for name in names)
    return [label if label and not label.is_plural else None for label in labels]
