"""Secrets and personal details that their shape gives away.

Every pattern is linear: it starts at a boundary or a fixed prefix, and its repeats are possessive or bounded. Word
boundaries are ASCII, so that a value is found where it touches Chinese text.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


class _Shape(NamedTuple):
    kind: str
    signs: tuple[str, ...]
    """The pattern is tried only on text that has one of these."""
    pattern: str
    """Its last group that matched, or else all of it, is the secret."""
    confirm: Callable[[str], object] = bool


def _is_card_number(text: str) -> bool:
    digits = [int(character) for character in text if character.isdigit()]
    doubled = [sum(divmod(2 * digit, 10)) for digit in digits[-2::-2]]
    lengths = {3: (14, 15, 16), 6: (16, 17, 18, 19)}.get(digits[0], (16,))
    return len(digits) in lengths and (sum(digits[::-2]) + sum(doubled)) % 10 == 0


def _is_random(text: str) -> bool:
    return any(map(str.isdigit, text)) or sum(map(str.isupper, text)) >= len(text) // 5 or len(set(text)) < 8


def _is_literal(password: str) -> bool:
    return not re.fullmatch(r"\$\{.*|\$[A-Z_]+|\{.*\}|<.*>|%s|%\(\w+\)s|\*+|\[.*\]", password)


def _is_address(text: str) -> bool:
    return not re.search(r"^git@|@\dx\.|\.(?:png|jpe?g|svg|gif|js|ts|css|json|class|java|py|service)$", text)


_DIGITS = tuple("0123456789")
_PREFIXED_KEYS = r"""
    (?:AKIA|ASIA|AKID|LTAI|AKLT)[A-Za-z0-9]{12,}+ | AIza[\w-]{30,}+ | ya29\.[\w.-]{20,}+ | GOCSPX-[\w-]{20,}+
  | (?:gh[pousr]|github_pat|npm|hf|gsk|r8|whsec|shp(?:at|ss|ca|pa)|do[opr]_v1)_\w{20,}+
  | (?:lin_api|ntn|sbp|glsa|glc|dckr_pat|sq[apu])_\w{20,}+ | [srp]k_(?:live|test)_\w{10,}+
  | (?:sk|glpat|glrt|gldt|xox[a-z]|xapp|pypi|pplx|xai|nvapi|sq0[a-z]{3}|PMAK|NRAK)-[\w-]{16,}+
  | SG\.[\w-]{16,}+\.[\w-]{16,}+ | hv[sb]\.[\w-]{20,}+ | (?:SK|dapi|key-)[0-9a-f]{32} | [0-9a-f]{32}-us\d\d?
  | AGE-SECRET-KEY-\w{30,}+ | ATATT[\w=-]{30,}+ | \d{8,10}:AA[\w-]{30,}+ | [MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}+
