"""What every format draws alike."""

from archmate.analysis.diagram import Arrow, Diagram
from archmate.phrase import Lang, translate

RED = "#c62828"
_LONGEST_LABEL = 120


def one_line(text: str, lang: Lang) -> str:
    shown = "".join(character if character.isprintable() else " " for character in translate(text, lang)).strip()
    return shown if len(shown) <= _LONGEST_LABEL else shown[: _LONGEST_LABEL - 1] + "…"


def arrow_label(arrow: Arrow, lang: Lang) -> str:
    """A wrong arrow is marked, for readers who cannot see its colour."""
    return f"{'× ' if arrow.wrong else ''}{one_line(arrow.label, lang)}".strip()


def node_names(diagram: Diagram) -> dict[str, str]:
    return {box.id: f"n{number}" for number, box in enumerate(diagram.boxes)}


def groups(diagram: Diagram) -> dict[str, list[int]]:
    """The numbers of the boxes in each group, with those in none under the empty name."""
    grouped: dict[str, list[int]] = {}
    for number, box in enumerate(diagram.boxes):
        grouped.setdefault(box.group, []).append(number)
    return grouped
