"""What every query gives. These are named tuples, since importing dataclasses would slow a warm query."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from archmate.errors import UsageError
from archmate.phrase import Phrase, listed

YesNo = Literal["yes", "no"]


class Step(NamedTuple):
    """A link of a path. Its place is where it uses the next one; that of the last is its own."""

    name: str
    file: str
    line: int


class Item(NamedTuple):
    name: str
    kind: str
    file: str
    line: int
    detail: str = ""
    """What the question makes worth knowing of it, such as its size or a field's type."""
    of: str = ""
    """Where several things bear the name that was asked about, the one that this item answers for."""
    path: Sequence[Step] = ()
    """How it is connected to what was asked about, from the user to the used."""
    members: Sequence[str] = ()
    """Of a cycle."""


class Caveat(NamedTuple):
    """Something that was not worked out, and could change the answer."""

    text: str
    file: str = ""
    line: int = 0
    """The place of its first case."""


class Answer(NamedTuple):
    headline: str
    yes_no: YesNo | None
    items: list[Item]
    total: int
    """Before `top` cut the items."""
    gaps: list[Caveat]
    answered: bool = True
    """False where what is asked for could not be examined at all."""


class UnknownNameError(UsageError):
    def __init__(self, name: str, nearest: Sequence[str], reason: Phrase | None = None) -> None:
        self.name, self.nearest = name, list(nearest)
        said = reason or Phrase("Nothing in this repository is named {}.", "此仓库中没有名为 {} 的内容。")
        self.headline = said.fill(name)
        if nearest:
            offer = Phrase("{} The nearest names are {}.", "{}最接近的名称有：{}。")
            self.headline = offer.fill(self.headline, listed(nearest))
        super().__init__(self.headline)
