"""`archmate: allow RULE reason` comments.

One that follows code covers that line, or the import that it is part of. One on a line of its own covers the next
statement: the comments and annotations after it, and the first line of code.
"""

from archmate.graph.codebase import Codebase
from archmate.languages.facts import Allowance, SourceFile

_COMMENTS = ("//", "#", "/*", "*")


class Allowances:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._spans: dict[str, list[tuple[Allowance, range]]] = {}
        self.used: set[tuple[str, Allowance]] = set()
        self.suppressed: set[tuple[str, str, int, str]] = set()

    def allow(self, rule: str, path: str, line: int, subject: str) -> bool:
        """Whether a comment suppresses this finding, which is then counted."""
        file = self._codebase.files.get(path)
        if not (file and file.allowances):
            return False
        if path not in self._spans:
            lines = (self._codebase.repository.read(path) or "").split("\n")
            self._spans[path] = [(allowance, _span(file, allowance.line, lines)) for allowance in file.allowances]
        covering = [
            (path, allowance) for allowance, span in self._spans[path] if allowance.rule == rule and line in span
        ]
        if covering:
            self.used.update(covering)
            self.suppressed.add((rule, path, line, subject))
        return bool(covering)


def _span(file: SourceFile, number: int, lines: list[str]) -> range:
    if not "".join(lines[number - 1 : number]).lstrip().startswith(_COMMENTS):
        start = max((imported.line for imported in file.imports if imported.line <= number), default=number)
        continued = _unclosed("".join(lines[start - 1 : start])) and not any(
            ")" in line or "}" in line for line in lines[start - 1 : number - 1]
        )
        return range(start if continued else number, number + 1)
    end, depth = number, 0
    for end, line in enumerate(map(str.lstrip, lines[number:]), number + 1):  # noqa: B007
        if depth > 0 or line.startswith("@"):
            depth += line.count("(") - line.count(")")
        elif line and not line.startswith(_COMMENTS):
            break
    return range(number, end + 1)


def _unclosed(line: str) -> bool:
    return line.count("(") + line.count("{") > line.count(")") + line.count("}")
