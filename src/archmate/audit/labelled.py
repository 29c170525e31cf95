"""Secrets that only a label gives away: `password=...` in configuration, code, commands or prose."""

import re
from collections.abc import Iterator

from archmate.audit.shapes import Secret

_FLAGS = re.ASCII | re.IGNORECASE
_PASSWORD = (
    r"pass(?:word|wd|phrase|code)|pwd|(?<![a-z])(?:pass|pw|psw)|requirepass|masterauth|(?:store|key)pass|密码|口令"
)
_KEY = (
    r"secret|token|credentials?|密钥|秘钥|令牌|(?<![a-z])(?:auth|sig|sessionid)|jsessionid"
    r"|(?:api|access|app|private|account|client|master|license|signing|encrypt(?:ion)?|auth|aes|subscription)[ _.-]?key"
)
_LABEL = re.compile(
    rf"(?:(?P<password>{_PASSWORD})|{_KEY})(?:[_.-]?(?:key|base|id|data|value|str|string|prod|dev|test|\d{{1,2}})){{0,2}}"
    r"(?![a-z0-9_])",
    _FLAGS,
)
_QUOTED = r"""(?P<quote>\\?["'`])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n\\])){1,4096}+)(?P=quote)"""
_JUDGED_CHARACTERS = 200
_WORD = rf"(?P<word>[!-~]{{1,{_JUDGED_CHARACTERS}}}+)"
_REST_OF_WORD = re.compile(r"[\w+/=.%-]*+", re.ASCII)
# What may stand between a label and its value. `quoted`, `element` and `word` capture the value.
_SETTING = re.compile(
    rf"""\\?["'`]?\]?(?:\ ?:\ ?(?:str|string)\??(?=\ ?=)|\ string(?=\ =))?
        (?P<sign>[ \t]{{0,40}}(?::=|=>|={{1,3}}|:)[ \t]{{0,40}})
        (?:[|>]-?\n[ \t]{{1,40}})?(?:[bru]?{_QUOTED}|{_WORD})""",
    _FLAGS | re.VERBOSE,
)
_MARKUP_OR_CALL = re.compile(
    rf"""(?:["']?\s{{1,40}}value\s?[=:]\s?|(?P<call>\(|["'],\ ?)|\ (?=')){_QUOTED}
       | ["']?\s{{1,40}}value:\ {_WORD}
       | ["']?>\s{{0,40}}(?:<value>)?(?:<!\[CDATA\[)?(?P<element>[^<>\n]{{1,1024}}?)(?:\]\]>)?\s{{0,40}}</
       | :(?P<fallback>[^\s}}]{{1,200}})\}}""",
    _FLAGS | re.VERBOSE,
)
_PROSE = re.compile(
    r"""(?:(?:\ (?:for|of|to|on)(?:\ [\w.@'-]{1,40}){1,4}?)?
          (?P<verb>\ (?:is|was|to|as|be)(?:\ (?:now|still|just|set\ to))?:?)?\ {1,8}
        | (?P<chinese>\ ?(?:[\u4e00-\u9fff]{0,5}?[是为成叫]了?[:：]?|：)\ ?) | (?<=[\u4e00-\u9fff]))
        (?:["'`“‘「](?P<quoted>[^\s"'`”’」][^\n"'`”’」]{0,200})["'`”’」]|"""
    rf"{_WORD})",
    _FLAGS | re.VERBOSE,
)
_COMMAND = re.compile(
    r"""(?:mysql\w{0,6}|sshpass|redis-cli|docker\ login|mongo\w{0,7})\ [^\n]{0,120}?(?<=\ )-[pa]\ ?
        ['"]?([^\s'"$-][^\s'"]{2,200})
      | curl\ [^\n]{0,200}?(?<=\ )(?:-u|--user)\ ['"]?[\w.@-]{1,80}:([^\s'"$][^\s'"]{0,200})
      | (?i:identified\ (?:with\ \w{1,40}\ )?by)\ ['"]([^\n'"]{1,200})""",
    re.ASCII | re.VERBOSE,
)
_REFERENCE = re.compile(
    r"\$[{(].*|\$[A-Za-z_]+|[#%]?\{.*\}|\{\{.*|<.*>|%\(?\w*\)?[sdv%]|\[REDACTED_.*|[*x.?_-]+|@\w+@|:\w+"
)
_EXPRESSION = re.compile(
    r"[&*!(\[{]*(?:[A-Za-z_$][\w$]*+(?:[?!]?\.|::|->))*+(?:[A-Za-z_$][\w$]*+)?(?:[(\[{].*|<\w.*>.*)?[?!]?"
)
_NOT_VALUES = re.compile(
    r"null|none|nil|true|false|undefined|str|string|int|bool(?:ean)?|number|any|bytes?|char|new|await|this|self|yes|no"
    r"|required|optional|empty|blank|wrong|right|(?:in)?correct|(?:in)?valid|weak|strong|short|long|safe|secure|secret"
    r"|fine|ok|set|reset|sent|not|the|an?|it|in|too|also|here|there|what|same|null|unknown|known|hidden|shown|lost"
    r"|bad|good|missing|present|absent|different|plaintext|mandatory|write|read|md5|sha-?\d+|base64|utf-?8|oauth2?"
    r"|\w+(?:ed|ing|ly|ble|ive)",
    _FLAGS,
)


