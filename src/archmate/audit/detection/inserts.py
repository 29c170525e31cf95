"""Values in an SQL `INSERT` that are labelled by their column, or by the name of a setting before them."""

import re
from collections.abc import Iterator
from itertools import chain, repeat

from archmate.audit.detection.labels import FLAGS, SETTING_NAME, column_label
from archmate.audit.detection.secret import Secret
from archmate.audit.detection.values import is_secret

_INSERT = re.compile(
    r"""insert\s{1,80}+into\ [\w."`]{1,200}+\s{0,80}+(?:\(([\w\s,"`]{1,2000}+)\)\s{0,80}+)?values""", FLAGS
)
_SQL_VALUE = r"(?:'[^'\n]{0,1000}+'|\([^()\n]{0,200}+\)|[^,()']){1,1000}+"
_SQL_CELL = re.compile(_SQL_VALUE)
_SQL_ROW = re.compile(rf"[\s,]{{0,200}}+\(({_SQL_VALUE}(?:,{_SQL_VALUE}){{0,200}}+)\)")
_SQL_STRING = re.compile(r"\s*+'(.+)'\s*+")


def values_in_inserts(text: str) -> Iterator[Secret]:
    for statement in _INSERT.finditer(text):
        labels, position = [column_label(name) for name in (statement[1] or "").split(",")], statement.end()
        while row := _SQL_ROW.match(text, position):
            position, named = row.end(), None
            for cell, own in zip(_SQL_CELL.finditer(text, *row.span(1)), chain(labels, repeat(None)), strict=False):
                value, label = _SQL_STRING.fullmatch(text, *cell.span()), own or named
                if value and label and is_secret(value[1], label):
                    yield Secret(*value.span(1), label.kind)
                named = column_label(value[1]) if value and SETTING_NAME.fullmatch(value[1]) else None
