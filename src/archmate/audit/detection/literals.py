"""The quoted text that is bound to a label: as its value or result, an argument, a default or an element's content."""

import re
from collections.abc import Iterator

from archmate.audit.detection.labels import FLAGS, Label
from archmate.audit.detection.operands import LOOKS_UP, operands
from archmate.audit.detection.secret import Span
from archmate.audit.detection.values import is_secret, looks_made_up

END_OF_NAME = r"""["'`]?\]?"""
SIGN = r"(?::=|=>|\?\??=|\|\|=|[!=]={1,2}|=|:(?!:))"
_GAP = r"(?:\s|\\(?=\r?\n)|(?<=\s)(?://|\#)[^\n]{0,200}+|/\*[^*\n]{0,200}+\*/){0,400}+"
_STRING = re.compile(
    r'''[bruf@]{0,2} (?: (?P<fence>"""|\'\'\'|`) (?P<lines>(?:(?!(?P=fence))[\s\S]){1,4096}+) (?P=fence)
          | (?P<quote>["']) (?P<line>(?:(?!(?P=quote))(?:\\.|[^\n\\])|(?P=quote){2}){1,4096}+) (?P=quote) )''',
    FLAGS,
)
_TYPE = r"""(?: \??\ ?:\ ?[\w.&'\[\]<>|?\ ]{1,40}?(?=\ ?=\s|=["']) | \ (?:\[\]byte|string)(?=\ =) | \[\d*\]
          | :\ \w{1,20}[\[<][^\n]{1,120}?[\]>](?=\ =\s)
          | \ \(\w{1,12}\)(?=:) | \ \{[\w;\ ]{1,40}\} )?"""
