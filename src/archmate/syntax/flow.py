"""A function's body with its branches, conditions and exits, which the declaration tier flattens."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

Kind = Literal[
    "constant", "name", "member", "index", "call", "keyword", "function", "list", "record", "not", "and", "or",
    "compare", "add", "is", "if", "block", "assign", "return", "throw", "try", "loop", "break", "continue", "other",
]  # fmt: skip


class Flow(NamedTuple):
    """A statement or an expression. Its parts, by kind:

    `member` the owner; `index` the owner and the key; `call` the callee, then the arguments; `keyword` its value, if
    any; `function` a `list` of parameters, which are keywords whose `value` is their type, and the body; `if` the
    condition and both branches; `assign` a `list` or `record` of targets, and the value; `try` the body, then the
    handlers, each a `keyword`; `loop` the targets, what it goes over, and the body.
    """

    kind: Kind
    text: str = ""
    """A name, an operator, or the type of an `is`."""
    parts: tuple["Flow", ...] = ()
    value: str | int | bool | None = None

    @property
    def dotted(self) -> str:
        """`a.b.c` for a chain of plain names, else nothing."""
        if self.kind == "member":
            return f"{owner}.{self.text}" if (owner := self.parts[0].dotted) else ""
        return self.text if self.kind == "name" else ""

    def walk(self) -> Iterator["Flow"]:
        pending = [self]
        while pending:
            yield (flow := pending.pop())
            pending += flow.parts


NOTHING = Flow("block")
NULL = Flow("constant")
SCOPED = "scoped"
"""The text of a block whose first statement declares names for that block alone."""
