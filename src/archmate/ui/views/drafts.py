"""What the views of a draft share."""

from archmate.phrase import Phrase
from archmate.ui.blocks import Block, Bullets, Heading, Item, Paragraph


def closing(notes: list[str], saved: str | None) -> list[Block]:
    blocks: list[Block] = [Heading(Phrase("Notes", "说明")), Bullets(list(map(Item, notes)))] if notes else []
    return [*blocks, Paragraph(Phrase("Saved in {}.", "已保存到 {}。").fill(saved))] if saved else blocks
