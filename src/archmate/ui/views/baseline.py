from archmate.functions.baseline import BaselineUpdate
from archmate.phrase import Phrase, counted
from archmate.ui.blocks import Block, Bullets, Heading, Item, Paragraph
from archmate.ui.views.check import finding_blocks

_SHOWN = 20


def view(update: BaselineUpdate) -> list[Block]:
    size = counted(update.entries, "entry", "条记录", "entries")
    if update.created:
        return [Paragraph(Phrase("Wrote {} with {}.", "已写入 {}，共 {}。").fill(update.file, size))]
    summary = Phrase("{} has {}: {} removed, {} added.", "{} 现有 {}：移除 {} 条，新增 {} 条。")
    blocks: list[Block] = [Paragraph(summary.fill(update.file, size, len(update.removed), len(update.added)))]
    notes = {
        Phrase("Moved with renamed files: {}.", "随文件重命名而更新：{}。"): update.renamed,
        Phrase("Kept because they could not be checked here: {}.", "因在此无法检查而保留：{}。"): update.unverified,
        Phrase(
            "Of those, {} rest on files that are missing, but that git still tracks. Check them out, or `git rm` them.",
            "其中 {} 条涉及缺失但仍由 git 跟踪的文件。请检出这些文件，或用 `git rm` 删除。",
        ): update.missing,
    }
    blocks += [Paragraph(note.fill(number)) for note, number in notes.items() if number]
    for title, entries in ((Phrase("Removed", "已移除"), update.removed), (Phrase("Added", "已新增"), update.added)):
        if entries:
            blocks += [Heading(title), Bullets([Item(" | ".join(entry)) for entry in entries], _SHOWN)]
    if update.not_accepted:
        advice = Phrase(
            "These findings are new and were not added. Fix them, or add them with --accept.",
            "以下是新问题，未加入基线。请修复，或用 --accept 加入。",
        )
        blocks += [Paragraph(advice), *finding_blocks(update.not_accepted)]
    return blocks
