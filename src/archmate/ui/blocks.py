"""A report as a few kinds of block. A view builds them once; renderers write text, Markdown or HTML.

Every string is plain text, or a Phrase that the renderer translates. Nothing in one is ever read as markup.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from archmate.analysis.diagram import Diagram
else:
    Diagram = object  # most reports draw nothing, and should not wait for that module

Style = Literal["strong", "dim", "code", "good", "warning", "error"]


class Styled(NamedTuple):
    text: str
    style: Style


class Place(NamedTuple):
    """`file:line`, which the web chat opens."""

    file: str
    line: int = 0
    label: str = ""
    """Shown in its stead, and quietly, as for each link of a path."""

    @property
    def text(self) -> str:
        return self.label or (f"{self.file}:{self.line}" if self.line else self.file)


Span = str | Styled | Place
Line = Span | list[Span]


class Heading(NamedTuple):
    text: Line
    level: int = 2


class Paragraph(NamedTuple):
    text: Line


class Item(NamedTuple):
    text: Line
    notes: Sequence[Line] = ()
    """Lines that stand under the text."""


class Bullets(NamedTuple):
    items: Sequence[Item]
    limit: int | None = None
    """How many to print in a terminal or a Markdown comment, before saying how many more there are."""


class Table(NamedTuple):
    header: Sequence[str]
    """Empty for a table of labels and values."""
    rows: Sequence[Sequence[Line]]
    limit: int | None = None


class Code(NamedTuple):
    text: str
    language: str = ""


class Prose(NamedTuple):
    """Markdown that a model wrote."""

    text: str


class Figure(NamedTuple):
    """Drawn as arrows in text, as Mermaid in Markdown and as SVG in HTML."""

    diagram: Diagram
    in_text: bool = True
    """False where a table beside it already lists the arrows."""


Block = Heading | Paragraph | Bullets | Table | Code | Prose | Figure


def spans_of(line: Line) -> list[Span]:
    return line if isinstance(line, list) else [line]