def find_by_label(text: str) -> Iterator[Secret]:
    taken = 0
    for label in _LABEL.finditer(text):
        if label.start() >= taken and (span := _setting(text, label) or _markup(text, label) or _prose(text, label)):
            start, taken = span
            if taken - start >= _JUDGED_CHARACTERS - 1 and (rest := _REST_OF_WORD.match(text, taken)):
                taken = rest.end()
            yield Secret(start, taken, "password" if label["password"] else "key")
    for found in _COMMAND.finditer(text):
        yield Secret(*found.span(found.lastindex or 0), "password")


def _before(text: str, label: re.Match[str]) -> str:
    return text[max(0, label.start() - 120) : label.start()].rpartition("\n")[2]


def _setting(text: str, label: re.Match[str]) -> tuple[int, int] | None:
    found = _SETTING.match(text, label.end())
    if not found:
        return None
    if found["quoted"]:
        return found.span("quoted") if _is_secret(found["quoted"], label) else None
    before, value, start = _before(text, label), found["word"], found.start("word")
    name = re.split(r"[^\w.-]", before)[-1]
    lead = before.removesuffix(name)
    if lead.endswith("${"):  # `${DB_PASSWORD:fallback}`
        start += value.startswith("-")
        value = value.removeprefix("-").partition("}")[0]
    elif value.startswith("${"):
        fallback = re.fullmatch(r"\$\{[\w.-]+:-?([^$}]+)\}", value)
        start, value = (start + fallback.start(1), fallback[1]) if fallback else (start, "")
    elif found["sign"] == "=" and (lead.endswith((";", "&", "?")) or re.search(r";[\w ]+=", value)):
        value = re.split(r"[&\"'`]" if lead.endswith(("&", "?")) else r"[;\"'`]", value)[0]
    else:
        value = re.sub(r"\\n.*|[\"'`][.,;)].*", "", value).rstrip(",;:\"'`.")
        value = value if re.search(r"[({]", value) else value.rstrip(")}")
        return (start, start + len(value)) if _is_bare_secret(text, found, value, label, lead, name) else None
    return (start, start + len(value)) if _is_secret(value, label) else None


def _is_bare_secret(text: str, found: re.Match[str], value: str, label: re.Match[str], lead: str, name: str) -> bool:
    """Whether a value without quotes is data, as in YAML or a properties file, and not an expression in code."""
    if not value or _REFERENCE.fullmatch(value) or value[0] in "\"'`=" or "==" in found["sign"]:
        return False
    is_variable = found["sign"] == "=" and (name + label[0]).isupper()
    is_property = found["sign"] == "=" and "." in name and not name.startswith(("this.", "self."))
    ends_plainly = not found["word"].endswith((",", ";", ")", "}", ":"))
    if (is_variable or is_property or name.startswith("--")) and ends_plainly and not re.match(r"[\w.]+[(\[]", value):
        return value.lower() not in ("true", "false", "null", "none") and _is_secret(value, label, configured=True)
    if not _EXPRESSION.fullmatch(value) or _has_digits_of_a_secret(value):
        return _is_secret(value, label) and len(value) > 3
    rest_of_line = text[found.end() : found.end() + 4].partition("\n")[0].lstrip()
    stands_alone = ends_plainly and rest_of_line[:1] in ("", "#") and not name.startswith(("this.", "self."))
    is_declaration = lead.split()[-1:] in (["val"], ["var"], ["let"], ["const"]) or found["sign"].strip() == ":="
    names_something = re.search(
        rf"[._(\[{{<&*]|^{label[0]}$|(?-i:[a-z](?=[A-Z])).(?:assword|wd|oken|ecret|ey|tr)|^pw|^pass$", value, _FLAGS
    )
    return (
        stands_alone
        and not (is_declaration or names_something or _NOT_VALUES.fullmatch(value))
        and _is_secret(value, label, configured=not lead.strip(" -") and ":" in found["sign"] and value.islower())
    )


