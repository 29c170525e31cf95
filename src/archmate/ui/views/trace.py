from archmate.extractors.gap_reasons import phrased
from archmate.extractors.parts import Gap
from archmate.functions.trace import Traced
from archmate.graph.reach import Step
from archmate.graph.trace import Reached, TableUse
from archmate.phrase import Phrase, counted, listed
from archmate.ui.blocks import Block, Bullets, Heading, Item, Line, Paragraph, Place, Styled
from archmate.ui.views.answers import headline_block, path_line
from archmate.ui.views.coverage import coverage_blocks

_SHOWN = 40
_GAPS_SHOWN = 8
_NAMED = 4
_WRITES, _READS = Phrase("writes ", "写入 "), Phrase("reads ", "读取 ")
_NONE = Phrase("No table, topic or request was found on its paths.", "在它的调用路径上未发现表、消息主题或对外请求。")
_SEVERAL = Phrase("{} things bear this name, and all are traced:", "有 {} 处同名，均已追踪：")
_OCCASIONAL = Phrase("Middleware that most endpoints share may also do this", "多数接口共用的中间件还可能执行")
_GUESSED = Phrase("? marks a step that rests only on a name.", "? 表示该步骤仅根据名称推断。")


def view(result: Traced) -> list[Block]:
    blocks: list[Block] = [Heading(Phrase("Trace of {}", "{} 的调用追踪").fill(result.target), 1)]
    if all(target.kind in ("table", "topic") for target in result.targets):
        if result.entry_points:
            entries = counted(len(result.entry_points), "entry point", "个入口")
            blocks.append(headline_block(Phrase("It is reached from {}.", "有 {}会用到它。").fill(entries)))
    elif reached := _in_short(result):
        blocks.append(headline_block(Phrase("It {}.", "它{}。").fill(listed(reached, "; ", "；"))))
    if len(result.targets) > 1:
        named = [Item([target.name, "  ", Place(target.file, target.line)]) for target in result.targets]
        blocks += [Paragraph(_SEVERAL.fill(len(named))), Bullets(named, _GAPS_SHOWN)]
    tables = list(map(_table, result.tables))
    sections = (
        (counted(len(tables), "table", "张表"), tables),
        (counted(len(result.topics), "topic", "个消息主题"), _items(result.topics)),
        (counted(len(result.requests), "request", "个对外请求"), _items(result.requests)),
        (counted(len(result.entry_points), "entry point", "个入口"), _items(result.entry_points)),
    )
    found = [block for title, items in sections if items for block in (Heading(title), Bullets(items, _SHOWN))]
    blocks += found or [Paragraph(_NONE)]
    if result.occasional:
        blocks += [Heading(_OCCASIONAL), Bullets(list(map(_table, result.occasional)), _GAPS_SHOWN)]
    everything: list[TableUse | Reached] = [*result.tables, *result.topics, *result.requests, *result.entry_points]
    if any(thing.certainty == "guessed" for thing in everything):
        blocks.append(Paragraph(Styled(_GUESSED, "dim")))
    if result.gaps:
        title = Phrase("Not followed, so there may be more", "以下内容未能追踪，结果可能不全")
        blocks += [Heading(title), Bullets(list(map(_gap, result.gaps)), _GAPS_SHOWN)]
    return blocks + coverage_blocks(result.coverage)


def _in_short(result: Traced) -> list[Phrase]:
    groups = (
        (Phrase("writes {}", "写入 {}"), [table.name for table in result.tables if table.writes]),
        (Phrase("reads {}", "读取 {}"), [table.name for table in result.tables if not table.writes]),
        (Phrase("reaches the topics {}", "涉及消息主题 {}"), [topic.name for topic in result.topics]),
        (Phrase("requests {}", "请求 {}"), [request.name for request in result.requests]),
    )
    more = Phrase("{} more", "另外 {} 个")
    return [
        wording.fill(listed([*names[:_NAMED], *([more.fill(len(names) - _NAMED)] if names[_NAMED:] else [])]))
        for wording, names in groups
        if names
    ]


def _table(table: TableUse) -> Item:
    return _item([_WRITES if table.writes else _READS, Styled(table.name, "strong")], table.path)


def _items(found: list[Reached]) -> list[Item]:
    return [_item([Styled(reached.name, "strong")], reached.path) for reached in found]


def _item(title: Line, path: list[Step]) -> Item:
    assert isinstance(title, list)
    links = [
        Place(step.file, step.line, step.name.partition("(")[0] + "?" * (step.certainty == "guessed")) for step in path
    ]
    return Item([*title, "  ", Place(path[-1].file, path[-1].line)], [path_line(links, " > ")])


def _gap(gap: Gap) -> Item:
    unresolved = Phrase("{} is called on a value of unknown type", "{} 的调用对象类型未知")
    template = unresolved if gap.kind == "call" else Phrase("{}", "无法解析（{}）")
    return Item([Place(gap.file, gap.line), "  ", template.fill(phrased(gap.name))])
