from collections.abc import Mapping

from archmate.audit.record import Call, Totals
from archmate.functions.audit import AuditReport
from archmate.phrase import Phrase
from archmate.ui.blocks import Block, Heading, Line, Paragraph, Styled, Table

_MODEL, _COST = Phrase("Model", "模型"), Phrase("Cost", "费用")
_TOKENS = Phrase("Tokens in/out", "输入/输出 token")
_CALL_HEADER = (
    Phrase("When (UTC)", "时间（UTC）"),
    Phrase("For", "用途"),
    Phrase("Decided by", "决定者"),
    _MODEL,
    _TOKENS,
    "ms",
    _COST,
    Phrase("Outcome", "结果"),
    Phrase("Redacted", "已脱敏"),
)
_TOTAL_HEADER = (_MODEL, Phrase("Calls", "调用"), Phrase("Failed", "失败"), _TOKENS, _COST)


def view(result: AuditReport) -> list[Block]:
    saved = Phrase("Model calls saved by local routing: {:,}.", "本地路由节省的模型调用：{:,} 次。")
    summary = Paragraph(saved.fill(result.calls_saved_by_local_routing))
    if not result.totals:
        return [Paragraph(Phrase("Nothing has been sent to a model.", "尚未向任何模型发送内容。")), summary]
    return [
        Heading(Phrase("Latest calls", "最近的调用")),
        Table(_CALL_HEADER, list(map(_call_row, result.calls))),
        Heading(Phrase("Totals", "合计")),
        Table(_TOTAL_HEADER, list(map(_total_row, result.totals))),
        Paragraph(Phrase("Redacted: {}", "已脱敏：{}").fill(_kinds(result.redacted))),
        summary,
    ]


def _call_row(call: Call) -> list[Line]:
    outcome = Styled(call.outcome, "good" if call.outcome == "ok" else "warning")
    when = call.at[:19].replace("T", " ")
    usage = [_tokens(call), str(call.latency_ms), _cost(call)]
    return [when, call.purpose, call.decided_by, call.model, *usage, outcome, _kinds(call.redacted)]


def _total_row(totals: Totals) -> list[Line]:
    return [totals.model, f"{totals.calls:,}", f"{totals.failed:,}", _tokens(totals), _cost(totals)]


def _tokens(usage: Call | Totals) -> str:
    return f"{usage.input_tokens:,}/{usage.output_tokens:,}"


def _cost(usage: Call | Totals) -> str:
    return "-" if usage.cost is None else f"{usage.cost:.4f}"


def _kinds(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in counts.items()) or "-"
