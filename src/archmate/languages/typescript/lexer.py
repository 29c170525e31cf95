"""Telling code from comments, strings, templates, regular expressions and JSX text, in one pass."""

import re
from collections.abc import Callable
from functools import cache, cached_property

from archmate.languages.typescript.script import Script

COMMENT = r"//[^\n]*+\n|/\*[^*]*+\*++(?:[^/*][^*]*+\*++)*+/"
GAP = rf"(?:\s++|{COMMENT})*+"
NAME = r"[\w$]++"
STRING = r""""(?:[^"\\\n]++|\\[\s\S])*+"|'(?:[^'\\\n]++|\\[\s\S])*+'"""

_TOKEN = re.compile(rf"{COMMENT}|{STRING}")
_REGEX = re.compile(r"/(?:[^/\\\[\n]++|\\.|\[(?:[^\]\\\n]++|\\.)*+\])*+/")
_TEMPLATE_TEXT = re.compile(r"(?:[^`\\$]++|\\[\s\S]|\$(?!\{))*+")
_TAG = re.compile(r"<\s*+([\w$.:-]++|(?=>))")
_TAG_PART = re.compile(rf"""(?:[^"'{{<>/=]++|"[^"]*+"|'[^']*+'|=>?|{COMMENT})*+(/\s*+>|[\s\S]?)""")
_JSX_TEXT = re.compile(r"[^<{]*+(</[^<>]*+>|[<{]?)")
_VALUE_END = re.compile(r"""(?:[\w$)\]"'`]!*|\+\+|--)\Z""")
_KEYWORD_END = re.compile(
    r"(?<![\w$.])(?:return|typeof|case|in|of|instanceof|void|delete|throw|do|else|yield|await|default)\Z"
)
_CONDITION_END = re.compile(r"\b(?:if|while)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\Z")
_LOOK_BACK = 120


@cache
def _plain_code(jsx: bool, nested: bool) -> re.Pattern[str]:
    """Runs up to the next character whose meaning depends on what came before. Group 1 is the last piece of code."""
    stops = "<" * jsx + "{}" * nested
    return re.compile(rf"""(?:\s++|{COMMENT}|([^"'`/{stops}]++|{STRING}))*""")


class Lexer:
    """Moves only forwards, and only as far as it is asked to."""

    def __init__(self, script: Script) -> None:
        self._text, self._jsx = script
        self._position = 0
        self._code_end = 0
        """Where the last piece of code ended, not counting comments."""
        self._open: list[tuple[Callable[[], None] | None, str]] = []
        """What encloses the position: how to read on in it (None for code in braces), and an element's name."""
        self.problem = ""

    def is_code(self, position: int) -> bool:
        while self._position <= position and self._position < len(self._text):
            if self._open and (read := self._open[-1][0]):
                read()
            elif self._position == position:
                return True
            else:
                self._read_code(position)
        return False

    def skip_to(self, position: int) -> None:
        """Pass over code that the caller has read itself."""
        self._position = self._code_end = position

    def finish(self) -> None:
        self.is_code(len(self._text))
        if self._open and not self.problem:
            self.problem = "a template or an element is never closed"

    def _read_code(self, limit: int) -> None:
        plain = _plain_code(self._jsx, bool(self._open)).match(self._text, self._position, limit)
        assert plain
        self._code_end = max(self._code_end, plain.end(1))
        self._position = start = plain.end()
        if start == limit:
            return
        character = self._text[start]
        self._position += 1
        if self._text.startswith(("//", "/*"), start):
            self._read_token(start)
            return
        if character in "\"'":
            self._read_token(start)
        elif character == "`":
            self._open.append((self._read_template, ""))
        elif character == "{":
            self._open.append((None, ""))
        elif character == "}":
            self._open.pop()
        elif character == "/" and self._expects_value(start):
            literal = _REGEX.match(self._text, start)
            self._position = literal.end() if literal else self._line_end(start)
        elif character == "<" and self._text[start - 1 : start] != "<" and self._expects_value(start):
            self._open_tag(start)
        self._code_end = self._position

    def _read_token(self, start: int) -> None:
        if token := _TOKEN.match(self._text, start):
            self._position = token.end()
        elif self._text.startswith("/*", start):
            self._give_up("a comment", start)
        else:
            self._position = self._line_end(start)

    def _expects_value(self, position: int) -> bool:
        before = self._text[max(0, self._code_end - _LOOK_BACK) : self._code_end].rstrip()
        if before.endswith(")"):
            return _CONDITION_END.search(before) is not None
        if before.endswith("}"):
            return "\n" in self._text[self._text.rfind("}", 0, self._code_end) : position]
        return not _VALUE_END.search(before[-3:]) or _KEYWORD_END.search(before[-12:]) is not None

    def _read_template(self) -> None:
        start = self._position
        literal = _TEMPLATE_TEXT.match(self._text, start)
        assert literal
        if self._text.startswith("`", literal.end()):
            self._open.pop()
            self.skip_to(literal.end() + 1)
        elif self._text.startswith("${", literal.end()):
            self._open.append((None, ""))
            self.skip_to(literal.end() + 2)
        else:
            self._give_up("a template", start)

    def _open_tag(self, start: int) -> None:
        if tag := _TAG.match(self._text, start):
            self._open.append((self._read_tag, tag[1]))
            self._position = tag.end()

    def _read_tag(self) -> None:
        part = _TAG_PART.match(self._text, self._position)
        assert part
        self.skip_to(part.end())
        mark = part[1]
        if mark == "{":
            self._open.append((None, ""))
        elif mark == "<":
            self._open.append((self._read_tag, "<type arguments>"))
        elif mark.endswith(">"):
            _, name = self._open.pop()
            if mark == ">" and name in self._closed_elements:  # else it was the <T> of a generic function
                self._open.append((self._read_children, name))
        elif self._text.startswith("/*", part.start(1)):
            self._give_up("a comment", part.start(1))

    def _read_children(self) -> None:
        text = _JSX_TEXT.match(self._text, self._position)
        assert text
        self.skip_to(text.end())
        if text[1] == "{":
            self._open.append((None, ""))
        elif text[1] == "<":
            self._open_tag(text.start(1))
        elif text[1]:
            self._open.pop()

    @cached_property
    def _closed_elements(self) -> set[str]:
        return set(re.findall(r"</\s*+([\w$.:-]*+)\s*+>", self._text))

    def _line_end(self, position: int) -> int:
        end = self._text.find("\n", position)
        return end if end >= 0 else len(self._text)

    def _give_up(self, what: str, start: int) -> None:
        line = self._text.count("\n", 0, start) + 1
        self.problem = f"{what} at line {line} is never closed"
        self._position = len(self._text)
