"""What a description is about. A request that names a route's subject, such as Python, leans to that route."""

import re

from archmate.routing.local.spelling import UNSPACED

_PREAMBLE = re.compile(
    r"^(?:(?:good|best|useful|use this|used) (?:for|at) |expert (?:in|on|at) |helps? with )?"
    r"(?:(?:answer(?:s|ing)?|handl(?:es|ing)) )?(?:questions (?:about|on) )?| questions\.?$"
    r"|^(?:适合|擅长|负责|用于)?(?:回答|解答|处理)?(?:关于|有关)?|(?:相关|方面)?的?(?:问题|疑问)。?$",
    re.IGNORECASE,
)
_LATIN_WORD = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:\.js|[+#]+)?")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_SHORT = 2
_MAX_DESCRIPTION = 2000


def topic_of(description: str) -> str:
    """The description without the words that every description has: "Good for answering questions about"."""
    return _PREAMBLE.sub("", description.strip()).strip() or description


def spoken(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip()


def subjects_of(name: str, description: str) -> list[str]:
    """The route's name and the proper nouns in its description, with short forms such as Go for Golang."""
    subjects = [spoken(name), *proper_nouns(description)]
    subjects += [
        short[1].title() for subject in subjects if (short := re.fullmatch(r"(?i)(\w{2,}?)(lang|\.?js)", subject))
    ]
    distinct = {subject.lower(): subject for subject in subjects if len(subject) > _SHORT or _is_short_name(subject)}
    return list(distinct.values())


def proper_nouns(description: str) -> list[str]:
    """Words with a capital that no sentence calls for, and any Latin word in Chinese text."""
    among_chinese = _UNSPACED.search(description) is not None
    nouns = []
    for word in _LATIN_WORD.finditer(description[:_MAX_DESCRIPTION]):
        opens_sentence = description[: word.start()].rstrip()[-1:] in ".!?"
        if among_chinese or (word[0] != "I" and any(map(str.isupper, word[0][opens_sentence:]))):
            nouns.append(word[0])
    return nouns


def _is_short_name(word: str) -> bool:
    return bool(word) and word not in ("A", "I") and not word.islower() and not word.isdigit()


def mention_pattern(subjects: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(_mention, subjects)))


def short_names(subjects: list[str]) -> list[str]:
    """Subjects such as Go, which are too short to mean anything to the encoder."""
    return [subject for subject in subjects if subject.isascii() and len(subject) <= _SHORT]


def _mention(subject: str) -> str:
    if not subject.isascii():
        return f"(?i:{re.escape(subject)})"
    word = re.escape(subject)
    if len(subject) > _SHORT or not subject.isalpha():
        return f"(?<![A-Za-z])(?i:{word})(?![A-Za-z+#])"
    # "go" is a common word, so in lower case it counts only after "in" or beside Chinese.
    beside_chinese = f"(?:(?<=[{UNSPACED}])|(?<=[{UNSPACED}] ))(?i:{word})|(?i:{word})(?= ?[{UNSPACED}])"
    return f"(?<![A-Za-z])(?:{word}|(?<=\\b[Ii]n )(?i:{word})|{beside_chinese})(?![A-Za-z+#])"
