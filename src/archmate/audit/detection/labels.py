"""The words that announce a secret, such as `password` in `db.password=...`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

FLAGS = re.ASCII | re.IGNORECASE | re.VERBOSE
PASSWORD = r"""
    pass(?:word|wd|phrase|code) | pwd | (?<![a-z])(?:pass|pw|psw|psk) | requirepass | masterauth | authtok
  | (?:store|key|db|root|user|admin|mail|smtp|mysql|redis|bind|ssh|ftp|proxy)(?:pass|pw) | 密码 | 口令 | 授权码
"""
_KEY = r"""
    secret | token | credentials? | 密钥 | 秘钥 | 私钥 | 令牌 | (?<![a-z])(?:auth|sig|[as]k|sessionid) | jsessionid
  | (?: api|access|app|private|account|client|master|license|signing|encrypt(?:ion)?|auth|aes|subscription
      | consumer|shared|hmac|jwt|mch|sign )[ _.-]?key
"""
_QUALIFIER = r"[_.-]?(?:key|base|id|data|value|str|string|prod|dev|test|\d{1,2})"
_LABEL = re.compile(
    rf"(?=[a-fhj-mpr-u密口秘令授私]) (?:(?P<password>{PASSWORD})|{_KEY})"
    rf"(?:(?<=[\u4e00-\u9fff]) | (?:{_QUALIFIER}){{0,2}}(?![a-z0-9_]))",
    FLAGS,
)
_NAME_PART = re.compile(r"[\w.-]*", re.ASCII)

JUDGED_CHARACTERS = 200
WORD = rf"(?P<word>[!-~\u00c0-\u052f]{{1,{JUDGED_CHARACTERS}}}+)"
"""A value without quotes. It may hold accented, Greek or Cyrillic letters, and ends at Chinese text."""
QUOTED = r"""(?P<quote>\\?["'`]) (?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n\\])){1,4096}+) (?P=quote)"""


class Label(NamedTuple):
    """In `  - db.password: x`, the lead is `  - `, the name is `db.password` and the word is `password`."""

    lead: str
    name: str
    word: str
    is_password: bool
    start: int
    end: int

    @property
    def kind(self) -> str:
        return "password" if self.is_password else "key"

    @property
    def starts_line(self) -> bool:
        return not self.lead.strip(" \t-")

    @property
    def before(self) -> str:
        return self.lead + self.name.removesuffix(self.word)


def labels_in(text: str) -> Iterator[Label]:
    for found in _LABEL.finditer(text):
        before = text[max(0, found.start() - 120) : found.start()].rpartition("\n")[2].removeprefix("\ufeff")
        prefix = _NAME_PART.match(before[::-1])
        cut = len(before) - (prefix.end() if prefix else 0)
        yield Label(before[:cut], before[cut:] + found[0], found[0], bool(found["password"]), *found.span())
