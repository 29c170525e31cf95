"""The whole graph as arrays of numbers, which load in milliseconds. It serves queries that cross much of the graph.

A node and an edge are each a number that indexes the columns. The nodes of a source file follow one another.
"""

import marshal
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import Any

from archmate.extractors.linking import Linking
from archmate.extractors.parts import Edge, EdgeKind, Gap, Node, NodeKind, file_of
from archmate.graph.code_graph import EDGE_KINDS, NODE_KINDS, Graph
from archmate.graph.columns import EDGE, FILE_MARK, NODE, NONE, ROLES, SEPARATOR, integers_in


class PackedGraph(Graph):
    """It gives the same nodes as the graph that it was packed from. Get it as `linking.shared(PackedGraph)`."""

    def __init__(self, linking: Linking) -> None:
        super().__init__(linking)
        self.sources = linking.sources
        self._columns: dict[str, Any] = linking.inputs.derive("packed graph", lambda: _pack(Graph(linking)))
        self.sources.save()
        self.paths: list[str] = self._columns["paths"].split(SEPARATOR)
        """The source files in their order, then the other files that nodes and edges name."""
        self.names: list[str] = self._columns["names"].split(SEPARATOR)
        self.kinds: bytes = self._columns["kinds"]
        self.roles: bytes = self._columns["roles"]
        self.files, self.lines, self.end_lines = self._integers("files", "lines", "end_lines")
        self.parents, self.owners, self.blocks = self._integers("parents", "owners", "blocks")
        self.edge_sources, self.edge_targets = self._integers("sources", "targets")
        self.edge_files, self.edge_lines = self._integers("edge_files", "edge_lines")
        self.edge_kinds: bytes = self._columns["edge_kinds"]
        self.guessed: bytes = self._columns["guessed"]
        self.incoming_starts, self._outgoing_starts = self._integers("incoming_starts", "outgoing_starts")
        self._by_source, self._tags = self._integers("by_source", "tags")

    def node(self, id: str) -> Node | None:
        number = self.number(id)
        return None if number == NONE else self.at(number)

    def nodes(self, *kinds: NodeKind) -> Iterator[Node]:
        return map(self.at, self.of_kind(*kinds or NODE_KINDS))

    def named(self, name: str, *kinds: NodeKind) -> list[Node]:
        whole = [self.at(number) for number in self._bearing(name)]
        members = [self.at(number) for number in self._bearing(name.rpartition(".")[2])] if "." in name else []
        found = whole + [
            node
            for node in members
            if node.kind in ("type", "function") and f".{bare(node.qualified)}".endswith(f".{name}")
        ]
        return [node for node in found if node.kind in (kinds or NODE_KINDS)]

    def at(self, number: int) -> Node:
        parent = self.parents[number]
        return Node(
            self.id(number),
            NODE_KINDS[self.kinds[number]],
            self.names[number],
            self.file(number),
            self.lines[number],
            self.end_lines[number],
            "" if parent == NONE else self.id(parent),
            ROLES[self.roles[number]],
            self.tags(number),
            self.details.get(number),
        )

    def edge(self, number: int) -> Edge:
        return Edge(
            self.id(self.edge_sources[number]),
            self.id(self.edge_targets[number]),
            EDGE_KINDS[self.edge_kinds[number]],
            self.paths[self.edge_files[number]],
            self.edge_lines[number],
            "guessed" if self.guessed[number] else "resolved",
        )

    @cached_property
    def numbers(self) -> dict[str, int]:
        """By id, for work that asks for most of them."""
        files = map(self.paths.__getitem__, self.files)
        return {id.replace(FILE_MARK, file, 1): n for n, (id, file) in enumerate(zip(self._ids, files, strict=True))}

    def number(self, id: str) -> int:
        if path := file_of(id):
            marked = id.replace(path, FILE_MARK, 1)
            return next((number for number in self.in_file(path) if self._ids[number] == marked), NONE)
        return self._outside_files.get(id, NONE)

    def id(self, number: int) -> str:
        return self._ids[number].replace(FILE_MARK, self.file(number), 1)

    def file(self, number: int) -> str:
        return self.paths[self.files[number]]

    def tags(self, number: int) -> tuple[str, ...]:
        return self._tag_sets[self._tags[number]]

    def annotations(self) -> set[str]:
        """Those that any declaration bears."""
        return {tag for tags in self._tag_sets for tag in tags if tag.startswith("@")}

    def label(self, number: int) -> str:
        """`Cart.add` for a symbol, its path for a file, and otherwise its name."""
        kind = self.kinds[number]
        if kind in (NODE["type"], NODE["function"]):
            return bare(self._ids[number].partition("#")[2])
        return self.file(number) if kind == NODE["file"] else self.names[number]

    def of_kind(self, *kinds: NodeKind) -> list[int]:
        found = []
        for kind in kinds:
            number = NONE
            while (number := self.kinds.find(NODE[kind], number + 1)) != NONE:
                found.append(number)
        return found

    def edges_of_kind(self, kind: EdgeKind) -> Iterator[int]:
        edge = NONE
        while (edge := self.edge_kinds.find(EDGE[kind], edge + 1)) != NONE:
            yield edge

    def in_file(self, path: str) -> range:
        """The file's own node, then all that it declares. Empty if it is no source file."""
        count = len(self.blocks) - 1
        at = bisect_left(self.paths, path, hi=count)
        return range(self.blocks[at], self.blocks[at + 1]) if at < count and self.paths[at] == path else range(0)

    def inside(self, number: int) -> list[int]:
        """A file or a symbol, and all that is declared in it."""
        block = self.in_file(self.file(number))
        if self.kinds[number] == NODE["file"]:
            return list(block)
        found = {number: None}
        for member in block if self.kinds[number] == NODE["type"] else ():
            if self.parents[member] in found:
                found[member] = None
        if self.kinds[number] == NODE["type"] and not {"struct", "alias"}.isdisjoint(self.tags(number)):
            found |= dict.fromkeys(self._methods.get(number, ()))
        return list(found)

    def outermost(self, number: int) -> int:
        while self.owners[number] != NONE:
            number = self.owners[number]
        return number

    def into(self, number: int) -> range:
        return range(self.incoming_starts[number], self.incoming_starts[number + 1])

    def out_of(self, number: int) -> Sequence[int]:
        return self._by_source[self._outgoing_starts[number] : self._outgoing_starts[number + 1]]

    def edges_at(self, numbers: list[int], *, outgoing: bool) -> Iterable[int]:
        """Into each of the nodes in turn, or out of each. Those of neighbours, as in a file, lie together."""
        if not numbers or numbers != list(range(numbers[0], numbers[0] + len(numbers))):
            return chain.from_iterable(map(self.out_of if outgoing else self.into, numbers))
        starts = self._outgoing_starts if outgoing else self.incoming_starts
        first, last = starts[numbers[0]], starts[numbers[-1] + 1]
        return self._by_source[first:last] if outgoing else range(first, last)

    @cached_property
    def run_by(self) -> dict[int, list[int]]:
        """By function, its edges to what runs it without naming it: the methods it overrides, and its topics."""
        return self._runners(self.edge_sources)

    @cached_property
    def runs(self) -> dict[int, list[int]]:
        """The same edges, by the method that is overridden or the topic."""
        return self._runners(self.edge_targets)

    def _runners(self, ends: Sequence[int]) -> dict[int, list[int]]:
        edges = defaultdict(list)
        for edge in self._integers("run_by")[0]:
            edges[ends[edge]].append(edge)
        return dict(edges)

    @cached_property
    def details(self) -> dict[int, dict[str, Any]]:
        return dict(marshal.loads(self._columns["details"]))

    def gaps_of(self, *kinds: str) -> list[tuple[Gap, int]]:
        """Each with the number of the node in whose code it stands."""
        return [(Gap._make(row[:-1]), row[-1]) for row in self._gaps if row[0] in kinds]

    def gaps_at(self, numbers: Container[int]) -> list[Gap]:
        return [Gap._make(row[:-1]) for row in self._gaps if row[-1] in numbers]

    def gaps_named(self, methods: Container[str], imported: Container[str]) -> list[tuple[Gap, int]]:
        """The unresolved calls of these methods, and the unresolved imports that end in these names."""
        return [
            (Gap._make(row[:-1]), row[-1])
            for row in self._gaps
            if (row[3] in methods if row[0] == "call" else row[0] == "import" and row[3].rpartition(".")[2] in imported)
        ]

    @cached_property
    def _gaps(self) -> list[tuple[Any, ...]]:
        return list(marshal.loads(self._columns["gaps"]))

    @cached_property
    def _ids(self) -> list[str]:
        return list(self._columns["ids"].split(SEPARATOR))

    @cached_property
    def _tag_sets(self) -> list[tuple[str, ...]]:
        return list(marshal.loads(self._columns["tag_sets"]))

    @cached_property
    def _outside_files(self) -> dict[str, int]:
        kinds = (kind for kind in NODE_KINDS if kind not in ("file", "type", "function"))
        return {self.id(number): number for number in self.of_kind(*kinds)}

    @cached_property
    def _methods(self) -> dict[int, list[int]]:
        """Those that are declared outside their type."""
        methods = defaultdict(list)
        for number, (owner, parent) in enumerate(zip(self.owners, self.parents, strict=True)):
            if owner not in (NONE, parent):
                methods[owner].append(number)
        return dict(methods)

    def _bearing(self, name: str) -> Iterator[int]:
        number = NONE
        with suppress(ValueError):
            while True:
                yield (number := self.names.index(name, number + 1))

    def _integers(self, *names: str) -> list[Sequence[int]]:
        return [integers_in(self._columns[name]) for name in names]


def bare(qualified: str) -> str:
    """Without what tells overloads apart."""
    return qualified.partition("(")[0].partition("~")[0]


def _pack(graph: Graph) -> dict[str, Any]:
    from archmate.graph.packing import pack

    return pack(graph)
