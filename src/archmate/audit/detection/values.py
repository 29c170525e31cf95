"""Judging a value: is it a secret, or a variable, a message or a piece of code?"""

import re

from archmate.audit.detection.labels import FLAGS, JUDGED_CHARACTERS, Label, mentions_a_label

_REFERENCE = re.compile(
    r"""\$[{(].* | \$\d\d? | \{.*\} | [#%{]\{.* | <.*> | <[a-z]+ | @\w+@ | :[a-z_]+(?::`.*)?
      | %\(?\w*\)?[sdv%] | \[REDACTED.* | [*x.?_-]+ | your[_-][a-z_-]+  # variables, format fields, masks, examples""",
    FLAGS,
)
_VARIABLES = re.compile(r"(?:\$[a-z_]++:?)++", FLAGS)
_LOCATION = re.compile(r"(?:https?|file|classpath):.*|[.~]*(?:/[a-z][\w.-]*+){2,}/?|[\w./-]+\.(?:txt|json|pem|ya?ml)")
_CAPTION_NAME = re.compile("label|title|placeholder|prompt|hint|message|error|invalid|wrong|forgot", FLAGS)
_FIELD_NAME = re.compile(r"(?:pass[a-z]*|token)[_.-]?(?:key|id)$", FLAGS)
ADDRESSES_THE_READER = re.compile(
    r"\b(?:required|must|invalid|incorrect|wrong|please|enter|your|cannot|should|used|optional)\b|请|不能|必须|你的|您的",
    FLAGS,
)
_STATES_A_RULE = re.compile(r"\b(?:required|must|invalid|incorrect|cannot|should|optional)\b")
_DESCRIBES = re.compile(r"^(?!.*\bmy\b).*\b(?:the|an?|to|for|of|is|be|not|too|with)\b|[\u4e00-\u9fff]", FLAGS)
_WORDS_IN_CATALOGUE = re.compile(
    r"""^[ \t]*(?:[\w.-]+|"[^"\n]+")\ ?[:=]\ ?["']?(?:[^\W\d]+\ [^\W\d]|\w*[^\0-\x7f])""", re.M
)
_LINE_WITH_VALUE = re.compile(r"""[:=]\ ?[^\s{\[].*""")
_CATALOGUE_REACH = 600
ONE_OF_SEVERAL = re.compile(
    r"(?:passw(?:or)?d|secret|api.?key)(?:[_.-](?:for[_.-])?[a-z]+|(?-i:(?:For)?[A-Z][a-z]+))|salt|pepper|credential",
    FLAGS,
)
_VERSION = re.compile(r"[v^~]?\d{1,3}\.\d{1,3}\.\d{1,3}(?:$|[-(/+])|[\w.-]+[:/]v?\d+\.\d+(?:\.\d+)?$")
_RANDOM = re.compile(r"\d|(?:[A-Z][^A-Z]*+){5}")
_DIGIT_OR_SYMBOL = re.compile(r"[\d@#$%^&*!]")
_CODE_OR_MEASURE = re.compile(r"[ (\[{<]|^[-@*&/]|^v?[\d.]+\.\w+$|^\d+-[a-z]+$|://|[Pp]assword\d$")


def is_literal(value: str) -> bool:
    is_variable = _VARIABLES.fullmatch(value) and (
        value.isupper() or len(value) < 7 or ":" in value or mentions_a_label(value)
    )
    return bool(value.strip()) and not (is_variable or _REFERENCE.fullmatch(value))


def is_key_name(value: str) -> bool:
    """Such as `DB_PASSWORD` or `db.password`."""
    return _is_name(value) and mentions_a_label(value)


def looks_made_up(value: str) -> bool:
    """Unlike a word, a version or a piece of code."""
    return (
        len(value) > 5
        and value.isascii()
        and bool(_DIGIT_OR_SYMBOL.search(value))
        and not _CODE_OR_MEASURE.search(value)
    )


def is_secret(value: str, label: Label, text: str = "", position: int = 0, is_constant: bool = False) -> bool:
    """A literal under a label is a secret whatever it looks like, unless it only refers to one or speaks of one."""
    value = value[:JUDGED_CHARACTERS]
    if (
        not is_literal(value)
        or _VERSION.match(value)
        or _LOCATION.fullmatch(value)
        or not re.search(r"\w|\S{6}", value)
    ):
        return False
    if label.is_plural and re.fullmatch(r"[\d_.]+|/.*", value) and label.kind == "key":  # a count, or a folder
        return False
    if label.word.lower() == "pwd" and value.startswith("/"):  # the working directory
        return False
    if not label.is_certain or _FIELD_NAME.search(label.name):
        is_one_word = len(value) >= 7 and value.isascii() and len(value.split()) == 1 and not _is_name(value)
        return is_one_word and bool(_RANDOM.search(value) or _may_be_a_word_under(label, value))
    if (
        label.kind == "key"
        and len(value) < 6
        and ("token" in label.word.lower() or (value.isdigit() and len(value) < 4))
    ):
        return False
    if looks_made_up(value):
        return True
    is_field = is_constant and (_spells(value, label.name) or ("." in value and is_key_name(value)))
    return not (is_field or _is_caption(value, label) or is_translation(value, text, position))


def _may_be_a_word_under(label: Label, value: str) -> bool:
    """One word after a label mostly says whose secret it is, as in `PASSWORD_ADMIN`. More say what else is meant."""
    return bool(ONE_OF_SEVERAL.fullmatch(label.word) and re.fullmatch(r"\w+", value)) and not mentions_a_label(value)


def _is_name(value: str) -> bool:
    return bool(re.fullmatch(r"[A-Z]+\d?(?:_[A-Z]+\d?)+|[A-Z]{1,15}|[a-z][A-Za-z-]*(?:\.[A-Za-z-]+)+", value))


def _spells(value: str, name: str) -> bool:
    """`OLD_PASSWORD = "oldPassword"` names a field."""
    letters, name = (re.sub(r"[\W_]", "", text).lower() for text in (value, name.rpartition(".")[2]))
    return letters == name and name not in ("password", "secret")


def _is_caption(value: str, label: Label) -> bool:
    if _CAPTION_NAME.search(label.name):
        return True
    if " " not in value and value.isascii():
        return False
    speaks_of_it = mentions_a_label(value) and _DESCRIBES.search(value)
    is_sentence = mentions_a_label(value) or not value[0].islower() or _STATES_A_RULE.search(value)
    return bool(
        speaks_of_it
        or (is_sentence and ADDRESSES_THE_READER.search(value))
        or _spells(value, label.name)
        or value[0] in " ,;)"
    )


def is_translation(value: str, text: str, position: int) -> bool:
    """It reads like a caption, and most lines around it give a phrase for a key."""
    if value.isascii() and not (value[0].isupper() and not re.search("[a-z][A-Z]", value)):
        return False
    around = text[max(0, position - _CATALOGUE_REACH) : position + _CATALOGUE_REACH]
    return len(_WORDS_IN_CATALOGUE.findall(around)) >= max(6, len(_LINE_WITH_VALUE.findall(around)) * 0.4)
