from collections.abc import Callable

from archmate.analysis.spec_diagrams import side_by_side
from archmate.functions.spec_draw import Drawings
from archmate.phrase import Lang, listed
from archmate.ui.blocks import Block, Figure, Heading, Table
from archmate.ui.views.drawings import diagram_formats

FORMATS: dict[str, Callable[[Drawings, Lang], str]] = diagram_formats(lambda result: side_by_side(result.diagrams))


def view(result: Drawings) -> list[Block]:
    blocks: list[Block] = []
    for diagram in result.diagrams:
        boxes = Table((), [[box.label, listed(box.details, "; ", "；")] for box in diagram.boxes])
        blocks += [Heading(diagram.title), boxes, *([Figure(diagram)] if diagram.arrows else [])]
    return blocks
