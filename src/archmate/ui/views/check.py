from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from itertools import groupby
from typing import TYPE_CHECKING

from archmate.phrase import Lang, Phrase, counted, listed
from archmate.spec.rule_types import UNREAD_SOURCE
from archmate.ui.blocks import Block, Bullets, Figure, Heading, Item, Line, Paragraph, Place, Style, Styled
from archmate.ui.views.coverage import coverage_blocks

if TYPE_CHECKING:
    from archmate.analysis.finding import Finding, Unchecked
    from archmate.analysis.report import Coverage, Report

_SHOWN = {"error": 50, "warning": 10, "info": 5}
_SHOWN_NOTES = 5
_NOUNS = {"error": ("error", "个错误"), "warning": ("warning", "个警告"), "info": ("note", "条提示")}
_STYLES: dict[str, Style] = {"error": "error", "warning": "warning", "info": "dim"}


def view(report: Report, drawn: Sequence[Block] = ()) -> list[Block]:
    return [
        Heading(verdict(report), 1),
        _scope(report),
        *_presets(report),
        *drawn,
        *finding_blocks(report.findings),
        *(_changes(report) if report.since else [*_unchecked(report.unchecked), *_leftovers(report.coverage)]),
        *coverage_blocks(report.coverage.scan, *_counts(report)),
    ]


def verdict(report: Report) -> Styled:
    if not report.checked:
        return Styled(Phrase("Nothing could be checked", "没有可检查的内容"), "error")
    severities = [finding.severity for finding in report.findings]
    counts = listed(
        (counted(severities.count(severity), *_NOUNS[severity]) for severity in dict.fromkeys(severities)), zh="，"
    )
    if report.exit_code:
        return Styled(Phrase("Failed: {}", "未通过：{}").fill(counts), "error")
    caveat = Phrase("{1} (not checked: {0})", "{1}（未检查：{0}）")
    if any(finding.rule == UNREAD_SOURCE for finding in report.findings):
        said = Phrase("Incomplete: some source was not read; {}", "不完整：部分源码未能读取；{}").fill(counts)
    elif any(finding.rule in ("cycle", "new-cycle") for finding in report.findings):
        said = Phrase("No errors, but there are cycles: {}", "没有错误，但存在循环依赖：{}").fill(counts)
    else:
        said = _passed(report, counts)
        caveat = Phrase("Not checked: {}. {} in the rest", "未检查：{}。其余部分{}")  # it may be just what was asked
    if left_out := [*report.idle, *(language.name for language in report.coverage.other_languages)]:
        said = caveat.fill(listed(left_out), said)
    return Styled(said, "warning" if counts or left_out else "good")


def _passed(report: Report, counts: str) -> Phrase:
    if counts:
        return Phrase("Passed, with {}", "通过，但有 {}").fill(counts)
    if report.coverage.baselined or report.since:
        return Phrase("Passed: no new findings", "通过：没有新问题")
    return Phrase("Passed: no findings", "通过：没有发现问题")


def _scope(report: Report) -> Block:
    """Which repository and which rules the verdict is about."""
    unnamed = Phrase("presets", "预设规则") if report.presets else Phrase("the rules given", "给定的规则")
    scope = Phrase("{}, against {}", "{}，依据 {}").fill(report.repository, report.rules or unnamed)
    if report.checked:
        scope = Phrase("{}: {}", "{}：{}").fill(scope, listed(report.checked))
    return Paragraph(Styled(Phrase("{}.", "{}。").fill(scope), "dim"))


def finding_blocks(findings: Sequence[Finding]) -> Iterator[Block]:
    """Sorted findings under their rules. A reason that a whole group shares is given once."""
    for (severity, rule), same in groupby(findings, lambda finding: (finding.severity, finding.rule)):
        group = list(same)
        shared = len({finding.because for finding in group}) == 1
        yield Heading([f"{rule}: ", Styled(counted(len(group), *_NOUNS[severity]), _STYLES[severity])])
        yield Bullets([_item(finding, not shared) for finding in group], _SHOWN[severity])
        if shared and group[0].because:
            yield Paragraph(_because(group[0]))


def _item(finding: Finding, with_reason: bool) -> Item:
    notes: list[Line] = [finding.message]
    if finding.fix:
        notes.append(Styled(Phrase("Fix: {}", "建议：{}").fill(finding.fix), "dim"))
    if with_reason and finding.because:
        notes.append(_because(finding))
    return Item(Place(finding.file, finding.line), notes)


