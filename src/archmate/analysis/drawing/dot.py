from collections.abc import Iterator
from math import log10

from archmate.analysis.diagram import Arrow, Box, Diagram
from archmate.analysis.drawing.parts import RED, arrow_label, groups, node_names, one_line, runs_sideways
from archmate.phrase import Lang

_FONT = 'fontname="Helvetica"'
_INK, _MUTED, _LINE = "#1f2933", "#52606d", "#7b8794"
_HEADS = {"uses": [], "inherits": ["arrowhead=empty"], "owns": ["dir=both", "arrowtail=diamond"]}
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\\": "\\\\", "]": "&#93;"})
_CROWDED = 150
"""Past this many arrows, Graphviz gets less time to untangle them and draws them straight."""


def to_dot(diagram: Diagram, lang: Lang = "en", sideways: bool | None = None) -> str:
    statements = _statements(diagram, lang, runs_sideways(diagram) if sideways is None else sideways)
    return "digraph {\n" + "".join(f"    {line}\n" for line in statements) + "}"


def _statements(diagram: Diagram, lang: Lang, sideways: bool) -> Iterator[str]:
    yield f'graph [{_FONT}, fontsize=12, fontcolor="{_MUTED}", pad=0.2, nodesep=0.25, ranksep=0.35, newrank=true]'
    if len(diagram.arrows) > _CROWDED:
        yield "graph [nslimit=1, nslimit1=1, mclimit=0.2, splines=line]"
    if sideways:
        yield "graph [rankdir=LR, nodesep=0.2, ranksep=0.3]"
    if diagram.kind == "classes":
        yield "graph [pack=20]"
    if diagram.legend:
        yield f"graph [fontsize=10, label=<<br/>{'<br/>'.join(_text(line, lang) for line in diagram.legend)}>]"
    corners = "filled" if diagram.kind == "classes" else "filled,rounded"
    yield f'node [{_FONT}, fontsize=13, shape=box, style="{corners}", fillcolor="#eef3fb", color="#5b7db1"]'
    yield f'edge [{_FONT}, fontsize=10, color="{_LINE}", fontcolor="{_MUTED}", arrowsize=0.8]'
    for group_number, (group, numbers) in enumerate(groups(diagram).items()):
        if group:
            yield f"subgraph cluster_{group_number} {{"
            yield f'graph [label=<{_text(group, lang)}>, labeljust=l, fontsize=12, style=rounded, color="#cbd2d9"]'
        for number in numbers:
            yield f'n{number} [id="box-{number}", label=<{_label(diagram.boxes[number], diagram, lang)}>]'
        if group:
            yield "}"
    names = node_names(diagram)
    ranks = {box.id: box.rank for box in diagram.boxes if box.rank is not None}
    for rank in sorted(set(ranks.values())):
        yield f"{{rank=same; {'; '.join(names[box] for box in ranks if ranks[box] == rank)}}}"
    for number, arrow in enumerate(diagram.arrows):
        both_ranked = arrow.source in ranks and arrow.target in ranks
        upward = ranks[arrow.source] > ranks[arrow.target] if both_ranked else _runs_back(arrow)
        ends = [names[arrow.source], names[arrow.target]]
        attributes = [f'id="arrow-{number}"', *_look(arrow, lang), *_heads(arrow, upward)]
        yield f"{' -> '.join(ends[::-1] if upward else ends)} [{', '.join(attributes)}]"


def _runs_back(arrow: Arrow) -> bool:
    return arrow.kind == "inherits" or arrow.wrong


def _label(box: Box, diagram: Diagram, lang: Lang) -> str:
    align = "left" if diagram.kind == "classes" else "center"
    rows = [f'<td><font color="{_INK}"><b>{_text(box.label, lang)}</b></font></td>'] + [
        f'<td align="{align}"><font point-size="10" color="{_MUTED}">{_text(line, lang)}</font></td>'
        for line in box.details
    ]
    cells = [f"<tr>{row}</tr>" for row in rows]
    rule = "<hr/>" if diagram.kind == "classes" and box.details else ""
    return f'<table border="0" cellspacing="0" cellpadding="2">{cells[0]}{rule}{"".join(cells[1:])}</table>'


def _look(arrow: Arrow, lang: Lang) -> Iterator[str]:
    if label := arrow_label(arrow, lang):
        yield f"label=< {_text(label, lang)} >"
    if arrow.wrong:
        yield f'color="{RED}", fontcolor="{RED}", style=dashed, penwidth=1.6'
    elif len(arrow.evidence) > 1:
        yield f"penwidth={min(3, 0.8 + log10(len(arrow.evidence))):.1f}"


def _heads(arrow: Arrow, upward: bool) -> list[str]:
    """Graphviz lays every edge out downwards, so one that points up is written backwards with its ends swapped."""
    if not upward:
        return _HEADS[arrow.kind]
    if arrow.kind == "owns":
        return ["dir=both", "arrowhead=diamond"]
    return ["dir=back", *(["arrowtail=empty"] if arrow.kind == "inherits" else [])]


def _text(text: str, lang: Lang) -> str:
    return one_line(text, lang).translate(_ESCAPES) or " "
