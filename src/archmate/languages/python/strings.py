"""Where a string ends. The fields of an f-string or a t-string hold code, which may hold strings of any kind."""

import re

LONG_STRING = r'"""(?:[^"\\]++|\\.|"(?!""))*+'
SHORT_STRING = r'"(?!"")(?:[^"\\\n]++|\\.)*+'
_INTERPOLATED = re.compile(r"(?i)(?<!\w)(?:r?[ft]|[ft]r)\Z")
_IN_TEXT = re.compile(r"""\\[^{}]|\{\{|[{}"'\n]""")
_IN_FIELD = re.compile(r"""#.*|[(\[{}\])"':]""")


def end_of_string(text: str, start: int) -> tuple[int, bool]:
    """The position after the string whose first quote is at `start`, and whether it is closed."""
    quote = text[start] * 3 if text.startswith(('"""', "'''"), start) else text[start]
    if _INTERPOLATED.search(text, max(0, start - 2), start):
        end = _end_of_text(text, start + len(quote), quote, False)
    else:
        body = (LONG_STRING if len(quote) == 3 else SHORT_STRING).replace('"', quote[0])
        end = re.compile(body, re.DOTALL).match(text, start).end()  # type: ignore[union-attr]
    return (end + len(quote), True) if text.startswith(quote, end) else (end, False)


def _end_of_text(text: str, position: int, quote: str, is_format: bool) -> int:
    """Of the string's own text, or of the format after a field's colon."""
    while found := _IN_TEXT.search(text, position):
        mark, start, position = found[0], found.start(), found.end()
        if mark == "{" or (mark == "{{" and is_format):
            position = _end_of_field(text, start + 1, quote)
        elif text.startswith(quote, start) or (mark == "\n" and len(quote) == 1) or (mark == "}" and is_format):
            return start
    return len(text)


def _end_of_field(text: str, position: int, quote: str) -> int:
    depth = 0
    while found := _IN_FIELD.search(text, position):
        mark, position = found[0], found.end()
        if mark in "\"'":
            position = end_of_string(text, found.start())[0]
        elif mark == ":" and not depth:
            end = _end_of_text(text, position, quote, True)
            return end + text.startswith("}", end)
        elif mark == "}" and not depth:
            return position
        else:
            depth += (mark in "([{") - (mark in ")]}")
    return len(text)
