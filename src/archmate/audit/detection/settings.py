"""A label's value without quotes: in YAML, properties, INI, `.env`, a command or a connection string."""

import re
from collections.abc import Iterator

from archmate.audit.detection.bindings import DEFAULT, END_OF_NAME, SIGN, lines_in
from archmate.audit.detection.dialect import Dialect, dialect_at, indentation
from archmate.audit.detection.labels import FLAGS, JUDGED_CHARACTERS, WORD, Label
from archmate.audit.detection.secret import Span
from archmate.audit.detection.values import is_secret, looks_made_up

_SET_TO = re.compile(
    rf"""{END_OF_NAME} (?:\ \(\w{{1,12}}\)(?=:))? (?P<spaced>[ \t]{{0,40}}(?P<sign>{SIGN})[ \t]{{0,40}})
        (?:(?:!!\w+|!unsafe|&[\w-]+)\ +(?=\S))?""",
    FLAGS,
)
_WORD = re.compile(WORD, FLAGS)
_REST_OF_LINE = re.compile(r"(?:(?![ \t]\#)[^\r\n]){0,4096}+")
_QUOTED = re.compile(r"""(["'`])(?:[^\n]{0,4096}?\1|\s|$)""")
_BLOCK = re.compile(r"[|>][+\d-]{0,2}|\\|")
_HEREDOC = re.compile(r"""<<[-~]?["']?(\w+)["']?\r?\n([\s\S]{1,4096}?)^\s*\1\b""", re.MULTILINE)
_NEXT_LINE = re.compile(r"[^\n]*+\n(?P<indent>[ \t]*+(?:-\ )?)(?P<content>[^\r\n]*+)")
_STRUCTURE = re.compile(r"""["']?[\w.$/<-]+["']?(?::(?:\s|$)|\ ?=(?!=*$))|[{\[(<]""")
_OWN_DEFAULT = re.compile(r"-?([^+?}][^}]*)")
_QUERY_VALUE = re.compile(r"""([^&"'`]+)""")
_CONNECTION_VALUE = re.compile(r"""([^;"'`\r\n]{1,200}(?=[;"'])|[^;"'`\s]+)""")
_NEXT_PAIR = re.compile(r";[\w ]+=")
_AFTER_VALUE = re.compile(r"""\\n.* | &quot;.* | </.* | \\?["'`][.,;)}].* | ,\\?["'].* | [,}][\w$]*[:=(].*""", FLAGS)
_GOES_ON = re.compile(r"""\s(?:-|[\w.-]+[:=]|[\\|&]|\./)|[\u3000-\uffef]|\\n""")
_GRAMMAR = re.compile(r"(?<!\S)(?:and|but|the|an?|for|to|of|that|is|it|in|please)(?!\S)", FLAGS)
_EXPRESSION = re.compile(
    r"""[&*!(\[{]* (?:[a-z_$][\w$]*+(?:[?!]?\.|::|->))*+ (?:[a-z_$][\w$]*+)? (?:[(\[{].*|<\w.*>.*|<[a-z]++)? [?!]?""",
    FLAGS,
)
_CODE = re.compile(
    r"""(?:(?:await|new|not|yield|lambda)\ .* | [a-z_][\w.]*[(\[<](?:(?!\d{4}).*[)\]>]|(?!\d)[\w."']*,?)
      | .*\ (?:=|\||\?|\+|\|\||if|or)\ .*
      | \w+(?-i:Str|String|Type|Field) | (?:self|this|process|os|var|local|settings|config)\.[\w.]+ | .*[,;{(\[<] )""",
    FLAGS,
)
_CODE_WITH_DIGITS = re.compile(r"[(\[] | (?:password|token)\d$ | ^base64[a-z]+$ | \d\.[a-z]+$", FLAGS)
_KEYWORD = re.compile(
    r"""true|false|null|none|nil|undefined|str|string|int|bool(?:ean)?|number|any|unknown|bytes?|char|yes|no|on|off|inherit
      | required|optional|empty|blank|write|read|(?:en|dis)abled|md5|sha-?\d+|base64|utf-?8|oauth2?
      | ![a-z]+\ .*|(?-i:\*[a-z_-]+)""",
    FLAGS,
)
_TYPE = re.compile(r"(?:[A-Z][a-z]+\d{0,2})+[A-Z][a-z]+[,;]?")
_NEXT_ARGUMENT = re.compile(r"""["'],\s{0,80}+["'] ([^\s"'-][^\s"']{0,200}+) (?=["'])""", FLAGS)
_PROPERTY_VALUE = re.compile(r"[ \t]{1,40}+(\w[^\s;,()]{3,200}+)(?=\r?\n|$)")
_DIRECTIVE_VALUE = re.compile(r"[ \t]{1,40}+([a-z]\w{7,200}+)(?=;?\r?\n)")
_ENCODER_AND_VALUE = re.compile(r"\{\w{1,20}\}[^\s{},]+")
_FLOW_MAPPING = re.compile(r"\s*(?:- |[\w.-]+: )*\[?\{")


