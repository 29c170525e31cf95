"""The names that announce a secret, such as `db.password`, and how a key inherits one from what is around it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

FLAGS = re.ASCII | re.IGNORECASE | re.VERBOSE
_WORD_START = r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))"
_PASSWORD = rf"""
    pass(?:word|wd|[_-]?phrase|code) | pwd | {_WORD_START}(?:pass|pw|psw|psk) | requirepass | masterauth | authtok
  | (?:store|key|db|root|user|admin|mail|smtp|mysql|redis|bind|ssh|ftp|proxy)(?:pass|pw) | 密码 | 口令 | 授权码
"""
_KEY = r"""
    secret | token | 密钥 | 秘钥 | 私钥 | 令牌
  | (?: api|access|app|private|account|client|master|license|signing|encrypt(?:ion)?|auth|aes|subscription
      | consumer|shared|hmac|jwt|mch|sign|cipher|crypto )[ _.-]?key
"""
_AMBIGUOUS = (
    rf"credential | {_WORD_START}(?:salt|pepper) | (?<![a-z])(?:auth(?:orization)?|sig|[as]k|sessionid) | jsessionid"
)
_QUALIFIER = r"[_.-]?(?:key|base|id|data|value|str|string|prod|dev|test|\d{1,2})"
_LABEL = re.compile(
    rf"""(?=[a-fhj-mpr-u密口秘令授私]) (?P<word>(?P<password>{_PASSWORD})|{_KEY}|(?P<ambiguous>{_AMBIGUOUS}))
        (?: (?<=[\u4e00-\u9fff])
          | (?:(?P<plural>(?<!pas)s)|(?:{_QUALIFIER}){{0,2}}) (?![a-z0-9_]|[.-]\w{{1,40}}+\ ?[:=])
          | (?-i:_(?:CONFIG|PROP|PROPERTY|PARAM|HEADER|ENV))(?=,)  # a constant that holds the name
          | (?(ambiguous)(?!)) (?P<rest>(?:[_.-]|(?-i:(?=[A-Z][a-z])))[\w.-]{{1,40}}+) (?=["']?\ ?[:=]) )""",
    FLAGS,
)
_NAME_PART = re.compile(r"[\w.-]*", re.ASCII)
_HOLDS_THE_VALUE = re.compile(
    r"(?:[\w:-]{0,12}value|default|constructor-arg|string|plain(?:text)?|literal|current|previous|prod(?:uction)?|staging|dev)s?",
    FLAGS,
)
_DESCRIBES = re.compile(
    r"""(?: name|user|id|ref|file|path|dir|ur[il]|endpoint|host|port|region|type|kind|class|format|mode|method|provider
          | algorithm|encoder|policy|pattern|regex|header|prefix|field|param(?:eter)?|attribute|column
          | property|env|store
          | label|title|hint|placeholder|prompt|text|message|msg|error|description|summary|version
          | external|environment|integrity
          | enabled?|required|enum|length|size|count|limit|time|timeout|ttl|age|expir[a-z]+|seconds|source|target|from
        )s?$""",
    FLAGS,
)
_REFERS = re.compile(r"(?:from|existing|(?<![a-z])(?:is|has|use|show))[_-]?$", FLAGS)
SETTING_NAME = re.compile(r"[A-Z\d]++(?:_[A-Z\d]++)++|[a-z][\w-]*+(?:\.[\w-]++)++")
NAMES_A_VALUE = re.compile(r"[\w:-]{0,12}(?:name|key)|variable|env", FLAGS)
"""The key whose own value is the name in a pair, as in `name: DB_PASSWORD` beside `value: ...`."""

JUDGED_CHARACTERS = 200
WORD = rf"(?P<word>[!-~\u00c0-\u052f]{{1,{JUDGED_CHARACTERS}}}+)"
"""A value without quotes. It may hold accented, Greek or Cyrillic letters, and ends at Chinese text."""


class Label(NamedTuple):
    """In `  - db.password: x`, the lead is `  - `, the name is `db.password` and the word is `password`."""

    lead: str
    name: str
    word: str
    kind: str
    start: int
    end: int
    is_certain: bool = True
    """False for a name that other things have too, such as `auth` or `password_strength`."""
    is_plural: bool = False

    @property
    def starts_line(self) -> bool:
        return self.lead.strip(" \t-\"'") in ("", "export", "set", "ENV", "ARG")

    @property
    def is_token(self) -> bool:
        """Code speaks of tokens in many senses."""
        return self.word.lower().startswith("token")

    @property
    def is_ambiguous(self) -> bool:
        return self.is_token or not self.is_certain

    @property
    def before(self) -> str:
        return self.lead + self.name.removesuffix(self.word)


def mentions_a_label(text: str) -> bool:
    return bool(_LABEL.search(text))


def labels_in(text: str) -> Iterator[Label]:
    position = 0
    while found := _LABEL.search(text, position):
        position = found.end()
        if found["rest"] and _DESCRIBES.search(found["rest"]):
            continue
        if found["rest"] and label_of(found["rest"]):  # accessKeySecret
            position = found.start("rest")
            continue
        before = text[max(0, found.start() - 120) : found.start()].rpartition("\n")[2]
        prefix = _NAME_PART.match(before[::-1])
        cut = len(before) - (prefix.end() if prefix else 0)
        if _REFERS.search(before, cut):
            continue
        kind, is_certain = "password" if found["password"] else "key", not (found["ambiguous"] or found["rest"])
        yield Label(
            before[:cut], before[cut:] + found[0], found[0], kind, *found.span(), is_certain, bool(found["plural"])
        )


@lru_cache(maxsize=4096)
def label_of(name: str) -> Label | None:
    """The label that a whole name is."""
    return next((label for label in labels_in(f"{name}=") if label.end == len(name)), None)


def column_label(heading: str) -> Label | None:
    """A plural, such as `tokens`, heads a count."""
    label = label_of("_".join(heading.strip().strip('"`')[-100:].split()))
    return label if label and not label.is_plural else None


def holds_the_value(key: str) -> bool:
    return bool(_HOLDS_THE_VALUE.fullmatch(key))


def describes(key: str) -> bool:
    """Whether the key gives a fact about a secret, such as its type or its file."""
    return key == "key" or key.startswith("from") or bool(_DESCRIBES.search(key))


def inherited_label(key: str, parent: str, paired_name: str = "") -> Label | None:
    """The label of a key that is none by itself: `key` under `api`, `value` beside a name, anything under `secrets`."""
    if holds_the_value(key) and (label := label_of(paired_name) or label_of(parent)):
        return label
    if parent == "stringData":
        return label_of("secret")
    above = label_of(parent)
    if above and above.is_plural and "/" not in parent and not describes(key):
        return above._replace(is_plural=False, is_certain=above.is_certain or above.word.lower() == "credentials")
    joined = label_of(f"{parent}.{key}") if parent and (above or key.lower() in ("key", "keys")) else None
    return joined._replace(word=key) if joined and not joined.is_certain else joined  # `key` is no part of the label
