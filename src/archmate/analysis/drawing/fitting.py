"""Cutting a diagram down to what can be read, with a legend that says what was cut."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from archmate.analysis.diagram import Arrow, Box, Diagram
from archmate.languages.facts import Edge
from archmate.phrase import Phrase

MAX_BOXES = 20
_MAX_BOXES_OF_A_DRAFT = 120
"""Whoever wrote the rules wants all of them drawn, so this only keeps within Mermaid's limits."""
_MAX_WRONG_ARROWS = 6
_NAMES_IN_A_GROUP = 3
_REST = "\0rest"


def fitted(diagram: Diagram, max_boxes: int | None = None) -> Diagram:
    """The heaviest arrows stay, with their boxes. The other boxes become one. What has been fitted is left alone."""
    if diagram.legend and max_boxes is None:
        return diagram
    max_boxes = max_boxes or (MAX_BOXES if diagram.meaning else _MAX_BOXES_OF_A_DRAFT)
    degrees = Counter(end for arrow in diagram.arrows for end in arrow[:2])
    heaviest = sorted(
        diagram.arrows, key=lambda arrow: (-len(arrow.evidence), -degrees[arrow.source] * degrees[arrow.target])
    )
    wrong = [arrow for arrow in heaviest if arrow.wrong][:_MAX_WRONG_ARROWS]
    telling = [*heaviest[: max_boxes * 3 // 4], *wrong, *heaviest]
    order = list(dict.fromkeys([*(end for arrow in telling for end in arrow[:2]), *(box.id for box in diagram.boxes)]))
    shown = set(order if len(order) <= max_boxes else order[: max_boxes - 1])
    between = [arrow for arrow in heaviest if shown.issuperset(arrow[:2])]
    is_sparse = 2 * len(between) <= 3 * max_boxes or (not diagram.meaning and len(between) <= 3 * max_boxes)
    kept = {id(arrow) for arrow in (*between[: None if is_sparse else max_boxes], *wrong)}
    for box in order[: len(shown)]:  # so that none seems to stand alone
        touching = [id(arrow) for arrow in between if box in arrow[:2]]
        kept.update(touching[:1] if kept.isdisjoint(touching) else ())
    boxes = [box for box in diagram.boxes if box.id in shown]
    arrows = [arrow for arrow in diagram.arrows if id(arrow) in kept and shown.issuperset(arrow[:2])]
    if len(arrows) < len(diagram.arrows):  # ranks that rest on arrows which are not drawn only stretch the rest
        has_fields = diagram.kind == "classes"
        boxes = [box._replace(rank=None, details=() if has_fields else box.details) for box in boxes]
    legend = tuple(_legend(diagram, arrows))
    if rest := order[len(shown) :]:
        labels = {box.id: box.label for box in diagram.boxes}
        names = (*(labels[box] for box in rest[:_NAMES_IN_A_GROUP]), *["…"] * (len(rest) > _NAMES_IN_A_GROUP))
        boxes.append(Box(_REST, Phrase("{} more", "另外 {} 个").fill(len(rest)), names))
        arrows += _to_the_rest(heaviest, shown)
    return diagram._replace(boxes=boxes, arrows=arrows, legend=legend)


def _to_the_rest(arrows: list[Arrow], shown: set[str]) -> list[Arrow]:
    joined: dict[tuple[str, str], list[Edge]] = defaultdict(list)
    for arrow in arrows:
        source, target = (end if end in shown else _REST for end in arrow[:2])
        if (source == _REST) != (target == _REST):
            joined[source, target] += arrow.evidence
    heaviest = sorted(joined, key=lambda ends: -len(joined[ends]))[:_NAMES_IN_A_GROUP]
    return [Arrow(*ends, str(len(joined[ends]) or ""), evidence=tuple(joined[ends])) for ends in heaviest]


def _legend(whole: Diagram, drawn: list[Arrow]) -> Iterator[str]:
    if whole.meaning and drawn:
        yield whole.meaning
        if any(arrow.wrong for arrow in drawn):
            yield Phrase("An arrow marked × is a fault.", "带 × 的箭头表示问题。")
        if any(arrow.kind == "inherits" for arrow in drawn):
            yield Phrase("A hollow head points to a base class.", "空心箭头指向基类。")
        if any(arrow.kind == "owns" for arrow in drawn):
            yield Phrase("A diamond marks what embeds the other.", "菱形一端内嵌另一端。")
    if len(drawn) < len(whole.arrows):
        wording = Phrase(
            "{} of {} arrows are drawn, the heaviest among them.", "已画出 {} 条箭头（共 {} 条），含最重的几条。"
        )
        yield wording.fill(len(drawn), len(whole.arrows))
