"""A report as one HTML file. Without scripts it still shows all but the explorer."""

from base64 import b64encode
from typing import Any

from archmate.analysis.explorer.dataset import packed
from archmate.functions.registry import FUNCTIONS
from archmate.functions.report import SavedReport
from archmate.phrase import Lang, Phrase
from archmate.ui.blocks import Block, Bullets, Heading, Item
from archmate.ui.explorer import script, static_files
from archmate.ui.render import blocks_of
from archmate.ui.render.html import fragment, inline, page
from archmate.ui.render.shortening import shortened
from archmate.ui.views import review
from archmate.ui.views.revision import commit_line

_TITLES = {
    "introduction": Phrase("Introduction", "简介"),
    "review": Phrase("Review", "评审"),
    "findings": Phrase("Findings", "问题"),
    "explorer": Phrase("Explorer", "浏览"),
}
_NO_SCRIPT = Phrase("The explorer needs JavaScript.", "浏览功能需要 JavaScript。")
_MAX_ITEMS = 200
"""Of one list. The explorer has every finding."""


def report_page(report: SavedReport, lang: Lang) -> str:
    name = report.revision.repository
    links = "".join(f'<a href="#{id}">{inline(_TITLES[id], lang)}</a>' for id in (*report.sections, "explorer"))
    body = [
        f"<header><div><h1>{inline(name, lang)}</h1> <span class=dim>{inline(commit_line(report.revision), lang)}"
        f'</span></div><nav class="contents">{links}</nav></header>'
    ]
    for id, (function, result) in report.sections.items():
        whole = review.view(result, len(result.risks)) if id == "review" else blocks_of(FUNCTIONS[function], result)
        blocks = map(_bounded, whole)
        body.append(f'<section id="{id}"><div class="report">{fragment(blocks, lang, id, evidence=10)}</div></section>')
    body.append(f'<section id="explorer"><noscript>{inline(_NO_SCRIPT, lang)}</noscript></section>')
    body.append(_data("dataset", report.dataset))
    if report.sources is not None:
        body.append(_data("sources", list(report.sources.items())))
    style = static_files()["explorer.css"] + static_files()["report_page.css"]
    title = Phrase("{}: architecture report", "{}：架构报告").fill(name)
    return page("\n".join(body), title, lang, style, script("report.js"), look="saved")


def _bounded(block: Block) -> Block:
    if isinstance(block, Heading):
        return block._replace(level=block.level + 1)
    if not isinstance(block, Bullets):
        return block
    items, more = shortened(block.items, _MAX_ITEMS)
    return Bullets([*items, *map(Item, more)])


def _data(id: str, value: Any) -> str:
    """Base64 cannot end the element, whatever names it holds."""
    return f'<script type="application/gzip" id="{id}">{b64encode(packed(value, 6)).decode()}</script>'
