"""Aliases and module folders that a tool's configuration states. The configuration is code, and is never run."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from archmate.languages.typescript.lexer import COMMENT, NAME, STRING

_REGEX = r"/\^(?:[^/\\\n]|\\.)++/"
_TEXT = rf"{STRING}|`[^`]*+`"
_TOKEN = re.compile(rf"{_TEXT}|{_REGEX}|[(\[{{}}\]),;]|\n(?!\s*+[.+?:])(?<![=:+]\n)")
_KEY = re.compile(rf"\s*+\[?({_TEXT}|{NAME})\]?\s*+:")
_SETTING = re.compile(
    rf"""(?:[aA]lias(?:es)?|extraNodeModules)["']?\s*+"""
    rf"(?:(?:\[({_TEXT})\]|\.({NAME}))\s*+=(?!=)|[:=,]|(?=\(|\.push\())"
)
_PAIR = re.compile(rf"(?:\.set|[aA]lias)\(\s*+({_TEXT})\s*+,")
_FOLDERS = re.compile(r"""\b(?:modules|root|_moduleDirectories)["']?\s*+(?:[:=]\s*+\[|\.(?:push|unshift|add)\()""")
_NODE_PATH = re.compile(r"\bNODE_PATH=([\w./:-]+)")
_PIECE = re.compile(rf"({_TEXT})|(?<![\w$])({NAME})(?!\s*+[(.])")
_CONSTANT = re.compile(rf"\b(?:const|let|var)\s++({NAME})\s*+(?::[^=\n]++)?=\s*+")
_MAX_DEPTH = 5
_MAX_EXPRESSION = 20_000
_MAX_PIECES = 12
_MAX_SETTINGS = 300


class ToolConfig:
    """Places are as written, with the arguments of calls such as `path.join` joined by slashes."""

    def __init__(self, text: str) -> None:
        self._text = re.sub(rf"({_TEXT}|{_REGEX})|{COMMENT}|/\*[\s\S]*", lambda found: found[1] or "\n", text + "\n")
        self._places: dict[str, str] = {}
        self._tables_read: set[str] = set()

    def aliases(self) -> Iterator[tuple[str, str]]:
        """Each name and its place. A star stands for the group of a regular expression."""
        text = self._text
        for found in islice(_SETTING.finditer(text), _MAX_SETTINGS):
            value = _expression(text, found.end())
            if name := found[1] or found[2]:
                yield _name(name), self._place(value)
            else:
                yield from self._table(value, 0)
        for found in islice(_PAIR.finditer(text), _MAX_SETTINGS) if "lias" in text else ():
            yield _name(found[1]), self._place(_expression(text, found.end()))

    def test_aliases(self) -> Iterator[tuple[str, str]]:
        """Jest's."""
        if found := re.search(r"""moduleNameMapper["']?\s*+:""", self._text):
            table = self._table(_expression(self._text, found.end()), 0)
            yield from ((name, place.replace("<rootDir>", ".")) for name, place in table)

    def module_folders(self) -> Iterator[str]:
        """Where a bare name is looked for, besides `node_modules`."""
        for found in islice(_FOLDERS.finditer(self._text), _MAX_SETTINGS):
            yield from map(self._place, _items(self._text, found.end()))
        for folders in _NODE_PATH.findall(self._text):
            yield from folders.split(":")

    def _table(self, written: str, depth: int) -> Iterator[tuple[str, str]]:
        written = self._constants.get(written, written)
        opening = re.search(r"[(\[{]", written)
        if not opening or depth > _MAX_DEPTH or written in self._tables_read:
            return
        self._tables_read.add(written)
        entries = {}
        for item in _items(written, opening.end()):
            key = _KEY.match(item)
            value = item[key.end() :].strip() if key else item.removeprefix("...")
            if key and key[1] != "entries":
                entries[_name(key[1])] = value
            elif not key and value == item and value in self._constants and opening[0] == "{":
                entries[value] = value
            else:
                yield from self._table(value, depth + 1)
        if "find" in entries and "replacement" in entries:
            entries = {_name(entries["find"]): entries["replacement"]}
        yield from ((name, self._place(value)) for name, value in entries.items())

    def _place(self, expression: str) -> str:
        """Empty if it holds no text. Any place that is computed starts with a dot."""
        pieces = []
        for text, name in _PIECE.findall(re.sub(r"`([^`]*+)`", _as_sum, expression))[:_MAX_PIECES]:
            if name in self._constants and name not in self._places:
                self._places[name] = ""
                self._places[name] = self._place(self._constants[name])[:_MAX_EXPRESSION]
            pieces.append(text[1:-1] if text else self._places.get(name, "." if name == "__dirname" else ""))
        place = re.sub(r"(?:\$|\\+)1", "*", "/".join(filter(None, pieces)))
        is_plain = re.fullmatch(rf"(?:require\.resolve\()?(?:{STRING})\)?", expression)
        return place if is_plain or not place else f"./{place}"

    @cached_property
    def _constants(self) -> dict[str, str]:
        declared = islice(_CONSTANT.finditer(self._text), _MAX_SETTINGS)
        values = {found[1]: _expression(self._text, found.end()) for found in declared}
        return {name: value for name, value in values.items() if not value.startswith("require(")}


def _as_sum(template: re.Match[str]) -> str:
    return "'" + template[1].replace("${", "' + ").replace("}", " + '") + "'"


def _name(key: str) -> str:
    name = key[1:-1] if key[:1] in "\"'`/" else key
    if name.startswith("^"):
        return re.sub(r"\(\.[*+]\)", "*", name[1:]).replace("\\", "")
    return name


def _expression(text: str, start: int) -> str:
    return text[start : _end_of(text, start)].strip()


def _items(text: str, start: int) -> Iterator[str]:
    """What commas separate, from just inside an opening bracket."""
    while start < len(text):
        end = _end_of(text, start)
        if item := text[start:end].strip():
            yield item
        if text[end : end + 1] not in (",", "\n"):
            return
        start = end + 1


def _end_of(text: str, start: int) -> int:
    depth, limit = 0, min(len(text), start + _MAX_EXPRESSION)
    for token in _TOKEN.finditer(text, start, limit):
        mark = token[0]
        if mark in ("(", "[", "{"):
            depth += 1
        elif depth and mark in (")", "]", "}"):
            depth -= 1
        elif not depth and mark in (")", "]", "}", ",", ";", "\n"):
            return token.start()
    return limit
