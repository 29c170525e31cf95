"""A diagram as data. `analysis.drawing` turns it into Mermaid, DOT or SVG."""

from typing import Literal, NamedTuple

from archmate.languages.facts import Edge


class Box(NamedTuple):
    id: str
    label: str
    details: tuple[str, ...] = ()
    """Smaller lines under the label: a size, or a class's fields."""
    group: str = ""
    """Boxes with the same group are framed together under that title."""
    rank: int | None = None
    """Boxes of one rank stand side by side, with rank 0 on top."""
    node: str = ""
    """The id under which the explorer opens it."""


class Arrow(NamedTuple):
    source: str
    target: str
    label: str = ""
    kind: Literal["uses", "inherits", "owns"] = "uses"
    wrong: bool = False
    """Drawn red."""
    evidence: tuple[Edge, ...] = ()
    """The lines of code behind it."""


class Diagram(NamedTuple):
    title: str
    boxes: list[Box]
    arrows: list[Arrow]
    kind: Literal["flow", "classes"] = "flow"
    meaning: str = ""
    """What an arrow stands for, in a diagram of code."""
    legend: tuple[str, ...] = ()
    """Set by `drawing.fitted`."""
