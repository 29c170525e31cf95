"""Every built-in way to find a secret, in one call."""

import re
from collections.abc import Iterator

from archmate.audit.detection.commands import COMMANDS
from archmate.audit.detection.credentials import CREDENTIALS
from archmate.audit.detection.labels import JUDGED_CHARACTERS, labels_in
from archmate.audit.detection.markup import value_in_markup
from archmate.audit.detection.nearby import passwords_near
from archmate.audit.detection.personal import PERSONAL
from archmate.audit.detection.prose import value_in_prose
from archmate.audit.detection.randomness import find_random
from archmate.audit.detection.secret import Secret, find_shapes
from archmate.audit.detection.settings import value_in_setting
from archmate.audit.detection.values import is_secret

_SHAPES = (*CREDENTIALS, *PERSONAL, *COMMANDS)
_REST_OF_WORD = re.compile(r"[\w+/=.%-]*+", re.ASCII)


def find_secrets(text: str, key: str = "") -> Iterator[Secret]:
    """They may overlap. `key` is the name that the text has in a JSON object."""
    yield from find_shapes(text, _SHAPES)
    yield from _find_labelled(text)
    yield from find_random(text, key)
    for label in labels_in(key):
        if label.end == len(key) and is_secret(text, label):
            yield Secret(0, len(text), label.kind)


def _find_labelled(text: str) -> Iterator[Secret]:
    end = 0
    for label in labels_in(text):
        if label.start < end:
            continue
        yield from passwords_near(text, label)
        if span := value_in_setting(text, label) or value_in_markup(text, label) or value_in_prose(text, label):
            start, end = span
            if end - start >= JUDGED_CHARACTERS - 1 and (rest := _REST_OF_WORD.match(text, end)):
                end = rest.end()
            yield Secret(start, end, label.kind)
