"""Keys that are labelled by their place: under a parent key, in a section, block or element, or beside a name.

One pass reads YAML, JSON, TOML, HCL, XML and the literals of code alike. It is given excerpts, so nothing need balance.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from archmate.audit.detection.labels import NAMES_A_VALUE, Label, describes, holds_the_value, inherited_label, label_of

_TOKEN = re.compile(
    r"""^[ \t]*+ (?P<document>(?:-\ )?apiVersion:)
      | ^[ \t]*+ \[\[? (?P<section>[\w."'\ -]{1,100}+) \]\]? [ \t]*+ (?=\r?$|\#)
      | ^[ \t]*+ (?:[\w-]{1,40}+\ (?:"(?P<type>[^"\n]{1,100}+)"\ (?="))?)? "?(?P<block>[\w.-]{1,100}+)"?\ \{
      | (?<!\w)<(?P<tag>[a-z][\w:.-]{0,100}+) (?=[\s>/]) | (?P<close></[\w:.-]{1,100}+>|/>|[})]) | (?P<open>[{(])
      | (?<![\w.$/-]) (?P<quote>["']?) (?P<key>[\w.$/-]{1,100}+) (?P=quote) [ \t]{0,40}+ (?:=>|:(?![:/=])|=(?!=))
      | (?<!\\)"(?:[^"\\\n]|\\.)*+"? | (?<![\w\\])'(?:[^'\\\n]|\\.)*+'? | (?<=["'])(?P<text>>)""",
    re.ASCII | re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_NAME = re.compile(r"""[\s>]{0,80}+["']?([\w./:-]{1,100}+)(?=["'<,}]|[ \t]*+(?:\r?$|\#))""", re.ASCII | re.MULTILINE)
_OPENS_A_LEVEL = re.compile(r"[ \t]*+(?:&[\w-]++[ \t]*+)?(?:\#.*)?\r?$", re.MULTILINE)
_TEXT_OF_ELEMENT = re.compile(r">(?:[^<>]{1,1024}+|\s*+<!\[CDATA\[[^\n]{1,1024}?\]\]>\s*+)</([\w:.-]++)")
_LEADS_TO_A_BRACKET = re.compile(r"[\s\[]*|\s*[\w.]+|\s*jsonencode\(")
_TYPE_AND_SIGN = re.compile(r"\ \w+[<\[][^=\n]*[>\]]\ =")
_IS_TRUE = re.compile(r"""\ *+["']?true""")
_MAY_NAME_A_VALUE = ("type", "id", "field", "property", "parameter")
_DATA = ("data", "binary_data", "data_json")
_PAIR_REACH = 1000
_BRACKET = -1


class _Key(NamedTuple):
    name: str
    start: int
    end: int


@dataclass
class _Level:
    name: str
    column: int = _BRACKET
    """Of the key that opened it, for a level that ends with its indentation."""
    paired: _Key | None = None
    """The name in this level's name and value pair."""
    unnamed: list[_Key] = field(default_factory=list)
    """Values that came before their name."""
    kind: str = ""
    """Of a Kubernetes object. A block that its type or a flag marks as sensitive counts as a `Secret`."""
    data: list[_Key] = field(default_factory=list)
    """The keys under `data`, until `kind` says whether this is a Kubernetes Secret."""
    has_data: bool = False
    is_block: bool = True
    """False for a call, a tag or a declaration, whose keys describe it."""
    keys: list[_Key] = field(default_factory=list)


def inherited_labels(text: str) -> Iterator[Label]:
    """Each stands at the key that inherits it."""
    for key, label in _Outline(text).read():
        if label:
            lead = text[max(0, key.start - 120) : key.start].rpartition("\n")[2]
            yield label._replace(lead=lead, start=key.start, end=key.end)


_Labelled = Iterator[tuple[_Key, Label | None]]


class _Outline:
    def __init__(self, text: str) -> None:
        self._text = text
        self._levels = [_Level("")]
        self._last = _Key("", 0, 0)
        self._labelled_blocks: list[_Level] = []
        """Under a label such as `password`. Each is a map of secrets, unless one of its keys describes a secret."""

    def read(self) -> _Labelled:
        text = self._text
        for token in _TOKEN.finditer(text):
            part = token.lastgroup or ""
            key = _Key(token[part], *token.span(part)) if part else self._last
            match part:
                case "section":
                    self._levels = [_Level(re.sub("[\"']", "", key.name).strip())]
                case "document":
                    self._next_document()
                case "block":
                    is_secret = label_of(re.sub(r"_v(?:ersion|\d+)$", "", token["type"] or ""))
                    self._levels.append(_Level(key.name, kind="Secret" if is_secret else "", is_block=False))
                case "open":
                    self._open(token)
                case "close":
                    self._close()
                case "tag":
                    yield from self._key(key, key.end)
                    self._levels.append(self._level_under(key.name))
                    self._levels[-1].is_block = False
                case "text":
                    level, element = self._levels[-1], _TEXT_OF_ELEMENT.match(text, key.start)
                    if level.paired and element and element[1] == level.name:
                        yield key._replace(end=key.start), label_of(level.paired.name)
                case "key":
                    yield from self._setting(key, token)
        for level in self._labelled_blocks:
            if not any(describes(key.name) or label_of(key.name) for key in level.keys):
                yield from ((key, label_of(level.name)) for key in level.keys)

    def _next_document(self) -> None:
        for level in self._levels[-20:]:
            level.kind = level.kind if level.kind == "Secret" and not level.has_data else ""

    def _open(self, token: re.Match[str]) -> None:
        between = self._text[self._last.end : min(token.start(), self._last.end + 80)]
        between = between[typed.end() :] if (typed := _TYPE_AND_SIGN.match(between)) else between
        level = self._level_under(self._last.name if _LEADS_TO_A_BRACKET.fullmatch(between) else "")
        level.is_block = token[0] == "{" and not between.strip()
        if token[0] == "(" and (first := _NAME.match(self._text, token.end())) and first[0][: -len(first[1])].strip():
            level.paired = _Key(first[1], *first.span(1))  # option("--password", default="...")
        self._levels.append(level)

    def _close(self) -> None:
        for depth in range(len(self._levels) - 1, max(0, len(self._levels) - 20), -1):
            if self._levels[depth].column == _BRACKET:
                del self._levels[depth:]
                return

    def _setting(self, key: _Key, token: re.Match[str]) -> _Labelled:
        lead = self._text[max(0, token.start() - 200) : token.start()].rpartition("\n")[2]
        starts_line = not lead.strip(" \t-")
        while starts_line and self._levels[-1].column >= len(lead):
            self._levels.pop()
        if starts_line and "-" in lead:
            self._levels[-1].paired, self._levels[-1].unnamed = None, []
        is_type = token[0].endswith("=") and self._text.endswith(": ", 0, token.start())
        self._last = (self._last if is_type else key)._replace(end=token.end())
        yield from self._key(key, token.end())
        if starts_line and token[0].endswith(":") and _OPENS_A_LEVEL.match(self._text, token.end()):
            self._levels.append(self._level_under(key.name, len(lead)))

    def _key(self, key: _Key, value_start: int) -> _Labelled:
        level = self._levels[-1]
        if level.is_block and (above := label_of(level.name)) and not (above.is_ambiguous or above.is_plural):
            self._labelled_blocks += [] if level.keys else [level]
            level.keys.append(key)
        paired = level.paired.name if level.paired and key.start - level.paired.end < _PAIR_REACH else ""
        label = inherited_label(key.name, level.name, paired) if level.name or paired else None
        is_generated = level.name == "literals" and any(above.name == "secretGenerator" for above in self._levels[-2:])
        if label:
            yield key, label
        elif is_generated or (level.kind == "Secret" and holds_the_value(key.name)):
            yield key, label_of("secret")
        elif holds_the_value(key.name) and not paired:
            level.unnamed.append(key)
        owner = next((above for above in self._levels[:-4:-1] if above.name not in _DATA), None)
        if level.name in _DATA and owner:
            owner.data.append(key)
            owner.has_data = True
            yield from self._data_of_secret(owner)
        elif key.name in ("sensitive", "NoEcho") and _IS_TRUE.match(self._text, value_start):
            level.kind = "Secret"
            yield from ((value, label_of("secret")) for value in level.unnamed)
            level.unnamed = []
        elif key.name == "kind" and (kind := _NAME.match(self._text, value_start)):
            level.kind, level.has_data = kind[1], bool(level.data)
            yield from self._data_of_secret(level)
        elif name := self._name_given_by(key, value_start):
            yield from ((value, label_of(name[1])) for value in level.unnamed if key.start - value.end < _PAIR_REACH)
            level.paired, level.unnamed = _Key(name[1], *name.span(1)), []

    def _name_given_by(self, key: _Key, value_start: int) -> re.Match[str] | None:
        if NAMES_A_VALUE.fullmatch(key.name):
            return _NAME.match(self._text, value_start)
        name = _NAME.match(self._text, value_start) if key.name in _MAY_NAME_A_VALUE else None
        return name if name and (label := label_of(name[1])) and not label.is_token else None

    def _level_under(self, key: str, column: int = _BRACKET) -> _Level:
        """A label governs its whole block, so a key that inherits one hands it down."""
        above = self._levels[-1]
        name = above.paired.name if above.paired and holds_the_value(key) else above.name
        label = inherited_label(key, name) if key and not label_of(key) and label_of(name) else None
        return _Level(name if label and label.is_certain else key, column)

    def _data_of_secret(self, level: _Level) -> _Labelled:
        if level.kind:
            yield from ((key, label_of("secret")) for key in level.data if level.kind == "Secret")
            level.data = []
