"""Normalising the text of requests and examples."""

import re
import unicodedata

_MAX_CHARACTERS = 500
_MIN_SENTENCE = 10
_UNPRINTABLE = re.compile("[\0-\x1f\u200b-\u200f\ufeff\ud800-\udfff]")
_SENTENCE = re.compile(r".+?(?:[.?!](?=\s|$)|[。？！]|$)", re.MULTILINE)
_PART_ENDS = re.compile(r"[.,;!?]+(?:\s|$)|[。，；！？\n]+|\s[^\w\s&+/][^\w\s]*\s|[()（）]")
_MAX_PARTS = 8
_CODES = "UTF|SHA|AES|RSA|ISO|RFC|PEP|JSR|JEP|CVE|CWE|GPT|IEEE|COVID|HTTP|JDK|ES|ORA|PLS|ERR"
_TICKET = rf"(?:(?!(?:{_CODES})-)[A-Z][A-Z0-9]{{1,9}}-[0-9]{{1,9}}|\#[0-9]{{2,9}})"
_REFERENCE = re.compile(
    rf"""(?<![A-Za-z0-9_./@:+-]) [(\[（【]?
    (?: (?i:(?:for|see|re|per|ref|refs|from|in|on)[ :]\ ?)?
        (?: (?i:ticket|issue|jira|bug)\ ?(?:{_TICKET}|[0-9]{{3,12}}) | {_TICKET} )
      | (?: (?i:(?:and\ )?(?:send|e?-?mail|forward)\ (?:it|this|the\ \w{{1,12}})\ to\ |cc:?\ |to\ |for\ |from\ ) )?
        [A-Za-z0-9._+-]{{1,64}}@(?:[A-Za-z0-9-]{{1,63}}\.){{1,5}}[A-Za-z]{{2,12}}(?!:\S)
    ) (?![A-Za-z0-9_/-]|\.[A-Za-z0-9]) [)\]）】]? [:：]?
    | (?:工单|需求单|缺陷单?)号?[ :：]?(?:{_TICKET}|[0-9]{{3,14}})[:：]?
    | (?:结果|报告)?(?:发给|发到|发送到|抄送)\ ?(?=[A-Za-z0-9._+-]{{1,64}}@)""",
    re.VERBOSE,
)


def without_references(text: str) -> str:
    """A ticket's number or an e-mail address says who asks and why, and nothing about what is asked."""
    rest, found = _REFERENCE.subn("", text)
    return rest.strip(" ,，") if found else text


def normalised(text: str) -> str:
    """Letter case, spacing, full-width forms and closing punctuation make no difference."""
    plain = _UNPRINTABLE.sub(" ", unicodedata.normalize("NFKC", without_references(text[:_MAX_CHARACTERS])))
    return " ".join(plain.lower().split()).rstrip(" .?!。")


def passages(text: str) -> list[str]:
    """A short request whole. Of a long one, the places where people put the question: the end, then the start."""
    text = text.strip()
    if len(text) <= _MAX_CHARACTERS:
        return [text]
    start, end = text[:_MAX_CHARACTERS], text[-_MAX_CHARACTERS:]
    return list(dict.fromkeys([_last_sentence(end), _SENTENCE.findall(start)[0], start]))


def parts_of(passage: str) -> list[str]:
    """Its sentences and clauses, if it has several. Of many, those at either end."""
    parts = [part for part in _PART_ENDS.split(passage) if part.strip()]
    del parts[_MAX_PARTS // 2 : -_MAX_PARTS // 2]
    return parts if len(parts) > 1 else []


def _last_sentence(text: str) -> str:
    """The last sentence, passing over a short "Thanks!"."""
    sentences: list[str] = _SENTENCE.findall(text)
    closing = sentences[-2:]
    if len(closing[-1].encode(errors="replace")) < _MIN_SENTENCE:
        return closing[0][-_MAX_CHARACTERS // 4 :]
    return closing[-1][-_MAX_CHARACTERS // 4 :]