_ASSIGNED = re.compile(
    rf"{END_OF_NAME}{_TYPE} \s{{0,80}}+ (?P<sign>{SIGN}) (?:\ (?:!!\w+|&[\w-]+)(?=\ ))? {_GAP}", FLAGS
)
_BRACKETS = re.compile(
    rf"(?:(?:\[\]string\{{|\(|\[(?!\])|\{{(?=\s*+\"[^\"\n]{{0,200}}\"\s*+[,}}])){_GAP}){{0,3}}", FLAGS
)
_GETTER = re.compile(
    rf"""(?P<called>\((?:self|cls)?\))? (?:(?:\ ?:|\ ->)?\ (?!by\ |get\()[\w.<>\[\]?]{{1,40}}+)?
        (?: \ by\ [\w.]{{1,40}}+ (?:\([^()\n]{{0,80}}\))? {_GAP} (?P<block>[{{(])
          | (?(called)|{_GAP}get\(\)) {_GAP}
            (?: =>?(?!=) | [{{:]{_GAP}(?:"{{3}}[^"]{{0,400}}+"{{3}}{_GAP})?return\b ) ) {_GAP}""",
    FLAGS,
)
_LAST_LINE = re.compile(r"""[^{}]{0,400}?\n\s{0,80}+(?="[^"\n]{1,200}+"\s{0,80}+\})""")
_IS_A_CONDITION = re.compile(r"\b(?:if|elif|while|in|case)\ ")
_PASSES_ON = re.compile(
    rf"""(?:(?: (?:async\ )?\(\)\ ?[=-]>(?:{_GAP}\{{{_GAP}return\b)?
              | [a-z]\w{{0,40}}+\ ?\{{(?={_GAP}"[^"\n]{{1,200}}+"{_GAP}\}})
              | <string> | \(string\)
              | func\(\)\ string\ \{{{_GAP}return\b | \{{(?="[^"\n]{{1,200}}+"\}}) ) {_GAP})?""",
    FLAGS,
)
"""A function with no parameters, a block or a cast, whose value is the expression that follows."""
_CHOICE = re.compile(
    r"""(?:when|switch|match)\b[^{\n]{0,120}+\{[^}]{0,1000}+ | if\ ?\([^\n;]{0,300}+
      | [^\n;,?]{1,120}+(?<=\s)\?\s[^\n;]{0,200}+(?:\n\s{0,80}+:[^\n;]{0,200}+)?""",
    FLAGS,
)
_BRANCH = re.compile(r"""(?:[=-]>|\)|\s[?:])\s{1,80}+(?=["'`])""")
_TARGETS_BEFORE = re.compile(r"\s*+(?:(?:var|let|const|val)\ )?[(\[]?(?P<names>(?:[\w.]++,\ ?)*+)", FLAGS)
_TARGETS_AFTER = re.compile(
    rf"(?P<names>(?:,\ ?[\w.]{{1,80}}+){{0,8}}+) [)\]]? (?:\ string)? \ :?=\s{_GAP} [(\[]?", FLAGS
)
_OTHER_VALUE = re.compile(
    rf"""(?:"[^"\n]{{0,200}}+"|'[^'\n]{{0,200}}+'|[\w.]{{1,80}}+(?:\([^()\n]{{0,200}}+\))?),{_GAP}"""
)
_DEFAULT_IN_TAG = re.compile(r"""\ {1,40}+string\ {1,40}+`[^`\n]{0,200}?default:""", FLAGS)
_SQL_ACCOUNT = re.compile(r"\b(?:create|alter)\ (?:user|role)\ ", FLAGS)
_TEMPLATE_DEFAULT = re.compile(r"""["']?\{\{[^{}\n]{1,200}?\|\ ?default[(\ ]""", FLAGS)
_COMPARED = re.compile(rf"(?:\(\))?\.(?:content)?equals\w{{0,12}}+\({_GAP}", FLAGS)
_CALL = re.compile(rf"(?:new\ |await\ )?(?P<callee>(?:\[\])?(?:[\w.:]|\(\)(?=\.)){{1,80}}+)\({_GAP}", FLAGS)
_CONVERTS = re.compile(
    r"(?:bytes?|(?<![.\w])(?:secret)?str(?:ing)?|from|of|(?:en|de)code|hash\w*|sensitive|(?<![a-z])secret|some|state)$",
    FLAGS,
)
_OTHERWISE = re.compile(
    rf"""(?:[^\n;,"'`]|"[^"\n]{{0,80}}"|'[^'\n]{{0,80}}'){{0,120}}? \s{{0,80}}+
        (?:\|\| | \?[?:]? | (?<=\s)(?:or|else)\b | \.(?:orElse|unwrap_or|getOrElse)\() {_GAP} (?=[bruf]?["'`])""",
    FLAGS,
)
_FALLBACK = re.compile(rf"""["']?[)\]]?{_GAP}(?:\|\||\?[?:]|or\b){_GAP}""", FLAGS)
_ARGUMENT = re.compile(
    rf"""(?: \( | ["']{_GAP},| ["'\])]{{1,4}}\.(?:type|fill|send_?keys)\( | \.set\( | ["']\ to | \ (?=') ) {_GAP}""",
    FLAGS,
)
_TAKES_A_VALUE = re.compile(
    r"""(?: (?:set|put|env|environ\.get|property|default|header|define|of|flags?\.|flags\(\)\.)
            \w{0,20}\(\s*+["'][\w.-]{0,80}
          | \bmap\.of\( (?:\s*+"[^"\n]*+",[^,\n]++,)++ \s*+"[\w.-]{0,80}
          | \b(?:set|with)\w{0,40} )\Z""",
    FLAGS,
)
_JOINED = re.compile(rf"{_GAP}[+.]{_GAP} | [ \t]*+\\?\r?\n{_GAP}", FLAGS)
_NEXT = re.compile(rf"{_GAP}(?:,|:(?=\s)){_GAP}", FLAGS)
_IS_A_KEY = re.compile(r"""[ \t]?(?::|=(?!=))""")
_ELEMENT = re.compile(
    r"""(?:\s[\w:]{1,40}="[^"\n]{0,200}"){0,4}\s{0,80}+>\s{0,200}+
        (?:<!\[CDATA\[(?P<data>[^\n]{1,1024}?)\]\]> | (?P<text>[^<>]{1,1024}+)) \s{0,200}+</""",
    FLAGS,
)
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
DEFAULT = re.compile(r"\$\{[\w.-]+:[-=]?([^$}]+)\}")


def quoted_values(text: str, label: Label) -> Iterator[Span]:
    if position := _place_among_values(text, label):
        yield from _expression(text, position, label, is_constant=True)
    elif (getter := _GETTER.match(text, label.end)) and not _IS_A_CONDITION.search(label.lead):
        yield from _expression(text, getter.end(), label, is_constant=True)
        if getter["block"] and (result := _LAST_LINE.match(text, getter.end())):
            yield from _strings(text, result.end(), label)
    elif assigned := _ASSIGNED.match(text, label.end):
        # `if password:` ends a condition, and what follows on the next line is no value.
        if not (assigned["sign"] == ":" and "\n" in assigned[0] and _IS_A_CONDITION.search(label.lead)):
            is_comparison = assigned["sign"].endswith("==") or assigned["sign"] == "!="
            label = label._replace(is_certain=False) if is_comparison and label.kind == "key" else label
            yield from _expression(text, assigned.end(), label, is_constant=" =" in assigned[0])
    elif element := _ELEMENT.match(text, label.end):
        start, end = element.span("data" if element["data"] else "text")
        if is_secret(text[start:end].strip(), label, text, start):
            yield from lines_in(text, start, end)
    elif argument := _ARGUMENT.match(text, label.end):
        is_set = _TAKES_A_VALUE.search(text[max(0, label.start - 200) : label.start]) or argument[0].rstrip().endswith(
            (" to", ".set(")
        )
        is_method = argument[0].startswith("(") and label.before.endswith(".")
        # Gradle's `storePassword 'x'`, and SQL's `WITH PASSWORD 'x'`
        is_command = argument[0].isspace() and (not label.lead.strip() or _SQL_ACCOUNT.search(label.lead))
        yield from _strings(text, argument.end(), label, bool(is_set or is_method or is_command))
        if argument[0].startswith("(") and (is_set or is_method) and label.is_certain:
            yield from _operands(text, argument.end(), label)
    elif compared := _COMPARED.match(text, label.end):
        yield from _strings(text, compared.end(), label, label.kind == "password")
    elif fallback := _FALLBACK.match(text, label.end) or _DEFAULT_IN_TAG.match(text, label.end):
        yield from _strings(text, fallback.end(), label)


