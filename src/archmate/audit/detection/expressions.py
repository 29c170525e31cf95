"""The string literals of one expression, in any language, and the part that each plays in it.

A literal is the value unless its place shows otherwise: as a key, a condition, an option or the name to look up.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from archmate.audit.detection.labels import FLAGS, Label, describes, holds_the_value

STRING = r'''(?:[bruf@]{1,2}|n)?
    (?: (?P<fence>"""|\'\'\'|(?<!`)`(?!``)) (?P<lines>(?:(?!(?P=fence))[\s\S]){0,4096}+) (?P=fence)
      | (?P<quote>["']) (?P<line>(?:(?!(?P=quote))(?:\\.|[^\n\\])|(?P=quote){2}){0,4096}+) (?P=quote) )'''
COMMENT = r"(?<=\s)(?://|\#)[^\n]{0,200}+ | /\*[^*\n]{0,200}+\*/ | \\\r?\n"
_TOKEN = re.compile(
    rf"""{COMMENT} | (?P<string>{STRING}) | (?P<word>(?:\[\])?[\w$.]++(?:::\w++)*+(?:<[\w,\ ]{{1,60}}+>(?=\())?)
       | (?P<open>[(\[{{]) | (?P<close>[)\]}}]) | (?P<end>[,;\n]) | (?P<sign>[!=<>]==?|[=-]>|\?[?:.]|\|\||:=|\S)""",
    FLAGS,
)
_MAX_CHARACTERS, _MAX_TOKENS, _MAX_DEPTH = 9000, 400, 8
_JOINING_WORDS = {"new", "await", "if", "else", "or", "and", "not", "in", "is", "as", "when", "switch", "default"}
_COMPARISONS = {"==", "===", "!=", "!==", "in", "case"}
_ENDS_AN_EXPRESSION = {":", "=", ":=", "=>", "->", "<", ">", "&&", '"', "'", "`"}
_CONTINUES = re.compile(r"""\s{0,200}+(?:[.?:+]|\|\||&&|else\b)""")
_STARTS_A_STRING = re.compile(r"""\s{0,200}+["'][^"']""")
_IS_NO_VALUE = re.compile(r"""\ ?(?:=|!=|->|(?:to|in)\ |\|\ ?["'])""")
_IS_CODE_BETWEEN_STRINGS = re.compile(r"\s*+(?:[,;)+](?:\s|$)|\)[.,;)]|\+.*\+$)")
_TESTS = re.compile(r"if|when|switch|match", FLAGS)
_LOOKS_UP = re.compile(
    r"(?!.*orelse).*(?:get|(?-i:[Ee]nv|ENV)|prop|fetch|config|lookup|flag|read|load|header|query)", FLAGS
)
_HANDS_ON = re.compile(
    r"""(?: str(?:ing)?|bytes?|trim\w*|strip|dedent|(?:en|de)code\w*|hash\w*|crypt|md5|sha\d*|ptr|from|(?<![a-z])secret
          | list|sensitive|some|state|else(?:get)?|default|coalesce|lazy|return
          | (?:(?<![a-z])|(?-i:(?=[A-Z])))(?:to|of|or)
        )(?:<.*)?$""",
    FLAGS,
)


class Role(IntEnum):
    """How surely a literal is what its expression gives."""

    NONE = 0
    DETAIL = 1
    """Given to a later call of a chain, as in `string().matches("...")`."""
    ARGUMENT = 2
    """Given to a call that is not known to hand it on."""
    VALUE = 3


class Literal(NamedTuple):
    start: int
    end: int
    role: Role
    callee: str = ""
    continues: bool = False
    """It is joined to the literal before it."""


@dataclass
class _Bracket:
    roles: tuple[Role, ...]
    """Of its items in order. The last is that of all the rest."""
    callee: str = ""
    item: int = 0
    named: Role | None = None
    """Of the current item, if it has a name."""
    open_choices: int = 0

    @property
    def role(self) -> Role:
        return self.roles[min(self.item, len(self.roles) - 1)] if self.named is None else self.named


def literal_of(found: re.Match[str], role: Role = Role.VALUE, callee: str = "", continues: bool = False) -> Literal:
    return Literal(*found.span("line" if found["quote"] else "lines"), role, callee, continues)


def literals_in(
    text: str, start: int, label: Label, role: Role = Role.VALUE, skip: int = 0, is_call: bool = False
) -> Iterator[Literal]:
    """Up to the expression's end, however it is wrapped, or with `is_call` to the end of the arguments.

    `skip` other expressions, with their commas, come before it.
    """
    brackets = [_Bracket((*[Role.NONE] * skip, role))]
    kind, previous, previous_end, follows_literal = "sign", "", start, False
    for token in islice(_TOKEN.finditer(text, start, start + _MAX_CHARACTERS), _MAX_TOKENS):
        bracket, is_outermost, written = brackets[-1], len(brackets) == 1, token[0]
        callee = previous if kind == "word" and previous not in _JOINING_WORDS else ""
        match token.lastgroup:
            case None:
                continue
            case "end" if written == "\n":
                is_split = follows_literal and _STARTS_A_STRING.match(text, token.end())
                is_unfinished = kind in ("sign", "open", "end") or previous in _JOINING_WORDS
                if is_unfinished or is_split or _CONTINUES.match(text, token.end()):
                    continue
                if is_outermost:
                    return
                bracket.named = None
            case "end":
                if is_outermost and bracket.item >= skip:
                    return
                bracket.item, bracket.named = bracket.item + 1, None
            case "open":
                is_unrelated_list = written == "[" and not previous and not label.is_plural and label.is_ambiguous
                if len(brackets) > _MAX_DEPTH or callee in ("function", "func") or is_unrelated_list:
                    return
                is_attached = kind in ("word", "close") and previous_end == token.start()
                brackets.append(_opened(written, previous if kind == "word" else "", is_attached, bracket))
            case "close":
                brackets.pop()
                if len(brackets) <= is_call:
                    return
            case "word":
                if (
                    is_outermost
                    and (callee or kind == "string")
                    and written[0] != "."
                    and written not in _JOINING_WORDS
                ):
                    return  # a command, a sentence or the next attribute
            case "string":
                closes_code_span = written[0] == "`" and (label.lead + text[label.end : token.start()]).count("`") % 2
                if (is_outermost and callee) or closes_code_span or _IS_CODE_BETWEEN_STRINGS.match(token["line"] or ""):
                    return
                is_key = text.startswith((":", " :"), token.end()) and not bracket.open_choices
                is_type = previous == "|" and is_outermost
                if not (is_key or is_type or previous in _COMPARISONS or _IS_NO_VALUE.match(text, token.end())):
                    place = _opened("(", callee, True, bracket) if callee else bracket
                    is_affix = previous in ("+", "%") and not follows_literal
                    own = min(place.role, Role.ARGUMENT) if is_affix else place.role
                    yield literal_of(token, own, place.callee, follows_literal)
            case "sign" if written == "?":
                bracket.open_choices += text[token.start() - 1].isspace()
            case "sign" if written == ":" and bracket.open_choices:
                bracket.open_choices -= 1
            case "sign" if written in (":", "=", ":=") and not is_outermost:
                name = previous.strip("\"'")
                is_top = len(brackets) == 2 or (len(brackets) == 3 and brackets[1].callee and brackets[1].named is None)
                is_entry = label.is_plural and is_top and not describes(name)
                bracket.named = brackets[-2].role if is_entry or holds_the_value(name) else Role.NONE
            case "sign":
                if is_outermost and (written in _ENDS_AN_EXPRESSION or not previous):
                    return
        follows_literal = token.lastgroup == "string" or (follows_literal and written in ("+", "."))
        kind, previous, previous_end = token.lastgroup or "", written, token.end()


def _opened(opener: str, callee: str, is_attached: bool, around: _Bracket) -> _Bracket:
    roles: tuple[Role, ...]
    if (opener == "[" and is_attached) or (opener == "(" and _TESTS.fullmatch(callee)):
        roles = (Role.NONE,)
    elif opener != "(" or not callee or callee in _JOINING_WORDS:
        return _Bracket((around.role,), around.callee)
    elif _LOOKS_UP.match(callee[-80:]):
        roles = (Role.NONE, Role.VALUE, Role.DETAIL)  # the name, its default, and its description
    elif _HANDS_ON.search(callee[-40:]):
        roles = (Role.VALUE,)
    else:
        roles = (Role.DETAIL if callee.startswith(".") else Role.ARGUMENT, Role.DETAIL)
    return _Bracket(tuple(min(role, around.role) for role in roles), callee)
