from archmate.analysis.queries.answer import Answer
from archmate.ui.blocks import Block
from archmate.ui.views.answers import gap_blocks, headline_block, item_blocks


def view(result: Answer) -> list[Block]:
    return [headline_block(result.headline), *item_blocks(result.items), *gap_blocks(result.gaps)]
