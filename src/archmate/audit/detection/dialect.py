"""Whether a line is a setting or code, which decides if a bare word in it is a value or a variable."""

import re
from typing import Literal

from archmate.audit.detection.labels import Label

Dialect = Literal["settings", "code", "unknown"]

_LINES_ABOVE = 40
_REACH = 3000
_SECTION = re.compile(r"\[[\w.\"' :-]+\]")
_PARENT_KEY = re.compile(r"""(?:- )?["']?[\w./-]+["']?:(?: &[\w-]+)?""")
_OPENS_TEXT = re.compile(r"""(?:"{3}|'{3}|`|: [|>][+-]?|<<-?["']?\w+["']?)\\?$""")
_OPENS_CODE = re.compile(
    r"""(?:async\ )?(?:def|class)\ \w+[(:].* | \).*: | .*(?:[(\[]|=>|->|\)\ ?\{)
      | (?!(?:-\ )?[\w."-]+\ ?[:=]?\ ?\{$) .*\{""",
    re.VERBOSE,
)
_STATEMENT = re.compile(
    r"""(?:(?:el)?if|for|while|with|except)\ .*[=(._].*: | (?:el)?if\ (?:not\ )?\w+: | for\ \w+\ in\ \w+:
      | (?:else|try|finally): | return\b.* | import\ [\w.{*].* | from\ [\w.]+\ import\ .*
      | (?:[\w.]+\ :?=\ )?(?:await\ )?[\w.]+\(.*\);?""",
    re.VERBOSE,
)
_CODE_BEFORE = re.compile(r"(?:\b(?:va[lr]|let|const|private|public|readonly|final|lambda|if|case)|->)\ [\w\ ]*$")


def dialect_at(text: str, label: Label, sign: str) -> Dialect:
    if sign not in (":", "=", "?=") or label.name.startswith(("this.", "self.")) or _CODE_BEFORE.search(label.lead):
        return "code"
    *above, line = text[max(0, label.start - _REACH) : label.start].rsplit("\n", _LINES_ABOVE)
    column, dialect = indentation(line), "unknown"
    for earlier in reversed(above):
        if not (content := earlier.partition(" #")[0].strip()):
            continue
        if content.startswith("```"):
            break
        if sign == "=" and _SECTION.fullmatch(content):
            return "settings"
        depth = indentation(earlier)
        if sign == "=" and depth <= column and column > 0 and _STATEMENT.fullmatch(content[:200]):
            return "code"
        if depth < column:
            column = depth
            if _OPENS_TEXT.search(content[-40:]):
                break
            if _OPENS_CODE.fullmatch(content[:200] if content.endswith(":") else content[-200:]):
                return "code"
            dialect = "settings" if _PARENT_KEY.fullmatch(content) else dialect
    return "settings" if dialect == "settings" else "unknown"


def indentation(line: str) -> int:
    """A list item's dash counts as indentation."""
    return len(line) - len(line.lstrip(" \t").removeprefix("- "))
