import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from archmate.analysis.diagram import Arrow, Box, Diagram
from archmate.analysis.drawing import fitted, to_dot, to_mermaid, to_svg
from archmate.languages.facts import Edge
from archmate.phrase import Phrase

LAYERS = Diagram(
    "shop",
    [Box("web", Phrase("web", "接入层"), ("3 files",), rank=0), Box("db", "db", rank=1)],
    [Arrow("web", "db", "4"), Arrow("db", "web", "1", wrong=True)],
)
LABELS = st.text(st.sampled_from('a中<>&"\\]|{}#;%`*N:'), min_size=1, max_size=12)


def everywhere(label, kind):
    return Diagram(label, [Box(label, label, (label,), label)], [Arrow(label, label, label)], kind)


def by_id(svg):
    return {element.get("id"): element for element in ElementTree.fromstring(svg).iter() if element.get("id")}


@pytest.mark.parametrize("kind", ["flow", "classes"])
@given(LABELS)
@example("<script>alert(1)</script>")
@example("&amp;\\N\\")
def test_any_label_is_text_in_svg(kind, label):
    root = ElementTree.fromstring(to_svg(everywhere(label, kind)))
    assert [text.text.strip() for text in root.findall(".//{*}text")] == [label] * 4
    assert not [
        element for element in root.iter() if element.tag.endswith(("style", "script")) or "style" in element.attrib
    ]


@given(LABELS)
def test_any_label_is_text_in_mermaid(label):
    written = re.search(r'subgraph g0\["(.*)"\]', to_mermaid(everywhere(label, "flow")))[1]
    assert re.fullmatch(r"(\w|#\d+;)+", written)
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), written) == label


def test_a_wrong_arrow_is_red_dashed_and_marked():
    parts = by_id(to_svg(LAYERS, id_prefix="d1-"))
    assert sorted(parts) == ["d1-arrow-0", "d1-arrow-1", "d1-box-0", "d1-box-1"]
    right, wrong = (parts[f"d1-arrow-{number}"].find("{*}path") for number in (0, 1))
    assert wrong.get("stroke") == "#c62828" != right.get("stroke")
    assert wrong.get("stroke-dasharray") and not right.get("stroke-dasharray")
    assert 'n1 -.->|"× 1"| n0\n    linkStyle 1 stroke:#c62828' in to_mermaid(LAYERS)


def test_rank_zero_stands_on_top_even_when_every_arrow_points_up():
    parts = by_id(to_svg(LAYERS._replace(arrows=LAYERS.arrows[1:])))
    top, bottom = (float(parts[f"box-{number}"].find("{*}text").get("y")) for number in (0, 1))
    assert top < bottom


@pytest.mark.parametrize("draw", [to_mermaid, to_dot, to_svg])
def test_labels_follow_the_language(draw):
    assert "接入层" in draw(LAYERS, "zh")
    assert "接入层" not in draw(LAYERS, "en")


def test_class_relations_keep_their_kind():
    boxes = [Box("a", "Order", ("id",)), Box("b", "Line"), Box("c", "Base")]
    diagram = Diagram("", boxes, [Arrow("a", "b", kind="owns"), Arrow("a", "c", kind="inherits")], "classes")
    assert to_mermaid(diagram).endswith("n0 : id\n    n0 *-- n1\n    n0 --|> n2")


def test_an_empty_diagram_is_still_a_drawing():
    assert ElementTree.fromstring(to_svg(Diagram("nothing", [], []))).get("aria-label") == "nothing"


def test_many_classes_are_not_drawn_as_a_strip():
    boxes = [Box(str(number), f"ProductAttribute{number}", ("id: Long", "name: String")) for number in range(70)]
    arrows = [Arrow(str(number), "0") for number in range(1, 30)]
    root = ElementTree.fromstring(to_svg(Diagram("shop", boxes, arrows, "classes")))
    sides = [float(root.get(side).removesuffix("pt")) for side in ("width", "height")]
    assert max(sides) < 3 * min(sides)


def test_drawing_prints_nothing_and_leaves_standard_error_open():
    code = (
        "import sys; from archmate.analysis.diagram import *; from archmate.analysis.drawing import to_svg;"
        "to_svg(Diagram('a', [Box('a', 'a')], [])); sys.stderr.write('done')"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr == "done"


def test_labels_are_anchored_in_the_middle_of_their_box():
    box = by_id(to_svg(Diagram("t", [Box("a", "a rather long name", ("2 files",))], [])))["box-0"]
    across = [float(x) for x in re.findall(r"(-?[\d.]+),", box.find("{*}path").get("d"))]
    middle = pytest.approx((min(across) + max(across)) / 2, abs=0.01)
    anchors = [(label.get("text-anchor"), float(label.get("x"))) for label in box.findall("{*}text")]
    assert anchors == [("middle", middle)] * 2


@given(st.dictionaries(st.tuples(*[st.integers(0, 60)] * 2), st.integers(1, 200), min_size=1, max_size=300))
def test_a_crowd_is_grouped_and_keeps_its_heaviest_arrows(weights):
    line = Edge("a.py", "b.py", 1)
    arrows = [Arrow(str(a), str(b), evidence=(line,) * weight) for (a, b), weight in weights.items() if a != b]
    whole = Diagram("", [Box(str(number), str(number)) for number in range(61)], arrows, meaning="It uses.")
    shown = fitted(whole)
    assert len(shown.boxes) == 20 and shown.boxes[-1].label == "42 more"
    own = sorted((len(arrow.evidence) for arrow in shown.arrows if arrow in arrows), reverse=True)
    assert own[:9] == sorted((len(arrow.evidence) for arrow in arrows), reverse=True)[:9]
    assert fitted(shown) == shown


@pytest.mark.parametrize("draw", [to_mermaid, to_svg])
def test_a_diagram_of_code_has_a_legend(draw):
    assert "It uses." in draw(LAYERS._replace(meaning="It uses."))


@pytest.mark.parametrize("kind", ["flow", "classes"])
def test_mermaid_stays_under_its_limit(kind):
    boxes = [Box(str(number), "<" * 100, ("{" * 100,) * 12) for number in range(100)]
    assert 10_000 < len(to_mermaid(Diagram("", boxes, [Arrow("0", "1")], kind))) < 50_000
