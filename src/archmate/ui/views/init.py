from archmate.analysis.recovery.styles import TITLES
from archmate.functions.init import Adoption
from archmate.phrase import Phrase, counted, listed
from archmate.ui.blocks import Block, Heading, Line, Paragraph, Table
from archmate.ui.views.coverage import coverage_blocks

_COLUMNS = (Phrase("Layer", "层"), Phrase("Files", "文件"), Phrase("May use", "可以使用"))
_NEXT = Phrase(
    "Read the rules and commit both files. `archmate check` passes now, and fails on a new violation.",
    "请审阅规则并提交这两个文件。`archmate check` 现在可以通过，出现新的违规时才会失败。",
)
_MAX_NAMES = 5


def view(result: Adoption) -> list[Block]:
    if not result.layers:
        found = Phrase("no cycles between files", "禁止文件间循环依赖")
    elif result.style == "unknown":
        found = Phrase("the modules in their dominant order", "按主要依赖顺序排列的模块")
    else:
        found = TITLES[result.style]
    rules, baseline = result.written
    blocks: list[Block] = [Heading(Phrase("Wrote {}: {}", "已写入 {}：{}").fill(rules, found))]
    if rows := [[layer.name, f"{layer.files:,}", _names(layer.may_use)] for layer in result.layers]:
        blocks.append(Table(_COLUMNS, rows))
    total = counted(sum(result.baselined.values()), "known violation", "处已知违规")
    blocks.append(Heading(Phrase("Wrote {}: {}", "已写入 {}：{}").fill(baseline, total)))
    advice = [_NEXT]
    if result.baselined:
        blocks.append(Table((), [[rule, f"{number:,}"] for rule, number in result.baselined.items()]))
        advice.append(Phrase("`--no-baseline` shows the known ones.", "加上 `--no-baseline` 可查看已知违规。"))
    free = counted(len(result.coverage.files_in_no_layer), "file", "个文件")
    notes = [Phrase("{} in no layer", "{}不属于任何层").fill(free)] if result.coverage.files_in_no_layer else []
    return [*blocks, Paragraph(listed(advice, " ", "")), *coverage_blocks(result.coverage.scan, *notes)]


def _names(names: list[str]) -> Line:
    more = [Phrase("{} more", "另有 {} 个").fill(len(names) - _MAX_NAMES)] if len(names) > _MAX_NAMES else []
    return listed([*names[:_MAX_NAMES], *more]) or "-"
