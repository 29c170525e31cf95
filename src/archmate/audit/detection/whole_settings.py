"""In settings, all that a secret's key is set to is the secret. Only a reference or a switch is left."""

import re
from collections.abc import Iterator

from archmate.audit.detection.bindings import lines_in
from archmate.audit.detection.dialect import dialect_at, indentation
from archmate.audit.detection.formats import Part
from archmate.audit.detection.labels import FLAGS, Label, mentions_a_label
from archmate.audit.detection.secret import Span
from archmate.audit.detection.values import ADDRESSES_THE_READER, ONE_OF_SEVERAL, is_secret, is_translation

_SIGN = re.compile(r"""["']?[ \t]{0,40}+(?P<sign>[:=])[ \t]{0,40}+(?:(?:!!\w+|!unsafe|&[\w-]+)\ +(?=\S))?""")
_SPACE = re.compile(r"(?P<sign>[ \t])[ \t]{0,40}+")
_BELOW = re.compile(r"""\s{0,200}\n(?P<indent>[ \t]*+(?:-\ )?)(?=\S)(?![^\n]{0,200}?:(?:\s|$)|[{\[])""")
_QUOTED = re.compile(
    r"""(?: ("{3}|'{3})([\s\S]{0,4096}?)\1 | "((?:[^"\\\n]|\\.){0,4096}+)" | '((?:[^'\n]|''){0,4096}+)' )
        (?![^\s,;}\]])""",
    re.VERBOSE,
)
_LINE = re.compile(r"[^\r\n]{0,4096}+")
_UNTIL_COMMENT = re.compile(r"(?!\#\ )(?:(?![ \t]\#)[^\r\n]){0,4096}+")
_IN_BRACKETS = re.compile(r"[^,}\r\n]{0,200}+")
_SCHEME = re.compile(r"(?:bearer|basic|token)\ ++", FLAGS)
_NO_LITERAL = re.compile(
    r"""true|false|null|~ | \[REDACTED.* | [|>][+\d-]{0,2} | \\ | [\[{]\s*[\]}]? | \{.*[:=].* | \[\s*["'{].*
      | [$\#%]\{.*\} | \$\(.*\) | \{\{.*\}\} | <%.*%> | (?-i:\$[A-Z][A-Z_\d]*) | %\(\w+\)s | @[\w.]+[._][\w.]+@""",
    FLAGS,
)
_YAML_REFERENCE = re.compile(r"[*&][\w-]+|![A-Za-z]+(?: .*)?")
_HOLDS_A_SECRET = re.compile("auth(?:orization)?", FLAGS)
_SETTING = re.compile(r"[ \t]*+(?:(?:- )?[\w.-]++(?::(?: .*)?|=.*)(?<![,;{(\[])|- .*|\[[\w. -]++\]|)\s*", re.ASCII)
_MAY_BE_CODE = re.compile(r".*[ ,;].*|[\w$]+(?:\.[\w$]+)+(?:\(.*)?|[A-Z]\w*(?:[\[<].*)?|[a-z]+(?:[\[<].*|\(\))?")
_REACH = 300


def whole_setting(text: str, label: Label, part: Part) -> Iterator[Span]:
    is_secret_key = label.is_certain or _HOLDS_A_SECRET.fullmatch(label.word) or ONE_OF_SEVERAL.fullmatch(label.word)
    is_in_brackets = label.lead.rstrip(" \"'").endswith(("{", ",")) and (part.format[:4] == "json" or "{" in label.lead)
    if label.is_plural or not is_secret_key or not (label.starts_line or (is_in_brackets and part.format)):
        return
    has_no_sign = part.format == "properties" and ("." in label.name or (part.is_certain and not label.lead))
    if not (found := _SIGN.match(text, label.end) or (_SPACE.match(text, label.end) if has_no_sign else None)):
        return
    start, sign = found.end(), found["sign"]
    if sign == ":" and (below := _BELOW.match(text, start)) and len(below["indent"]) > indentation(label.lead):
        start = below.end()
    bare = _LINE if part.format == "properties" else _UNTIL_COMMENT
    quoted = _QUOTED.match(text, start)
    whole = quoted or (_IN_BRACKETS if is_in_brackets or part.format[:4] == "json" else bare).match(text, start)
    if not whole:
        return
    start, end = whole.span(whole.lastindex or 0)
    if not quoted and (quote := label.lead[-1:]) in ("'", '"') and not found[0].startswith(quote):  # - "PASSWORD=a"
        end = max(text.rfind(quote, start, end), start)
    start = scheme.end() if (scheme := _SCHEME.match(text, start, end)) else start
    value = text[start:end].rstrip()
    if not value or _NO_LITERAL.fullmatch(value) or (sign == ":" and not quoted and _YAML_REFERENCE.fullmatch(value)):
        return
    if not label.is_certain and value.isdigit() and len(value) < 4:  # `password_strength: 3`
        return
    if not part.format and (part.is_certain or _may_be_other_text(value, text, label)):
        return
    if part.is_certain or sign.isspace() or (quoted and part.format) or dialect_at(text, label, sign) != "code":
        yield from lines_in(text, start, start + len(value))


def _may_be_other_text(value: str, text: str, label: Label) -> bool:
    """With no path or fence to go by, it takes a paragraph of nothing but settings, and a value unlike code."""
    if _MAY_BE_CODE.fullmatch(value[:_REACH]) or ADDRESSES_THE_READER.search(value) or not label.name.isascii():
        return True
    if value.isascii() and (mentions_a_label(value) or (label.is_certain and not is_secret(value, label))):
        return True
    above = text[max(0, label.start - _REACH) : label.start]
    lines = (above.rpartition("\n\n")[2] + text[label.start : label.start + _REACH].partition("\n\n")[0]).split("\n")
    whole = lines[len(above) == _REACH : -1] or lines[:1]
    return not all(map(_SETTING.fullmatch, whole)) or is_translation(value, text, label.start)
