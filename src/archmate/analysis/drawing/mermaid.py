from collections.abc import Iterator

from archmate.analysis.diagram import Diagram
from archmate.analysis.drawing.fitting import fitted
from archmate.analysis.drawing.parts import RED, arrow_label, groups, node_names, one_line, runs_sideways
from archmate.phrase import Lang

_MAX_CHARACTERS = 49_000
"""Mermaid refuses 50,000, counted in UTF-16."""
_HARMLESS = frozenset(" .,-")
_RELATIONS = {"uses": "-->", "inherits": "--|>", "owns": "*--"}


def to_mermaid(diagram: Diagram, lang: Lang = "en") -> str:
    write = _classes if diagram.kind == "classes" and diagram.boxes else _flowchart
    shown = fitted(diagram)
    while len((text := "\n    ".join(write(shown, lang))).encode("utf-16")) > 2 * _MAX_CHARACTERS and shown.boxes[2:]:
        shown = fitted(diagram, max(2, 2 * len(shown.boxes) // 3))
    return text


def _flowchart(diagram: Diagram, lang: Lang) -> Iterator[str]:
    yield "flowchart TD"
    for group_number, (group, numbers) in enumerate(groups(diagram).items()):
        if group:
            yield f'subgraph g{group_number}["{_text(group, lang)}"]'
        for number in numbers:
            box = diagram.boxes[number]
            label = "<br>".join(_text(line, lang) for line in (box.label, *box.details))
            yield f'{"    " if group else ""}n{number}["{label}"]'
        if group:
            yield "end"
    names = node_names(diagram)
    for arrow in diagram.arrows:
        line = "-.->" if arrow.wrong else "--o" if arrow.kind == "owns" else "-->"
        label = f'|"{_text(text, lang)}"|' if (text := arrow_label(arrow, lang)) else ""
        yield f"{names[arrow.source]} {line}{label} {names[arrow.target]}"
    if wrong := [str(number) for number, arrow in enumerate(diagram.arrows) if arrow.wrong]:
        yield f"linkStyle {','.join(wrong)} stroke:{RED},stroke-width:2px,color:{RED}"
    if diagram.legend:
        yield f'legend["{"<br>".join(_text(line, lang) for line in diagram.legend)}"]'
        yield "style legend fill:none,stroke:none"


def _classes(diagram: Diagram, lang: Lang) -> Iterator[str]:
    """Mermaid cannot colour one relation of a class diagram, so a wrong one is only dotted and marked."""
    yield "classDiagram"
    if runs_sideways(diagram):
        yield "direction LR"
    for group, numbers in groups(diagram).items():
        if group:
            yield f"namespace {''.join(part if part.isalnum() else '_' for part in one_line(group, lang))}_ {{"
        yield from (f'class n{number}["{_text(diagram.boxes[number].label, lang)}"]' for number in numbers)
        if group:
            yield "}"
    for number, box in enumerate(diagram.boxes):
        yield from (f"n{number} : {_text(line, lang)}" for line in box.details)
    names = node_names(diagram)
    for arrow in diagram.arrows:
        line = _RELATIONS[arrow.kind].replace("--", ".." if arrow.wrong else "--")
        label = f" : {_text(text, lang)}" if (text := arrow_label(arrow, lang)) else ""
        yield f"{names[arrow.source]} {line} {names[arrow.target]}{label}"
    if diagram.legend:
        yield f'note "{"<br>".join(_text(line, lang) for line in diagram.legend)}"'


def _text(text: str, lang: Lang) -> str:
    """Mermaid reads HTML, Markdown and its own directives inside labels, so punctuation becomes entity codes."""
    line = one_line(text, lang) or "\u00a0"
    escaped = "".join(
        character
        if character.isalnum() or not character.isascii() or (character in _HARMLESS and position)
        else f"#{ord(character)};"
        for position, character in enumerate(line)
    )
    # Its lexer takes any line with "direction TB" in it for a statement.
    return escaped.replace("direction ", "direction#32;")
