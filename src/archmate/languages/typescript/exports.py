"""What a module exports, in ES or CommonJS syntax. Read only for the files through which a name is followed."""

import re
from typing import NamedTuple

from archmate.languages.typescript.dependencies import BRACES, listed_names, starts_word
from archmate.languages.typescript.lexer import COMMENT, GAP, NAME, STRING, Lexer
from archmate.languages.typescript.script import script_of

_DECLARATION = (
    r"(?:(?:declare|abstract|async)\s+)*"
    r"(?:function\s*\*|(?:function|class|interface|type|const\s+enum|enum|namespace|const|let|var)\s)\s*"
)
_END = r"(?=[ \t]*+(?:[;,}]|//|/\*|as\s|satisfies\s|\Z|\n(?!\s*+[.(?])))"
_REQUIRED = r"""require\s*\(\s*["'](?P<module>[^"'\n]+)["']\s*\)"""
_REFERENCE = rf"(?:{_REQUIRED}|(?P<local>{NAME}))(?P<members>(?:\.{NAME})*+){_END}"
_DECLARED = re.compile(rf"export\s+(?P<default>default\s+)?{_DECLARATION}(?!extends\b|implements\b)(?P<name>{NAME})")
_DESTRUCTURED = re.compile(r"export\s+(?:const|let|var)\s*(\{[^{}]*+\})")
_FROM = rf"""{GAP}from\s*["'](?P<module>[^"'\n]+)"""
_LISTED = re.compile(rf"export\s*(?:type\s*)?({BRACES})(?:{_FROM})?")
_NAMESPACE = re.compile(rf"export\s*(?:type\s*)?\*\s*as\s+(?P<name>{NAME}){_FROM}")
_ASSIGNED = re.compile(
    rf"(?:(?P<es>export\s+default\b)|export\s*=|(?:module\.)?exports(?:\.(?P<name>{NAME}))?\s*=(?!=))"
    rf"(?:\s*(?:module\.)?exports\s*=(?!=))?{GAP}"
)
_NAMED_VALUE = re.compile(rf"{_DECLARATION}(?!extends\b|implements\b)({NAME})")
_VALUE = re.compile(_REFERENCE)
_PROPERTY = re.compile(rf"""{GAP}(?:(?P<spread>\.\.\.)|["']?(?P<key>{NAME})["']?\s*:{GAP})?(?:{_REFERENCE})?""")
_PUNCTUATION = re.compile(rf"{COMMENT}|/\*[\s\S]*|{STRING}|[\"'].*|`[^`]*+`|[(\[{{}}\]),]")
_LITERALS = ("true", "false", "null", "undefined", "this")


class Exported(NamedTuple):
    name: str
    """A dotted name in this file, or in `module`."""
    module: str = ""


class Exports(NamedTuple):
    names: dict[str, Exported]
    spread: list[Exported]
    """Objects whose members are all exported."""
    replaced: bool
    """`module.exports` is assigned, so `require` gives the default export."""


def read_exports(text: str, path: str) -> Exports:
    script = script_of(text, path)
    text, lexer = script.text, Lexer(script)
    exports = Exports({}, [], False)
    for keyword in re.finditer(r"module\.exports\b|exports?\b", text):
        start = keyword.start()
        if not (lexer.is_code(start) and starts_word(text, start)):
            continue
        if found := _DECLARED.match(text, start):
            exports.names["default" if found["default"] else found["name"]] = Exported(found["name"])
        elif found := _DESTRUCTURED.match(text, start):
            exports.names.update({words[-1]: Exported(words[-1]) for words in listed_names(found[1])})
        elif found := _LISTED.match(text, start):
            for words in listed_names(found[1]):
                exports.names[words[-1]] = Exported(words[-3] if len(words) > 2 else words[-1], found["module"] or "")
        elif found := _NAMESPACE.match(text, start):
            exports.names[found["name"]] = Exported("", found["module"])
        elif found := _ASSIGNED.match(text, start):
            name = found["name"] or "default"
            own = None if found["name"] else _NAMED_VALUE.match(text, found.end())
            exports.names[name] = _reference(_VALUE.match(text, found.end())) or Exported(own[1] if own else name)
            if not (found["es"] or found["name"]):
                exports = exports._replace(replaced=True)
                if text.startswith("{", found.end()):
                    lexer.skip_to(_read_object(text, found.end(), exports))
    return exports


def _reference(found: re.Match[str] | None) -> Exported | None:
    if found and found["module"]:
        return Exported(found["members"].removeprefix("."), found["module"])
    if found and found["local"] and not found["local"][0].isdigit() and found["local"] not in _LITERALS:
        return Exported(found["local"] + found["members"])
    return None


def _read_object(text: str, start: int, exports: Exports) -> int:
    """Note the properties of `module.exports = {...}`, and return where it ends."""
    depth = 0
    for mark in _PUNCTUATION.finditer(text, start):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth == 0:
            return mark.end()
        if depth == 1 and mark[0] in "{," and (found := _PROPERTY.match(text, mark.end())):
            value = _reference(found)
            if value and found["spread"]:
                exports.spread.append(value)
            elif found["key"]:
                exports.names[found["key"]] = value or Exported(f"default.{found['key']}")
            elif value:
                exports.names[value.name] = value
    return len(text)
