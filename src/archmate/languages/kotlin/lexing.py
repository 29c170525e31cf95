"""Telling Kotlin's code from its comments and strings, which nest."""

import re
from collections.abc import Iterator
from typing import Literal

Kind = Literal["code", "comment", "quote", "text", "dollar", "variable"]
"""A string is its opening `quote`, `text`, and templates: `dollar`, and then a `variable` or `code` in braces."""

_OPENER = re.compile(r"""//[^\n]*|/\*|\$(?<!\$\$)\$*+"(?:"")?|"(?:"")?|'(?:[^'\\\n]++|\\.)*+'?|`[^`\n]*+`?""")
_OPENER_OR_BRACE = re.compile(_OPENER.pattern + r"|\{|\}")
_COMMENT_MARK = re.compile(r"/\*|\*/")
_TEMPLATE = r"(\$++)(\{|[^\W\d]\w*+|)"
_IN_STRING = re.compile(rf'\\.|["\n]|{_TEMPLATE}')
_IN_RAW_STRING = re.compile(rf'"{{3,}}|{_TEMPLATE}')


def pieces(text: str) -> Iterator[tuple[Kind, str]]:
    """The whole text, in order."""
    context: list[str] = []  # the opening quotes and, inside templates, the braces that are still open
    position = 0
    while position < len(text):
        step = _in_string if context and context[-1] != "{" else _in_code
        for kind, end in step(text, position, context):
            yield kind, text[position:end]
            position = end


def _in_code(text: str, position: int, context: list[str]) -> Iterator[tuple[Kind, int]]:
    found = (_OPENER_OR_BRACE if context else _OPENER).search(text, position)
    if not found:
        yield "code", len(text)
        return
    yield "code", found.start()
    mark = found[0]
    if mark[0] == "/":
        yield "comment", _end_of_comment(text, found.start()) if mark == "/*" else found.end()
        return
    if mark == "}":
        context.pop()
    elif mark[0] in '{$"':
        context.append(mark)
    yield "code" if mark[0] in "`{}" else "quote", found.end()


def _in_string(text: str, position: int, context: list[str]) -> Iterator[tuple[Kind, int]]:
    quotes = context[-1]
    dollars = max(1, quotes.count("$"))
    for found in (_IN_RAW_STRING if quotes.endswith('"""') else _IN_STRING).finditer(text, position):
        if found[0][0] in '"\n':
            context.pop()
            yield "text", found.end()
            return
        if found[2] and len(found[1]) >= dollars:
            yield "text", found.start(2) - dollars
            yield "dollar", found.start(2)
            if found[2] == "{":
                context.append("{")
                yield "code", found.end()
                return
            yield "variable", found.end()
    yield "text", len(text)


def _end_of_comment(text: str, start: int) -> int:
    depth = 0
    for found in _COMMENT_MARK.finditer(text, start):
        depth += 1 if found[0] == "/*" else -1
        if not depth:
            return found.end()
    return len(text)
