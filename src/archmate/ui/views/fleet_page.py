"""What the fleet's HTML page adds to its table: plain names, totals, and what its words mean."""

from collections import Counter
from pathlib import PurePath

from archmate.analysis.finding import Severity
from archmate.fleet.records import RepositoryResult
from archmate.phrase import Phrase
from archmate.repository.address import is_url, project_name
from archmate.repository.revision import Revision
from archmate.ui.blocks import Line, Style, Styled
from archmate.ui.views.revision import commit_line

SEVERITIES: dict[Severity, tuple[Phrase, Style]] = {
    "error": (Phrase("Errors", "错误"), "error"),
    "warning": (Phrase("Warnings", "警告"), "warning"),
    "info": (Phrase("Notes", "提示"), "dim"),
}
GLOSSARY = {
    Phrase("passed", "通过"): Phrase(
        "No finding is an error. There may be warnings.", "没有错误级别的问题，可能有警告。"
    ),
    Phrase("failed", "未通过"): Phrase("At least one finding is an error.", "至少有一个错误级别的问题。"),
    Phrase("error", "出错"): Phrase(
        "As a status: it could not be read or checked, so nothing is known. Its report has the cause.",
        "作为状态：无法读取或检查，结果未知。原因见其报告。",
    ),
    Phrase("Change", "变化"): Phrase(
        "New (+) and fixed (-) findings since the earlier run.", "与上次运行相比，新增（+）和已修复（-）的问题。"
    ),
    Phrase("Style", "风格"): Phrase(
        "The layered architecture that was recognised in the code, if any.", "从代码中识别出的分层架构（如果有）。"
    ),
    Phrase("Baselined", "基线内"): Phrase(
        "Old findings that its team has accepted for now. They are not counted.", "团队暂时接受的旧问题，不计入总数。"
    ),
    Phrase("Suppressed", "已豁免"): Phrase(
        "Findings that a comment in the code allows. They are not counted.", "被代码注释豁免的问题，不计入总数。"
    ),
    Phrase("incomplete", "不完整"): Phrase(
        "Files that were skipped or only partly understood.", "被跳过或只解析了一部分的文件。"
    ),
    Phrase("in no layer", "未分层"): Phrase("Files that no layer's rules cover.", "不受任何分层规则约束的文件。"),
    Phrase("unchecked", "未检查"): Phrase(
        "Rules that had nothing to check, or need a model. They did not pass.",
        "没有可检查内容或需要模型的规则，不算通过。",
    ),
}


def plain_names(results: list[RepositoryResult]) -> dict[str, str]:
    """For each folder or URL, its last part, or all of it where two would be the same."""
    sources = {result.repo for result in results}
    names = {source: project_name(source) if is_url(source) else PurePath(source).name for source in sources}
    uses = Counter(names.values())
    return {source: name if name and uses[name] == 1 else source for source, name in names.items()}


def severity_cells(results: list[RepositoryResult]) -> dict[str, Line]:
    """Empty for a repository that could not be examined: nothing is known of it."""
    counts = Counter(finding.severity for result in results for finding in result.findings)
    is_known = any(result.findings or not result.error for result in results)
    return {
        title: Styled(f"{counts[severity]:,}", style if counts[severity] else "dim") if is_known else ""
        for severity, (title, style) in SEVERITIES.items()
    }


def examined_at(result: RepositoryResult) -> str:
    if not result.style:
        return ""
    return commit_line(Revision("", result.commit or result.head, result.date, not result.commit))
