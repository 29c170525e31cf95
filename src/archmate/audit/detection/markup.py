"""A value that stands beside its label: in an XML element, a name and value pair, a call or a fallback."""

import re

from archmate.audit.detection.labels import FLAGS, QUOTED, WORD, Label
from archmate.audit.detection.secret import Span
from archmate.audit.detection.values import is_secret, looks_made_up

_PAIR = re.compile(rf"""["']?[,\s]{{1,40}}+ ["']?[\w:]{{0,12}}value["']? (?:\s?[=:]\s?{QUOTED} | :\ {WORD})""", FLAGS)
_ELEMENT = re.compile(
    r"""(?: </(?:[\w-]{0,12}name|key)>\s{0,40}<(?:[\w-]{0,12}value|string)>
          | ["']?(?:\ [\w:]{1,40}="[^"\n]{0,200}"){0,4}>\s{0,40}+(?:<value>)?)
        (?:<!\[CDATA\[(?P<quoted>[^\n]{1,1024}?)\]\]> | (?P<word>[^<>\n]{1,1024}+)) \s{0,40}+</""",
    FLAGS,
)
_ARGUMENT = re.compile(rf"""(?:\( | ["'],\ ? | ["'\])]{{1,4}}\.(?:type|fill|send_?keys)\() {QUOTED}""", FLAGS)
_DIRECTIVE = re.compile(rf"\ (?=') {QUOTED}", FLAGS)
_FALLBACK = re.compile(rf"""["']?[)\]]?\ (?:\|\||\?[?:]|or)\ {QUOTED}""", FLAGS)
_VALUE_FIRST = re.compile(r"""\bvalue="([^"\n]++)"\ (?:name|key)="$""")
_HTML_TAG = re.compile(r"<(?:label|a|span|div|button|th|td|option|h\d|p|li)\ [^<>]*$", FLAGS)


def _is_being_set(label: Label) -> bool:
    return label.before.endswith((".set", ".with")) or label.lead.endswith(('setProperty("', '.put("'))


def _is_in_html(label: Label) -> bool:
    return bool(_HTML_TAG.search(label.lead))


def value_in_markup(text: str, label: Label) -> Span | None:
    if label.word == "auth" and not text.startswith("(", label.end):  # too common a word in markup
        return None
    for pattern in (_PAIR, _ELEMENT, _ARGUMENT, _DIRECTIVE, _FALLBACK):
        if found := pattern.match(text, label.end):
            group = "quoted" if found["quoted"] else "word"
            value = found[group].rstrip()
            may_be_caption = pattern is _ARGUMENT or " " in value or not value.isascii() or _is_in_html(label)
            is_meant = not may_be_caption or looks_made_up(value) or _is_being_set(label)
            start = found.start(group)
            return (start, start + len(value)) if is_meant and is_secret(value, label) else None
    if (found := _VALUE_FIRST.search(label.lead)) and is_secret(found[1], label):
        lead_start = label.start - len(label.before)
        return lead_start + found.start(1), lead_start + found.end(1)
    return None