def bare_values(text: str, label: Label) -> Iterator[Span]:
    if (unsigned := _unsigned_value(text, label)) and is_secret(unsigned[1], label, text, unsigned.start(1)):
        yield unsigned.span(1)
    if not (found := _SET_TO.match(text, label.end)) or found["sign"].startswith(("==", "!=")):
        return
    if found["sign"] == ":=" and not label.name.isupper():  # Go, and not make
        return
    if not label.is_certain and label.name.isupper() and label.name.count("_") > 1 and found["spaced"] == "=":
        label = label._replace(is_certain=True)  # DB_PASSWORD_REPLICA=...
    start, word = found.end(), _WORD.match(text, found.end())
    if heredoc := _HEREDOC.match(text, start):
        yield from lines_in(text, *heredoc.span(2)) if label.is_certain else ()
    elif word and (syntax := _delimiting_syntax(word[0], found["spaced"], label)):
        end = word.end() + (JUDGED_CHARACTERS if syntax is _CONNECTION_VALUE else 0)  # its value may hold spaces
        if (value := syntax.match(text, start, end)) and is_secret(value[1], label, text, start):
            yield value.span(1)
    elif _QUOTED.match(text, start):
        return
    elif label.starts_line and not _is_inside_quotes(label, found[0]):
        yield from _line_setting(text, label, found)
    elif word:
        yield from _inline(text, label, found, word)


def _unsigned_value(text: str, label: Label) -> re.Match[str] | None:
    """The item after an option in a list of arguments, or a property's or a directive's value after a space."""
    if label.name.startswith("--") and not label.lead.rstrip(" \"'").endswith("("):
        return _NEXT_ARGUMENT.match(text, label.end)
    if label.lead.strip():
        return None
    if label.name.find(".") > 0:
        return _PROPERTY_VALUE.match(text, label.end)
    return _DIRECTIVE_VALUE.match(text, label.end) if "_" in label.name or label.name.isupper() else None


def _is_inside_quotes(label: Label, after_name: str) -> bool:
    return label.lead.strip().endswith(("'", '"')) and not after_name.startswith(("'", '"'))


def _delimiting_syntax(word: str, sign: str, label: Label) -> re.Pattern[str] | None:
    """The pattern that picks the value out, where it is part of something longer."""
    if label.lead.endswith("${"):  # ${DB_PASSWORD:default}
        return _OWN_DEFAULT
    if word.startswith("${"):  # password: ${DB:default}
        return DEFAULT
    if sign == "=" and label.lead.endswith(("&", "?", "&amp;")):
        return _QUERY_VALUE
    if sign == "=" and (label.lead.endswith(";") or _NEXT_PAIR.search(word)):
        return _CONNECTION_VALUE
    return None


def _line_setting(text: str, label: Label, found: re.Match[str]) -> Iterator[Span]:
    """A line that begins with its label. In settings the value runs to the line's end, or on the lines below."""
    start, dialect = found.end(), dialect_at(text, label, found["sign"])
    value = (
        "" if text.startswith("#", start) and found[0].endswith(" ") and text[start + 1] == " " else _rest(text, start)
    )
    if _BLOCK.fullmatch(value):
        yield from _lines_below(text, label, start, value) if dialect != "code" or value else ()
    elif _is_data(value, label, found["spaced"], dialect) and (
        _is_continued(value, label) or _is_one_value(value, dialect)
    ):
        if is_secret(value, label, text, start):
            yield start, start + len(value.removesuffix("\\"))
            if dialect != "code" and (value.endswith("\\") or found["sign"] == ":"):
                yield from _lines_below(text, label, start, "\\" if value.endswith("\\") else "")
    elif (word := _WORD.match(text, start)) and not (dialect == "code" and _TYPE.fullmatch(word[0])):
        yield from _inline(text, label, found, word)