def lines_in(text: str, start: int, end: int) -> Iterator[Span]:
    """Line by line, so that margins and line breaks stay as they are."""
    return (line.span() for line in _LINE.finditer(text, start, end))


def _place_among_values(text: str, label: Label) -> int | None:
    """Where the label's own value starts, in `user, password = "a", "b"`."""
    before, after = _TARGETS_BEFORE.fullmatch(label.lead), _TARGETS_AFTER.match(text, label.end)
    if not (before and after and (before["names"] or after["names"])):
        return None
    position = after.end()
    for _ in range(before["names"].count(",")):
        if not (other := _OTHER_VALUE.match(text, position)):
            return None
        position = other.end()
    return position if _STRING.match(text, position) else None


def _expression(text: str, position: int, label: Label, is_constant: bool) -> Iterator[Span]:
    if default := _TEMPLATE_DEFAULT.match(text, position):
        yield from _strings(text, default.end(), label)
        return
    position = passed_on.end() if (passed_on := _PASSES_ON.match(text, position)) else position
    brackets = _BRACKETS.match(text, position)
    start = brackets.end() if brackets else position
    is_list = bool(set(text[position:start]) & set("[{"))
    if first := _STRING.match(text, start):
        if not (_IS_A_KEY.match(text, first.end()) and text[max(0, start - 400) : start].rstrip(" \t").endswith("\n")):
            yield from _strings(text, start, label, label.is_plural or not is_list, is_list, is_constant)
        return
    if (call := _CALL.match(text, start)) and (first := _STRING.match(text, call.end())):
        is_key = text.startswith(" to ", first.end())  # in Kotlin's mapOf
        if not (is_key or LOOKS_UP.search(call["callee"])):
            yield from _strings(text, call.end(), label, bool(_CONVERTS.search(call["callee"])), label.is_plural)
        elif second := _NEXT.match(text, first.end()):
            yield from _strings(text, second.end(), label)
    if label.is_certain and not text.endswith(("=> ", "-> "), 0, position):
        yield from _operands(text, position, label)
    if choice := _CHOICE.match(text, start):
        for branch in _BRANCH.finditer(text, *choice.span()):
            yield from _strings(text, branch.end(), label)
    if otherwise := _OTHERWISE.match(text, start):
        yield from _strings(text, otherwise.end(), label, is_list=otherwise[0].rstrip().endswith(" ?"))


def _operands(text: str, position: int, label: Label) -> Iterator[Span]:
    """Code speaks of tokens in many senses, so a word that one is made from is left alone."""
    is_token = label.word.lower().startswith("token")
    for start, is_value in operands(text, position, label.is_plural and not is_token):
        yield from _strings(text, start, label, is_value and not is_token)


def _strings(
    text: str, position: int, label: Label, is_bound: bool = True, is_list: bool = False, is_constant: bool = False
) -> Iterator[Span]:
    """A literal and those joined to it. One that is not surely bound to the label must look made up."""
    is_continued = False
    while found := _STRING.match(text, position):
        start, end = found.span("line" if found["line"] else "lines")
        value = text[start:end].strip()
        if is_continued and _IS_A_KEY.match(text, found.end()):
            return
        if default := DEFAULT.fullmatch(text, start, end):
            yield default.span(1)
        elif is_continued or ((is_bound or looks_made_up(value)) and is_secret(value, label, text, start, is_constant)):
            yield from lines_in(text, start, end) if found["lines"] else [(start, end)]
        elif not is_list:
            return
        joined = _JOINED.match(text, found.end())
        is_continued = bool(joined and _STRING.match(text, joined.end()))
        if not (following := joined if is_continued else is_list and _NEXT.match(text, found.end())):
            return
        position = following.end()
