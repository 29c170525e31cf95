"""The lines of a handler that a GET request never runs, where one function both shows a form and takes it."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from archmate.semantics.usages import Usages

_IF = re.compile(r"(\s*)(?:el)?if (?!not )(?!.* or )(.*):\s*(?:#.*)?$")
_ONLY_WHEN_SENT = re.compile(
    r"""request\.method == ["'](?:POST|PUT|PATCH|DELETE)|\.validate_on_submit\(|^request\.POST$"""
)
_TESTED_WHEN_SENT = re.compile(r"""[^(]*\bif request\.method == ["']POST["'] and (?!.* or ).*(?::| else \w+)\s*""")
"""A line whose calls all come after the test."""
_ONLY_GET = re.compile(r"""request\.method (?:== ["']GET|!= ["']POST)["']""")


def facts_in(usages: "Usages") -> list[tuple[int, int]]:
    """First and last lines. The neutral syntax has no branches, so they are read from the indentation."""
    source = usages.text if usages.traits.explicit_self else None
    if not source or not ("request.method" in source or "validate_on_submit" in source):
        return []
    lines, spans = source.split("\n"), []
    for at, line in enumerate(lines):
        if _TESTED_WHEN_SENT.fullmatch(line):
            spans.append((at + 1, at + 1))
        if not (test := _IF.match(line)):
            continue
        end = _block_end(lines, at, len(test[1]))
        if _ONLY_WHEN_SENT.search(test[2]):
            spans.append((at + 2, end))
        elif _ONLY_GET.fullmatch(test[2]) and end < len(lines):
            if lines[end].strip() == "else:":
                spans.append((end + 2, _block_end(lines, end, len(test[1]))))
            elif any(inner.startswith(f"{test[1]}    return") for inner in lines[at:end]):
                spans.append((end + 1, _block_end(lines, at, len(test[1]) - 1)))
    return spans


def _block_end(lines: list[str], start: int, indent: int) -> int:
    """The index of the first line after `start` that is indented no deeper."""
    outer = (at for at in range(start + 1, len(lines)) if lines[at][: indent + 1].strip())
    return next(outer, len(lines))
