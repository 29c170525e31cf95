from archmate.analysis.queries.splitting import Split
from archmate.phrase import Phrase
from archmate.ui.blocks import Block
from archmate.ui.views.answers import gap_blocks, headline_block, item_blocks


def view(result: Split) -> list[Block]:
    sections = (
        (Phrase("What it would have to call or take along", "需要改为远程调用或一并带走的依赖"), result.uses),
        (Phrase("What it would have to serve", "需要对外提供的调用"), result.used_by),
        (Phrase("Tables to give one owner", "需要明确归属的表"), result.shared_tables),
        (Phrase("Tables that it can take along", "可以一并带走的表"), result.own_tables),
    )
    lists = [block for title, items in sections for block in item_blocks(items, title)]
    return [headline_block(result.headline), *lists, *gap_blocks(result.gaps)]
