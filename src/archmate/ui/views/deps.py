from archmate.functions.deps import Dependencies
from archmate.phrase import Phrase, counted
from archmate.ui.blocks import Block, Bullets, Heading, Item, Place, Styled
from archmate.ui.views.coverage import coverage_blocks

_TYPE_ONLY = Styled(Phrase(" (types only)", "（仅类型）"), "dim")


def view(result: Dependencies) -> list[Block]:
    items = [
        Item([Place(edge.from_, edge.line), " -> ", edge.to, _TYPE_ONLY if edge.type_only else ""])
        for edge in result.edges
    ]
    title = counted(len(items), "dependency", "条依赖", "dependencies")
    return [Heading(title), Bullets(items), *coverage_blocks(result.coverage)]
