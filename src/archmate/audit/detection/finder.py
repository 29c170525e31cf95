"""Every built-in way to find a secret, in one call."""

import re
from collections.abc import Iterator
from itertools import chain

from archmate.audit.detection.bindings import quoted_values
from archmate.audit.detection.commands import COMMANDS
from archmate.audit.detection.credentials import CREDENTIALS
from archmate.audit.detection.inserts import values_in_inserts
from archmate.audit.detection.labels import JUDGED_CHARACTERS, Label, labels_in, mentions_a_label
from archmate.audit.detection.nearby import passwords_near
from archmate.audit.detection.outline import inherited_labels
from archmate.audit.detection.personal import PERSONAL
from archmate.audit.detection.prose import value_in_prose
from archmate.audit.detection.randomness import find_random
from archmate.audit.detection.secret import Secret, find_shapes
from archmate.audit.detection.settings import bare_values
from archmate.audit.detection.tables import values_in_tables
from archmate.audit.detection.values import is_secret
from archmate.audit.detection.views import View, views_of
from archmate.audit.detection.whole_settings import whole_setting

_SHAPES = (*CREDENTIALS, *PERSONAL, *COMMANDS)
_MAY_BE_LABELLED = re.compile("(?i:key)|stringData|secret|sensitive|NoEcho")
_VUE_DIRECTIVE = re.compile(r" (?:@(?:\w+:)?|:)$")
_ONE_WORD = re.compile("[a-z]{0,15}")
_REST_OF_WORD = re.compile(r"[\w+/=.%-]*+", re.ASCII)


def find_secrets(text: str, key: str = "", label: Label | None = None) -> Iterator[Secret]:
    """They may overlap. `key` is the text's name in a JSON object or its path, and `label` what that makes of it."""
    if label and is_secret(text, label):
        yield Secret(0, len(text), label.kind)
    if _ONE_WORD.fullmatch(text):  # most strings of a request, such as its roles and types
        return
    yield from _find_unlabelled(text, key)
    may_be_labelled = "\\" in text or _MAY_BE_LABELLED.search(text) or mentions_a_label(text)
    for view in views_of(text, key) if may_be_labelled or "\n" in text else ():
        labelled = _find_labelled(view) if may_be_labelled else ()
        for start, end, kind in chain(labelled, _find_unlabelled(view.text, key) if view.text[:-1] != text else ()):
            if start < end:
                yield Secret(*view.original(start, end), kind)
        if (unescaped := view.source) and "- " in unescaped.text:  # a view takes the dashes of a list for margins
            for start, end, kind in find_shapes(unescaped.text, COMMANDS):
                yield Secret(*unescaped.original(start, end), kind)


def _find_unlabelled(text: str, key: str) -> Iterator[Secret]:
    yield from find_shapes(text, _SHAPES)
    yield from find_random(text, key)


def _find_labelled(view: View) -> Iterator[Secret]:
    text = view.text
    yield from values_in_tables(view)
    yield from values_in_inserts(text)
    for labels, may_be_prose in ((labels_in(text), True), (inherited_labels(text), False)):
        taken = range(0)
        for label in labels:
            is_vue_binding = _VUE_DIRECTIVE.search(label.lead) and text.startswith("=", label.end)
            if is_vue_binding or label.start in taken or view.is_escaped_at(label.start):
                continue
            spans = [*quoted_values(text, label)] or [*bare_values(text, label)]
            spans += whole_setting(text, label, view.part_at(label.start))
            if may_be_prose and not label.is_plural:
                yield from passwords_near(text, label)
                spans = spans or [*filter(None, [value_in_prose(text, label)])]
            for start, end in spans:
                if end - start >= JUDGED_CHARACTERS - 1 and (rest := _REST_OF_WORD.match(text, end)):
                    end = rest.end()
                taken = range(label.end, end)
                yield Secret(start, end, label.kind)
