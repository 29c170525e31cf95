"""A Go file's package, imports and top-level names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archmate.languages.facts import Dependencies, Import
from archmate.languages.go.constraints import is_script

_COMMENT = r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?P<comment_end>\*/)?"
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?|`[^`]*+(?P<raw_end>`)?'
_HEADER_TOKEN = re.compile(rf"{_COMMENT}|{_STRING}|\w+|[^\s;]")
NOT_CODE = re.compile(rf"{_COMMENT}|{_STRING}|'(?:[^'\\\n]++|\\.)*+'?")
_NAMES = r"\w++(?:, *+\w++)*+"
_DECLARATION = re.compile(rf"\n(?:func|type|var|const)\b *+(?:({_NAMES})|\( *+\n((?:(?!\))[^\n]*+\n)*+))")
_LATE_IMPORT = re.compile(r"\nimport\b")
_AFTER_HEADER = re.compile(r"[\s;]*+(?:\Z|(?:func|type|var|const)\b)")
_VALID_HEADER = re.compile(r"\s*+package\s++\w++(?:[\s;]++import\b *+(?:\([^()]*+\)|[\w.]*+))*+")


class _Header(NamedTuple):
    package: str
    imports: list[Import]
    is_script: bool


def extract(text: str, path: str) -> Dependencies:
    header = _header(text)
    if header.is_script:
        return Dependencies("", [], [], {}, is_script=True)
    code, problem = _code_of(text)
    valid = _VALID_HEADER.match(code)
    if not problem and _LATE_IMPORT.search(code, valid.end() if valid else 0):
        problem = "an import stands after a syntax error"
    elif not problem and valid and not _AFTER_HEADER.match(code, valid.end()):
        problem = "a syntax error among the imports"
    return Dependencies("", header.imports, list(dict.fromkeys(_declared(code))), {}, problem)


def package_of(text: str) -> str:
    header = _header(text)
    return "" if header.is_script else header.package


def _header(text: str) -> _Header:
    package, imports, constraint = "", [], ""
    section, alias = "", ""
    line, counted = 1, 0
    for found in _HEADER_TOKEN.finditer(text):
        token = found[0]
        if token.startswith(("//", "/*")):
            if not section and not constraint:
                constraint = _constraint_in(token)
        elif token in ("package", "import"):
            section = token
        elif section == "package" and not package:
            package = token
        elif section != "import" or token in ("func", "type", "var", "const"):
            break
        elif token[0] in '"`':
            line += text.count("\n", counted, found.start())
            counted = found.start()
            if module := token.strip('"`'):
                imports.append(Import(module, "*" if alias == "." else "", alias.strip("."), line))
            alias = ""
        elif token not in "()":
            alias = token
    return _Header(package, imports, is_script(constraint, package))


def _constraint_in(comment: str) -> str:
    if comment.startswith("// +build "):
        return "||".join(comment.split()[2:])  # the older form, where a space means "or"
    return comment.removeprefix("//go:build ") if comment.startswith("//go:build ") else ""


def _code_of(text: str) -> tuple[str, str]:
    """The text without its strings and comments, and what was left open."""
    pieces, end, problem = [], 0, ""
    for found in NOT_CODE.finditer(text):
        pieces.append(text[end : found.start()])
        end = found.end()
        if end == len(text) and not found.lastgroup and found[0].startswith(("/*", "`")):
            line = text.count("\n", 0, found.start()) + 1
            problem = f"unterminated {'string' if found[0][0] == '`' else 'comment'} at line {line}"
    return "".join(pieces) + text[end:], problem


def _declared(code: str) -> Iterator[str]:
    """As gofmt lays them out: at the margin, or one step into a group."""
    for names, group in _DECLARATION.findall(code):
        if group:
            lines = (re.match(rf"([ \t]*+)({_NAMES})", line) for line in group.split("\n"))
            entries = [found for found in lines if found]
            names = ",".join(found[2] for found in entries if found[1] == entries[0][1])
        yield from (name for name in names.replace(",", " ").split() if name != "_")