def _has_digits_of_a_secret(value: str) -> bool:
    """`hunter2` and `Summer.2024` are passwords; `password2`, `args[1]` and `sha256.New()` are code."""
    return re.search(r"\d", value) is not None and not re.search(r"[(\[]|(?i:password|token)\d$|\d\.[A-Za-z]+$", value)


def _markup(text: str, label: re.Match[str]) -> tuple[int, int] | None:
    found = _MARKUP_OR_CALL.match(text, label.end())
    if not found:
        return None
    group = next(name for name in ("quoted", "word", "element", "fallback") if found[name])
    is_call_or_text = found["call"] or " " in found[group] or not found[group].isascii()
    if label[0] == "auth":  # too common a word outside settings
        return None
    if is_call_or_text and not (_looks_made_up(found[group]) or _before(text, label).endswith((".set", ".with"))):
        return None
    return found.span(group) if _is_secret(found[group], label) else None


def _prose(text: str, label: re.Match[str]) -> tuple[int, int] | None:
    found = _PROSE.match(text, label.end())
    if not found or (label[0] in ("pass", "auth") and found["verb"] != " is" and found["quoted"]):
        return None
    stated = bool(found["verb"] or found["chinese"])
    if found["quoted"]:
        is_secret = (stated or _looks_made_up(found["quoted"])) and _is_secret(found["quoted"], label)
        return found.span("quoted") if is_secret else None
    value, before = found["word"].rstrip(".,;:?)\"'`"), _before(text, label)
    ends_clause = value != found["word"] or not text[found.end() : found.end() + 1].startswith(" ")
    is_owned = found["chinese"] or re.search(
        r"(?i)\b(?:my|our|his|her|admin|root|db|database|wi-?fi) (?:\w+ )?$", before
    )
    is_plain_word = value.isalpha() and len(value) > 3 and (
        (stated and (is_owned or (ends_clause and found["verb"] == " is")))
        or (before.endswith("--") and " -" in before[:-3] + text[found.end() : found.end() + 2])
        or label[0] in ("requirepass", "masterauth")
    )  # fmt: skip
    if (
        (is_plain_word or _looks_made_up(value))
        and not _NOT_VALUES.fullmatch(value.rstrip("!"))
        and _is_secret(value, label)
    ):
        return found.start("word"), found.start("word") + len(value)
    return None


def _looks_made_up(value: str) -> bool:
    """Unlike a word, a version or a piece of code."""
    return (
        len(value) > 5
        and value.isascii()
        and re.search(r"[\d@#$%^&*!]", value) is not None
        and not re.search(r"[ (\[{<]|^[-@*&/]|^v?[\d.]+\.\w+$|^\d+-[a-z]+$|://", value)
    )


def _is_secret(value: str, label: re.Match[str], *, configured: bool = False) -> bool:
    """Whether a literal that stands after the label is worth hiding."""
    if not value.strip() or _REFERENCE.fullmatch(value) or re.fullmatch(r"\W+| .* ", value):
        return False
    if label["password"]:
        is_message = re.search(rf"{_PASSWORD}", value, _FLAGS) and (" " in value or not value.isascii())
        is_name = re.fullmatch(r"[A-Za-z_./-]*[_./-](?i:password|pwd)|[a-z]+(?:[A-Z][a-z]+)*Password", value)
        return not (is_message or is_name)
    if " " in value or "://" in value or value.startswith(("/", "./", "classpath:")) or not value.isascii():
        return False
    is_random = len(value) >= 8 and re.search(r"\d|(?:[A-Z].*){5}[a-z]", value[:200]) is not None
    is_strong_label = re.match(r"secret|api|access|private|sign|encrypt", label[0], _FLAGS) is not None
    return is_random or ((configured or is_strong_label) and len(value) >= 6 and value.lower() != label[0].lower())
