"""The parts that the views of all queries share."""

from collections.abc import Sequence
from itertools import groupby

from archmate.analysis.queries import answer
from archmate.phrase import Phrase
from archmate.ui.blocks import Block, Bullets, Heading, Item, Line, Paragraph, Place, Span, Styled

_SHOWN = 40


def item_blocks(items: Sequence[answer.Item], title: str = "", limit: int = _SHOWN) -> list[Block]:
    """A list for each of several things of one name."""
    blocks: list[Block] = []
    for of, group in groupby(items, lambda item: item.of):
        listed = list(group)
        if heading := Phrase("{}: {}", "{}：{}").fill(title, of) if title and of else title or of:
            blocks.append(Heading(heading, 3))
        blocks.append(Bullets([_item(item, at <= limit) for at, item in enumerate(listed)], limit))
    return blocks


def gap_blocks(gaps: Sequence[answer.Caveat]) -> list[Block]:
    notes = [Item(Styled(gap.text, "dim"), [Place(gap.file, gap.line)] if gap.file else []) for gap in gaps]
    return [Heading(Phrase("Worth knowing", "需要注意"), 3), Bullets(notes)] if notes else []


def headline_block(headline: str) -> Block:
    return Paragraph(Styled(headline, "strong"))


def path_line(links: Sequence[Place], arrow: str) -> Line:
    spans: list[Span] = [link if link.file else Styled(link.label, "dim") for link in links]
    return [part for span in spans for part in (Styled(arrow, "dim"), span)][1:]


def _item(item: answer.Item, with_path: bool) -> Item:
    place = Place(item.file, item.line)
    if item.name == item.file and not (item.detail or with_path):
        return Item(place)
    text: list[Span] = [place] if item.name == item.file else [item.name, "  ", place]
    if item.detail:
        text += ["  ", Styled(item.detail, "dim")]
    notes: list[Line] = []
    if with_path and len(item.path) > 1 and item.kind != "cycle":
        notes.append(path_line([Place(step.file, step.line, step.name) for step in item.path], " -> "))
    if item.kind == "cycle" and len(item.members) > 2:
        notes.append(Styled(", ".join(item.members), "dim"))
    return Item(text, notes)
