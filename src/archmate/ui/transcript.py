"""A conversation's steps and outcomes as blocks, for the terminal, the web chat and the export alike."""

from archmate.conversation.answers import Row
from archmate.conversation.model import Conversation, Outcome, Step, Turn
from archmate.conversation.planner import DEFAULT_MODEL
from archmate.conversation.replies import Declined, Detail, Guidance, Narrowed, Summary
from archmate.functions.registry import FUNCTIONS, ROUTED
from archmate.phrase import Phrase, listed
from archmate.repository.address import without_credentials
from archmate.ui.blocks import Block, Bullets, Code, Heading, Item, Line, Paragraph, Place, Prose, Styled, Table
from archmate.ui.render import blocks_of, render_blocks
from archmate.ui.stored_blocks import from_stored, to_stored

DECIDERS = {
    "local": Phrase("chosen by the local router", "由本地路由选择"),
    "model": Phrase("chosen by a model", "由模型选择"),
    "default": Phrase("nothing else fitted", "没有其他合适的去处"),
    "user": Phrase("chosen by you", "由你选择"),
}
_TITLES = {
    "answer": Phrase("Ask the default model", "询问默认模型"),
    "inquiry": Phrase("Let the model look it up", "由模型查询后回答"),
    "follow_up": Phrase("Look closer at the last result", "查看上一个结果的细节"),
    "summary": Phrase("Sum up", "总结"),
    "declined": Phrase("Not answered", "无法回答"),
    "unsure": Phrase("Not sure what you mean", "不确定你的意思"),
    "off_topic": Phrase("Not something Archmate does", "不在 Archmate 的能力范围内"),
}
_UNSURE = Phrase("I am not sure what you want. The closest are:", "我不确定你想做什么。最接近的是：")
_OFF_TOPIC = Phrase("I work on a repository's architecture. I can:", "我只处理代码仓库的架构问题。我可以：")
_CUT_OFF = Phrase("This answer is incomplete.", "此回答不完整。")
_ANSWERED_BY = Phrase("Answered by {}.", "由 {} 回答。")
_ENDINGS = {
    "proposed": Phrase("Not run: it was never confirmed.", "未执行：尚未确认。"),
    "stopped": Phrase("Cancelled: it did not run to its end.", "已取消：没有执行完。"),
    "running": Phrase("Interrupted, or still running: it has not finished.", "已中断或仍在执行：尚未完成。"),
}
_UNVERIFIED = Phrase("Not backed by what the model was shown: {}", "以下引用无法核实：{}")
_LABELS = {
    "rule": Phrase("Rule", "规则"),
    "message": Phrase("Problem", "问题"),
    "because": Phrase("Why", "原因"),
    "fix": Phrase("Fix", "建议"),
}
_FIELDS = {
    "name": Phrase("Name", "名称"),
    "title": Phrase("Title", "标题"),
    "kind": Phrase("Kind", "种类"),
    "detail": Phrase("Detail", "详情"),
    "symbol": Phrase("Symbol", "符号"),
    "method": Phrase("Method", "方法"),
    "path": Phrase("Path", "路径"),
    "handler": Phrase("Handler", "处理函数"),
    "access": Phrase("Access", "访问控制"),
    "request_type": Phrase("Request", "请求类型"),
    "response_type": Phrase("Response", "响应类型"),
    "framework": Phrase("Framework", "框架"),
    "application": Phrase("Application", "应用"),
    "table": Phrase("Table", "表"),
    "persistence": Phrase("Persistence", "持久化方式"),
    "from": Phrase("From", "来源"),
    "to": Phrase("To", "目标"),
    "reason": Phrase("Why", "原因"),
    "advice": Phrase("Advice", "建议"),
}
_FINDINGS_SHOWN = 50
_COMMANDS = {"foundation_governance": "check --only foundation", "api_governance": "check --only api"}


def title_of(step: Step) -> str:
    route = step.function or step.expert
    return route_title(route) if route else _TITLES[step.kind]


def route_title(route: str) -> str:
    if route == DEFAULT_MODEL:
        return _TITLES["answer"]
    return FUNCTIONS[route].summary if route in FUNCTIONS else Phrase("Ask the expert {}", "询问专家 {}").fill(route)


def step_line(step: Step) -> Line:
    shown = [f"{name}={_in_brief(value)}" for name, value in step.arguments.items() if value != step.text]
    shown += [Phrase("with the last draft", "使用上一份草稿")] if step.uses_draft else []
    ignored = Phrase("passing over: {}", "未理会：{}").fill(listed(step.passed_over)) if step.passed_over else ""
    call = Phrase("{}({})", "{}({})").fill(step.function, listed(shown, ", ", ", ")) if step.function else ""
    notes = listed(filter(None, [call, DECIDERS[step.decided_by], ignored]), zh="，")
    safe = Phrase(without_credentials(notes), without_credentials(notes.zh))
    return [Styled(title_of(step), "strong"), "  ", Styled(safe, "dim")]


def _in_brief(value: object) -> str:
    first, *more = without_credentials(str(value)).split("\n")
    return f"{first} ..." if more else first


def plan_blocks(turn: Turn) -> list[Block]:
    if len(turn.steps) <= 1:
        return [Paragraph(step_line(step)) for step in turn.steps]
    return [Table((), [[f"{number}.", step_line(step)] for number, step in enumerate(turn.steps, 1)])]


