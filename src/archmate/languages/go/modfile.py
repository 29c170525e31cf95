"""The directives of a go.mod or go.work file."""

import re
from typing import NamedTuple


class Directive(NamedTuple):
    verb: str
    words: list[str]
    comment: str


def read_directives(text: str) -> list[Directive]:
    """Each line of a block such as `require ( ... )` is a directive of its own."""
    directives, block = [], ""
    for line in text.split("\n"):
        code, _, comment = line.partition("//")
        words = [word.strip('"`') for word in re.findall(r'"[^"]*"|=>|[()]|[^\s()]+', code)]
        if words[1:] == ["("]:
            block = words[0]
        elif words == [")"]:
            block = ""
        elif words:
            verb, *rest = [block, *words] if block else words
            directives.append(Directive(verb, rest, comment.strip()))
    return directives
