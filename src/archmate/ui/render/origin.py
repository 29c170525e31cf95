"""Heading a rendered report with its repositories, their commits and the commits' dates."""

from archmate.phrase import Lang, listed
from archmate.repository.repository import Repository
from archmate.repository.revision import revision_of
from archmate.ui.blocks import Block, Paragraph, Styled
from archmate.ui.render import html, markdown
from archmate.ui.views.revision import revision_line


def with_origin(report: str, format: str, repositories: list[Repository], lang: Lang) -> str:
    if not repositories:
        return report
    lines: list[Block] = [Paragraph(Styled(revision_line(revision_of(found)), "dim")) for found in repositories]
    if format == "markdown":
        return f"{report.rstrip()}\n\n{markdown.render(lines, lang)}"
    return html.headed(report, listed(found.name for found in repositories), html.fragment(lines, lang), lang)
