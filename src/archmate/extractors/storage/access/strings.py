"""SQL in the strings of a file's code, its annotations and the constants that it uses."""

import re
from collections.abc import Iterator
from functools import cached_property

from archmate.extractors.storage.access.records import Access, Subject
from archmate.extractors.storage.access.sql import HOLE, is_statement, tables_in, with_holes
from archmate.extractors.storage.expressions import text as text_of
from archmate.semantics.constants import Constants
from archmate.semantics.symbols import FunctionSymbol, Symbol, VariableSymbol
from archmate.semantics.usages import Usages
from archmate.syntax import nodes
from archmate.syntax.helpers import last_name, walk

DYNAMIC = "the table's name is computed"
NOT_READ = "a named query or a stored procedure is not read"
_KEYWORD = "(?:select|insert|update|delete|with|replace|merge|truncate|from)"
_IN_SOURCE = re.compile(rf"""["'`](?:\s|\(|--[^\n]*\n|<script>)*+(?i:{_KEYWORD})[\s"]|\((?:select|SELECT) """)
_OPENING = re.compile(rf"(?i)[\s(]*{_KEYWORD}\s")
_CONTINUATION = re.compile(r"(?i)\b(?:from|join)\s|^\s*(?:set|where|values)\b")
_CLAUSE = re.compile(r"(?i)\bjoin\s.*\son\s|\bjoin\s+fetch\s|\(\s*select\s", re.DOTALL)
_NOISE = re.compile(r"(?m)</?(?:script|if|where|set|foreach|choose|when|otherwise|trim)\b[^>]*>|^\s*--.*")
_FORMATTERS = ("format", "formatted", "Sprintf")
_SHOWS_TEXT = re.compile(r"(?i)debug|info|warn(?:ing)?|print\w*|log\w*|\w*(?:error|exception)f?|wrapf?|fatalf?")


def sql_accesses(usages: Usages, bodies: dict[Symbol, list[nodes.Statement]], source: str) -> Iterator[Access]:
    strings = _Strings(usages, source)
    for symbol, body in bodies.items() if _IN_SOURCE.search(source) else ():
        yield from strings.accesses(symbol, strings.in_code(symbol, body))
    for user, used in usages.references:
        if type(used) is VariableSymbol and used.node.value and used.owner:
            value = used.node.value
            first: nodes.Expression | None = value
            while isinstance(first, nodes.Concatenation | nodes.Call):
                first = _first_part(first)
            if isinstance(first, nodes.Constant) and isinstance(first.value, str) and _may_be_sql(first.value):
                usages.program.inputs.read_content(used.module.path)
                line = strings.line_of(used.name, user)
                yield from strings.accesses(user, iter([(strings.fold(value, used.owner), line)]))


def _first_part(node: nodes.Concatenation | nodes.Call) -> nodes.Expression | None:
    if isinstance(node, nodes.Concatenation):
        return next(iter(node.parts), None)
    owner = node.callee.owner if isinstance(node.callee, nodes.Attribute) else None
    return owner if isinstance(owner, nodes.Constant) else next(iter(node.arguments), None)


def _is_split_statement(parts: list[str]) -> bool:
    """As in MyBatis's `@Select({"select a", "from b"})`."""
    return (
        all(parts)
        and sum(bool(re.match(r"(?i)\s*(?:select|insert|update|delete)\b", part)) for part in parts) == 1
        and is_statement(with_holes(_NOISE.sub(" ", " ".join(parts))))
    )


def _may_be_sql(text: str) -> bool:
    return len(text) > 10 and bool(_OPENING.match(_NOISE.sub(" ", text[:400])))


