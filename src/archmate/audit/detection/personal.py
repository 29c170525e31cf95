"""E-mail addresses, and phone, card and Chinese ID numbers."""

import re

from archmate.audit.detection.secret import Shape

_LOOKS_LIKE_AN_ADDRESS = re.compile(r"^git@|@\dx\.|\.(?:png|jpe?g|svg|gif|js|ts|css|json|class|java|py|service)$")


def _is_address(text: str) -> bool:
    return not _LOOKS_LIKE_AN_ADDRESS.search(text)


def _is_card_number(text: str) -> bool:
    digits = [int(character) for character in text if character.isdigit()]
    doubled = [sum(divmod(2 * digit, 10)) for digit in digits[-2::-2]]
    lengths = {3: (14, 15, 16), 6: (16, 17, 18, 19)}.get(digits[0], (16,))
    return len(digits) in lengths and (sum(digits[::-2]) + sum(doubled)) % 10 == 0


_EMAIL = r"""
    (?:(?<![\w.%+\\-])|(?<=\\[nrt])) (?:(?:[\w.-]{1,40}\.)?[OoDd]')? [\w.%+-]{1,64}+
    @ (?:[A-Za-z0-9-]{1,63}+\.){1,8} [A-Za-z]{2,24}+ (?![\w(])
"""
_NUMBER_START = r"(?=[\d+(])(?:(?<![A-Za-z0-9])(?<!\d[.-])|(?<=\\[nrt]))"
_CHINESE_ID = rf"""
    {_NUMBER_START} [1-8]\d{{5}}\ ? (?:19|20)\d\d (?:0[1-9]|1[0-2]) (?:0[1-9]|[12]\d|3[01])
    \ ?\d{{3}}[\dXx] (?![A-Za-z0-9])
"""
_CARD = r"""
    (?:[3-6]\d|2[2-7])\d\d
    (?: \d{10,15} | (?:[ -]\d{4}){3}(?:[ -]\d{3}(?![\d/]))? | [ -]\d{6}[ -]\d{4,5} ) (?![A-Za-z0-9]|[.-]\d)
"""
_PHONE = r"""
    (?<!\+)
    (?: (?:(?:\+|00)?86[ -]?|\(\+86\)\ ?)? 1[3-9]\d[ -]?\d{4}[ -]?\d{4}                        # Chinese mobile
      | (?:0[1-9]\d{1,2}[ -]|\(0[1-9]\d{1,2}\)\ ?) [1-9]\d{2,3}[ -]?\d{4}                      # with an area code
      | \+[1-9]\d{0,2} (?:[ -]?\(\d{1,4}\))? (?:[ -]?\d){7,12}                                 # international
      | (?:1[ -])? (?:\([2-9]\d\d\)\ ?\d{3}[ .-]|[2-9]\d\d-\d{3}-|[2-9]\d\d\.\d{3}\.) \d{4}    # North American
      | 07\d{3}\ \d{3}\ ?\d{3}                                                                 # British mobile
    ) (?![A-Za-z0-9]|[.:-]\d)
"""
_NAMED_PHONE = r"""
    (?i:phone|mobile|\btel|\bcell|call\ (?:me|us|him|her)|电话|手机|座机) (?:["'],)? [^\d\n(+,]{0,14}
    ([(+]?\d(?:[ ().-]{0,2}\d){6,14}) (?!\d)
"""
_NAMED_CARD = r"(?:卡号|[Cc]ard[ _]?(?:[Nn]umber|[Nn]o)) [^\d\n]{0,8} (\d(?:[ -]?\d){12,18}) (?!\d)"
_NAMED_ID = r"身份证 [^\d\n]{0,8} (\d{15}(?:\d\d[\dXx])?) (?!\d)"
_DIGITS = tuple("0123456789")

PERSONAL = (
    Shape("email", ("@",), _EMAIL, _is_address),
    Shape("id_number", _DIGITS, _CHINESE_ID),
    Shape("card", _DIGITS, _NUMBER_START + _CARD, _is_card_number),
    Shape("phone", _DIGITS, _NUMBER_START + _PHONE),
    Shape("phone", _DIGITS, _NAMED_PHONE),
    Shape("card", ("卡号", "ard"), _NAMED_CARD),
    Shape("id_number", ("身份证",), _NAMED_ID),
)
