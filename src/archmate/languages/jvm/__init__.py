"""What Java and Kotlin share: source sets, and the resolution of names.

Resolution needs more than plain names, so the lexers mark some:

`declared`    `Order`, `total` (top level), `Order.Line` (a nested type), `toDto@Order` (a Kotlin extension),
              `Money(` (a Kotlin function that is named like a type)
`references`  `Order`, `shop.Order` (as written), `.toDto` (after a dot), `:Base` (a supertype), `Money(` (called)
"""

import re
from functools import lru_cache

from archmate.languages.facts import Import

MEMBER = "."
SUPERTYPE = ":"
RECEIVER = "@"
CALLED = "("


@lru_cache(maxsize=64)
def module_of(path: str) -> str:
    """The folder of the build's module that holds a source file, or nothing for the top one."""
    module, source, _ = f"/{path}".partition("/src/")
    return module[1:] if source else ""


def mark_links(imports: list[Import], linked: list[str], code: str) -> list[Import]:
    """Makes `type_only` each import that the links of doc comments use, and the code around the imports does not."""
    names = set(re.findall(r"[\w$]+", " ".join(linked)))
    return [
        imported._replace(type_only=True)
        if (name := local_name(imported)) in names and not _has_word(code, name)
        else imported
        for imported in imports
    ]


def local_name(imported: Import) -> str:
    return imported.alias or imported.name or imported.module.rpartition(".")[2]


def _has_word(code: str, word: str) -> bool:
    start = -1
    while (start := code.find(word, start + 1)) >= 0:
        before, after = code[start - 1 : start], code[start + len(word) : start + len(word) + 1]
        if not (before.isalnum() or after.isalnum() or "_" in (before, after)):
            return True
    return False


END_MARK = "\n;"
"""Put after a text before its comments and strings are blanked, so that one left open swallows it."""


def lexing_problem(code: str) -> str:
    is_whole = code.endswith(END_MARK) and code.count("{") == code.count("}")
    return "" if is_whole else "unbalanced braces, or an unclosed comment or string"
