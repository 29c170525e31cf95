"""Layout and labels that all diagram formats share."""

from archmate.analysis.diagram import Arrow, Diagram
from archmate.phrase import Lang, translate

_MANY_CLASSES = 12
RED = "#c62828"
_MAX_LABEL_LENGTH = 120


def one_line(text: str, lang: Lang) -> str:
    shown = "".join(character if character.isprintable() else " " for character in translate(text, lang)).strip()
    return shown if len(shown) <= _MAX_LABEL_LENGTH else shown[: _MAX_LABEL_LENGTH - 1] + "…"


def arrow_label(arrow: Arrow, lang: Lang) -> str:
    """A wrong arrow is marked, for readers who cannot see its colour."""
    return f"{'× ' if arrow.wrong else ''}{one_line(arrow.label, lang)}".strip()


def node_names(diagram: Diagram) -> dict[str, str]:
    return {box.id: f"n{number}" for number, box in enumerate(diagram.boxes)}


def runs_sideways(diagram: Diagram) -> bool:
    """Many classes stand in few ranks, and wide boxes make a shorter line when stacked than when side by side."""
    return diagram.kind == "classes" and len(diagram.boxes) > _MANY_CLASSES


def groups(diagram: Diagram) -> dict[str, list[int]]:
    """The numbers of the boxes in each group, with those in none under the empty name."""
    grouped: dict[str, list[int]] = {}
    for number, box in enumerate(diagram.boxes):
        grouped.setdefault(box.group, []).append(number)
    return grouped
