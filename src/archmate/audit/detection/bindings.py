"""The quoted text that a label governs: that of the expression which it is assigned, returns, is given or names."""

import re
from collections.abc import Iterable, Iterator

from archmate.audit.detection.expressions import COMMENT, STRING, Literal, Role, literal_of, literals_in
from archmate.audit.detection.labels import FLAGS, Label, mentions_a_label
from archmate.audit.detection.secret import Span
from archmate.audit.detection.values import is_key_name, is_secret, looks_made_up

END_OF_NAME = r"""["'`]?\]?(?:\[\d*\])?"""
SIGN = r"(?::=|=>|\?\??=|\|\|=|[!=]={1,2}|=|:(?!:))"
DEFAULT = re.compile(r"\$\{[\w.-]+:[-=]?([^$}]+)\}")
_UNMARKED_COMMENT = r"""(?<=\n)[ \t]++\w++(?:,?\ [\w'-]++){1,30}+\.?(?=\r?\n\s{0,80}+["'])"""  # a view drops the mark
_GAP = rf"(?:{_UNMARKED_COMMENT}|\s|{COMMENT}){{0,400}}+"
_TYPE = r"""(?: \??(?::\ ?|\ :\ )[\w.&'\[\]<>|?\ ]{1,40}?(?=\ ?=\s|=["']) | :\ \w{1,20}[\[<][^\n]{1,120}?[\]>](?=\ =\s)
          | \ (?:\[\]byte|string|text|n?(?:var)?char2?\(\w{1,8}\))(?=\ =\s) | \ \(\w{1,12}\)(?=:) | \ \{[\w;\ ]{1,40}\}
          | \ for\ \S{1,80}+(?=\ =) )?"""
