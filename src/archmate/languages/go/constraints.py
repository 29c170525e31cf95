"""`//go:build` lines, and the platforms that a file's name can state."""

import re
from collections.abc import Callable

_NO, _MAYBE, _YES = 0, 1, 2
_DEFAULT_TAGS = frozenset({"linux", "unix", "amd64", "gc", "cgo"})
_OTHER_PLATFORM = (
    r"_(?:aix|android|darwin|dragonfly|freebsd|illumos|ios|js|netbsd|openbsd|plan9|solaris|wasip1|windows|zos"
    r"|386|arm|arm64|loong64|mips\w*|ppc64|ppc64le|riscv64|s390x|wasm)(?:_amd64)?(?:_test)?\.go$"
)


def is_script(constraint: str, package: str) -> bool:
    """Whether the file is part of no build of its package: it needs the tag `ignore`, or it is a magefile."""
    never_set = ("ignore", "mage") if package == "main" else ("ignore",)
    return _evaluate(constraint, lambda tag: _NO if tag in never_set else _MAYBE) == _NO


def is_built_by_default(text: str, path: str) -> bool:
    """By a plain `go build` on Linux. Every file is read, but of two twins a call goes to that one."""
    stated = re.search(r"(?m)^//go:build (.*)", text.partition("\npackage ")[0])
    if stated and not _evaluate(stated[1], lambda tag: _YES if tag in _DEFAULT_TAGS or tag.startswith("go1.") else _NO):
        return False
    return not re.search(_OTHER_PLATFORM, path)


def _evaluate(constraint: str, value_of: Callable[[str], int]) -> int:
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
            value = value_of(token)
            if token == ")" and outer:
                value = max(either, both)
                either, both, negated = outer.pop()
            both, negated = min(both, _YES - value if negated else value), False
    return max(either, both)