def _because(finding: Finding) -> Styled:
    return Styled(Phrase("Why: {}", "原因：{}").fill(finding.because), "dim")


def _presets(report: Report) -> Iterator[Block]:
    if not report.presets:
        return
    said = Phrase(
        "There is no archmate.rules, so these presets were applied: {}.", "没有 archmate.rules，因此使用了预设：{}。"
    )
    parts: list[str] = [said.fill(listed(report.presets))]
    if report.style == "unknown":
        parts.append(Phrase("No layered style was recovered.", "未识别出分层风格。"))
    elif report.style:
        parts.append(Phrase("The layers are those recovered from the code.", "分层由代码识别得出。"))
    parts.append(Phrase("`archmate init` writes rules of your own.", "可用 `archmate init` 生成自己的规则。"))
    yield Paragraph(listed(parts, " ", ""))


def _changes(report: Report) -> Iterator[Block]:
    if report.since:
        from archmate.ui.views.check_changes import change_blocks, gap_blocks

        yield from change_blocks(report.since)
        yield from gap_blocks(report)


def _unchecked(unchecked: list[Unchecked]) -> Iterator[Block]:
    rules: dict[str, list[str]] = {}
    for rule, reason in unchecked:
        rules.setdefault(reason, []).append(rule)
    if rules:
        yield Heading(Phrase("Not checked", "未检查"))
        yield Bullets([Item([listed(ids), ": ", reason]) for reason, ids in rules.items()])


def _leftovers(coverage: Coverage) -> Iterator[Block]:
    if coverage.unresolved_routes:
        yield Heading(Phrase("Routes that could not be resolved", "未能解析的路由"))
        routes = coverage.unresolved_routes
        yield Bullets([Item([Place(file, line), ": ", reason]) for file, line, reason in routes], _SHOWN_NOTES)
    if coverage.stale:
        yield Heading(
            Phrase(
                "Fixed, but still in the baseline (run `archmate baseline`)",
                "已修复但仍在基线中（请运行 `archmate baseline`）",
            )
        )
        yield Bullets([Item(" | ".join(entry)) for entry in coverage.stale], _SHOWN_NOTES)
    if coverage.unused_allowances:
        yield Heading(Phrase("Allow comments that suppress nothing", "没有起作用的 allow 注释"))
        unused = coverage.unused_allowances
        yield Bullets([Item([Place(file, line), ": ", rule]) for file, line, rule in unused], _SHOWN_NOTES)


def _counts(report: Report) -> Iterator[Phrase]:
    coverage = report.coverage
    known = Phrase("{} known before", "{}此前已存在") if report.since else Phrase("{} baselined", "{}已列入基线")
    outside = len(coverage.files_in_no_layer) if any(coverage.layers.values()) else 0
    for number, noun, zh, wording in (
        (coverage.files_ignored, "file", "个文件", Phrase("{} ignored", "{}被忽略")),
        (outside, "file", "个文件", Phrase("{} in no layer", "{}不属于任何层")),
        (coverage.endpoints, "endpoint", "个接口", Phrase("{} checked", "已检查 {}")),
        (len(report.checked), "rule", "条规则", Phrase("{} applied", "已应用 {}")),
        (coverage.baselined, "finding", "个问题", known),
        (coverage.suppressed, "finding", "个问题", Phrase("{} suppressed by comments", "{}被注释豁免")),
    ):
        if number:
            yield wording.fill(counted(number, noun, zh))


def _html(report: Report, lang: Lang) -> str:
    from archmate.analysis.violation_diagram import violation_diagram
    from archmate.ui.render.html import render

    diagram = violation_diagram(report)
    return render(view(report, [Figure(diagram)] if diagram.arrows else []), lang)


def _markdown(report: Report, lang: Lang) -> str:
    from archmate.ui.render.markdown import render
    from archmate.ui.views.check_changes import difference_figures

    return render(view(report, difference_figures(report) if report.since else []), lang)


def _for_ci(name: str) -> Callable[[Report, Lang], str]:
    return lambda report, lang: getattr(import_module("archmate.ui.views.check_for_ci"), name)(report, lang)


FORMATS = {"html": _html, "markdown": _markdown} | {
    name: _for_ci(name) for name in ("sarif", "junit", "github", "gitlab")
}
