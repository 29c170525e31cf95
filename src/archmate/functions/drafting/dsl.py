"""The DSL in a model's reply, be it bare, fenced, among prose or inside JSON, and whole or still arriving."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from archmate.events import Streamed
from archmate.llm.structured import json_in
from archmate.spec import Block, Reader
from archmate.spec.statements import Statement
from archmate.spec.tokens import tokenize

# Any word that opens a block or is called counts, so that a misspelt one is an error and is not dropped as prose.
_STATEMENT = re.compile(
    r"^[ \t]*(?:\w+(?: ?\([^\n]*\))?\s*\{|caseflow ?\(|\w+\([^\n]*\)(?=[ \t;]*(?://[^\n]*)?$))", re.MULTILINE | re.ASCII
)
_COMMENTS_BEFORE = re.compile(r"(?:^[ \t]*//[^\n]*\n)+\Z", re.MULTILINE)
_OPENS_NEXT = re.compile(r"\s*\{")


def dsl_in(reply: str) -> str:
    """Empty if there is none."""
    blocks = list(_blocks(reply))
    if not blocks:
        with suppress(ValueError):
            wrapped = json_in(reply)
            if isinstance(wrapped, dict) and isinstance(inner := wrapped.get("dsl") or wrapped.get("rules"), str):
                blocks = list(_blocks(inner))
    return "\n".join(f"{block}\n" for block in blocks)


def finished_blocks(reply: str) -> Streamed:
    """The blocks so far that are whole and have no error of their own."""
    return Streamed("dsl", _finished(reply[: reply.rfind("}") + 1]))


@lru_cache(maxsize=1)
def _finished(reply: str) -> str:
    blocks = (block for text in _blocks(reply) for block in blocks_of(text))
    return "".join(
        f"{block.text}\n\n" for block in blocks if all(problem.severity != "error" for problem in block.problems)
    )


def blocks_of(dsl: str) -> list[Block]:
    reader = Reader()
    return reader.feed(dsl) + reader.close()


def statements_of(dsl: str) -> list[Statement]:
    return [statement for block in blocks_of(dsl) for statement in block.statements]


def walk(statement: Statement, around: tuple[Statement, ...] = ()) -> Iterator[tuple[Statement, ...]]:
    """Each statement inside, after the blocks around it."""
    yield (*around, statement)
    for inner in statement.body:
        yield from walk(inner, (*around, statement))


def _blocks(reply: str) -> Iterator[str]:
    position = 0
    while found := _STATEMENT.search(reply, position):
        comments = _COMMENTS_BEFORE.search(reply, max(position, found.start() - 2000), found.start())
        position = _end(reply, found.start())
        yield reply[(comments or found).start() : position].strip()


def _end(reply: str, start: int) -> int:
    """The end of the line on which the statement's brackets close, or the fence that cuts it short."""
    depth = 0
    for token in tokenize(reply, start):
        depth += (token.kind in "{(") - (token.kind in "})")
        if reply.startswith("```", token.offset):
            return token.offset
        if token.kind == "newline" and depth <= 0 and not _OPENS_NEXT.match(reply, token.offset):
            return token.offset
    return len(reply)
