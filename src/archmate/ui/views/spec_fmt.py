from archmate.functions.spec_fmt import Formatted
from archmate.phrase import Phrase
from archmate.ui.blocks import Block, Code, Paragraph


def view(result: Formatted) -> list[Block]:
    if not result.written:
        return [Code(result.text, "kotlin")]
    said = (
        Phrase("Formatted {}.", "已格式化 {}。")
        if result.changed
        else Phrase("{} is already formatted.", "{} 无需改动。")
    )
    return [Paragraph(said.fill(result.file))]
