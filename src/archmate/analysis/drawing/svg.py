import os
import re
from functools import cache
from threading import Lock
from xml.etree import ElementTree

from archmate.analysis.diagram import Diagram
from archmate.analysis.drawing.dot import to_dot
from archmate.analysis.drawing.fitting import fitted
from archmate.analysis.drawing.parts import one_line
from archmate.phrase import Lang

_PAGE = {"width": 760, "height": 1500}  # points
_GRAPHVIZ = Lock()  # the library keeps global state


def to_svg(diagram: Diagram, lang: Lang = "en", id_prefix: str = "") -> str:
    """An `<svg>` element with no style or script. Box i has the id `<id_prefix>box-i`, arrow i `<id_prefix>arrow-i`.

    The numbers are those of the diagram as `fitted`.
    """
    diagram = fitted(diagram)
    with _GRAPHVIZ:
        _load_fonts()
        root = ElementTree.fromstring(_draw(to_dot(diagram, lang, sideways=False)))
        if _overflow(root) > 1:
            root = min(root, ElementTree.fromstring(_draw(to_dot(diagram, lang, sideways=True))), key=_overflow)
    nodes = {f"box-{number}": box.node for number, box in enumerate(diagram.boxes) if box.node.isprintable()}
    tooltips = _tooltips(diagram, lang)
    for element in list(root.iter()):
        element.tag = element.tag.rpartition("}")[2]
        name = element.attrib.pop("id", "")
        for title in element.findall("{*}title"):
            if name in tooltips:
                title.text = tooltips[name]
                element.set("id", id_prefix + name)
                if nodes.get(name):
                    element.set("data-node", nodes[name])
            else:
                element.remove(title)
    if diagram.kind != "classes":
        for box in root.iterfind(".//g[@class='node']"):
            _centre_labels(box)
    root.attrib |= {"xmlns": "http://www.w3.org/2000/svg", "role": "img", "aria-label": one_line(diagram.title, lang)}
    return ElementTree.tostring(root, encoding="unicode")


def _overflow(root: ElementTree.Element) -> float:
    return max(float(root.attrib[side].removesuffix("pt")) / limit for side, limit in _PAGE.items())


def _centre_labels(box: ElementTree.Element) -> None:
    """Graphviz places each line by its left end, which is the middle only in the font that it measured with."""
    outline = box.find("path")
    across = [float(x) for x in re.findall(r"(-?[\d.]+),", outline.attrib["d"])] if outline is not None else []
    for label in box.iter("text") if across else ():
        label.attrib |= {"text-anchor": "middle", "x": f"{(min(across) + max(across)) / 2:.2f}"}


def _draw(dot: str) -> bytes:
    import pygraphviz

    drawn: bytes = pygraphviz.AGraph(string=dot).draw(format="svg", prog="dot")
    return drawn


@cache
def _load_fonts() -> None:
    """Graphviz brings an old Fontconfig, which warns on standard error of each newer setting that the system has."""
    standard_error = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        _draw("digraph { a }")
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)


def _tooltips(diagram: Diagram, lang: Lang) -> dict[str, str]:
    labels = {box.id: one_line(box.label, lang) for box in diagram.boxes}
    return {f"box-{number}": labels[box.id] for number, box in enumerate(diagram.boxes)} | {
        f"arrow-{number}": f"{labels[arrow.source]} → {labels[arrow.target]}"
        for number, arrow in enumerate(diagram.arrows)
    }