_WITHOUT_PARAMETERS = rf"(?:(?:(?:async\ )?\(\)\ ?[=-]>|func\(\)\ \w++|lambda:|<string>){_GAP})?"
_ASSIGNED = re.compile(
    rf"""(?: {END_OF_NAME}{_TYPE} \s{{0,80}}+ (?P<sign>{SIGN}) (?:\ (?:!!\w+|!unsafe|&[\w-]+)(?=\ ))?
           | ["']\){_GAP}\.(?:with|set)?value(?=\()
           | ["']?[)\]]?{_GAP} (?:\|\||\?[?:]|or(?=\s++["'])) | ["']\ to\b ) {_GAP} {_WITHOUT_PARAMETERS}""",
    FLAGS,
)
_GETTER = re.compile(
    rf"""(?P<called>\((?:self|cls)?\))? (?:(?:\ ?:|\ ->)?\ (?!by\ |get\()[\w.<>\[\]?]{{1,40}}+)?
        (?: \ by\ (?=[\w.]{{1,40}}+\ ?[{{(])
          | (?(called)|{_GAP}get\(\)) {_GAP}
            (?: =>?(?!=) | [{{:]{_GAP}(?:"{{3}}[^"]{{0,400}}+"{{3}}{_GAP})?return\b ) ) {_GAP}""",
    FLAGS,
)
_IS_A_CONDITION = re.compile(r"\b(?:if|elif|while|in|case)\ ")
_TARGETS_BEFORE = re.compile(r"\s*+(?:(?:var|let|const|val)\ )?[(\[]?(?P<names>(?:[\w.]++,\ ?)*+)", FLAGS)
_TARGETS_AFTER = re.compile(
    rf"(?P<names>(?:,\ ?[\w.]{{1,80}}+){{0,8}}+) [)\]]? (?:\ string)? \ :?=\s{_GAP} [(\[]?", FLAGS
)
_CALLED = re.compile(r"""(?: (?P<method>["'\])]{0,4}\.(?:set|type|fill|send_?keys)) | ) (?=\()""", FLAGS)
_SETS = re.compile(r"(?:^|\.)(?:set|with|hash|encode|check|verify)[^.]*$", FLAGS)
_NEXT_ARGUMENT = re.compile(rf"""["']?{_GAP},{_GAP}{_WITHOUT_PARAMETERS}""", FLAGS)
_LAST_ARGUMENT = re.compile(rf"{STRING}[\w.()]{{0,40}}?[ \t]*+(?:[)\]]|\r?\n(?!\s*+[,\]}}])|\s*+,?\s*+\))", FLAGS)
_NAMES_A_SETTING = re.compile(r"[A-Z0-9]+(?:_[A-Z0-9]+)+|[\w-]+(?:\.[\w-]+)+|X(?:-\w+)+|\w+_(?:key|secret|token)")
_TAKES_A_PAIR = re.compile(
    r"""(?: (?:set|put|env|environ\.get|property|default|header|define|of|entry|pair|flags?\.|flags\(\)\.)
            \w{0,20}\(\s*+ (?:&[\w.]++,\s*+)?
          | \bmap\.of\( (?:\s*+"[^"\n]*+",[^,\n]++,)++ \s*+ ) (?:["'][\w.-]{0,80}|(?:\w++\.)*+(?-i:[A-Z_]*))\Z""",
    FLAGS,
)
_BESIDE = re.compile(
    rf"""(?: (?P<compared>(?:\(\))?\.(?:content)?equals\w{{0,12}}+\(|{END_OF_NAME}(?:\(\))?\ ?[!=]==?)
           | (?P<tag>\ {{1,40}}+string\ {{1,40}}+`[^`\n]{{0,200}}?default:) | (?=\s) ) {_GAP} {STRING}""",
    FLAGS,
)
_COMPARED_BEFORE = re.compile(r"""(["'])(?P<value>[^"']++)\1(?:\.equals\w*+\(|\ ?[!=]==?\ ?)$""")
_SQL_ACCOUNT = re.compile(r"\b(?:create|alter)\ (?:user|role|login)\ [^;]*\Z", FLAGS)
_ELEMENT = re.compile(
    r"""(?:\s[\w:]{1,40}="[^"\n]{0,200}"){0,4}\s{0,80}+>\s{0,200}+
        (?:<!\[CDATA\[(?P<data>[^\n]{1,1024}?)\]\]> | (?P<text>[^<>]{1,1024}+)) \s{0,200}+</""",
    FLAGS,
)
_FORMAT = re.compile(
    r"utf-?\d+|(?:us-)?ascii|latin-?1|iso-[\d-]+|hex|base64\w*|(?:hmac|pbkdf2)\w*|(?:sha|hs|rs|md)-?\d+|aes\b.*|rsa|des"
    r"|string|true|false|undefined|required|b[fc]|bcrypt",
    FLAGS,
)
_QUOTED_AGAIN = re.compile(r"""(\\?["'])([^"'\n]+)\1""")
_WORDS = re.compile(r"[^\W\d]{2,}(?:[ -][^\W\d]+)*")
_LINE = re.compile(r"\S(?:[^\n]*\S)?")


def quoted_values(text: str, label: Label) -> Iterator[Span]:
    if element := _ELEMENT.match(text, label.end):
        start, end = element.span("data" if element["data"] else "text")
        if is_secret(text[start:end].strip(), label, text, start):
            yield from lines_in(text, start, end)
    else:
        yield from _secrets_among(_governed(text, label), text, label)


def lines_in(text: str, start: int, end: int) -> Iterator[Span]:
    """Line by line, so that margins and line breaks stay as they are."""
    return (line.span() for line in _LINE.finditer(text, start, end))


