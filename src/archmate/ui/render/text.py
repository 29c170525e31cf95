"""Blocks for a terminal. Colour adds emphasis, never meaning."""

import re
from collections.abc import Iterator

from archmate.phrase import Lang, translate
from archmate.ui.blocks import (
    Block,
    Bullets,
    Code,
    Figure,
    Heading,
    Line,
    Paragraph,
    Place,
    Prose,
    Span,
    Styled,
    Table,
    spans_of,
)
from archmate.ui.render.shortening import shortened

_COLOURS = {"strong": "1", "dim": "2", "code": "36", "good": "32", "warning": "33", "error": "31"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_MAX_PADDED_WIDTH = 64


def printable(text: str) -> str:
    """Text that cannot move the cursor or talk to the terminal."""
    return _CONTROL.sub("\ufffd", text)


def render(blocks: list[Block], lang: Lang, colour: bool = False) -> str:
    writer = _Writer(lang, colour)
    lines: list[str] = []
    blocks = [block for block in blocks if not isinstance(block, Figure) or block.in_text]
    for before, block in zip([None, *blocks], blocks, strict=False):
        if before and not isinstance(before, Heading):
            lines.append("")
        lines.extend(writer.block(block))
    return "\n".join(lines)


class _Writer:
    def __init__(self, lang: Lang, colour: bool) -> None:
        self._lang, self._colour = lang, colour

    def block(self, block: Block) -> Iterator[str]:
        match block:
            case Heading(text, level):
                yield self._line([Styled(span, "strong") if isinstance(span, str) else span for span in spans_of(text)])
                if level == 1:
                    yield "=" * self._width(text)
            case Paragraph(text):
                yield self._line(text)
            case Bullets(items, limit):
                shown, more = shortened(items, limit)
                for item in shown:
                    yield f"  - {self._line(item.text)}"
                    yield from (f"    {self._line(note)}" for note in item.notes)
                yield from (f"  {self._line(note)}" for note in more)
            case Table():
                yield from self._table(block)
            case Code(text) | Prose(text):
                yield printable(translate(text, self._lang).rstrip("\n"))
            case Figure():
                yield from self._table(_arrows(block))

    def _table(self, table: Table) -> Iterator[str]:
        shown, more = shortened(table.rows, table.limit)
        rows = [[Styled(title, "dim") for title in table.header], *shown] if table.header else shown
        widths = [[self._width(cell) for cell in row] for row in rows]
        columns = [min(max(column), _MAX_PADDED_WIDTH) for column in zip(*widths, strict=True)]
        for row, used in zip(rows, widths, strict=True):
            cells = (self._line(cell) + " " * (room - own) for cell, own, room in zip(row, used, columns, strict=True))
            yield f"  {'  '.join(cells)}".rstrip()
        yield from (f"  {self._line(note)}" for note in more)

    def _line(self, line: Line) -> str:
        return "".join(map(self._painted, spans_of(line)))

    def _painted(self, span: Span) -> str:
        text = self._text(span)
        if isinstance(span, str) or not self._colour or not text:
            return text
        style = ("dim" if span.label else "code") if isinstance(span, Place) else span.style
        return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m"

    def _text(self, span: Span) -> str:
        return printable(translate(span if isinstance(span, str) else span.text, self._lang)).replace("\n", " ")

    def _width(self, line: Line) -> int:
        text = "".join(map(self._text, spans_of(line)))
        if text.isascii():
            return len(text)
        from wcwidth import wcswidth

        return wcswidth(text)


def _arrows(figure: Figure) -> Table:
    diagram = figure.diagram
    labels = {box.id: box.label for box in diagram.boxes}
    rows: list[list[Line]] = [
        [
            labels[arrow.source],
            Styled("-x->", "error") if arrow.wrong else "--|>" if arrow.kind == "inherits" else "--->",
            labels[arrow.target],
            Styled(arrow.label, "error" if arrow.wrong else "dim"),
        ]
        for arrow in diagram.arrows
    ]
    return Table((), rows, limit=40)
