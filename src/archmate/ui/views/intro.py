from archmate.analysis.recovery.styles import TITLES
from archmate.functions.intro import Introduction, Size
from archmate.phrase import Phrase, counted, listed
from archmate.ui.blocks import Block, Heading, Line, Paragraph, Place, Styled, Table
from archmate.ui.views.coverage import coverage_blocks
from archmate.ui.views.services import overview_blocks

_MAX_MODULES, _MAX_FRAMEWORKS, _MAX_ENTRY_POINTS = 7, 7, 2
_WITH = Phrase("{} ({})", "{}（{}）")


def view(result: Introduction) -> list[Block]:
    blocks: list[Block] = [Heading(Phrase("{}: {}", "{}：{}").fill(result.name, result.kind), 1)]
    if purpose := result.purpose:
        blocks.append(Paragraph([purpose.text, " (", Place(purpose.file, purpose.line), ")"]))
    else:
        unsaid = Phrase(
            "Neither a README nor a build file says what it is for.", "README 和构建文件都没有说明它的用途。"
        )
        blocks.append(Paragraph(Styled(unsaid, "dim")))
    blocks += overview_blocks(result.system) if result.system else []
    blocks.append(Table((), [[Styled(label, "dim"), value] for label, value in _facts(result)]))
    # In a large system, what a few files import is an integration and not what it is built on.
    least = sum(size.files for size in result.languages) // 100
    frameworks = sorted(
        result.frameworks, key=lambda framework: framework.files < least and bool(framework.files or not result.layers)
    )
    sections: list[tuple[Phrase, list[list[Line]], int | None]] = [
        (
            Phrase("Frameworks", "框架"),
            [[framework.name, framework.used_for] for framework in frameworks],
            _MAX_FRAMEWORKS,
        ),
        (
            Phrase("Entry points", "入口"),
            [[Place(entry.file, entry.line), Styled(entry.what, "dim")] for entry in result.entry_points],
            _MAX_ENTRY_POINTS,
        ),
        (
            Phrase("Read first", "建议先读"),
            [[Place(file), Styled(why, "dim")] for file, why in result.read_first],
            None,
        ),
    ]
    for title, rows, limit in sections:
        if rows:
            blocks += [Heading(title), Table((), rows, limit)]
    return blocks + coverage_blocks(result.coverage)


def _facts(result: Introduction) -> list[tuple[Phrase, Line]]:
    style = TITLES[result.style]
    modules = [_WITH.fill(size.name, size.files) for size in result.modules[:_MAX_MODULES]]
    if more := len(result.modules[_MAX_MODULES:]):
        modules.append(Phrase("{} more", "另有 {} 个").fill(more))
    endpoints = Phrase("{:,}", "{:,} 个").fill(result.endpoint_count)
    if result.unresolved_routes and not result.endpoint_count:
        endpoints = Phrase("not known; `archmate endpoints` says why", "未知；原因见 `archmate endpoints`")
    elif result.unresolved_routes:
        endpoints = Phrase("{}, and {} not resolved", "{}，另有 {} 个未能解析").fill(
            endpoints, result.unresolved_routes
        )
    development = sum(library.development for library in result.dependencies)
    dependencies = Phrase("{} at run time, {} to build or test", "运行时 {} 个，构建或测试 {} 个").fill(
        len(result.dependencies) - development, development
    )
    unread = [
        Phrase("{} ({}, not read)", "{}（{}，未读取）").fill(language.name, counted(language.files, "file", "个文件"))
        for language in result.coverage.other_languages
    ]
    return [
        (Phrase("Languages", "语言"), listed([*map(_language, result.languages), *unread])),
        (
            Phrase("Style", "架构"),
            Phrase("{}: {}", "{}：{}").fill(style, listed(result.layers)) if result.layers else style,
        ),
        (Phrase("Modules", "模块"), listed(modules)),
        (Phrase("Endpoints", "接口"), endpoints),
        (Phrase("Dependencies", "依赖"), dependencies if result.dependencies else Phrase("none declared", "未声明")),
    ]


def _language(size: Size) -> Phrase:
    return _WITH.fill(
        size.name, listed([counted(size.files, "file", "个文件"), counted(size.lines, "line", "行")], zh="，")
    )
