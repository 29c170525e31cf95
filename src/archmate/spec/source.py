"""A rules text with its diagnostics."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from archmate.phrase import Phrase, listed

MAX_PROBLEMS = 100
_SEVERITIES = {"error": Phrase("error", "错误"), "warning": Phrase("warning", "警告")}
_EXCERPT_WIDTH = 120


class Problem(NamedTuple):
    file: str
    line: int
    column: int
    severity: Literal["error", "warning"]
    message: str
    suggestion: str
    excerpt: str
    """The line, and under it a caret."""

    @property
    def text(self) -> Phrase:
        place = f"{self.file}:{self.line}:{self.column}"
        heading = listed([place, _SEVERITIES[self.severity], self.message], ": ", ": ")
        return listed([heading, self.excerpt, self.suggestion], "\n", "\n")

    def __str__(self) -> str:
        return str(self.text)


class Source:
    def __init__(self, name: str) -> None:
        self.name = name
        self.origin = name
        """The real path, for a user's file."""
        self._counted = (0, 1)
        self.text = ""
        self._reports: list[tuple[int, Literal["error", "warning"], str, str]] = []

    @property
    def full(self) -> bool:
        return len(self._reports) >= MAX_PROBLEMS

    def line_at(self, offset: int) -> int:
        """Counted from the last answer, so that asking in order is linear."""
        known, line = self._counted
        self._counted = offset, line + self.text.count("\n", known, offset) - self.text.count("\n", offset, known)
        return self._counted[1]

    def error(self, offset: int, message: str, suggestion: str) -> None:
        if not self.full:
            self._reports.append((offset, "error", message, suggestion))
            if self.full:
                message = Phrase("Reading stopped after {} problems.", "发现 {} 个问题后已停止读取。").fill(
                    MAX_PROBLEMS
                )
                self._reports.append(
                    (offset, "error", message, Phrase("Fix these, then check again.", "请先修正这些问题，再重新检查。"))
                )

    def warn(self, offset: int, message: str, suggestion: str) -> None:
        if len(self._reports) < MAX_PROBLEMS // 2:  # warnings must not crowd out errors
            self._reports.append((offset, "warning", message, suggestion))

    def unknown(self, offset: int, message: str, word: str, known: Iterable[str]) -> None:
        if not self.full:
            self.error(offset, message, suggest(word, known))

    def has_error(self, start: int, end: int) -> bool:
        return any(start <= offset <= end and severity == "error" for offset, severity, *_ in self._reports)

    def problems(self, start: int = 0, end: int | None = None) -> list[Problem]:
        """Those in a stretch of the text, in order."""
        reports = sorted(dict.fromkeys(self._reports), key=lambda report: report[0])
        last = len(self.text) if end is None else end
        return [self._problem(self.text[:end], *report) for report in reports if start <= report[0] <= last]

    def _problem(
        self, text: str, offset: int, severity: Literal["error", "warning"], message: str, suggestion: str
    ) -> Problem:
        from wcwidth import wcswidth

        start = text.rfind("\n", 0, offset) + 1
        before = _printable(text[max(start, offset - _EXCERPT_WIDTH) : offset]).lstrip()
        after = _printable(text[offset : offset + _EXCERPT_WIDTH].partition("\n")[0]).rstrip()
        excerpt = f"    {before}{after}\n    {' ' * wcswidth(before)}^"
        return Problem(self.name, self.line_at(offset), offset - start + 1, severity, message, suggestion, excerpt)


def suggest(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    options = {option.lower(): option for option in known}
    if close := get_close_matches(word[:100].lower(), options, n=1, cutoff=0.7):
        return Phrase("Did you mean {}?", "是想写 {} 吗？").fill(options[close[0]])
    return (
        Phrase("Use one of: {}.", "可用的有：{}。").fill(", ".join(list(options.values())[:30]))
        if options
        else Phrase("Declare it first.", "请先声明。")
    )


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
