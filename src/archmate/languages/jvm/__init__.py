"""What Java and Kotlin share: source sets, and the resolution of names.

Resolution needs more than plain names, so the lexers mark some:

`declared`    `Order`, `total` (top level), `Order.Line` (a nested type), `toDto@Order` (a Kotlin extension),
              `Money(` (a Kotlin function that is named like a type)
`references`  `Order`, `shop.Order` (as written), `.toDto` (after a dot), `:Base` (a supertype), `Money(` (called)
"""

from functools import lru_cache

MEMBER = "."
SUPERTYPE = ":"
RECEIVER = "@"
CALLED = "("


@lru_cache(maxsize=64)
def module_of(path: str) -> str:
    """The folder of the build's module that holds a source file, or nothing for the top one."""
    module, source, _ = f"/{path}".partition("/src/")
    return module[1:] if source else ""


END_MARK = "\n;"
"""Put after a text before its comments and strings are blanked, so that one left open swallows it."""


def lexing_problem(code: str) -> str:
    is_whole = code.endswith(END_MARK) and code.count("{") == code.count("}")
    return "" if is_whole else "unbalanced braces, or an unclosed comment or string"
