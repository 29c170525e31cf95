"""A value that is assigned to its label: properties, YAML, JSON, TOML, .env, connection strings and code."""

import re

from archmate.audit.detection.labels import FLAGS, QUOTED, WORD, Label
from archmate.audit.detection.secret import Span
from archmate.audit.detection.values import is_secret

_ASSIGNMENT = re.compile(
    rf"""\\?["'`]?\]?                                             # the end of a quoted name
        (?:\ ?:\ ?(?:str|string)\??(?=\ ?=) | \ string(?=\ =))?   # a type
        (?:\ \(\w{{1,12}}\)(?=:))?                                # a remark
        (?P<sign>[ \t]{{0,40}}(?::=|=>|\?\??=|\|\|=|={{1,3}}|:)[ \t]{{0,40}})
        (?:[|>]-?\r?\n[ \t]{{1,40}})?                             # a YAML block
        (?:(?:[bru]|\[\]byte\()?{QUOTED} | {WORD})""",
    FLAGS,
)
_DEFAULT = re.compile(r"\$\{[\w.-]+:-?([^$}]+)\}")
_OWN_DEFAULT = re.compile(r"-?([^+?}][^}]*)")
_QUERY_VALUE = re.compile(r"""([^&"'`]+)""")
_CONNECTION_VALUE = re.compile(r"""([^;"'`]+)""")
_NEXT_PAIR = re.compile(r";[\w ]+=")
_AFTER_VALUE = re.compile(r"""\\n.* | &quot;.* | </.* | \\?["'`][.,;)}].* | ,\\?["'].* | [,}][\w$]*[:=].*""", FLAGS)
_EXPRESSION = re.compile(
    r"""[&*!(\[{]* (?:[a-z_$][\w$]*+(?:[?!]?\.|::|->))*+ (?:[a-z_$][\w$]*+)? (?:[(\[{].*|<\w.*>.*)? [?!]?""", FLAGS
)
_CALL = re.compile(r"[A-Za-z_][\w.]*[(\[](?:.*[)\]]|(?!\d)[\w.\"']*,?$)")
_CODE_WITH_DIGITS = re.compile(r"[(\[] | (?:password|token)\d$ | \d\.[a-z]+$", FLAGS)
_NAME_IN_CODE = re.compile(
    r"""[.(\[{<&*] | ^_ | ^(?:pw|pass|value|text|input|data|result)$ | (?-i:^[A-Z]+(?:_[A-Z]+)+$)
      | (?:_|(?-i:[a-z](?=[A-Z])))(?:password|passwd|pwd|token|secret|key|str|hash|credential)""",
    FLAGS,
)
_CONSTANTS = {"true", "false", "null", "none", "nil", "undefined"}
_KEYWORD = re.compile(
    r"""str|string|int|bool(?:ean)?|number|any|unknown|bytes?|char|new|await|this|self|yes|no
      | required|optional|empty|blank|write|read|(?:en|dis)abled|md5|sha-?\d+|base64|utf-?8|oauth2?""",
    FLAGS,
)
_PASSPHRASE = re.compile(r"(?:[a-z]{3,20}\ ){1,11}[a-z]{3,20}\d{0,4}(?=\r?$|\ +\#)", re.MULTILINE)
_EXPLAINS = re.compile(r"\b(?:the|for|and|not|used?|must|with|new|await|optional|required|string|str|plain|user)\b")
_DECLARES = ("val ", "var ", "let ", "const ", "-> ")


def value_in_setting(text: str, label: Label) -> Span | None:
    found = _ASSIGNMENT.match(text, label.end)
    if not found:
        return None
    if found["quoted"]:
        if default := _DEFAULT.fullmatch(text, *found.span("quoted")):
            return default.span(1)
        return found.span("quoted") if is_secret(found["quoted"], label) else None
    if syntax := _delimiting_syntax(found, label):
        value = syntax.match(text, *found.span("word"))
        return value.span(1) if value and is_secret(value[1], label) else None
    bare = _passphrase(found, label) or _bare_secret(found, label)
    return (found.start("word"), found.start("word") + len(bare)) if bare else None


def _delimiting_syntax(found: re.Match[str], label: Label) -> re.Pattern[str] | None:
    """The pattern that picks the value out, where it is part of something longer."""
    if label.lead.endswith("${"):  # ${DB_PASSWORD:default}
        return _OWN_DEFAULT
    if found["word"].startswith("${"):  # password: ${DB:default}
        return _DEFAULT
    if found["sign"] == "=" and label.lead.endswith(("&", "?", "&amp;")):
        return _QUERY_VALUE
    if found["sign"] == "=" and (label.lead.endswith(";") or _NEXT_PAIR.search(found["word"])):
        return _CONNECTION_VALUE
    return None


def _passphrase(found: re.Match[str], label: Label) -> str | None:
    """Several words without quotes that fill the line, unless they explain a parameter."""
    words = _PASSPHRASE.match(found.string, found.start("word"))
    is_data = words and label.is_password and label.starts_line and not _EXPLAINS.search(words[0])
    return words[0] if words and is_data and is_secret(words[0], label) else None


def _bare_secret(found: re.Match[str], label: Label) -> str | None:
    """A value without quotes, if it is data, as in YAML or a properties file, and not an expression in code."""
    value = _AFTER_VALUE.sub("", found["word"]).rstrip(",;:\"'`.")
    value = value if "(" in value or "{" in value else value.rstrip(")}")
    if not value or value[0] in "\"'`=" or "==" in found["sign"] or value.lower() in _CONSTANTS:
        return None
    if _is_configuration(found, label) and not _CALL.match(value):
        accepted = is_secret(value, label, configured=True)
    elif not _EXPRESSION.fullmatch(value) or (re.search(r"\d", value) and not _CODE_WITH_DIGITS.search(value)):
        accepted = len(value) > 3 and is_secret(value, label)
    else:
        is_yaml = ":" in found["sign"] and label.starts_line and value.islower()
        accepted = _is_plain_data(found, label, value) and is_secret(value, label, configured=is_yaml)
    return value if accepted else None


def _is_configuration(found: re.Match[str], label: Label) -> bool:
    """`DB_PASSWORD=x`, `db.password=x` or `--password=x`."""
    is_setting = found["sign"] == "=" and (label.name.isupper() or "." in label.name)
    return (is_setting or label.name.startswith("--")) and not _is_in_code(found, label)


def _is_plain_data(found: re.Match[str], label: Label, value: str) -> bool:
    """A word that ends its line and names no variable or type, as in `password: sunshine`."""
    rest_of_line = found.string[found.end() : found.end() + 40].partition("\n")[0].lstrip()
    is_environment = label.name.isupper() and ":" in found["sign"] and value.islower() and "." not in value
    is_variable = not is_environment and (value.lower() == label.word.lower() or _NAME_IN_CODE.search(value))
    is_name = is_variable or _KEYWORD.fullmatch(value)
    return rest_of_line[:1] in ("", "#") and not is_name and not _is_in_code(found, label)


def _is_in_code(found: re.Match[str], label: Label) -> bool:
    return (
        found["word"].endswith((",", ";", ")", "}", ":"))
        or label.name.startswith(("this.", "self."))
        or label.lead.endswith(_DECLARES)
        or ":=" in found["sign"]
    )
