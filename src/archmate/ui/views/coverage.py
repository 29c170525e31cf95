"""The coverage summary that every view shares."""

from typing import TYPE_CHECKING

from archmate.phrase import Phrase, counted, listed
from archmate.ui.blocks import Block, Bullets, Item, Paragraph, Place, Styled

if TYPE_CHECKING:
    from archmate.scanning.coverage import OtherLanguage, ScanCoverage

_SHOWN = 5


def coverage_blocks(coverage: "ScanCoverage", *more: str) -> list[Block]:
    """One line of counts, to which a view can add its own, then the files that could not be read whole."""
    counts = [
        (coverage.generated_files, "file", "个文件", Phrase("{} generated", "其中 {}为生成代码")),
        (coverage.scripts_left_out, "file", "个文件", Phrase("{} in no build", "其中 {}不参与构建")),
        (coverage.test_files_left_out, "test file", "个测试文件", Phrase("{} left out", "{}未纳入")),
        (len(coverage.partly_parsed), "file", "个文件", Phrase("{} partly parsed", "{}仅部分解析")),
        (len(coverage.skipped), "file", "个文件", Phrase("{} skipped", "{}被跳过")),
        (len(coverage.unresolved_imports), "import", "个导入", Phrase("{} unresolved", "{}未能解析")),
    ]
    parts = [
        Phrase("{} read", "已读取 {}").fill(counted(coverage.files_read, "file", "个文件")),
        *(wording.fill(counted(number, noun, zh)) for number, noun, zh, wording in counts if number),
        *more,
    ]
    blocks: list[Block] = [
        Paragraph(Styled(Phrase("Coverage: {}.", "覆盖范围：{}。").fill(listed(parts, zh="，")), "dim"))
    ]
    if coverage.other_languages:
        blocks.append(Paragraph(other_languages_line(coverage.other_languages)))
    if problems := coverage.skipped + coverage.partly_parsed:
        blocks.append(Bullets([Item([Place(file), ": ", Styled(reason, "dim")]) for file, reason in problems], _SHOWN))
    return blocks


def other_languages_line(languages: "list[OtherLanguage]") -> Phrase:
    said = Phrase("In languages that are not read: {}.", "不支持的语言，未读取：{}。")
    return said.fill(listed(map(_other_language, languages), "; ", "；"))


def _other_language(language: "OtherLanguage") -> Phrase:
    folders: list[str] = [*language.folders[:_SHOWN]]
    if more := len(language.folders[_SHOWN:]):
        folders.append(Phrase("{} more", "另有 {} 处").fill(more))
    files = counted(language.files, "file", "个文件")
    return Phrase("{} ({} in {})", "{}（{}，位于 {}）").fill(language.name, files, listed(folders))
