from collections import Counter
from collections.abc import Callable

from archmate.functions.spec_from_doc import DraftedRules, Entry, Status
from archmate.functions.standards.examples import ExampleResult
from archmate.phrase import Lang, Phrase, counted, listed
from archmate.ui.blocks import Block, Bullets, Code, Heading, Item, Paragraph, Styled
from archmate.ui.views.drafts import closing

FORMATS: dict[str, Callable[[DraftedRules, Lang], str]] = {"dsl": lambda result, _: result.dsl}

_STATUSES: dict[Status, Phrase] = {
    "checked": Phrase("Checked by a rule", "由规则检查"),
    "judged": Phrase("Judged by a model, when a check asks for that", "由模型判断（检查时需开启模型判定）"),
    "not_checkable": Phrase("Not checkable", "无法检查"),
    "not_drafted": Phrase("Not drafted yet", "尚未起草"),
}
_LINE = Phrase("Line {}: {}", "第 {} 行：{}")


def view(result: DraftedRules) -> list[Block]:
    statuses = Counter(clause.status for clause in result.clauses)
    summary = Phrase(
        "{}: {} checked by a rule, {} judged by a model, {} not checkable.",
        "{}：{} 条由规则检查，{} 条由模型判断，{} 条无法检查。",
    ).fill(
        counted(len(result.clauses), "clause", "条条款"),
        statuses["checked"],
        statuses["judged"],
        statuses["not_checkable"],
    )
    if not result.complete:
        summary = Phrase("Incomplete: {} not drafted yet. {}", "不完整：{} 条尚未起草。{}").fill(
            statuses["not_drafted"], summary
        )
    no_rules = Paragraph(Phrase("No clause became a rule.", "没有条款被转成规则。"))
    blocks: list[Block] = [Paragraph(summary), Code(result.dsl, "kotlin") if result.dsl else no_rules]
    for status, title in _STATUSES.items():
        if items := [_clause(clause) for clause in result.clauses if clause.status == status]:
            blocks += [Heading(title), Bullets(items)]
    return blocks + _examples(result.examples) + closing(result.notes, result.saved)


def _clause(clause: Entry) -> Item:
    rules = [Styled(f" [{', '.join(clause.rules)}]", "dim")] if clause.rules else []
    return Item([_LINE.fill(clause.line, clause.text), *rules])


def _examples(trials: list[ExampleResult]) -> list[Block]:
    if not trials:
        return []
    outcomes = Counter(trial.outcome for trial in trials)
    summary = Phrase(
        "Agree with the rules: {}. Disagree: {}. No rule to run: {}.",
        "与规则一致：{}。不一致：{}。没有可运行的规则：{}。",
    ).fill(outcomes["agrees"], outcomes["disagrees"], outcomes["not_run"])
    faults = [_fault(trial) for trial in trials if trial.outcome == "disagrees"]
    return [Heading(Phrase("Examples", "示例")), Paragraph(summary), *([Bullets(faults)] if faults else [])]


def _fault(trial: ExampleResult) -> Item:
    if trial.kind == "good":
        fault = Phrase("this good example breaks {}", "这个正例违反了 {}").fill(listed(trial.broken))
    else:
        fault = Phrase("this bad example passes every rule", "这个反例通过了所有规则")
    return Item(Styled(_LINE.fill(trial.line, fault), "error"), [Styled(trial.text, "code")])
