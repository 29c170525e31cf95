"""The standard layout. It works on tokens, so every comment, string and line break stays."""

from archmate.spec.loading import refuse
from archmate.spec.reader import Reader
from archmate.spec.tokens import Token, tokenize

_INDENT = "    "
_OPENING = ("{", "(", "[")
_CLOSING = ("}", ")", "]")


def formatted(text: str, name: str = "rules") -> str:
    """Raises RulesError for text that does not parse. Includes are not followed."""
    reader = Reader(name)
    reader.feed(text)
    reader.close()
    refuse(reader.source.problems())
    written = []
    depth = 0
    for line in _lines(_with_blocks_opened(list(tokenize(text)))):
        indent = depth - (line[0].kind in _CLOSING) + (line[0].kind == ".") if line else 0
        written.append(_INDENT * indent + _joined(line))
        depth = max(0, depth + sum((token.kind in _OPENING) - (token.kind in _CLOSING) for token in line))
    return "".join(f"{line}\n" for line in written)


def _with_blocks_opened(tokens: list[Token]) -> list[Token]:
    """The braces of a block that spans lines each get a line end on their inner side."""
    result: list[Token] = []
    opened: list[tuple[int, int]] = []
    line_ends = 0
    for token in tokens:
        line_ends += token.kind == "newline"
        if token.kind == "{":
            _pull_up(result)
            opened.append((len(result) + 1, line_ends))
        elif token.kind == "}" and opened:
            inside, before = opened.pop()
            if line_ends > before:
                result.append(Token("newline", "\n", 0))
                if result[inside].kind != "comment":
                    result.insert(inside, Token("newline", "\n", 0))
        result.append(token)
    return result


def _pull_up(tokens: list[Token]) -> None:
    """An opening brace goes on its statement's line, unless a comment is in the way."""
    end = len(tokens)
    while end and tokens[end - 1].kind == "newline":
        end -= 1
    if end and tokens[end - 1].kind != "comment":
        del tokens[end:]


def _lines(tokens: list[Token]) -> list[list[Token]]:
    """Without closing semicolons, and with single blank lines, only between statements."""
    raw: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind == "newline":
            raw.append([])
        else:
            raw[-1].append(token)
    lines: list[list[Token]] = []
    gap = False
    for line in raw:
        while line and line[-1].kind == ";":
            line.pop()
        if line:
            if gap and lines and lines[-1][-1].kind not in _OPENING and line[0].kind not in _CLOSING:
                lines.append([])
            lines.append(line)
        gap = not line
    return lines


def _joined(line: list[Token]) -> str:
    parts = []
    for before, token in zip([None, *line], line, strict=False):
        if before and _spaced(before.kind, token.kind):
            parts.append(" ")
        parts.append(token.text.rstrip() if token.kind == "comment" else token.text)
    return "".join(parts)


def _spaced(left: str, right: str) -> bool:
    if "comment" in (left, right):
        return True
    return left not in ("(", "[", ".") and right not in ("(", ")", "[", "]", ".", ",", ";") and left + right != "{}"
