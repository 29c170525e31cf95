"""Numbered source listings for prompts. A selection never splits a secret or parts it from its label."""

import re
from collections.abc import Iterable, Sequence

from archmate.audit.redaction import Redaction
from archmate.audit.restoration import PLACEHOLDER
from archmate.context.assembly import Form

_MAX_LINE_LENGTH = 2000
_MASK = "[REDACTED]"


class Listing:
    def __init__(self, path: str, text: str, patterns: Sequence[str] = ()) -> None:
        self.path = path
        self.lines = _separable(path, text.removesuffix("\n"), patterns)

    def form(self, numbers: Iterable[int], *, titled: bool = True) -> Form:
        """These lines, in order, with `...` for each gap."""
        shown = sorted({number for number in numbers if 0 < number <= len(self.lines)})
        rows = [f"--- {self.path} ({len(self.lines)} lines)"] if titled else []
        for before, number in zip([None, *shown], shown, strict=False):
            if before is not None and number > before + 1:
                rows.append("...")
            line = self.lines[number - 1].rstrip()
            rows.append(f"{number}| {line if len(line) <= _MAX_LINE_LENGTH else f'({len(line)} characters left out)'}")
        return Form("\n".join(rows), self.path, shown)


def _separable(path: str, text: str, patterns: Sequence[str]) -> list[str]:
    """The lines, masked where the audit layer would know a secret in the whole file but not in one numbered line."""
    redaction = Redaction(patterns)
    hidden = redaction.hide(text, path)
    lines = text.split("\n")
    if not redaction.kinds:
        return lines

    def keeping_lines(found: re.Match[str]) -> str:
        return "\n".join([found[0]] * (redaction.restore(found[0]).count("\n") + 1))

    masked = [PLACEHOLDER.sub(_MASK, line) for line in PLACEHOLDER.sub(keeping_lines, hidden).split("\n")]
    if len(masked) != len(lines):
        return masked
    return [
        line if line == safe or PLACEHOLDER.sub(_MASK, Redaction(patterns).hide(f"1| {line}")) == f"1| {safe}" else safe
        for line, safe in zip(lines, masked, strict=True)
    ]
