"""Joining paths, and writing every framework's parameters as `{name}`."""

import re
from itertools import product

_OPTIONAL_SEGMENT = re.compile(r"(/(?::\w+(?:\([^()/]*\))?\?|\{\w+\?\})(?=/|$))")
_OPTIONAL_GROUP = re.compile(r"(\{(?![\d*])[^{}]+\}|/:\w+(?:\([^()/]*\))?\?(?=/|$))")
_MAX_OPTIONAL = 4


def join(*parts: str) -> str:
    """One slash between parts and at the start. An empty part, or a last one that is only `/`, adds nothing."""
    parts = tuple(part for part in parts if part.strip("/"))
    return (
        "/"
        + re.sub("//+", "/", "/".join(part.strip("/") for part in parts))
        + ("/" if parts and parts[-1].endswith("/") else "")
    )


def optional_forms(path: str, optional: re.Pattern[str] = _OPTIONAL_SEGMENT) -> list[str]:
    """The path with and without each optional segment, such as `/:id?` and `/{id?}`. The longest is first."""
    pieces = optional.split(path, _MAX_OPTIONAL)
    choices = [
        (piece[1:-1] if piece[0] == "{" else piece, "") if at % 2 else (piece,) for at, piece in enumerate(pieces)
    ]
    forms: dict[str, str] = {}
    for form in ("".join(choice) or "/" for choice in product(*choices)):
        forms.setdefault(re.sub(r"\{[^{}]*\}", "{}", normalise(form)), form)
    return list(forms.values())


def express_forms(path: str) -> list[str]:
    """As in path-to-regexp, where braces make any part optional and a name may be quoted or follow a word."""
    return [
        re.sub(r'(?<=\w):([A-Za-z_]\w*+)(?!\()|:"([^"]+)"', lambda found: f"{{{found[1] or found[2]}}}", form)
        for form in optional_forms(path, _OPTIONAL_GROUP)
    ]


def normalise(path: str) -> str:
    """Rewrite `:id`, `:id(\\d+)?`, `<int:id>`, `{id:[0-9]+}`, `{*rest}`, `{rest...}`, `*rest` and `*`."""
    path = re.sub(r"\{(/[^{}]*)\}", r"\1", path)  # an optional part, in Express 5
    pieces, index = [], 0
    opening = re.compile(r"\{|<[^<>]*>|(?:(?<![\w}\\:])|(?=:\w+\()):(\w+)|\(\.\*\)|\*+(\w*)")
    while found := opening.search(path, index):
        pieces.append(path[index : found.start()])
        index = found.end()
        if found[0] == "{":
            index = _after_group(path, found.start(), "{}")
            name = re.sub(r"[^\w-]", "", path[found.end() : index].partition(":")[0])
        elif found[0][0] == "<":
            name = found[0][1:-1].rpartition(":")[2].strip()
        elif name := found[1]:
            index = _after_group(path, index, "()") if path.startswith("(", index) else index
            index += path.startswith(("?", "*", "+"), index)
        else:
            name = found[2]
        pieces.append(f"{{{name or 'wildcard'}}}")
    return re.sub(r"\\?:(:?)", ":", "".join(pieces) + path[index:])


def from_regex(pattern: str) -> str:
    """The path that a regex such as `^users/(?P<id>\\d+)/$` matches. Groups with no name are `{arg1}`, `{arg2}`."""
    pattern = re.sub(r"(?<!\\)\$$|\\Z$", "", pattern.removeprefix("^"))
    pieces, index, unnamed = [], 0, 0
    while index < len(pattern):
        if pattern[index] == "(":
            end = _after_group(pattern, index, "()")
            inner = pattern[index + 1 : end - 1]
            if named := re.match(r"\?P?<(\w+)>", inner):
                pieces.append(f"{{{named[1]}}}")
            elif inner.startswith("?"):
                pieces.append(from_regex(inner[2:]) if inner.startswith("?:") else "")
            else:
                unnamed += 1
                pieces.append(f"{{arg{unnamed}}}")
            index = end
        elif anything := re.compile(r"(?:\.|\\[dwS]|\[[^\]]*\])[*+]").match(pattern, index):
            pieces.append("{wildcard}")
            index = anything.end()
        else:
            escaped = pattern[index] == "\\"
            pieces.append("" if pattern[index] in "?*+" else pattern[index + escaped : index + escaped + 1])
            index += 1 + escaped
    return "".join(pieces)


def _after_group(text: str, start: int, brackets: str) -> int:
    depth = 0
    for token in re.compile(rf"\\.|[{brackets}]").finditer(text, start):
        depth += (token[0] == brackets[0]) - (token[0] == brackets[1])
        if not depth:
            return token.end()
    return len(text)
