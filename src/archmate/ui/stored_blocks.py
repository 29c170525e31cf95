"""Blocks as the JSON that conversations store. The type and field names here are part of that format."""

from typing import Any

from archmate.analysis.diagram import Arrow, Box, Diagram
from archmate.languages.facts import Edge
from archmate.phrase import Phrase
from archmate.ui.blocks import Block, Bullets, Code, Figure, Heading, Item, Paragraph, Place, Prose, Styled, Table

_TYPES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        Heading,
        Paragraph,
        Bullets,
        Item,
        Table,
        Code,
        Prose,
        Figure,
        Styled,
        Place,
        Diagram,
        Box,
        Arrow,
        Edge,
    )
}


def to_stored(value: Any) -> Any:
    if isinstance(value, Phrase):
        return {"en": str(value), "zh": value.zh}
    if type(value).__name__ in _TYPES:
        return {"type": type(value).__name__} | {name: to_stored(item) for name, item in value._asdict().items()}
    return [to_stored(item) for item in value] if isinstance(value, list | tuple) else value


def from_stored(stored: list[Any]) -> list[Block]:
    return [_revived(block) for block in stored]


def _revived(value: Any) -> Any:
    if isinstance(value, list):
        return [_revived(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "type" not in value:
        return Phrase(value["en"], value["zh"])
    return _TYPES[value["type"]](**{name: _revived(item) for name, item in value.items() if name != "type"})
