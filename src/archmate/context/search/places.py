"""The place in a file that best answers a question."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from archmate.context.search.passages import Passage, passages_of, telling_lines
from archmate.context.search.words import TOKEN, stems_of, words_in
from archmate.graph.codebase import Codebase
from archmate.syntax.nodes import Declarations

Wanted = Sequence[Mapping[str, float]]
"""For each concept, what each of its stems is worth."""

_EXCERPT_LINES = 5
_EXCERPT_WIDTH = 200
_NAME_WEIGHT = 0.7
_IMPORTS = ("import ", "from ", "package ")


class Source(NamedTuple):
    file: str
    line: int
    symbol: str
    """The type or function that the line is in."""
    excerpt: str
    """It starts at `line`."""


class SearchedFile:
    def __init__(self, codebase: Codebase, path: str) -> None:
        self._path = path
        self._text = codebase.repository.read(path) or ""
        self._lines = telling_lines(self._text)
        declared = codebase.declarations_of(path) if path in codebase.files else Declarations()
        self._passages = passages_of(self._lines, declared)

    def best_lines(self, wanted: Wanted, count: int) -> list[int]:
        """One for each of the best passages: its declaration, unless what matches lies too far below that."""
        stems = [Counter() if line.startswith(_IMPORTS) else _stems(line) for line in self._lines]

        def worth(passage: Passage) -> float:
            inside = sum(stems[passage.first - 1 : passage.last], Counter[str]())
            return _worth(inside, wanted) + _NAME_WEIGHT * _worth(_stems(passage.name.rpartition(".")[2]), wanted)

        lines = []
        for first, last, line, name in sorted(self._passages, key=worth, reverse=True)[:count]:
            best = max(range(first, last + 1), key=lambda number: _worth(stems[number - 1], wanted))
            is_named = name and line != first and _worth(_stems(name.rpartition(".")[2]), wanted)
            lines.append(line if is_named or (name and best < line + _EXCERPT_LINES) else best)
        return lines

    def source(self, line: int) -> Source:
        symbol = next((passage.name for passage in self._passages if passage.first <= line <= passage.last), "")
        shown = self._text.split("\n")[line - 1 : line - 1 + _EXCERPT_LINES]
        short = [
            line if len(line) <= _EXCERPT_WIDTH else f"{line[:_EXCERPT_WIDTH].rpartition(' ')[0]} …" for line in shown
        ]
        return Source(self._path, line, symbol, "\n".join(short).rstrip())


def _stems(text: str) -> Counter[str]:
    return Counter(stems_of([word for token in TOKEN.findall(text) for word in words_in(token)]))


def _worth(found: Counter[str], wanted: Wanted) -> float:
    return sum(max(worth * found[stem] / (found[stem] + 1) for stem, worth in concept.items()) for concept in wanted)
