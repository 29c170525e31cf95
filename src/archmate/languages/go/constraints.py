"""`//go:build` lines, read for every platform and every set of tags at once."""

import re

_NO, _MAYBE, _YES = 0, 1, 2


def is_script(constraint: str, package: str) -> bool:
    """Whether the file is part of no build of its package: it needs the tag `ignore`, or it is a magefile."""
    never_set = ("ignore", "mage") if package == "main" else ("ignore",)
    outer: list[tuple[int, int, bool]] = []
    either, both, negated = _NO, _YES, False
    for token in re.findall(r"[\w.]+|\|\||[!()]", constraint):
        if token == "!":
            negated = not negated
        elif token == "||":
            either, both = max(either, both), _YES
        elif token == "(":
            outer.append((either, both, negated))
            either, both, negated = _NO, _YES, False
        else:
            value = _NO if token in never_set else _MAYBE
            if token == ")" and outer:
                value = max(either, both)
                either, both, negated = outer.pop()
            both, negated = min(both, _YES - value if negated else value), False
    return max(either, both) == _NO
