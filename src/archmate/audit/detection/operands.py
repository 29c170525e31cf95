"""The string literals that an expression's value is made from, whatever calls and collections lie around them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archmate.audit.detection.labels import FLAGS, mentions_a_label

LOOKS_UP = re.compile("get|env|prop|fetch|config|lookup", FLAGS)
_REACH = 400
_TOKEN = re.compile(
    r"""(?P<string>"{3}[\s\S]*?"{3} | "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+')
      | (?P<callee>[\w.]*+(?:\[\w*+\]|<\w++>)*+\w*+) (?P<open>[(\[{])
      | (?P<close>[)\]}]) | (?P<end>[,;\n]) | [\w.]++""",
    FLAGS,
)
_NAMES_AN_ENTRY = re.compile(r"\ ?(?::|=|to\ |in\ )", FLAGS)
_FOLLOWS_A_NAME = re.compile(r"(?:=|[\w\"']:)\ ?$")
_TAKES_TEXT = re.compile(
    r"""(?:string|str|bytes?|trim\w*|strip|dedent|(?:en|de)code|hash\w*|md5|sha\d*|to|ptr|of|or|else|coalesce)$""",
    FLAGS,
)


class Operand(NamedTuple):
    start: int
    is_value: bool
    """Whether all that lies around it is known to hand it on. If not, it may only name what is wanted."""


class _Bracket(NamedTuple):
    start: int
    looks_up: bool
    hands_on: bool


def operands(text: str, start: int, is_collection: bool) -> Iterator[Operand]:
    """Keys, options and the names given to look-ups are none. It stops where the expression ends."""
    brackets: list[_Bracket] = []
    for token in _TOKEN.finditer(text, start, start + _REACH):
        if token["open"]:
            callee, is_call = token["callee"], token["open"] == "("
            looks_up = bool(LOOKS_UP.search(callee) if is_call else callee and token["open"] == "[")
            hands_on = is_collection or (is_call and (not callee or bool(_TAKES_TEXT.search(callee))))
            brackets.append(_Bracket(token.end(), looks_up, hands_on and (not brackets or brackets[-1].hands_on)))
        elif (token["close"] or token["end"]) and not brackets:
            return
        elif token["close"]:
            brackets.pop()
        elif token["string"] and brackets and not _NAMES_AN_ENTRY.match(text, token.end()):
            before = text[brackets[-1].start : token.start()]
            is_option = not is_collection and _FOLLOWS_A_NAME.search(before[-3:])
            reads_a_flag = text.endswith(".String(", 0, brackets[-1].start) and mentions_a_label(token[0])
            if not (is_option or reads_a_flag or (brackets[-1].looks_up and not before.strip())):
                yield Operand(token.start(), brackets[-1].hands_on)
