"""Whatever the wording: something that reads like a password, in a sentence that speaks of one."""

import re
from collections.abc import Iterator

from archmate.audit.detection.labels import FLAGS, Label
from archmate.audit.detection.secret import Secret

_REACH = 60
_SENTENCE_END = re.compile(r"[\n。？！={};<>\\] | [.?]\s", FLAGS)
_CANDIDATE = re.compile(
    r"""(?<![^\s"'`:,\u2018-\uffff]) \(? (?P<word>[a-z0-9][\w@#$%^&*!+~-]{5,40}+) (?![(\[=/:]|\.\w|[\w-])""", FLAGS
)
_LETTERS_AND_NUMBER = re.compile(r"(?=.*[a-z]) (?:.*\d.*\d | (?=.*\d).*[@#$%^&*!])", FLAGS)
_TECHNICAL_TERM = re.compile(
    r"""(?:sha|aes|rsa|rfc|pkcs|iso|cve|cwe|base|ed|[hre]s|x|v|u?int|utf|win|jdk|java|error|ora)[_-]?\d+(?:$|[_-]|mb)
      | \d+-?[a-z]+$ | .*sha\d | \d{4}-\d\d- | (?-i:[0-9a-f]{7,})$""",
    FLAGS,
)
_NAMES_SOMETHING_ELSE = re.compile(
    r"(?:user(?:name)?|account|host|server|用户名?|账号|帐号)(?:\ is|是|为)?\W{0,3}$", FLAGS
)
_SPOKEN = re.compile(
    r"(?<![^\s(\u3000-\uffff]) (?:pass(?:word|phrase|code))(?![\w(\[\"-]|\.\w) | 密码 | 口令 | 授权码", FLAGS
)


def passwords_near(text: str, label: Label) -> Iterator[Secret]:
    if not _SPOKEN.match(text, label.start):
        return
    start = label.start - len(_SENTENCE_END.split(label.before[-_REACH:])[-1])
    end = label.end + len(_SENTENCE_END.split(text[label.end : label.end + _REACH])[0])
    for found in _CANDIDATE.finditer(text, start, end + _REACH):
        word, before = found["word"], text[max(0, found.start() - 16) : found.start()]
        is_other = _TECHNICAL_TERM.match(word) or _NAMES_SOMETHING_ELSE.search(before)
        if found.start() < end and _LETTERS_AND_NUMBER.match(word) and not is_other:
            yield Secret(*found.span("word"), "password")
