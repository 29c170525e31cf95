from collections.abc import Callable

from archmate.analysis.coupling import Link, Module
from archmate.analysis.recovery.styles import TITLES
from archmate.analysis.services import STYLE_TITLES
from archmate.functions.layers import Cycle, Layering
from archmate.phrase import Lang, Phrase, counted, listed
from archmate.ui.blocks import Block, Bullets, Figure, Heading, Item, Line, Paragraph, Place, Styled, Table
from archmate.ui.views.coverage import coverage_blocks
from archmate.ui.views.drawings import diagram_formats
from archmate.ui.views.services import overview_blocks

_COLUMNS = (
    Phrase("Module", "模块"),
    Phrase("Files", "文件"),
    Phrase("Lines", "行数"),
    Phrase("Fan-in", "扇入"),
    Phrase("Fan-out", "扇出"),
    Phrase("Instability", "不稳定度"),
)
_SIMPLIFIED = Phrase(
    "The diagram shows {} of {} dependencies, the heaviest among them. To look inside a module, name it.",
    "图中显示了 {1} 组依赖中的 {0} 组，含最重的几组。指定一个模块即可查看其内部。",
)
_MAX_MEMBERS = 8


def view(result: Layering) -> list[Block]:
    layered = bool(result.layers) and not result.module
    blocks = _style(result) if not result.module else [_title(result, result.module)]
    if layered:
        blocks += _layer_uses(result)
    blocks += [
        Heading(Phrase("Modules, each before those it uses", "模块（使用方在前，被依赖方在后）")),
        Table(_COLUMNS, list(map(_row, result.modules)), 12 if layered else 30),
    ]
    if result.system:
        note = Phrase("These count imports, and not calls between services.", "以上只统计导入，不含服务之间的调用。")
        blocks.append(Paragraph(Styled(note, "dim")))
    if not layered:
        blocks += _module_uses(result)
    blocks += _cycles(result)
    left_out = [
        (result.files_in_no_layer if layered else 0, Phrase("{} in no layer", "{}不属于任何层")),
        (result.frontend_files if layered else 0, Phrase("{} of frontends not layered", "前端的 {}不参与分层")),
        (result.files_off_the_map, Phrase("{} of examples, scripts or migrations not mapped", "示例、脚本等 {}未计入")),
    ]
    notes = [wording.fill(counted(number, "file", "个文件")) for number, wording in left_out if number]
    return blocks + coverage_blocks(result.coverage, *notes)


FORMATS: dict[str, Callable[[Layering, Lang], str]] = diagram_formats(lambda result: result.diagram)


def _title(result: Layering, subject: str) -> Block:
    return Heading(Phrase("{}: {}", "{}：{}").fill(result.name, subject), 1)


def _style(result: Layering) -> list[Block]:
    evidence = Bullets([Item(line) for line in result.evidence])
    if not result.system:
        return [_title(result, TITLES[result.style]), evidence]
    inside = Heading(Phrase("Inside the code: {}", "代码内部：{}").fill(TITLES[result.style]))
    return [_title(result, STYLE_TITLES[result.system.style]), *overview_blocks(result.system), inside, evidence]


def _layer_uses(result: Layering) -> list[Block]:
    blocks: list[Block] = [Heading(Phrase("Dependencies between layers", "层间依赖")), Figure(result.diagram)]
    if result.upward:
        items = [_link(link, 3) for link in result.upward]
        blocks += [Heading(Phrase("Upward dependencies", "反向依赖")), Bullets(items)]
    return blocks


def _module_uses(result: Layering) -> list[Block]:
    diagram, links = result.diagram, sum(module.fan_out for module in result.modules)
    if not diagram.arrows:
        return []
    blocks: list[Block] = [Heading(Phrase("Dependencies between modules", "模块间依赖")), Figure(diagram)]
    names = {module.name for module in result.modules}
    if (drawn := sum(names.issuperset(arrow[:2]) for arrow in diagram.arrows)) < links:
        blocks.append(Paragraph(Styled(_SIMPLIFIED.fill(drawn, links), "dim")))
    return blocks


def _row(module: Module) -> list[Line]:
    numbers = (module.files, module.lines, module.fan_in, module.fan_out)
    instability = "-" if module.instability is None else f"{module.instability:.2f}"
    return [module.name, *(f"{number:,}" for number in numbers), instability]


def _cycles(result: Layering) -> list[Block]:
    if not result.cycles:
        if result.system:
            return [Paragraph(Phrase("No cycles among their imports.", "它们的导入之间没有循环。"))]
        return [Paragraph(Styled(Phrase("No cycles among them.", "它们之间没有循环依赖。"), "good"))]
    blocks: list[Block] = [Heading(Phrase("Cycles", "循环依赖"))]
    for cycle in result.cycles[:5]:
        items = [_link(link, 0 if link in result.upward else 1) for link in cycle.cut]
        blocks += [Paragraph(_cycle_title(cycle)), Bullets(items, 5)]
    if more := len(result.cycles[5:]):
        blocks.append(Paragraph(Phrase("... and {} more cycles", "……另有 {} 处循环").fill(more)))
    return blocks


def _cycle_title(cycle: Cycle) -> Phrase:
    names = cycle.members if len(cycle.members) <= _MAX_MEMBERS else [*cycle.members[:_MAX_MEMBERS], "..."]
    size = len(cycle.members)
    members = counted(size, "layer", "层") if cycle.among == "layers" else counted(size, "module", "个模块")
    cost = _dependencies(sum(len(link.edges) for link in cycle.cut))
    wording = Phrase("{} ({}). The cheapest way out is to cut {}:", "{}（{}）。代价最小的解法是切断 {}：")
    return wording.fill(members, listed(names), cost)


def _link(link: Link, examples: int) -> Item:
    notes: list[Line] = [[Place(edge.source, edge.line), " -> ", _short(edge.target)] for edge in link.edges[:examples]]
    return Item(
        [Styled(f"{link.from_} -> {link.to}", "error"), Phrase(": ", "："), _dependencies(len(link.edges))], notes
    )


def _dependencies(number: int) -> Phrase:
    return counted(number, "dependency", "条依赖", "dependencies")


def _short(path: str) -> str:
    return "/".join(path.split("/")[-2:])