def _rest(text: str, start: int) -> str:
    return found[0].rstrip() if (found := _REST_OF_LINE.match(text, start)) else ""


def _is_data(value: str, label: Label, sign: str, dialect: Dialect) -> bool:
    if dialect == "code" or _KEYWORD.fullmatch(value) or (value[0] in "{[" and not _ENCODER_AND_VALUE.fullmatch(value)):
        return False
    if dialect == "settings" or (sign == "=" and (label.name.isupper() or "." in label.name) and value[-1] != ","):
        return True
    is_variable = (
        "=" in sign and sign != "=" and (value == label.name or ("." in value and _EXPRESSION.fullmatch(value)))
    )
    return not (is_variable or _CODE.fullmatch(value[:200]) or (value.endswith(")") and "(" not in value))


def _is_continued(value: str, label: Label) -> bool:
    """In a properties file. In a shell script or a Dockerfile, a backslash leads on to the next setting."""
    return value.endswith("\\") and "." in label.name and not label.lead.strip()


def _is_one_value(value: str, dialect: Dialect) -> bool:
    """False where a command, more settings or a sentence go on after the value."""
    if dialect == "settings" and "\\n" not in value:
        return True
    is_sentence = len(_GRAMMAR.findall(value)) > (0 if looks_made_up(value.split()[0]) else 1)
    return not (is_sentence or (value[0].isascii() and _GOES_ON.search(value)))


def _lines_below(text: str, label: Label, position: int, opener: str) -> Iterator[Span]:
    """A block of text, a list, or a value that was wrapped. Without an `opener`, keys below are no part of it."""
    column = indentation(label.lead)
    while line := _NEXT_LINE.match(text, position):
        position, content = line.start("content"), line["content"].rstrip()
        if not content:
            continue
        if opener != "\\" and (len(line["indent"]) <= column or (not opener and _STRUCTURE.match(content))):
            return
        content = content if opener else _rest(text, position)
        quotes = int(len(content) > 2 and content[0] == content[-1] in "\"'")
        is_value = opener or not (_KEYWORD.fullmatch(content) or _CODE.fullmatch(content[:200]))
        if is_value and ((opener and label.is_certain) or is_secret(content.strip("\"'"), label, text, position)):
            yield position + quotes, position + len(content.removesuffix("\\")) - quotes
        elif not opener:
            return
        if opener == "\\" and not content.endswith("\\"):
            return


def _inline(text: str, label: Label, found: re.Match[str], word: re.Match[str]) -> Iterator[Span]:
    """One word, among other settings, in a command, in a sentence or in code."""
    value = _AFTER_VALUE.sub("", word[0]).rstrip(",;:\"'`.\\")
    value = value if "(" in value or "{" in value else value.rstrip(")}]")
    if not value or value[0] in "\"'`=" or value[-1] in "<{(" or _KEYWORD.fullmatch(value):
        return
    if _EXPRESSION.fullmatch(value) and not (re.search(r"\d", value) and not _CODE_WITH_DIGITS.search(value)):
        is_meant = _is_a_word_of_data(text, label, found, word, value)
    else:
        is_meant = len(value) > 3 or found["spaced"] == "="
    if is_meant and is_secret(value, label, text, word.start()) and (label.kind == "password" or len(value) > 5):
        yield word.start(), word.start() + len(value)


def _is_a_word_of_data(text: str, label: Label, found: re.Match[str], word: re.Match[str], value: str) -> bool:
    """Whether something that could be a variable is none."""
    if _CODE.fullmatch(value) or not value[0].isalpha() or "(" in value or "[" in value:
        return looks_made_up(value) and value[0].isalpha()
    rest, in_quotes = _rest(text, word.end())[:200], label.lead.count('"') % 2 or label.lead.count("'") % 2
    if found["spaced"] == "=":
        is_argument = word[0].endswith((",", ")", ";", "):")) or "(" in label.lead
        is_shell = label.name.isupper() or label.name.startswith("-")
        return bool(in_quotes or (not is_argument and (is_shell or dialect_at(text, label, "=") != "code")))
    if _FLOW_MAPPING.match(label.lead) and (word[0] + rest).endswith(("}", "}]")):
        return dialect_at(text, label, found["sign"]) != "code"
    ends_there = word[0] == value and (not rest or not rest[0].isascii()) and found["sign"] == ":"
    return ends_there and value != label.name and dialect_at(text, label, ":") != "code"
