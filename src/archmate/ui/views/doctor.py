from archmate.functions.doctor import Diagnosis
from archmate.phrase import Phrase
from archmate.ui.blocks import Block, Bullets, Item, Styled

_STATUS = {
    "ok": Styled(Phrase("ok", "正常"), "good"),
    "warning": Styled(Phrase("warning", "警告"), "warning"),
    "failed": Styled(Phrase("failed", "失败"), "error"),
}


def view(result: Diagnosis) -> list[Block]:
    items = [
        Item(
            [_STATUS[check.status], " ", Styled(check.name, "strong"), Phrase(": ", "："), check.detail],
            [check.fix] if check.fix else [],
        )
        for check in result.checks
    ]
    return [Bullets(items)]
