"""The tables that SQL or JPQL names.

sqlglot's tokens are read, not its tree: code holds statements in pieces, in every dialect and with holes in them.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

HOLE = "__hole__"
"""Stands for a part that is computed."""

_MAX_LENGTH = 100_000
_NAME = r"""[\w.`"\[\]]+"""
_STATEMENT = re.compile(
    rf"""(?isx)[\s(]*(?:
      select\s.*?\bfrom[\s(]
    | (?:insert|replace|merge)\s+(?:ignore\s+|or\s+\w+\s+)?into\s+{_NAME}\s*
      (?:\(|$|(?:values?|select|set|using|as|default|{HOLE})\b)
    | update\s+{_NAME}\s+(?:(?:as\s+)?\w+\s+)?(?:set|(?:\w+\s+)?join)\b
    | delete\s+(?:\w+\s+)?from\s+{_NAME}\s*(?:$|;|(?:(?:as\s+)?\w+\s+)?(?:where|using|(?:\w+\s+)?join|{HOLE})\b)
    | with\s+(?:recursive\s+)?\w+\s*(?:\([^)]*\)\s*)?as\s*\(
    | truncate\s+table\s
    | from\s+(?-i:[A-Z])\w+\s+(?:\w+\s+)?(?:where|order\s+by|(?:\w+\s+)?join)\s
    )"""
)
_NOT_PROSE = re.compile(
    rf"(?is)[*=]|\bfrom\s+\w+_\w|\w\(|\b(?:order|group)\s+by\b|\bjoin\s+(?:fetch\s+)?\w+\.\w|"
    rf"(?-i:\bFROM\b)|^\s*(?-i:select)\s+[\w.]+(?:\s*,\s*[\w.]+)*\s+from\s+{_NAME}(?:\s\w)?"
    r"(?:[\s;]*$|\s+(?:where|limit)\s)"
)
_PLACEHOLDER = re.compile(r"[#$]?\{[^{}]*\}|%(?:\(\w+\)|\[\d\])?[sdv]|\$\d+|…")
_NAVIGATES = re.compile(r"(?<![\w.:#])(\w+)\.(\w+)\.(?!id\b|\2Id\b)[a-z]")
"""JPQL's `o.customer.name` joins, unless only the key is wanted."""
_CLAUSES = frozenset(
    [
        "WHERE",
        "SET",
        "ON",
        "USING",
        "GROUP",
        "ORDER",
        "LIMIT",
        "HAVING",
        "UNION",
        "JOIN",
        "LEFT",
        "RIGHT",
        "INNER",
        "FULL",
        "CROSS",
        "NATURAL",
        "VALUES",
        "VALUE",
        "SELECT",
        "RETURNING",
        "FOR",
        "OFFSET",
        "WINDOW",
        "EXCEPT",
        "INTERSECT",
    ]
)


class Named(NamedTuple):
    name: str
    """Dotted. In JPQL's `join u.roles`, the alias is replaced by what it stands for. It may hold a `HOLE`."""
    writes: bool


def with_holes(text: str) -> str:
    return _PLACEHOLDER.sub(HOLE, text[:_MAX_LENGTH])


def is_statement(text: str) -> bool:
    """Not for "Select a file from the list"."""
    if not _STATEMENT.match(text):
        return False
    return text.lstrip(" \t\r\n(")[:6].lower() != "select" or bool(_NOT_PROSE.search(text))


@lru_cache(maxsize=4096)
def tables_in(text: str) -> tuple[Named, ...]:
    words = _words(text)
    if words is None:
        return (Named(HOLE, False),)
    keys = [*(word.upper() for word in words), "", "", ""]
    own = {words[at].lower() for at in range(1, len(words)) if _names_subquery(keys, at)}
    aliases: dict[str, str] = {}
    found = []
    for start, writes in _table_positions(keys):
        name, end = _name_at(words, start)
        if not name or name.lower() in own or name.upper() == "DUAL" or (keys[end] == "(" and not writes):
            continue
        first, dot, rest = name.partition(".")
        name = aliases.get(first, first) + dot + rest if dot else name
        end += keys[end] == "AS"
        if end < len(words) and keys[end] not in _CLAUSES and words[end] != name:
            aliases[words[end]] = name
        found.append(Named(name, writes))
    for alias, field in _NAVIGATES.findall(text):
        found += [Named(f"{aliases[alias]}.{field}", False)] if aliases.get(alias, "")[:1].isupper() else []
    return tuple(dict.fromkeys(named._replace(name=aliases.get(named.name, named.name)) for named in found))


def _words(text: str) -> list[str] | None:
    """A quoted name keeps a quote before it, so that it is no keyword."""
    from sqlglot.errors import TokenError
    from sqlglot.tokenizer_core import TokenType
    from sqlglot.tokens import Tokenizer

    try:
        tokens = Tokenizer().tokenize(re.sub(r"(?i)^\s*replace\b", "insert", text).replace("`", '"'))
    except TokenError:
        return None
    words = []
    for token in tokens:
        if token.token_type == TokenType.IDENTIFIER:
            words.append(f'"{token.text}')
        else:
            words += ["''"] if token.token_type == TokenType.STRING else token.text.split()
    return words


def _names_subquery(keys: list[str], at: int) -> bool:
    is_listed = keys[at - 1] in ("WITH", "RECURSIVE") or (keys[at - 1] == "," and keys[at - 2] == ")")
    after = keys.index(")", at) + 1 if is_listed and keys[at + 1] == "(" and ")" in keys[at:] else at + 1
    return is_listed and keys[after] == "AS" and keys[after + 1] in ("(", "MATERIALIZED", "NOT")


def _table_positions(keys: list[str]) -> Iterator[tuple[int, bool]]:
    """`FROM` counts only in a query, so not in `EXTRACT(day FROM at)`."""
    statements, lists = [""], [False]
    for at, key in enumerate(keys):
        before = keys[at - 1]
        if key == "(":
            statements.append("")
            lists.append(False)
        elif key == ")" and statements[1:]:
            del statements[-1], lists[-1]
        elif key in ("SELECT", "DELETE", "INSERT", "MERGE") and before != ".":
            statements[-1], lists[-1] = key, False
        elif key == "UPDATE" and before not in ("FOR", "KEY", "DO", "ON", "THEN", "."):
            statements[-1] = key
            yield at + 1, True
        elif (key, statements[-1]) in (("INTO", "INSERT"), ("INTO", "MERGE")) or (before, key) == ("TRUNCATE", "TABLE"):
            yield at + 1, True
        elif key == "FROM" and before not in ("DISTINCT", ".") and (statements[-1] or not statements[1:]):
            lists[-1] = True
            yield at + 1, statements[-1] == "DELETE"
        elif key == "JOIN" or (key == "," and lists[-1]) or (key == "USING" and statements[-1] in ("DELETE", "MERGE")):
            yield at + 1 + (keys[at + 1] in ("FETCH", "LATERAL")), False
        elif key in _CLAUSES or key == ";":
            lists[-1] = False


def _name_at(words: list[str], at: int) -> tuple[str, int]:
    parts = []
    while at < len(words) and words[at].upper() not in _CLAUSES - {"ORDER", "GROUP"}:
        at += words[at] == "[" and at + 1 < len(words)
        if not (word := words[at].lstrip('"'))[:1].isidentifier():
            break
        parts.append(word)
        at += 1 + (words[at + 1 : at + 2] == ["]"])
        if words[at : at + 1] != ["."]:
            break
        at += 1
    return ".".join(parts), at
