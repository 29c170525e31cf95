"""Bringing requests and examples into one form."""

import re
import unicodedata

_MAX_CHARACTERS = 500
_MIN_SENTENCE = 10
_UNPRINTABLE = re.compile("[\0-\x1f\u200b-\u200f\ufeff\ud800-\udfff]")
_SENTENCE = re.compile(r".+?(?:[.?!](?=\s|$)|[。？！]|$)", re.MULTILINE)


def normalised(text: str) -> str:
    """Letter case, spacing, full-width forms and closing punctuation make no difference."""
    plain = _UNPRINTABLE.sub(" ", unicodedata.normalize("NFKC", text[:_MAX_CHARACTERS]))
    return " ".join(plain.lower().split()).rstrip(" .?!。")


def passages(text: str) -> list[str]:
    """A short request whole. Of a long one, the places where people put the question: the end, then the start."""
    text = text.strip()
    if len(text) <= _MAX_CHARACTERS:
        return [text]
    start, end = text[:_MAX_CHARACTERS], text[-_MAX_CHARACTERS:]
    return list(dict.fromkeys([_last_sentence(end), _SENTENCE.findall(start)[0], start]))


def _last_sentence(text: str) -> str:
    """The last sentence, passing over a short "Thanks!"."""
    sentences: list[str] = _SENTENCE.findall(text)
    closing = sentences[-2:]
    if len(closing[-1].encode(errors="replace")) < _MIN_SENTENCE:
        return closing[0][-_MAX_CHARACTERS // 4 :]
    return closing[-1][-_MAX_CHARACTERS // 4 :]
