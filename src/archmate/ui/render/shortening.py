"""Long lists, cut to their limit with a line that says so."""

from collections.abc import Sequence
from typing import TypeVar

from archmate.phrase import Phrase
from archmate.ui.blocks import Styled

T = TypeVar("T")
_MORE = Phrase("... and {:,} more (--format json lists all)", "……另有 {:,} 项（--format json 可列出全部）")


def shortened(items: Sequence[T], limit: int | None) -> tuple[Sequence[T], list[Styled]]:
    if limit is None or len(items) <= limit + 1:
        return items, []
    return items[:limit], [Styled(_MORE.fill(len(items) - limit), "dim")]
