import json

from archmate.functions.prompting import ShownPrompts
from archmate.phrase import Phrase, listed
from archmate.ui.blocks import Block, Code, Heading, Paragraph, Styled

_NO_MODEL = Phrase("a model (none is set up)", "模型（尚未配置）")


def view(result: ShownPrompts) -> list[Block]:
    blocks: list[Block] = []
    for prompt in result.prompts:
        blocks.append(Heading(Phrase("This would be sent to {}", "以下内容将发送给{}").fill(prompt.model or _NO_MODEL)))
        blocks += [Code(f"[{message['role']}]\n{message.get('content') or ''}") for message in prompt.body["messages"]]
        if rest := {name: value for name, value in prompt.body.items() if name != "messages"}:
            blocks.append(Code(json.dumps(rest, ensure_ascii=False), "json"))
        if prompt.redacted:
            kinds = listed(f"{kind} ({number})" for kind, number in sorted(prompt.redacted.items()))
            blocks.append(Paragraph(Styled(Phrase("Redacted: {}.", "已脱敏：{}。").fill(kinds), "dim")))
    return [*blocks, Paragraph(Styled(Phrase("Nothing was sent.", "没有发送任何内容。"), "dim"))]
