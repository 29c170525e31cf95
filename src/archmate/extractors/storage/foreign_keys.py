"""The foreign keys that files of SQL declare."""

import re
from typing import NamedTuple

from archmate.extractors.storage.naming import unquoted
from archmate.scanning.sources import Sources

_NAME = r"""[\w.`"\[\]]+"""
_SKIPPED = re.compile(r"(?i)(?:^|/)tests?/|\bdown\.sql$")
_COMMENT = re.compile(r"--[^\n]*")
_CLAUSE = re.compile(
    rf"""(?ix)\b(?:create|alter)\s+table\s+(?:only\s+|if\s+(?:not\s+)?exists\s+)*(?P<table>{_NAME})
    | (?:\bforeign\s+key\s*\w*\s*\(\s*(?P<key>{_NAME})[^()]{{0,200}}\)
      | (?:[,(]|\badd\s+column)\s*(?!constraint\b)(?P<column>{_NAME})\s[^,;()]{{0,200}}?(?:\(\d+\)[^,;()]{{0,200}}?)?)
      \s*\breferences\s+(?P<target>{_NAME})"""
)


class ForeignKey(NamedTuple):
    table: str
    column: str
    target: str
    line: int
    file: str


def read_foreign_keys(sources: Sources) -> list[ForeignKey]:
    paths = [path for path in sources.inputs.read_listing() if path.endswith(".sql") and not _SKIPPED.search(path)]
    found = sources.inputs.derive_each("foreign keys", paths, lambda path: _keys(sources.repository.read(path) or ""))
    return [ForeignKey._make((*key, path)) for path, keys in found.items() for key in keys]


def _keys(source: str) -> list[tuple[str, str, str, int]]:
    if "references" not in source and "REFERENCES" not in source:
        return []
    code, table, found = _COMMENT.sub("", source), "", []
    for clause in _CLAUSE.finditer(code):
        table = clause["table"] or table
        if clause["target"]:
            column, line = clause["key"] or clause["column"], code.count("\n", 0, clause.end()) + 1
            found.append((unquoted(table), unquoted(column), unquoted(clause["target"]), line))
    return found