def lay_out(outcome: Outcome, result: object) -> None:
    """With the notices, which a terminal has shown as they came."""
    notices = list(outcome.notices)
    if len({request["model"] for request in outcome.sent}) > 1 and outcome.kind != "error":
        notices.append(_ANSWERED_BY.fill(outcome.sent[-1]["model"]))
    notes = [Paragraph(Styled(notice, "warning")) for notice in notices]
    outcome.view = to_stored([*outcome_blocks(outcome, result), *notes])


def lookup_line(lookup: Outcome, result: object) -> Line:
    arguments = ", ".join(f"{name}={_in_brief(value)}" for name, value in lookup.arguments.items())
    call = Styled(f"{lookup.function}({arguments})", "code")
    return [
        call,
        "  ",
        Styled(lookup.text, "warning") if lookup.text else Styled(getattr(result, "headline", ""), "dim"),
    ]


def outcome_blocks(outcome: Outcome, result: object) -> list[Block]:
    if outcome.kind == "lookup":
        found = [] if outcome.text else blocks_of(FUNCTIONS[outcome.function or ""], result)
        return [Paragraph(lookup_line(outcome, result)), *found]
    if outcome.kind == "error":
        return [Paragraph(Styled(outcome.text, "error" if outcome.exit_code else "warning"))]
    if outcome.kind == "answer":
        return [Prose(outcome.text), *caveats(outcome)]
    match result:
        case Guidance(closest):
            offers = [[route_title(route), _command(route)] for route in closest or ROUTED]
            return [Paragraph(_UNSURE if closest else _OFF_TOPIC), Table((), offers)]
        case Detail():
            return _detail(result)
        case Declined(headline):
            return [Paragraph(Styled(headline, "warning"))]
        case Narrowed(headline, items):
            rows = [Item([Place(item["file"], item["line"]), f"  {item['name']}"], _problem(item)) for item in items]
            return [Heading(headline), Bullets(rows, _FINDINGS_SHOWN)]
        case Summary(outcomes=outcomes):
            return [Heading(Phrase("In short", "小结")), Bullets(list(map(_headline, outcomes)))]
    return [*caveats(outcome), *blocks_of(FUNCTIONS[outcome.function or ""], result)]


def caveats(answer: Outcome) -> list[Block]:
    notes = [] if answer.whole else [_CUT_OFF]
    notes += [_UNVERIFIED.fill(listed(answer.unverified))] if answer.unverified else []
    return [Paragraph(Styled(note, "warning")) for note in notes]


def exported(conversation: Conversation) -> str:
    """As Markdown, each turn in its own language."""
    turns = (render_blocks(turn_blocks(turn, whole=True), "markdown", turn.lang) for turn in conversation.turns)
    return "\n\n".join(turns)


def turn_blocks(turn: Turn, whole: bool) -> list[Block]:
    blocks: list[Block] = [Heading(turn.request, 1), *plan_blocks(turn)]
    views = (outcome.view[:1] if outcome.kind == "lookup" else outcome.view for outcome in turn.outcomes)
    for block in (block for view in views for block in from_stored(view)):
        if isinstance(block, Heading):
            block = block._replace(level=block.level + 1)
        blocks.append(block._replace(limit=None) if whole and isinstance(block, Bullets | Table) else block)
    return [*blocks, Paragraph(Styled(ending, "warning"))] if (ending := _ending(turn)) else blocks


def _ending(turn: Turn) -> str:
    finished = {outcome.step for outcome in turn.outcomes}
    left_out = [str(number + 1) for number in range(len(turn.steps)) if number not in finished]
    notes = [_ENDINGS[turn.status]] if turn.status in _ENDINGS else []
    if finished and left_out:
        notes.append(Phrase("Steps with no result: {}.", "没有结果的步骤：{}。").fill(listed(left_out)))
    return listed(notes, " ", "")


def _command(route: str) -> Line:
    command = _COMMANDS.get(route) or (FUNCTIONS[route].command if route in FUNCTIONS else None)
    return Styled(f"archmate {command}" if command else "", "code")


def _detail(detail: Detail) -> list[Block]:
    item, excerpt = detail.item, detail.excerpt
    labels = _LABELS if "rule" in item else _FIELDS
    keys = [key for key in labels if item.get(key) and isinstance(item[key], str)]
    blocks: list[Block] = [
        Heading([f"{detail.number}. ", Place(item["file"], item.get("line", 0)) if "file" in item else ""]),
        Table((), [[Styled(labels[key], "dim"), item[key]] for key in keys]),
    ]
    if excerpt:
        lines = enumerate(excerpt.text.split("\n"), excerpt.line)
        blocks.append(Code("\n".join(f"{'>' if at == item.get('line') else ' '}{at:>5}  {text}" for at, text in lines)))
    return blocks


def _problem(item: Row) -> list[Line]:
    return [item["source"]["message"]] if item["kind"] == "finding" else []


def _headline(outcome: Outcome) -> Item:
    lines = (block.text for block in from_stored(outcome.view[:3]) if isinstance(block, Heading | Paragraph))
    return Item(Styled(route_title(outcome.function or ""), "strong"), [next(lines, "")])
