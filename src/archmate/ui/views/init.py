from archmate.analysis.recovery.styles import TITLES
from archmate.functions.init import Adoption
from archmate.phrase import Phrase, counted, listed
from archmate.ui.blocks import Block, Heading, Line, Paragraph, Table
from archmate.ui.views.coverage import coverage_blocks

_SIZE_AND_USES = (Phrase("Files", "文件"), Phrase("May use", "可以使用"))
_COMMIT = Phrase(
    "Read the rules and commit both files. `archmate check` passes now.",
    "请审阅规则并提交这两个文件。`archmate check` 现在可以通过。",
)
_FAILS = Phrase("It fails on a new finding of {}.", "出现以下规则的新问题时会失败：{}。")
_FAILS_SINCE = Phrase("With --since, it also fails on {}.", "使用 --since 时，{} 也会导致失败。")
_WARNS = Phrase("These only warn: {}.", "以下规则只产生警告：{}。")
_LEFT_OUT = Phrase("{} is left out: {}.", "未启用 {}：{}。")
_MAX_NAMES, _MAX_ROWS = 4, 15


def view(result: Adoption) -> list[Block]:
    found: list[str] = [TITLES[result.style]] if result.layers else []
    found += [counted(len(result.modules), "module", "个模块")] if result.modules else []
    found += [counted(len(result.services), "service", "个服务")] if result.services else []
    rules, baseline = result.written
    wrote = Phrase("Wrote {}: {}", "已写入 {}：{}")
    blocks: list[Block] = [Heading(wrote.fill(rules, listed(found) or Phrase("no new cycles", "禁止新的循环依赖")))]
    if rows := [[layer.name, f"{layer.files:,}", _names(layer.may_use)] for layer in result.layers]:
        blocks.append(Table((Phrase("Layer", "层"), *_SIZE_AND_USES), rows))
    shared = Phrase("{} (shared)", "{}（共享）")
    if rows := [
        [shared.fill(module.name) if module.shared else module.name, f"{module.files:,}", _names(module.uses)]
        for module in result.modules
    ]:
        blocks.append(Table((Phrase("Module", "模块"), *_SIZE_AND_USES), rows, _MAX_ROWS))
    entries = counted(sum(result.baselined.values()), "entry", "条记录", "entries")
    blocks.append(Heading(wrote.fill(baseline, entries)))
    if result.baselined:
        blocks.append(Table((), [[rule, f"{number:,}"] for rule, number in result.baselined.items()]))
    free = counted(len(result.coverage.files_in_no_layer), "file", "个文件")
    notes = [Phrase("{} in no layer", "{}不属于任何层").fill(free)] if result.coverage.files_in_no_layer else []
    return [*blocks, Paragraph(_advice(result)), *coverage_blocks(result.coverage.scan, *notes)]


def _advice(result: Adoption) -> Phrase:
    said = [_COMMIT]
    for wording, rules in ((_FAILS, result.errors), (_FAILS_SINCE, result.errors_since), (_WARNS, result.warnings)):
        said += [wording.fill(listed(rules))] if rules else []
    said += [_LEFT_OUT.fill(*rule) for rule in result.left_out]
    if result.baselined:
        said.append(Phrase("`--no-baseline` shows the known findings.", "加上 `--no-baseline` 可查看已知问题。"))
    return listed(said, " ", "")


def _names(names: list[str]) -> Line:
    more = [Phrase("{} more", "另有 {} 个").fill(len(names) - _MAX_NAMES)] if len(names) > _MAX_NAMES else []
    return listed([*names[:_MAX_NAMES], *more]) or "-"
