"""The dependency tier: what a lexer finds in one file, and what resolution makes of it."""

from typing import Literal, NamedTuple

Role = Literal["production", "test", "generated"]


class Import(NamedTuple):
    module: str
    """As written: `a.b.C`, `..models`, `./user.js`, `net/http`."""
    name: str
    """What is taken from the module: a member, `*` for all of them, or empty for the module itself."""
    alias: str
    """The local name, where it is not the obvious one."""
    line: int
    type_only: bool = False


class Dependencies(NamedTuple):
    """What a language's `dependencies.extract` returns. It depends on that file's text and name alone."""

    package: str
    """As declared in the file, or empty."""
    imports: list[Import]
    declared: list[str]
    """Top-level names, in languages whose resolution needs them."""
    references: dict[str, int]
    """Names that may come from another file with no import of their own, each with its first line."""
    problem: str = ""
    """Why the file could be read only in part."""


class Allowance(NamedTuple):
    """An `archmate: allow RULE reason` comment."""

    line: int
    rule: str
    reason: str


class SourceFile(NamedTuple):
    path: str
    language: str
    role: Role
    package: str
    """Dotted: the declared package, a Python module's name, or the folder for Go and TypeScript."""
    lines: int
    imports: list[Import]
    declared: list[str]
    references: dict[str, int]
    allowances: list[Allowance]


class Edge(NamedTuple):
    """`source` uses `target`, a file or the folder of a Go package. There is one edge for each pair."""

    source: str
    target: str
    line: int
    type_only: bool = False


class Use(NamedTuple):
    """An import that gives no edge: of a library, or of something that should be in the repository but is not."""

    file: str
    name: str
    line: int


class Resolution(NamedTuple):
    edges: list[Edge]
    libraries: list[Use]
    unresolved: list[Use]


class Symbol(NamedTuple):
    """Where a name is defined."""

    file: str
    """Empty for a library. For a whole Go package, any one of its files."""
    name: str
    """Dotted within the file (`Outer.Inner.CONSTANT`), and empty for the module itself.

    For a library it is qualified by the module as imported: `fastapi.APIRouter`, `express`, `net/http.HandleFunc`.
    """