"""
_SHAPES = (
    _Shape(
        "private_key",
        ("PRIVATE KEY",),
        r"-----BEGIN[ A-Z0-9]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----(?=\s*+[A-Za-z0-9+/]{4}|[^(]{0,200}?[A-Za-z0-9+/]{20})"
        r"(?:(?:[^-]++|-(?!----))*+-----END[ A-Z0-9]{0,45}-----|(?:(?:\s|\\[rn])*+[A-Za-z0-9+/=]{8,}+)++)",
    ),
    _Shape("key", ("",), rf"(?<![\w-])(?:{_PREFIXED_KEYS})", _is_random),
    _Shape("token", ("eyJ",), r"(?<![\w-])eyJ[\w-]{8,}+(?:\.{1,2}[\w-]++){1,4}"),
    _Shape(
        "token",
        ("earer ", "Basic ", "oken "),
        r"\b(?:[Bb]earer|Basic|(?<=:\ )[Tt]oken)\ ([\w+/~-][\w.+/~-]{10,}+=*)",
        _is_random,
    ),
    _Shape(
        "token",
        ("hook",),
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks|/bot/v2/hook)/([\w/-]{16,}+)",
    ),
    _Shape(
        "password",
        ("://",),
        r"://[^\s:/@'\"]{0,200}:(?!\d{1,5}(?:[/?,]|\s|$))([^\s'\"]{1,200}?)@"
        r"(?=[\w-]++[.:][\w.:-]++(?![^\s/'\"]{0,200}@)|[\w\[${](?![^\s'\"]{0,200}@))",
        _is_literal,
    ),
    _Shape("token", ("://",), r"https?://([\w-]{20,}+)@"),
    _Shape(
        "password",
        ("@tcp(", "jdbc:oracle"),
        r"(?<!\w)\w++:([^\s'\"]{1,100}?)@tcp\(|jdbc:oracle:\w++:\w++/([^\s@]{1,100})@",
        _is_literal,
    ),
    _Shape(
        "email",
        ("@",),
        r"(?:(?<![\w.%+\\-])|(?<=\\[nrt]))[\w.%+-]{1,64}+@(?:[A-Za-z0-9-]{1,63}+\.){1,8}[A-Za-z]{2,24}+(?![\w(])",
        _is_address,
    ),
    _Shape(
        "id_number",
        _DIGITS,
        r"(?<![A-Za-z0-9])(?<!\d\.)[1-8]\d{5}\ ?(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
        r"\ ?\d{3}[\dXx](?![A-Za-z0-9])",
    ),
    _Shape(
        "card",
        _DIGITS,
        r"(?<![A-Za-z0-9])(?<!\d[.-])(?:[3-6]\d|2[2-7])\d\d(?:\d{10,15}|(?:[ -]\d{4}){3}(?:[ -]\d{3}(?![\d/]))?"
        r"|[ -]\d{6}[ -]\d{4,5})(?![A-Za-z0-9]|[.-]\d)",
        _is_card_number,
    ),
    _Shape(
        "phone",
        _DIGITS,
        r"""(?<![A-Za-z0-9+])(?<![\d][.-])(?:
            (?:(?:\+|00)?86[ -]?|\(\+86\)\ ?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}
          | \+[1-9]\d{0,2}(?:[ -]?\(\d{1,4}\))?(?:[ -]?\d){7,12}
          | (?:1[ -])?(?:\([2-9]\d\d\)\ ?\d{3}[ .-]|[2-9]\d\d-\d{3}-|[2-9]\d\d\.\d{3}\.)\d{4}
          | (?:0[1-9]\d{1,2}[ -]|\(0[1-9]\d{1,2}\)\ ?)\d{3,4}[ -]?\d{4} | 07\d{3}\ \d{3}\ ?\d{3}
        )(?![A-Za-z0-9]|[.:-]\d)""",
    ),
    _Shape(
        "phone",
        _DIGITS,
        r"(?i:(?:phone|mobile|\btel|\bcell|call\ (?:me|us|him|her)|电话|手机|座机)[^\d\n(+]{0,14})"
        r"([(+]?\d(?:[ ().-]{0,2}\d){6,14})(?!\d)",
    ),
    _Shape(
        "card", ("卡号", "ard"), r"(?:卡号|[Cc]ard[ _]?(?:[Nn]umber|[Nn]o))[^\d\n]{0,8}(\d(?:[ -]?\d){12,18})(?!\d)"
    ),
    _Shape("id_number", ("身份证",), r"身份证[^\d\n]{0,8}(\d{15}(?:\d\d[\dXx])?)(?!\d)"),
)


def find_by_shape(text: str) -> Iterator[Secret]:
    for kind, signs, pattern, confirm in _SHAPES:
        if any(sign in text for sign in signs):
            for found in re.finditer(pattern, text, re.ASCII | re.VERBOSE):
                group = found.lastindex or 0
                if confirm(found[group]):
                    yield Secret(*found.span(group), kind)
