from textwrap import dedent

from archmate.context.calls.chains import Chains, Link
from archmate.context.search.places import Source
from archmate.functions.explain import Explanation
from archmate.phrase import Phrase, counted, listed
from archmate.ui.blocks import Block, Bullets, Code, Heading, Item, Line, Paragraph, Place, Prose, Styled
from archmate.ui.views.coverage import other_languages_line

_WITH_EXCERPTS = 5
_LINKS_SHOWN = 20
_WORDS_SHOWN = 6
_BY_NAME = Styled(Phrase("  (by name only)", "（仅按名称匹配）"), "dim")
_NO_CALLERS = Phrase("No call to it was found outside tests.", "在测试之外没有找到对它的调用。")
_INCOMPLETE = Phrase(
    "There may be more: a limit was reached, or a receiver's type is unknown.",
    "可能还有更多：查找已达上限，或接收者的类型未知。",
)
_NAMESAKES = Phrase(
    "{} more of this name are not shown. Ask for Type.name.", "另有 {} 处同名定义未显示，可用 类型.名称 提问。"
)
_NOTHING = Phrase(
    "Nothing in the code matches the question. Try other words.", "代码中没有与问题匹配的内容，请换个说法。"
)
_WEAK = Phrase(
    "These sources are a weak match: the code has nothing like {}.", "以下结果匹配度较低：代码中没有与 {} 相近的内容。"
)
_FAILED = Phrase(
    "The sources stand, but the model did not finish an answer. {}", "代码位置仍然有效，但模型未能完成回答。{}"
)
_UNVERIFIED = Phrase("The answer cites {} that the model was not shown.", "回答引用了 {}，但模型并未看到这些内容。")
_NO_MODEL = Phrase(
    "Set up a model for an answer in words (archmate doctor).", "配置模型后可得到文字回答（archmate doctor）。"
)


def view(result: Explanation) -> list[Block]:
    blocks: list[Block] = [Prose(result.answer)] if result.answer else []
    if bad := [citation for citation in result.citations if not citation.verified]:
        blocks.append(Paragraph(Styled(_UNVERIFIED.fill(counted(len(bad), "place", "处位置")), "warning")))
    if result.model_error:
        blocks.append(Paragraph(Styled(_FAILED.fill(result.model_error), "error")))
    for symbol in result.symbols:
        blocks += _chains(symbol)
    if result.absent_words and not result.symbols:
        blocks.append(Paragraph(Styled(_WEAK.fill(listed(result.absent_words[:_WORDS_SHOWN])), "warning")))
    excerpts = 0 if result.answer or result.symbols else _WITH_EXCERPTS
    blocks += _sources(result.sources, excerpts) if result.sources else [Paragraph(_NOTHING)]
    return [*blocks, *_coverage(result)]


def _chains(symbol: Chains) -> list[Block]:
    blocks: list[Block] = [Heading([symbol.name, "  ", Place(symbol.file, symbol.line)])]
    if not symbol.callers and not symbol.is_endpoint:
        blocks.append(Paragraph(_NO_CALLERS))
    groups = [(Phrase("Called by", "调用方"), "<- ", symbol.callers), (Phrase("Calls", "调用链"), "-> ", symbol.calls)]
    for title, arrow, links in groups:
        if links:
            blocks += [Heading(title, 3), Bullets(_tree(links, arrow), _LINKS_SHOWN)]
    if symbol.namesakes:
        blocks.append(Paragraph(Styled(_NAMESAKES.fill(symbol.namesakes), "dim")))
    return blocks if symbol.complete else [*blocks, Paragraph(Styled(_INCOMPLETE, "warning"))]


def _tree(links: list[Link], arrow: str) -> list[Item]:
    branches: list[list[Line]] = []
    for link in links:
        if link.depth == 1:
            branches.append([])
        lead = "   " * (link.depth - 2) + arrow if link.depth > 1 else ""
        branches[-1].append([lead + link.name, "  ", Place(link.file, link.line), _BY_NAME if link.by_name else ""])
    return [Item(first, rest) for first, *rest in branches]


def _sources(sources: list[Source], excerpts: int) -> list[Block]:
    blocks: list[Block] = [Heading(Phrase("Sources", "相关代码"))]
    for source in sources[:excerpts]:
        blocks.append(Heading(_title(source), 3))
        lines = enumerate(dedent(source.excerpt.expandtabs(4)).splitlines(), source.line)
        blocks += [Code("\n".join(f"{number:>5}  {line}".rstrip() for number, line in lines))] if source.excerpt else []
    return [*blocks, Bullets([Item(_title(source)) for source in sources[excerpts:]])] if sources[excerpts:] else blocks


def _title(source: Source) -> Line:
    return [Place(source.file, source.line), Styled(f"  {source.symbol}" if source.symbol else "", "dim")]


def _coverage(result: Explanation) -> list[Block]:
    how = Phrase("by words and meaning", "按词语和语义") if result.by_meaning else Phrase("by words alone", "仅按词语")
    notes = [Phrase("Searched {0} {1}.", "已{1}搜索 {0}。").fill(counted(result.files_searched, "file", "个文件"), how)]
    if result.skipped:
        notes.append(
            Phrase("{} could not be read.", "{}无法读取。").fill(counted(len(result.skipped), "file", "个文件"))
        )
    if result.other_languages:
        notes.append(other_languages_line(result.other_languages))
    if any(cut.section in ("code", "calls", "open files") for cut in result.condensed):
        notes.append(Phrase("The model saw the code in part.", "模型只看到了部分代码。"))
    if not result.has_model:
        notes.append(_NO_MODEL)
    return [Paragraph(Styled(listed(notes, " ", ""), "dim"))]
