import csv
import io
from collections import Counter
from dataclasses import asdict, fields

from archmate.analysis.finding import Finding
from archmate.fleet.records import Counts, RepositoryResult
from archmate.functions.fleet import LibraryUse, Scoreboard
from archmate.languages.registry import LANGUAGES
from archmate.phrase import Lang, Phrase, counted, listed
from archmate.ui.blocks import Block, Bullets, Heading, Item, Line, Paragraph, Span, Styled, Table
from archmate.ui.views.check import finding_blocks
from archmate.ui.views.fleet_page import GLOSSARY, examined_at, plain_names, severity_cells

_STATUS = {
    "passed": Styled(Phrase("passed", "通过"), "good"),
    "failed": Styled(Phrase("failed", "未通过"), "error"),
    "error": Styled(Phrase("error", "出错"), "warning"),
}
_REPOSITORY = Phrase("Repository", "仓库")
_FINDINGS = Phrase("Findings", "问题")
_WORDS = Phrase("What the words mean", "术语说明")
_LIBRARIES = Phrase("Libraries", "依赖库")
_FINDINGS_IN_A_PAGE = 500
_STYLE = """
.page { max-width: 96rem; }
section { display: none; margin-top: 2rem; padding: 1rem 1.2rem; background: var(--card); border-radius: 8px; }
section:target { display: block; min-height: 90vh; }
details { margin-top: 1.4rem; }
summary { font-weight: 600; }
.page > .table td:first-child { min-width: 11rem; }
.page > .table .note { font-size: 0.8em; }
"""


def view(board: Scoreboard) -> list[Block]:
    blocks: list[Block] = [*_summary(board), _table(board)]
    if failures := [Item([repo.repo, ": ", repo.error]) for repo in board.repos if repo.error]:
        blocks += [Heading(Phrase("Could not be examined", "未能完成检查")), Bullets(failures)]
    if split := [use for use in board.libraries if len(use.versions.keys() - {""}) > 1]:
        rows: list[list[Line]] = [[use.name, listed(filter(None, use.versions))] for use in split]
        blocks += [Heading(Phrase("Libraries in several versions", "存在多个版本的依赖库")), Table((), rows, 10)]
    return blocks


def _summary(board: Scoreboard) -> list[Block]:
    size = counted(len(board.repos), "repository", "个仓库", "repositories")
    if board.spec is None:
        return [Heading(Phrase("Inventory of {}", "{}的清单").fill(size), 1)]
    statuses = Counter[str](repo.status for repo in board.repos)
    counts = (
        Phrase("{} {}", "{} 个{}").fill(statuses[status], _STATUS[status].text)
        for status in _STATUS
        if statuses[status]
    )
    return [Heading(Phrase("{} against {}: {}", "{}，规则 {}：{}").fill(size, board.spec, listed(counts, zh="，")), 1)]


def _table(board: Scoreboard) -> Table:
    """A column that is empty in every row is left out."""
    cells = [_cells(repo, board.spec is not None) for repo in board.repos]
    titles = [title for title in cells[0] if any(row[title] for row in cells)]
    return Table(titles, [[row[title] for title in titles] for row in cells])


def _cells(result: RepositoryResult, checked: bool) -> dict[str, Line]:
    coverage = result.coverage
    unread = [Phrase("{} (not read)", "{}（未读取）").fill(name) for name in result.other_languages]
    return {
        _REPOSITORY: _name(result, result.repo),
        Phrase("Team", "团队"): result.team or "",
        Phrase("Status", "状态"): _STATUS[result.status] if checked or result.error else "",
        Phrase("Change", "变化"): _change(result),
        Phrase("Style", "风格"): result.style or "",
        Phrase("Languages", "语言"): listed([*(LANGUAGES[name].title for name in result.languages), *unread]),
        _FINDINGS: listed(f"{rule} {count:,}" for rule, count in _by_rule(result).most_common()),
        Phrase("Baselined", "基线内"): f"{coverage.baselined:,}" if checked and result.style else "",
        Phrase("Suppressed", "已豁免"): f"{coverage.suppressed:,}" if checked and result.style else "",
        Phrase("Coverage", "覆盖范围"): _coverage(result),
    }


def _name(result: RepositoryResult, name: str) -> str:
    return f"{name} @ {result.ref}" if result.ref else name


def _by_rule(result: RepositoryResult) -> Counter[str]:
    return Counter(finding.rule for finding in result.findings)


def _change(result: RepositoryResult) -> Line:
    if result.change is None:
        return ""
    was, new, fixed = result.change
    if was is None:
        return Phrase("new here", "新加入")
    before = Phrase(" was {}", " 原为{}").fill(_STATUS[was].text if was in _STATUS else was)
    counts: list[Span] = [
        Styled(f"+{new}", "error" if new else "dim"),
        " ",
        Styled(f"-{fixed}", "good" if fixed else "dim"),
    ]
    return [*counts, before if was != result.status else ""]


def _coverage(result: RepositoryResult) -> str:
    coverage = result.coverage
    parts = (
        (coverage.files_read, Phrase("{:,} read", "已读 {:,}")),
        (coverage.files_skipped + coverage.files_partly_parsed, Phrase("{:,} incomplete", "不完整 {:,}")),
        (coverage.files_in_no_layer, Phrase("{:,} in no layer", "未分层 {:,}")),
        (len(result.unchecked), Phrase("{:,} unchecked", "未检查 {:,}")),
    )
    return listed((wording.fill(number) for number, wording in parts if number), zh="，")


