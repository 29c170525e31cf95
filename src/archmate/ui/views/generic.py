"""The view of a function that has none of its own: a table of its single values, then each list under its name."""

import json
from typing import Any

from archmate.functions.results import fields_of, plain
from archmate.phrase import listed
from archmate.scanning.sources import ScanCoverage
from archmate.ui.blocks import Block, Bullets, Heading, Item, Table
from archmate.ui.views.coverage import coverage_blocks

_SHOWN = 50


def view(result: object) -> list[Block]:
    values: list[list[str]] = []
    lists: list[Block] = []
    coverage: list[Block] = []
    for name, value in (fields_of(result) or {"result": result}).items():
        if isinstance(value, ScanCoverage):
            coverage = coverage_blocks(value)
        elif isinstance(value, list) and value:
            lists += [Heading(_title(name)), _list(value)]
        else:
            values.append([_title(name), _cell(value)])
    return [*([Table((), values)] if values else []), *lists, *coverage]


def _list(items: list[object]) -> Block:
    records = [fields_of(item) or {} for item in items]
    if not records[0] or any(record.keys() != records[0].keys() for record in records):
        return Bullets([Item(_cell(item)) for item in items], _SHOWN)
    return Table(list(map(_title, records[0])), [list(map(_cell, record.values())) for record in records], _SHOWN)


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple) and not fields_of(value):
        return listed(map(_cell, value)) or "-"
    return "-" if value is None else json.dumps(plain(value), ensure_ascii=False)
