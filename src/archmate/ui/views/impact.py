from archmate.analysis.queries.impact import Impact
from archmate.phrase import Phrase
from archmate.ui.blocks import Block
from archmate.ui.views.answers import gap_blocks, headline_block, item_blocks

_SHOWN = 15


def view(result: Impact) -> list[Block]:
    sections = (
        (Phrase("Direct users", "直接使用者"), result.items),
        (Phrase("Endpoints", "接口"), result.endpoints),
        (Phrase("Jobs", "任务"), result.jobs),
        (Phrase("Services", "服务"), result.services),
        (Phrase("Tests", "测试"), result.tests),
        (Phrase("Files", "文件"), result.files),
    )
    lists = [block for title, items in sections for block in item_blocks(items, title, _SHOWN)]
    return [headline_block(result.headline), *lists, *gap_blocks(result.gaps)]
