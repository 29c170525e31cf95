from collections.abc import Callable

from archmate.analysis.spec_diagrams import side_by_side
from archmate.functions.design import Design
from archmate.phrase import Lang, Phrase, listed
from archmate.ui.blocks import Block, Code, Figure, Heading, Paragraph
from archmate.ui.views.drafts import closing
from archmate.ui.views.drawings import diagram_formats

FORMATS: dict[str, Callable[[Design, Lang], str]] = {
    "dsl": lambda result, _: result.dsl,
    **diagram_formats(lambda result: side_by_side(result.diagrams)),
}


def view(result: Design) -> list[Block]:
    blocks: list[Block] = [Code(result.dsl, "kotlin")]
    for diagram in result.diagrams:
        blocks += [Heading(diagram.title), Figure(diagram)] if diagram.arrows else []
    changes = (
        (Phrase("Added: {}.", "新增：{}。"), result.added),
        (Phrase("Removed: {}.", "删除：{}。"), result.removed),
    )
    blocks += [Paragraph(wording.fill(listed(parts))) for wording, parts in changes if parts]
    return blocks + closing(result.notes, result.saved)
