"""The tables that `CREATE TABLE` and `ALTER TABLE` leave, in files of SQL and in migrations.

Only names, types and keys are read, which every dialect writes alike.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal, NamedTuple

from archmate.extractors.storage.model import Field, Mapped
from archmate.extractors.storage.naming import unquoted
from archmate.scanning.sources import Sources

SQL = "SQL"
"""The persistence of an entity that only DDL declares."""

_NAME = r"""(?:(?:\w+|`[^`\n]+`|\\?"[^"\n]+"|\[[\w ]+\])\.?)++"""
_SKIPPED = re.compile(r"(?i)(?:^|/)(?:tests?|testdata|fixtures)/|(?:^|[\W_])(?:down|rollback|undo)(?:\.sql$|/)")
_MIGRATION = re.compile(r"(?i)migrat|schema")
_UNDOES = re.compile(r"(?im)^-- *(?:\+goose |\+migrate |migrate:)down\b|\bdown(?:grade)? *(?:\(|= *(?:async|function))")
_STATEMENT = re.compile(
    rf"""(?ix) --[^\n]* | /\*(?s:.*?)(?:\*/|\Z)
    | \b(create|alter|drop)\s+table\s+(?:only\s+|if\s+(?:not\s+)?exists\s+)*({_NAME})"""
)
_TOKEN = re.compile(rf"--[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|'(?:[^'\\\n]|\\.)*+'|{_NAME}|\S")
_CONSTRAINTS = frozenset({"constraint", "primary", "foreign", "unique", "check", "exclude", "fulltext", "like"})
_ENDS_TYPE = re.compile(
    r"(?i)not|null|default|primary|references|unique|check|constraint|comment|collate|generated|auto_?increment"
    r"|identity|set|charset|on|as|after|first|'.*"
)
_MAX_STATEMENT = 50_000


class ForeignKey(NamedTuple):
    column: str
    target: str
    file: str
    line: int


@dataclass
class Table:
    name: str
    file: str
    """Empty if it is only altered."""
    line: int
    columns: dict[str, Field] = field(default_factory=dict)
    """By name, in lower case, as are `keys` and `unique`."""
    keys: dict[str, ForeignKey] = field(default_factory=dict)
    unique: set[str] = field(default_factory=set)

    def mapped(self) -> Mapped:
        columns = list(self.columns.values())
        return Mapped(self.name, self.file, self.line, SQL, "entity", "mapped", self.name, {}, columns, {}, [], [], "")


_Action = Literal["create", "drop", "rename", "column", "drop column", "rename column", "primary", "unique", "foreign"]
_Change = tuple[str, int, _Action, str, str]
"""A table, a line and an action. Then the column, and its type, its new name or the table that it references."""


def read_tables(sources: Sources, project_of: Callable[[str], str]) -> list[Table]:
    """Files are applied in the order of their names, with numbers by their value. Each project has its own tables."""
    paths = [
        path
        for path in sources.inputs.read_listing()
        if (path.endswith(".sql") or (path in sources.files and _MIGRATION.search(path))) and not _SKIPPED.search(path)
    ]
    found = sources.inputs.derive_each("ddl", paths, lambda path: list(_changes(sources.repository.read(path) or "")))
    projects: dict[str, dict[str, Table]] = {}
    for path in sorted(filter(found.get, found), key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path)):
        for change in found[path]:
            _apply(projects.setdefault(project_of(path), {}), path, change)
    return [table for tables in projects.values() for table in tables.values()]


def _apply(tables: dict[str, Table], file: str, change: _Change) -> None:
    name, line, action, column, value = change
    if action == "create":
        tables[name.lower()] = Table(name, file, line)
    table = tables.setdefault(name.lower(), Table(name, "", 0))
    known = table.columns.get(own := column.lower())
    match action:
        case "drop":
            del tables[name.lower()]
        case "rename":
            tables[value.lower()], table.name = tables.pop(name.lower()), value
            for other in tables.values():
                other.keys |= {at: key._replace(target=value) for at, key in other.keys.items() if key.target == name}
        case "column":
            table.columns[own] = Field(column, value, bool(known and known.is_id))
        case "drop column" | "rename column" if known:
            del table.columns[own]
            key = table.keys.pop(own, None)
            if value:
                table.columns[value.lower()] = known._replace(name=value)
                table.keys |= {value.lower(): key._replace(column=value)} if key else {}
        case "primary" if known:
            table.columns[own] = known._replace(is_id=True)
        case "unique":
            table.unique.add(own)
        case "foreign":
            table.keys[own] = ForeignKey(known.name if known else column, value, file, line)


def _changes(source: str) -> Iterator[_Change]:
    source = "\n".join("" if line.startswith("INSERT ") else line for line in source.split("\n"))  # most of a dump
    if "table" not in source.lower():
        return
    source = source[: undoing.start()] if (undoing := _UNDOES.search(source)) else source
    line, counted = 1, 0
    statements = [found for found in _STATEMENT.finditer(source) if found[1]]
    ends = [*(statement.start() for statement in statements[1:]), len(source)]
    for statement, end in zip(statements, ends, strict=False):
        line, counted = line + source.count("\n", counted, statement.start()), statement.start()
        verb, table = statement[1].lower(), unquoted(statement[2])
        if verb != "alter":
            yield table, line, "create" if verb == "create" else "drop", "", ""
        for start, words in _clauses(source, statement.end(), end, verb == "create") if verb != "drop" else ():
            at = line + source.count("\n", counted, start)
            yield from ((table, at, *change) for change in (_defined if verb == "create" else _altered)(words))


def _clauses(source: str, start: int, end: int, is_enclosed: bool) -> Iterator[tuple[int, list[str]]]:
    """The words between the commas of a statement, with where they start."""
    depth, words = -is_enclosed, list[str]()
    for token in _TOKEN.finditer(source, start, min(end, start + _MAX_STATEMENT)):
        if (word := token[0]).startswith(("--", "/*")):
            continue
        is_opening, depth = depth < 0, depth + (word == "(") - (word == ")")
        if depth < 0 or word in (";", "`", '"'):
            break
        if word == "," and not depth:
            yield from [(start, words)] * bool(words)
            words = []
        elif not is_opening:
            start = start if words else token.start()
            words.append(word)
    yield from [(start, words)] * bool(words)


def _altered(words: list[str]) -> Iterator[tuple[_Action, str, str]]:
    verb, *rest = words[:1] + [word for word in words[1:5] if word.lower() not in ("column", "if", "not", "exists")]
    rest += words[5:]
    match [verb.lower(), *map(str.lower, rest)]:
        case ["add" | "modify", _, _, *_]:
            yield from _defined(rest)
        case ["change", _, _, _, *_]:
            yield "rename column", unquoted(rest[0]), unquoted(rest[1])
        case ["drop", _] | ["drop", _, "cascade"]:
            yield "drop column", unquoted(rest[0]), ""
        case ["rename", "to", _, *_]:
            yield "rename", "", unquoted(rest[1])
        case ["rename", _, "to", _, *_]:
            yield "rename column", unquoted(rest[0]), unquoted(rest[2])


def _defined(words: list[str]) -> Iterator[tuple[_Action, str, str]]:
    """By a column's definition or a constraint. `key` is a column's name unless a list of columns follows."""
    lowered = [word.lower() for word in words]
    listed = words[lowered.index("(") + 1 :] if "(" in lowered else []
    columns = [unquoted(word) for word in takewhile(")".__ne__, listed) if word != ","]
    is_index = lowered[0] in ("key", "index") and "(" in lowered[1:3] and not "".join(columns).isdigit()
    if not (is_index or lowered[0] in _CONSTRAINTS):
        columns = [unquoted(words[0])]
        written = " ".join(takewhile(lambda word: not _ENDS_TYPE.fullmatch(word), words[1:]))
        yield "column", columns[0], re.sub(r" ?([(,\[]) | (?=[)\]])|(?i: character$)", r"\1", written)
    if "primary" in lowered:
        yield from (("primary", column, "") for column in columns)
    if len(columns) == 1 and ("primary" in lowered or "unique" in lowered):
        yield "unique", columns[0], ""
    if columns and "references" in lowered[:-1]:
        yield "foreign", columns[0], unquoted(words[lowered.index("references") + 1])
