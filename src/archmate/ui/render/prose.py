"""A model's Markdown as HTML, in which citations open the source and nothing else is a link."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from archmate.context.citations import citations_in
from archmate.ui.blocks import Place

_LINES = r"(?:[:：]L?|#L)(?P<line>[0-9]{1,7})(?:[-–]L?[0-9]+)?"
_MARK = r" ?[(（][^()（）\n]{1,60}[)）]"
"""What has taken the place of lines that could not be verified."""
_FILE_LINK = re.compile(
    r"(?<!!)\[`?(?P<label>[^\[\]`\n]{1,300})`?\]"
    rf"\((?P<target>(?!//)[\w@+$./-]{{1,300}}\.[A-Za-z]{{1,10}}(?:{_LINES}|(?P<mark>{_MARK}))?)\)"
)


def prose(markdown: str) -> str:
    return str(_markdown().render(_FILE_LINK.sub(_as_citation, markdown)))


def place_html(place: Place, html: str) -> str:
    look = "place link" if place.label else "place"
    return f'<code class="{look}" data-file="{escape(place.file)}" data-line="{place.line}">{html}</code>'


def _as_citation(link: re.Match[str]) -> str:
    """The place stays in sight, so that no label can disguise it."""
    label, target = link["label"], link["target"]
    if not (link["line"] or link["mark"]):
        return label if citations_in(label, {}) else link[0]
    if citations_in(label, {}):
        return target
    return target if label in target else f"{label} ({target})"


@cache
def _markdown() -> MarkdownIt:
    """No raw HTML, and no image or link: an address in a reply is shown in full and never fetched."""
    markdown = MarkdownIt("js-default").disable(["image", "link", "autolink", "reference"])
    markdown.add_render_rule("text", lambda _, tokens, at, *__: _with_places(tokens[at].content))
    markdown.add_render_rule(
        "code_inline", lambda _, tokens, at, *__: f"<code>{_with_places(tokens[at].content)}</code>"
    )
    for cell in ("th", "td"):
        markdown.add_render_rule(f"{cell}_open", _without_style)
    return markdown


def _without_style(_renderer: object, tokens: Sequence[Token], at: int, *_: object) -> str:
    """A column's alignment would be an inline style, which the web chat's policy forbids."""
    return f"<{tokens[at].tag}>"


def _with_places(text: str) -> str:
    names = "|".join(sorted({re.escape(citation.file) for citation in citations_in(text, {})}))
    if not names:
        return escape(text)
    parts, end = [], 0
    for found in re.finditer(rf"({names}){_LINES}", text):
        parts += [escape(text[end : found.start()]), place_html(Place(found[1], int(found["line"])), escape(found[0]))]
        end = found.end()
    return "".join(parts) + escape(text[end:])