def _governed(text: str, label: Label) -> Iterable[Literal]:
    if label.is_plural and label.lead.endswith("/"):  # a path, such as node_modules/js-tokens
        return ()
    is_condition = _IS_A_CONDITION.search(label.lead)
    compared = Role.DETAIL if label.is_ambiguous else Role.VALUE
    before, after = _TARGETS_BEFORE.fullmatch(label.lead), _TARGETS_AFTER.match(text, label.end)
    if before and after and (before["names"] or after["names"]):  # user, password = "a", "b"
        return literals_in(text, after.end(), label, skip=before["names"].count(","))
    if (getter := _GETTER.match(text, label.end)) and not is_condition:
        return literals_in(text, getter.end(), label)
    if (assigned := _ASSIGNED.match(text, label.end)) and not (assigned["sign"] or "").startswith(("==", "!=")):
        ends_a_clause = assigned["sign"] == ":" and (
            (is_condition and "\n" in assigned[0]) or label.lead.endswith("? ")
        )
        return () if ends_a_clause else literals_in(text, assigned.end(), label)
    if other := _COMPARED_BEFORE.search(label.lead):
        shift = label.start - len(label.before)
        return [Literal(shift + other.start("value"), shift + other.end("value"), compared, "equals")]
    if called := _CALLED.match(text, label.end):
        if (called["method"] and not label.is_token) or label.before.endswith(".") or _SETS.search(label.name):
            return literals_in(text, called.end(), label, is_call=True)
        is_builder = label.name.startswith(".") and not label.name.startswith((".get", ".find"))
        return literals_in(text, called.end() + 1, label, Role.VALUE if is_builder else Role.DETAIL)
    above = text[max(0, label.start - 200) : label.start]
    if argument := _NEXT_ARGUMENT.match(text, label.end):
        is_set = _TAKES_A_PAIR.search(above)
        is_quoted = argument[0][0] in "\"'"
        last = _NAMES_A_SETTING.fullmatch(label.name) and _LAST_ARGUMENT.match(text, argument.end())
        ends_a_pair = last and not (label.name.islower() and "_" in label.name and "_" in last[0])  # or two fields
        role = (Role.ARGUMENT if ends_a_pair else Role.DETAIL) if is_quoted else Role.NONE
        return literals_in(text, argument.end(), label, Role.VALUE if is_set else role)
    if not (beside := _BESIDE.match(text, label.end)):
        return ()
    if beside["compared"]:
        return [literal_of(beside, compared, "equals")]
    is_directive = not label.lead.strip() and "\n" not in beside[0]  # Gradle's `storePassword 'x'`
    is_given = beside["tag"] or is_directive or label.name.startswith("-") or _SQL_ACCOUNT.search(above)
    return [literal_of(beside)] if is_given else ()


def _secrets_among(literals: Iterable[Literal], text: str, label: Label) -> Iterator[Span]:
    is_hidden = False
    for literal in literals:
        if quoted := _QUOTED_AGAIN.fullmatch(text, literal.start, literal.end):  # code that writes code
            literal = literal._replace(start=quoted.start(2), end=quoted.end(2))
        start, end = literal.start, literal.end
        if default := DEFAULT.fullmatch(text, start, end):
            yield default.span(1)
        elif text.startswith(("{{", "${"), start) and text.endswith(
            "}", start, end
        ):  # a template, with its own literals
            inner = literals_in(text[start:end], 0, label)
            moved = [found._replace(start=found.start + start, end=found.end + start) for found in inner]
            yield from _secrets_among(moved, text, label)
        elif is_hidden := (is_hidden and literal.continues) or _is_secret(literal, text, label):
            yield from lines_in(text, start, end) if "\n" in text[start:end] else [(start, end)]


def _is_secret(literal: Literal, text: str, label: Label) -> bool:
    """The less surely a literal is the value, the more it has to look like one."""
    value = text[literal.start : literal.end].strip()
    is_argument = literal.callee or literal.role == Role.ARGUMENT
    if literal.role == Role.NONE or (is_argument and _is_name_or_format(value, literal.callee)):
        return False
    is_plain = len(value) > 3 and _WORDS.fullmatch(value) and not (value.isupper() or mentions_a_label(value))
    is_meant = literal.role == Role.VALUE or (literal.role == Role.ARGUMENT and bool(is_plain))
    if label.is_token and literal.callee:
        is_meant = is_meant and not _makes_a_token_of(value, literal.callee, label)
    is_constant = not literal.callee and " =" in text[label.end : min(literal.start, label.end + 130)]
    return (is_meant or looks_made_up(value)) and is_secret(value, label, text, literal.start, is_constant)


def _makes_a_token_of(value: str, callee: str, label: Label) -> bool:
    """A parser's tokens have kinds, and a service issues one for a user or a purpose. Neither is the token itself."""
    if not re.search("[a-z][A-Z]|[_-]", value):
        return "." in callee or mentions_a_label(callee)
    return "." in callee and label.name == label.word


def _is_name_or_format(value: str, callee: str) -> bool:
    reads_an_option = callee.endswith(".String") and value.islower() and mentions_a_label(value)
    return bool(reads_an_option or is_key_name(value) or _FORMAT.fullmatch(value))
