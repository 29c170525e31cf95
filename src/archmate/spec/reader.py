"""Incremental parsing: text, whole or streamed, to finished top-level blocks."""

from collections.abc import Iterator
from typing import NamedTuple

from archmate.phrase import Phrase
from archmate.spec.source import Problem, Source
from archmate.spec.statements import Statement, understand
from archmate.spec.syntax import MAX_DEPTH, TOO_DEEP, Parser
from archmate.spec.tokens import Token, is_closed, tokenize

MAX_CHARACTERS = 1_000_000


class Block(NamedTuple):
    text: str
    """As written, with the comments before it."""
    statements: tuple[Statement, ...]
    problems: list[Problem]
    """What can be seen in this block alone. Names that another block may declare are checked by `parse`."""


class Reader:
    """`feed` text as it arrives, then `close`. However the text is split, the blocks are the same."""

    def __init__(self, name: str = "rules") -> None:
        self.source = Source(name)
        self._read = self._start = self._braces = self._parentheses = 0
        self._tokens: list[Token] = []
        self._stopped = False

    def feed(self, chunk: str) -> list[Block]:
        room = MAX_CHARACTERS - len(self.source.text)
        self.source.text += chunk[:room]
        blocks = list(self._blocks(final=False))
        if len(chunk) > room and not self._stopped:
            message = Phrase(
                "The rules are longer than the limit of {:,} characters.", "规则超过了 {:,} 个字符的上限。"
            ).fill(MAX_CHARACTERS)
            blocks.append(
                self._stop(
                    MAX_CHARACTERS, message, Phrase("Split them, and include the parts.", "请拆分后再分别引入。")
                )
            )
        return blocks

    def close(self) -> list[Block]:
        blocks = list(self._blocks(final=True))
        if self._tokens and not self._stopped:
            blocks.append(self._finish(len(self.source.text)))
        return blocks

    def _blocks(self, *, final: bool) -> Iterator[Block]:
        text = self.source.text
        for token in tokenize(text, self._read):
            end = token.offset + len(token.text)
            if self._stopped or self.source.full or (end == len(text) and not final and token.kind != "}"):
                return
            self._read = end
            yield from self._accept(token, end)

    def _accept(self, token: Token, end: int) -> Iterator[Block]:
        kind = token.kind
        if kind == "comment":
            if not is_closed(token):
                yield self._stop(
                    token.offset,
                    Phrase("This comment is never closed.", "此注释没有结束。"),
                    Phrase("End it with */.", "请用 */ 结束。"),
                )
            return
        if kind in ("newline", ";") and (not self._tokens or self._tokens[-1].kind == "newline"):
            return
        # A line's end finishes a statement only once we know that no block opens on the next line.
        if self._tokens and self._tokens[-1].kind in ("newline", ";") and self._at_top and kind != "{":
            yield self._finish(self._tokens[-1].offset + 1)
            yield from self._accept(token, end)
            return
        self._tokens.append(token)
        self._braces = max(0, self._braces + (kind == "{") - (kind == "}"))
        if not self._braces:
            self._parentheses = max(0, self._parentheses + (kind == "(") - (kind == ")"))
        if self._braces + self._parentheses > MAX_DEPTH:
            yield self._stop(token.offset, *TOO_DEEP)
        elif kind == "}" and not self._braces:
            yield self._finish(end)

    @property
    def _at_top(self) -> bool:
        return not (self._braces or self._parentheses)

    def _finish(self, end: int) -> Block:
        tokens, self._tokens, self._parentheses = self._tokens, [], 0
        nodes = () if tokens[0].text in ("import", "package") else Parser(tokens, self.source).statements()
        return self._block(end, understand(nodes, "file", self.source))

    def _stop(self, offset: int, message: str, suggestion: str) -> Block:
        self._stopped = True
        self.source.error(offset, message, suggestion)
        return self._block(offset + 1, ())

    def _block(self, end: int, statements: tuple[Statement, ...]) -> Block:
        start, self._start = self._start, end
        return Block(self.source.text[start:end].strip(), statements, self.source.problems(start, end))
