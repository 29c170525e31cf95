"""YAML, JSON and properties as plain data in which every text knows its line."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, Self

from archmate.extractors.deployment.model import Setting

_MAX_DEPTH = 60
_MAX_ENTRIES = 20_000
_MAX_VALUE = 2000
_PROPERTY = re.compile(r"""[ \t]*+(?:export +)?([^\s#!=:;\[]++)[ \t]*+[=:][ \t]*+["']?(.*?)["']?(?: +#.*)?""")


class MalformedError(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


class Text(str):
    line: int

    def __new__(cls, text: str, line: int) -> Self:
        made = super().__new__(cls, text)
        made.line = line
        return made


def parse_yaml(text: str) -> list[Any]:
    """Each document as dicts, lists and `Text`. It works from events, since the C composer recurses without limit."""
    import yaml

    documents: list[Any] = []
    stack: list[tuple[list[Any], str | None]] = [(documents, None)]
    anchors: dict[str | None, Any] = {}
    quoted = re.sub(r"(?m)(?<=: )@[\w.-]++@.*", r"'\g<0>'", text)  # Maven fills these in before YAML sees them
    try:
        for event in yaml.parse(quoted, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.ScalarEvent):
                anchors[event.anchor] = value = Text(event.value, event.start_mark.line + 1)  # type: ignore[union-attr]
                stack[-1][0].append(value)
            elif isinstance(event, yaml.CollectionStartEvent):
                stack.append(([], event.anchor))
                if len(stack) > _MAX_DEPTH:
                    raise MalformedError(1)
            elif isinstance(event, yaml.CollectionEndEvent):
                items, anchor = stack.pop()
                anchors[anchor] = _merged(items) if isinstance(event, yaml.MappingEndEvent) else items
                stack[-1][0].append(anchors[anchor])
            elif isinstance(event, yaml.AliasEvent):
                stack[-1][0].append(anchors.get(event.anchor))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise MalformedError(mark.line + 1 if mark else 1) from None
    return documents


def _merged(items: list[Any]) -> dict[str, Any]:
    entries = {key: value for key, value in zip(items[::2], items[1::2], strict=True) if isinstance(key, str)}
    for inherited in as_list(entries.pop("<<", [])):
        entries |= {key: value for key, value in as_dict(inherited).items() if key not in entries}
    return entries


def parse_properties(text: str, file: str, first_line: int = 1) -> list[Setting]:
    """Also `.env`, `.ini` and the plain entries of `.toml`."""
    lines = enumerate(text.split("\n"), first_line)
    found = ((_PROPERTY.fullmatch(line[:_MAX_VALUE].rstrip()), number) for number, line in lines)
    return [Setting(match[1], match[2], file, number) for match, number in found if match]


def flattened(node: Any, file: str, key: str = "") -> list[Setting]:
    """With dotted keys, in which an item of a list is its number."""
    entries = filter(None, islice(_entries(node, key, 0), _MAX_ENTRIES))
    return [Setting(str(name), value[:_MAX_VALUE], file, value.line) for name, value in entries]


def _entries(node: Any, key: str, depth: int) -> Iterator[tuple[str, Text] | None]:
    """One item for every node, so that the caller can bound what aliases expand to."""
    yield (key, node) if isinstance(node, Text) else None
    if isinstance(node, dict) and node.keys() == {"name", "value"} and isinstance(node["name"], str):
        node, key = {node["name"]: node["value"]}, key.rpartition(".")[0]
    if isinstance(node, dict | list) and depth < _MAX_DEPTH:
        for name, value in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _entries(value, f"{key}.{name}" if key else str(name), depth + 1)


def at(node: Any, *keys: str) -> Any:
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return node


def text_at(node: Any, *keys: str) -> str:
    found = at(node, *keys)
    return str(found) if isinstance(found, str) else ""


def as_dict(node: Any) -> dict[Any, Any]:
    return node if isinstance(node, dict) else {}


def as_list(node: Any) -> list[Any]:
    return node if isinstance(node, list) else [node] if node else []


def texts_in(node: Any) -> list[Text]:
    """The items of a list, or the keys of a mapping."""
    return [item for item in (node if isinstance(node, dict) else as_list(node)) if isinstance(item, Text)]
