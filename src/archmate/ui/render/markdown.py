"""Blocks as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterator, Sequence

from archmate.analysis.drawing import to_mermaid
from archmate.phrase import Lang, translate
from archmate.ui.blocks import Block, Bullets, Code, Figure, Heading, Line, Paragraph, Prose, Span, Table, spans_of
from archmate.ui.render.shortening import shortened
from archmate.ui.render.text import printable

_MARKUP = re.compile(r"[\\`*\[\]<>|#~&$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=]|(?<=^\d)\.(?= )")


def render(blocks: list[Block], lang: Lang) -> str:
    return printable("\n\n".join("\n".join(_block(block, lang)) for block in blocks))


def _block(block: Block, lang: Lang) -> Iterator[str]:
    match block:
        case Heading(text, level):
            yield f"{'#' * level} {_line(text, lang)}"
        case Paragraph(text):
            yield _line(text, lang)
        case Bullets(items, limit):
            shown, more = shortened(items, limit)
            for item in shown:
                yield "- " + "  \n  ".join(_line(line, lang) for line in (item.text, *item.notes))
            yield from (f"- {_line(note, lang)}" for note in more)
        case Table(header, all_rows, limit) if all_rows:
            rows, more = shortened(all_rows, limit)
            yield _row(header or [""] * len(rows[0]), lang)
            yield "|" + "---|" * len(rows[0])
            yield from (_row(row, lang) for row in rows)
            yield from (f"\n{_line(note, lang)}" for note in more)
        case Code(text, language):
            yield _fenced(translate(text, lang), language)
        case Prose(text):
            # With images and tags disarmed, opening the file loads nothing that a model chose.
            yield _disarmed(text)
        case Figure(diagram):
            yield _fenced(to_mermaid(diagram, lang), "mermaid")


def _disarmed(markdown: str) -> str:
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().parse(markdown)
    kinds = {token.type for parent in tokens for token in (parent, *(parent.children or ()))}
    return _fenced(markdown, "markdown") if kinds & {"image", "html_block", "html_inline"} else markdown


def _row(cells: Sequence[Line], lang: Lang) -> str:
    return "| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", _line(cell, lang)) for cell in cells) + " |"


def _line(line: Line, lang: Lang) -> str:
    return "".join(_span(span, lang) for span in spans_of(line))


def _span(span: Span, lang: Lang) -> str:
    text = translate(span if isinstance(span, str) else span.text, lang).replace("\n", " ")
    style = "" if isinstance(span, str) else getattr(span, "style", "code")
    if style == "code" and text:
        fence = _fence(text, 1)
        return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
    escaped = _MARKUP.sub(r"\\\g<0>", text)
    return f"**{escaped}**" if style in ("strong", "error") and text and text == text.strip() else escaped


def _fenced(text: str, language: str) -> str:
    fence = _fence(text, 3)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
