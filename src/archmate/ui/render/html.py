"""Blocks as HTML: a fragment for the web chat, or one self-contained page."""

import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files

from archmate.analysis.diagram import Diagram
from archmate.analysis.drawing import fitted, to_svg
from archmate.phrase import Lang, Phrase, translate
from archmate.ui.blocks import (
    Block,
    Bullets,
    Code,
    Figure,
    Heading,
    Item,
    Line,
    Paragraph,
    Place,
    Prose,
    Span,
    Table,
    spans_of,
)
from archmate.ui.render.prose import place_html, prose
from archmate.ui.render.shortening import shortened

_EVIDENCE_SHOWN = 100
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
_EVIDENCE = Phrase("The lines behind each arrow", "每条箭头背后的代码")


def render(blocks: list[Block], lang: Lang) -> str:
    return page(fragment(blocks, lang), "Archmate", lang)


def page(body: str, title: str, lang: Lang, more_style: str = "", script: str = "", look: str = "report page") -> str:
    """The policy lets this script run and no other, and lets nothing be fetched."""
    policy = _POLICY
    if script:
        policy += f"; script-src 'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
        body += f'<script type="module">{script}</script>'
    return (
        f'<!doctype html>\n<html lang="{lang}"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(translate(title, lang))}</title><style>{stylesheet()}{more_style}</style></head>\n"
        f'<body><main class="{look}">\n{body}\n</main></body></html>'
    )


def headed(rendered: str, subject: str, header: str, lang: Lang) -> str:
    """A page from `render`, with a subject in its title and some HTML on top."""
    titled = rendered.replace("<title>", f"<title>{escape(translate(subject, lang))} · ", 1)
    return titled.replace('<main class="report page">', f'<main class="report page"><header>{header}</header>', 1)


def stylesheet() -> str:
    return files(__package__).joinpath("report.css").read_text(encoding="utf-8")


def fragment(blocks: Iterable[Block], lang: Lang, id_prefix: str = "", evidence: int = _EVIDENCE_SHOWN) -> str:
    """`evidence` is how many lines to list behind each arrow of a diagram."""
    return "\n".join(_block(block, lang, f"{id_prefix}b{index}-", evidence) for index, block in enumerate(blocks))


def inline(line: Line, lang: Lang) -> str:
    return "".join(_span(span, lang) for span in spans_of(line))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """From cells that are HTML already."""
    head = f"<thead>{_row('th', header)}</thead>" if header else ""
    return f'<div class="table"><table>{head}<tbody>{"".join(_row("td", row) for row in rows)}</tbody></table></div>'


def _block(block: Block, lang: Lang, id_prefix: str, evidence: int) -> str:
    match block:
        case Heading(text, level):
            return f"<h{level}>{inline(text, lang)}</h{level}>"
        case Paragraph(text):
            return f"<p>{inline(text, lang)}</p>"
        case Bullets(items):
            return _bullets(items, lang)
        case Table(header, rows):
            titles, *cells = ([inline(cell, lang) for cell in row] for row in (header, *rows))
            return table(titles, cells)
        case Code(text, language):
            return f'<pre data-language="{escape(language)}"><code>{escape(translate(text, lang))}</code></pre>'
        case Prose(text):
            return f'<div class="prose">{prose(text)}</div>'
        case Figure(whole):
            diagram = fitted(whole)
            drawing = f'<div class="drawing">{to_svg(diagram, lang, id_prefix)}</div>'
            return f"<figure>{drawing}{_evidence(diagram, lang, id_prefix, evidence)}</figure>"


def _bullets(items: Iterable[Item], lang: Lang) -> str:
    def entry(item: Item) -> str:
        notes = "".join(f'<div class="note">{inline(note, lang)}</div>' for note in item.notes)
        return f"<li>{inline(item.text, lang)}{notes}</li>"

    return f"<ul>{''.join(map(entry, items))}</ul>"


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in cells) + "</tr>"


def _evidence(diagram: Diagram, lang: Lang, id_prefix: str, limit: int) -> str:
    labels = {box.id: box.label for box in diagram.boxes}
    sections = []
    for index, arrow in enumerate(diagram.arrows):
        if arrow.evidence:
            edges, more = shortened(arrow.evidence, limit)
            items = [
                *(Item([Place(edge.source, edge.line), " → ", Place(edge.target)]) for edge in edges),
                *map(Item, more),
            ]
            title = inline([labels[arrow.source], " → ", labels[arrow.target], f" ({len(arrow.evidence):,})"], lang)
            summary = f'<summary class="{"error" if arrow.wrong else ""}">{title}</summary>'
            sections.append(
                f'<details data-arrow="{id_prefix}arrow-{index}">{summary}{_bullets(items, lang)}</details>'
            )
    summary = f"<summary>{inline(_EVIDENCE, lang)}</summary>"
    return f'<details class="evidence">{summary}{"".join(sections)}</details>' if sections else ""


def _span(span: Span, lang: Lang) -> str:
    if isinstance(span, str):
        return _text(span, lang)
    if isinstance(span, Place):
        return place_html(span, escape(span.text))
    return f'<span class="{span.style}">{_text(span.text, lang)}</span>'


def _text(text: str, lang: Lang) -> str:
    """Backticks mark code only in Archmate's own wording. In a name from the repository they are part of the name."""
    html = escape(translate(text, lang))
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html) if isinstance(text, Phrase) else html
