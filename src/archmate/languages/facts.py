"""The dependency tier: what a lexer finds in one file, and what resolution makes of it."""

import marshal
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from itertools import repeat
from typing import Any, Literal, NamedTuple, TypeVar

from archmate.store.stamps import Stamp

Remembered = TypeVar("Remembered")
Row = TypeVar("Row", bound=tuple[Any, ...])
Role = Literal["production", "test", "generated"]


def rows_as(kind: type[Row], rows: Iterable[tuple[Any, ...]]) -> list[Row]:
    """Stored tuples as named ones, in half the time of `_make`."""
    return list(map(tuple.__new__, repeat(kind), rows))


class Import(NamedTuple):
    module: str
    """As written: `a.b.C`, `..models`, `./user.js`, `net/http`."""
    name: str
    """What is taken from the module: a member, `*` for all of them, or empty for the module itself."""
    alias: str
    """The local name, where it is not the obvious one."""
    line: int
    type_only: bool = False
    """Only a type checker uses it or, in Java and Kotlin, only a link in a doc comment."""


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
    is_script: bool = False
    """It says itself that it is part of no build, so its imports are left out."""


class Allowance(NamedTuple):
    """An `archmate: allow RULE reason` comment."""

    line: int
    rule: str
    reason: str


class SourceFile:
    """Its imports and references stay marshalled until they are asked for, which a warm check never does."""

    def __init__(
        self,
        path: str,
        language: str,
        role: Role = "production",
        package: str = "",
        stamp: Stamp | None = None,
        lines: int = 0,
        declared: Sequence[str] = (),
        allowances: Sequence[Allowance] = (),
        imports: bytes = marshal.dumps([]),
        references: bytes = marshal.dumps({}),
        is_script: bool = False,
    ) -> None:
        self.path = path
        self.language = language
        self.role = role
        self.package = package
        """Dotted: the declared package, a Python module's name, or the folder for Go and TypeScript."""
        self.stamp = stamp
        """None for a file changed so lately that another change might not show."""
        self.lines = lines
        self.declared = declared
        self.allowances = allowances
        self.is_script = is_script
        self._imports = imports
        self._references = references

    @cached_property
    def imports(self) -> list[Import]:
        return rows_as(Import, marshal.loads(self._imports))

    @property
    def import_digest(self) -> int:
        """Of the imports without their lines."""
        return zlib.crc32(ascii([imported[:3] for imported in marshal.loads(self._imports)]).encode())

    @cached_property
    def references(self) -> dict[str, int]:
        return dict(marshal.loads(self._references))


class SourceFiles(dict[str, SourceFile]):
    """By path, as a resolver is given them."""

    def remember(self, compute: Callable[..., Remembered]) -> Callable[..., Remembered]:
        """A cache for what is worked out from several files. The caller may need to know which those were."""
        return cache(compute)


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


PlainEdge = tuple[str, str, int, bool]
PlainUse = tuple[str, str, int]
Resolution = tuple[list[PlainEdge], list[PlainUse], list[PlainUse]]
"""One file's edges, uses of libraries and unresolved imports, as the plain tuples that can be cached."""


class Symbol(NamedTuple):
    """Where a name is defined."""

    file: str
    """Empty for a library. For a whole Go package, any one of its files."""
    name: str
    """Dotted within the file (`Outer.Inner.CONSTANT`), and empty for the module itself.

    For a library it is qualified by the module as imported: `fastapi.APIRouter`, `express`, `net/http.HandleFunc`.
    """
