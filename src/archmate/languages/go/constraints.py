"""`//go:build` lines, read for every platform at once."""

import re

_PLATFORM = re.compile(
    r"aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip\d|windows|zos"
    r"|unix|386|amd64|arm(?:64)?|loong64|mips(?:64)?(?:le)?|ppc64(?:le)?|riscv64|s390x|wasm|cgo|gc|gccgo|go1\.\d+"
)
_NO, _MAYBE, _YES = 0, 1, 2


def missing_tags(constraint: str) -> list[str]:
    """The tags that keep a file out of a plain `go build` on every platform, or nothing if some platform builds it."""
    tokens = re.findall(r"[\w.]+|\|\||[!()]", constraint)
    outer: list[tuple[int, int, bool]] = []
    either, both, negated = _NO, _YES, False
    for token in tokens:
        if token == "!":
            negated = not negated
        elif token == "||":
            either, both = max(either, both), _YES
        elif token == "(":
            outer.append((either, both, negated))
            either, both, negated = _NO, _YES, False
        else:
            value = _MAYBE if _PLATFORM.fullmatch(token) else _NO
            if token == ")" and outer:
                value = max(either, both)
                either, both, negated = outer.pop()
            both, negated = min(both, _YES - value if negated else value), False
    if max(either, both) != _NO:
        return []
    return [token for token in tokens if token[0].isalnum() and not _PLATFORM.fullmatch(token)]
