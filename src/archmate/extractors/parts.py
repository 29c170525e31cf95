"""The nodes, edges and gaps of the code graph, which each extractor yields a part of."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from archmate.languages.facts import Role, rows_as

NodeKind = Literal[
    "service", "module", "package", "file", "library", "type", "function", "endpoint", "job", "topic", "entity", "table"
]
EdgeKind = Literal[
    "contains", "imports", "extends", "overrides", "calls", "references", "handles", "requests",
    "publishes", "consumes", "maps", "relates", "reads", "writes",
]  # fmt: skip
Certainty = Literal["resolved", "guessed"]
GapKind = Literal["file", "import", "call", "type", "route", "query", "request", "message", "deployment"]


class Node(NamedTuple):
    id: str
    """Its kind, a colon, and names: `function:shop/cart.py#Cart.add`. It survives moved lines."""
    kind: NodeKind
    name: str
    """Plain: `add`, not `Cart.add`."""
    file: str = ""
    line: int = 0
    end_line: int = 0
    parent: str = ""
    """The id of the node that contains it."""
    role: Role = "production"
    tags: tuple[str, ...] = ()
    """Of a type or function: its kind of type, its modifiers, and its annotations as `@Name`."""
    details: Mapping[str, Any] | None = None
    """Plain data that is particular to its kind, such as a library's `version`."""

    @property
    def qualified(self) -> str:
        """`Cart.add` for a type or a function, and otherwise its name."""
        return self.id.removeprefix(f"{self.kind}:{self.file}#") if self.kind in ("type", "function") else self.name


class Edge(NamedTuple):
    source: str
    target: str
    kind: EdgeKind
    file: str
    line: int
    certainty: Certainty = "resolved"
    """`guessed` where only a name says so."""


class Gap(NamedTuple):
    """Something that could not be worked out, and so may hide nodes or edges."""

    kind: GapKind
    file: str
    line: int
    name: str
    """What is called or imported, or the reason."""
    node: str = ""
    """The id of the node in whose code it stands."""


class Part(NamedTuple):
    nodes: list[Node]
    edges: list[Edge]
    gaps: list[Gap]

    def plain(self) -> "PlainPart":
        """As the store takes it."""
        return tuple(tuple(zip(*rows, strict=True)) for rows in self)

    @classmethod
    def of_plain(cls, plain: "PlainPart") -> "Part":
        nodes, edges, gaps = (zip(*columns, strict=True) for columns in plain)
        return cls(rows_as(Node, nodes), rows_as(Edge, edges), rows_as(Gap, gaps))


PlainPart = tuple[tuple[tuple[Any, ...], ...], ...]
"""The columns of its nodes, of its edges and of its gaps. Where there is no row there is no column."""


def file_id(path: str) -> str:
    return f"file:{path}"


def file_of(node_id: str) -> str:
    """The path in the id of a file, a type or a function. Empty for other kinds."""
    kind, _, rest = node_id.partition(":")
    return rest if kind == "file" else rest.rpartition("#")[0] if kind in ("type", "function") else ""
