"""Users' regular expressions and globs. Both run on RE2, so no pattern can take more than linear time."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from archmate.errors import RulesError
from archmate.phrase import Phrase

_MAX_ALTERNATIVES = 256
_GLOB_PARTS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def _options() -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    return options


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> Any:
    import re2

    return re2.compile(_utf8(pattern), _options())


def matches(pattern: str, text: str) -> bool:
    """Whether the pattern matches the whole text."""
    return _compiled(pattern).fullmatch(_utf8(text)) is not None


def matcher(patterns: Iterable[str]) -> Callable[[str], list[int]]:
    """A function that says, in one pass, which of the patterns match a whole text."""
    if not (patterns := list(patterns)):
        return lambda text: []
    import re2

    together = re2.Set.FullMatchSet(_options())
    try:
        for pattern in patterns:
            together.Add(_utf8(pattern))
        together.Compile()
    except re2.error:
        raise RulesError(
            Phrase(
                "The patterns and globs of the rules are too large to match. Simplify them.",
                "规则中的正则表达式和通配符过于庞大，请简化。",
            )
        ) from None
    return lambda text: together.Match(_utf8(text)) or []


def regex_fault(pattern: str) -> tuple[str, str] | None:
    """What is wrong with a regular expression, and what to do about it."""
    import re2

    try:
        _compiled(pattern)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        if re.search(r"\(\?<?[=!]|\\[1-9]", pattern):
            return (
                Phrase(
                    "Look-around and back-references are not supported: patterns run on RE2, in linear time.",
                    "不支持环视和反向引用：正则表达式由 RE2 以线性时间执行。",
                ),
                Phrase(
                    "Say what to leave out with shouldNotBe matches(...), except(...), ignore(...) or an inner layer.",
                    "请用 shouldNotBe matches(...)、except(...)、ignore(...) 或内层的 layer 来排除。",
                ),
            )
        advice = (
            Phrase("For a glob, use path(...).", "通配符请写在 path(...) 中。")
            if pattern.startswith("*")
            else Phrase("Write \\\\ before a literal ( [ * + or ?.", "字面的 ( [ * + ? 前面要写 \\\\。")
        )
        return Phrase("This is not a regular expression: {}.", "这不是有效的正则表达式：{}。").fill(
            reason[:100]
        ), advice
    return None


def glob_fault(glob: str) -> tuple[str, str] | None:
    if len(alternatives(glob)) > _MAX_ALTERNATIVES:
        return Phrase("This glob has more than {} alternatives.", "此通配符的分支超过了 {} 个。").fill(
            _MAX_ALTERNATIVES
        ), Phrase("Use * in place of the lists.", "请用 * 代替列表。")
    if ".." in glob.split("/"):
        return Phrase("A glob cannot leave the repository.", "通配符不能指向仓库之外。"), Phrase(
            "Write it from the repository's root.", "请从仓库根目录写起。"
        )
    return None


def alternatives(glob: str) -> list[str]:
    """A glob's `{a,b}` lists written out, each from the repository's root and with `/` between folders."""
    globs = [""]
    for index, part in enumerate(re.split(r"\{([^{}]*)\}", glob.replace("\\", "/")) if "{" in glob else [glob]):
        options = part.split(",")[: _MAX_ALTERNATIVES + 1] if index % 2 else [part]
        globs = [start + option for start in globs for option in options][: _MAX_ALTERNATIVES + 1]
    return [glob.replace("\\", "/").removeprefix("./").strip("/") for glob in globs]


def glob_regex(glob: str) -> str:
    """For one of the `alternatives`. Brackets are literal, since frameworks name folders `[id]`."""
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", glob)
    return "(?s)" + "".join(_GLOB_PARTS.get(part) or _literal(part) for part in parts)


def _literal(text: str) -> str:
    return "".join(f"\\{character}" if character in ".^$+()[]{}|" else character for character in text)


def glob_matcher(globs: Iterable[str]) -> Callable[[str], list[int]]:
    """A function that is truthy for a path which one of the globs names, or which lies in a folder that one names."""
    return matcher(glob_regex(alternative) + "(?:/.*)?" for glob in globs for alternative in alternatives(glob))
