"""The lines around a place."""

from typing import NamedTuple

from archmate.repository.repository import Repository


class Excerpt(NamedTuple):
    file: str
    line: int
    """The first line."""
    end_line: int
    text: str


def excerpt_of(repository: Repository, file: str, line: int, around: int) -> Excerpt | None:
    """None for a file that the repository does not list, such as one that git ignores."""
    text = repository.read(file)
    if text is None:
        return None
    first = max(line - around, 1)
    lines = text.removesuffix("\n").split("\n")[first - 1 : line + around]
    return Excerpt(file, first, first + len(lines) - 1, "\n".join(lines))