class _Strings:
    def __init__(self, usages: Usages, source: str) -> None:
        self._constants, self._source = Constants(usages.program), source

    @cached_property
    def _lines(self) -> list[str]:
        return self._source.split("\n")

    def in_code(self, symbol: Symbol, body: list[nodes.Statement]) -> Iterator[tuple[str, int]]:
        """In order, with their lines. Outside functions, a constant is left to the code that uses it."""
        inner: set[int] = set()
        line = symbol.node.line if isinstance(symbol, FunctionSymbol) else 1
        for node in walk(body):
            line = node.line if isinstance(node, nodes.Call) else line
            if id(node) in inner:
                continue
            if isinstance(node, nodes.Call) and _SHOWS_TEXT.fullmatch(last_name(node)):
                inner.update(map(id, walk(node.arguments)))
            elif isinstance(node, nodes.Items) and _is_split_statement(words := list(map(text_of, node.items))):
                inner.update(map(id, node.items))
                yield " ".join(words), line
            elif isinstance(node, nodes.Constant | nodes.Concatenation) or last_name(node) in _FORMATTERS:
                parts = list(walk([node]))
                inner.update(map(id, parts))
                texts = [
                    part.value for part in parts if isinstance(part, nodes.Constant) and isinstance(part.value, str)
                ]
                if any(_may_be_sql(text) or _OPENING.match(text) or _CONTINUATION.search(text) for text in texts):
                    assert not isinstance(node, nodes.Assignment | nodes.Return | nodes.Loop)
                    is_literal = isinstance(node, nodes.Constant)
                    yield texts[0] if is_literal else self.fold(node, symbol), self._line(texts[0], symbol, line)

    def fold(self, node: nodes.Expression, inside: Symbol) -> str:
        if isinstance(node, nodes.Call) and last_name(node) not in _FORMATTERS:
            node = _first_part(node) or node
        return max(self._constants.texts(node, inside), key=len)

    def accesses(self, symbol: Symbol, strings: Iterator[tuple[str, int]]) -> Iterator[Access]:
        """A string that opens no statement continues the one before it."""
        statements: list[tuple[str, int]] = []
        for written, line in strings:
            text = with_holes(_NOISE.sub(" ", written))
            is_continued = statements and re.match(r"(?i)\s*from\b", text) and not is_statement(statements[-1][0])
            if _OPENING.match(text) and not is_continued:
                statements.append((text, line))
            elif not statements and (subquery := re.search(r"(?is)\(\s*select\s.*\sfrom\s.*", text)):
                statements.append((f"select * from {subquery[0]}", line))
            elif statements and (is_continued or not is_statement(statements[-1][0]) or _CLAUSE.search(text)):
                statements[-1] = f"{statements[-1][0]} {text}", statements[-1][1]
        for text, line in statements:
            if is_statement(text) or is_statement(f"{text} {HOLE}"):
                yield from accesses_of(symbol.id, line, text)

    def line_of(self, text: str, inside: Symbol) -> int:
        return self._line(text, inside, inside.node.line if isinstance(inside, FunctionSymbol) else 1)

    def _line(self, text: str, inside: Symbol, near: int) -> int:
        """Strings have no lines in the neutral syntax."""
        lines, start = self._lines, text.strip().partition("\n")[0][:40]
        last = inside.node.end_line if isinstance(inside, FunctionSymbol) else len(lines)
        return next((at for at, line in enumerate(lines[near - 1 : last], near) if start in line), near)


def accesses_of(function: str, line: int, statement: str) -> Iterator[Access]:
    for name, writes in tables_in(statement):
        if HOLE in name.rpartition(".")[2]:
            yield Access(function, line, "gap", DYNAMIC)
        elif not name.lower().startswith(("information_schema.", "pg_catalog.")):
            subject = Subject(path=tuple(name.split(".")))
            yield Access(function, line, "sql", "writes" if writes else "reads", (subject,))
    if re.search(r"(?i)\b(?:from|into|join|update)\s*$", statement) and not re.search(
        r"(?i)for\s+update\s*$", statement
    ):
        yield Access(function, line, "gap", DYNAMIC)
