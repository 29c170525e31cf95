"""Judging a value: is it a secret, or a variable, a message or a piece of code?"""

import re

from archmate.audit.detection.labels import FLAGS, JUDGED_CHARACTERS, PASSWORD, Label

_REFERENCE = re.compile(
    r"""\$[{(].* | (?:\$[a-z_]+:?)+ | \{.*\} | [#%{]\{.* | <.*> | <[a-z]+ | @\w+@ | :[a-z_]+  # variables, templates
      | %\(?\w*\)?[sdv%] | \[REDACTED.* | [*x.?_-]+ | your[_-][a-z_-]+    # format fields, masks and examples""",
    FLAGS,
)
_PASSWORD_WORD = re.compile(PASSWORD, FLAGS)
_PROPERTY_OR_PATH = re.compile(r"[A-Za-z_./-]*[./](?i:password|pwd)|(?:/[a-z][\w.-]*+){2,}|https?://.*")
_CAPTION_NAME = re.compile("label|title|placeholder|prompt|hint", FLAGS)
_SENTENCE = re.compile(r"[A-Z][a-z]*(?: [\w',-]+){2,}[.!?]|[,;)]? .* |\W+")
_LOCATION = re.compile(r"\w+://|classpath:|[.~]*/[a-z._-]+(?:/|$)|\.[A-Za-z]+$|\(?\[.*\]")
_CONSTANT = re.compile(r"[A-Z]+\d?(?:_[A-Z]+\d?)+|[A-Z]{1,15}")
_VERSION = re.compile(r"[v^~]?\d{1,3}\.\d{1,3}\.\d{1,3}(?:$|[-(/+])")
_PACKAGE_OR_PROTOCOL = re.compile(r"[\w.-]+[:/]v?\d+\.\d+(?:\.\d+)?")
_RANDOM = re.compile(r"\d|(?:[A-Z][^A-Z]*+){5}")
_STRONG_LABEL = re.compile("secret|api|access|private|sign|encrypt", FLAGS)
_DIGIT_OR_SYMBOL = re.compile(r"[\d@#$%^&*!]")
_CODE_OR_MEASURE = re.compile(r"[ (\[{<]|^[-@*&/]|^v?[\d.]+\.\w+$|^\d+-[a-z]+$|://|[Pp]assword\d$")


def is_literal(value: str) -> bool:
    return bool(value.strip()) and not _REFERENCE.fullmatch(value)


def looks_made_up(value: str) -> bool:
    """Unlike a word, a version or a piece of code."""
    return (
        len(value) > 5
        and value.isascii()
        and bool(_DIGIT_OR_SYMBOL.search(value))
        and not _CODE_OR_MEASURE.search(value)
    )


def is_secret(value: str, label: Label, *, configured: bool = False) -> bool:
    """Whether a literal that stands after the label is worth hiding. `configured` says that it is surely a setting."""
    value = value[:JUDGED_CHARACTERS]
    if (
        not is_literal(value)
        or _SENTENCE.fullmatch(value)
        or _VERSION.match(value)
        or _PACKAGE_OR_PROTOCOL.fullmatch(value)
    ):
        return False
    return _is_password(value, label) if label.is_password else _is_key(value, label, configured)


def _is_password(value: str, label: Label) -> bool:
    has_only_words = not re.search(r"\d", value)
    if has_only_words and (not value.isascii() or _CAPTION_NAME.search(label.name)):
        return False
    if has_only_words and _PASSWORD_WORD.search(value) and (" " in value or _spells_its_name(value, label)):
        return False
    is_working_directory = label.word.lower() == "pwd" and value.startswith("/")
    return not (is_working_directory or _PROPERTY_OR_PATH.fullmatch(value))


def _spells_its_name(value: str, label: Label) -> bool:
    """`OLD_PASSWORD = "oldPassword"` and `PASSWORD_KEY = "password"` name a field."""
    letters, name = (re.sub(r"[\W_]", "", text).lower() for text in (value, label.name))
    return name.endswith("key") or letters == name != "password"


def _is_key(value: str, label: Label, configured: bool) -> bool:
    if " " in value or not value.isascii() or _LOCATION.match(value) or _CONSTANT.fullmatch(value):
        return False
    if len(value) >= 8 and _RANDOM.search(value):
        return True
    return (
        bool(configured or _STRONG_LABEL.match(label.word)) and len(value) >= 6 and value.lower() != label.word.lower()
    )