def _report(result: RepositoryResult, name: str) -> list[Block]:
    facts = [[Styled(title, "dim"), cell] for title, cell in _cells(result, True).items() if cell]
    blocks: list[Block] = [Heading(name, 1), Paragraph(Styled(examined_at(result), "dim")), Table((), facts)]
    blocks += [Paragraph(Styled(result.error, "error"))] if result.error else []
    shown = result.findings[:_FINDINGS_IN_A_PAGE]
    for rules, title in (("company", None), ("repository", Phrase("Its own rules", "仓库自己的规则"))):
        findings = [Finding._make(finding[:-1]) for finding in shown if finding.rules == rules]
        blocks += [*([Heading(title, 1)] if title and findings else []), *finding_blocks(findings)]
    if left_out := len(result.findings) - len(shown):
        blocks.append(Paragraph(Phrase("{:,} more are in the JSON.", "另有 {:,} 个问题见 JSON。").fill(left_out)))
    if result.unchecked:
        unchecked = [Item([rule, ": ", reason]) for rule, reason in result.unchecked]
        blocks += [Heading(Phrase("Not checked", "未检查")), Bullets(unchecked)]
    return blocks


def _library_table(libraries: list[LibraryUse], names: dict[str, str]) -> Table:
    rows: list[list[Line]] = [
        [
            use.name if first == 0 else "",
            version or Phrase("not stated", "未声明"),
            listed(map(names.__getitem__, repos)),
        ]
        for use in libraries
        for first, (version, repos) in enumerate(use.versions.items())
    ]
    return Table((Phrase("Library", "依赖库"), Phrase("Version", "版本"), _REPOSITORY), rows)


def _html(board: Scoreboard, lang: Lang) -> str:
    from archmate.ui.render.html import fragment, inline, page, table

    names = plain_names(board.repos)
    titles = [_name(repo, names[repo.repo]) for repo in board.repos]
    cells = [_page_cells(repo, board.spec is not None) for repo in board.repos]
    header = [title for title in cells[0] if any(row[title] for row in cells)]
    rows = [
        [
            f'<a href="#repo-{at}">{inline(titles[at], lang)}</a>'
            f'<div class="note">{inline(examined_at(repo), lang)}</div>',
            *(inline(cells[at][title], lang) for title in header[1:]),
        ]
        for at, repo in enumerate(board.repos)
    ]
    if board.spec is not None:
        totals: dict[str, Line] = {_REPOSITORY: Styled(Phrase("Total", "合计"), "strong")}
        totals |= severity_cells(board.repos)
        rows.append([inline(totals.get(title, ""), lang) for title in header])
    libraries = fragment([_library_table(board.libraries, names)], lang)
    glossary = fragment([Table((), [[Styled(word, "strong"), meaning] for word, meaning in GLOSSARY.items()])], lang)
    back = f'<p><a href="#">{inline(Phrase("Back to the scoreboard", "返回总览"), lang)}</a></p>'
    body = [
        fragment(_summary(board), lang),
        table([inline(title, lang) for title in header], rows),
        f"<details open><summary>{inline(_WORDS, lang)}</summary>{glossary}</details>",
        f"<details><summary>{inline(_LIBRARIES, lang)} ({len(board.libraries):,})</summary>{libraries}</details>",
        *(
            f'<section id="repo-{at}">{back}{fragment(_report(repo, titles[at]), lang)}</section>'
            for at, repo in enumerate(board.repos)
        ),
    ]
    return page("\n".join(body), Phrase("Archmate scoreboard", "Archmate 总览"), lang, _STYLE)


def _page_cells(result: RepositoryResult, checked: bool) -> dict[str, Line]:
    """Findings are counted by severity. The repository's own report has them by rule."""
    cells: dict[str, Line] = {}
    for title, cell in _cells(result, checked).items():
        cells |= {title: cell} if title != _FINDINGS else severity_cells([result]) if checked else {}
    return cells


def _csv(board: Scoreboard, lang: Lang) -> str:
    rules = sorted({rule for result in board.repos for rule in _by_rule(result)})
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    names = ["repo", "ref", "team", "status", "error", "commit", "style"]
    counts = [field.name for field in fields(Counts)]
    writer.writerow(
        [
            *names,
            "languages",
            "findings",
            *rules,
            *counts,
            "unchecked",
            "was",
            "new",
            "fixed",
            "libraries",
            "other_languages",
        ]
    )
    for repo in board.repos:
        by_rule = _by_rule(repo)
        row = [*(getattr(repo, name) for name in names), " ".join(repo.languages), len(repo.findings)]
        row += [*(by_rule[rule] for rule in rules), *asdict(repo.coverage).values(), len(repo.unchecked)]
        row += [*(repo.change or ("", "", "")), "; ".join(f"{name} {at}".strip() for _, name, at in repo.libraries)]
        writer.writerow(map(_as_text, [*row, "; ".join(repo.other_languages)]))
    return text.getvalue()


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(tuple("=+-@\t\r\n")) else cell


FORMATS = {"html": _html, "csv": _csv}
