"""A value that a sentence gives, in English or Chinese, or that follows its label after a space."""

import re

from archmate.audit.detection.labels import FLAGS, WORD, Label
from archmate.audit.detection.secret import Span
from archmate.audit.detection.values import is_secret, looks_made_up

_VALUE = rf"""(?: ["'`“‘「](?P<quoted>[^\s"'`”’」][^\n"'`”’」]{{0,200}})["'`”’」] | {WORD} )"""
_OF_WHAT = r"\ (?:for|of|to|on|in)(?:\ [\w.@'-]{1,40}){1,5}?"
_VERB = r"\ (?:is|was|to|as|be)(?:\ (?:now|still|just|set\ to))?:?"
_ENGLISH = re.compile(rf"(?:(?:{_OF_WHAT})?{_VERB} | {_OF_WHAT}:) \ {{1,8}} {_VALUE}", FLAGS)
_CHINESE = re.compile(rf"\**+\ ?(?:[\u4e00-\u9fff]{{0,5}}?[是为成叫]了?[:：]?|：)\**+\s{{0,2}} {_VALUE}", FLAGS)
_DECORATION = r"\ {0,40}\|\ {0,40} | (?::\*\*|\*\*:)\  | :\r?\n(?=\S{1,200}+(?<!:)(?:\r?\n|$))"
_ADJACENT = re.compile(rf"(?:{_DECORATION}|\ \\\r?\n\s{{0,80}}+|[ \t]{{1,8}}|(?<=[\u4e00-\u9fff])) {_VALUE}", FLAGS)
_OWNER = re.compile(r"\b(?:my|our|his|her|admin|root|db|database|wi-?fi)\ (?:\w+\ )?$", FLAGS)
_SURELY_A_KEY = re.compile("secret|api|access|private|sign|encrypt", FLAGS)
_COINED = re.compile("[a-z]+(?:[A-Z][a-z]+)+")
_DIRECTIVES = ("requirepass", "masterauth")
_DESCRIPTION = re.compile(
    r"""null|none|true|false|string|optional|empty|blank|wrong|right|(?:in)?correct|(?:in)?valid|weak|strong|short|long
      | safe|secure|secret|fine|reset|sent|also|here|there|what|same|(?:un)?known|hidden|shown|lost|chosen|given|that
      | good|present|absent|different|plaintext|mandatory|read|write|never|always|this|kept|written|forgotten|used
      | md5|sha-?\d+|base64|utf-?8|oauth2?|[bs]crypt|argon2\w*|pbkdf2\w*|[a-z]+(?:ed|ing|(?<!f)ly|ble|ive)""",
    FLAGS,
)


def value_in_prose(text: str, label: Label) -> Span | None:
    if label.kind == "key":  # sentences speak of tokens and secrets in many senses
        label = label._replace(is_certain=label.is_certain and bool(_SURELY_A_KEY.match(label.word)))
    for pattern in (_ENGLISH, _CHINESE, _ADJACENT):
        if (found := pattern.match(text, label.end)) and (span := _accepted(found, label)):
            return span
    return None


def _accepted(found: re.Match[str], label: Label) -> Span | None:
    if found["quoted"]:
        is_verb = label.word in ("pass", "auth") and not found[0].startswith(" is ")
        is_announced = found.re is not _ADJACENT or _is_after_a_bold_label(found)
        is_meant = not is_verb and (is_announced or looks_made_up(found["quoted"]))
        return found.span("quoted") if is_meant and is_secret(found["quoted"], label) else None
    value, start = found["word"].rstrip(".,;:?)}\"'`"), found.start("word")
    is_meant = looks_made_up(value) or (value.isalpha() and len(value) > 3 and _announces_a_word(found, label))
    if is_meant and not _DESCRIPTION.fullmatch(value.rstrip("!")) and is_secret(value, label):
        return start, start + len(value)
    return None


def _is_after_a_bold_label(found: re.Match[str]) -> bool:
    """And it is all that the line says."""
    return found[0].startswith(("**:", ":**")) and found.string.startswith(("\n", "\r"), found.end())


def _announces_a_word(found: re.Match[str], label: Label) -> bool:
    """Whether the sentence is plain enough that even an everyday word must be the secret."""
    following = found.string[found.end() : found.end() + 2]
    if found.re is _ADJACENT:
        return (
            label.word in _DIRECTIVES
            or _is_after_a_bold_label(found)
            or ("|" in found[0] and bool(_COINED.fullmatch(found["word"])))
            or label.lead.endswith(("ENV ", "setx ", "configure set "))
            or (found["word"].endswith(";") and label.name.startswith("X-"))  # a header in nginx
            or (label.name.startswith("-") and (" -" in label.lead + following or "\n" in found[0]))
        )
    ends_clause = not (found["word"].isalpha() and following.startswith(" "))
    return found.re is _CHINESE or bool(_OWNER.search(label.before)) or (ends_clause and " is " in found[0])
