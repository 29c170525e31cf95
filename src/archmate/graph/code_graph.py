"""The code graph. Each query fills and loads only the parts that it needs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple, get_args

from archmate.extractors.linking import Linking
from archmate.extractors.parts import Edge, EdgeKind, Gap, Node, NodeKind, Part, file_of
from archmate.extractors.table import LINKERS

NODE_KINDS: tuple[NodeKind, ...] = get_args(NodeKind)
EDGE_KINDS: tuple[EdgeKind, ...] = get_args(EdgeKind)
_CODE_NODES = frozenset({"type", "function"})
_CODE_EDGES = frozenset({"extends", "overrides", "calls", "references"})


class _Indexed(NamedTuple):
    nodes: dict[str, Node]
    children: dict[str, list[Node]]
    outgoing: dict[str, list[Edge]]
    incoming: dict[str, list[Edge]]


class Graph:
    """Where kinds are asked for, none means all. Containment is in each node's `parent`, and in `edges("contains")`."""

    def __init__(self, linking: Linking) -> None:
        self.linking = linking
        self._code = self.linking.code
        self._linked: dict[str, _Indexed] = {}
        self._files: dict[str, _Indexed] = {}

    def node(self, id: str) -> Node | None:
        kind = id.partition(":")[0]
        if kind in _CODE_NODES:
            return self._file(file_of(id)).nodes.get(id)
        return next((part.nodes[id] for part in self._with_nodes([kind]) if id in part.nodes), None)

    def nodes(self, *kinds: NodeKind) -> Iterator[Node]:
        wanted = set(kinds or NODE_KINDS)
        for part in self._with_nodes(wanted):
            yield from (node for node in part.nodes.values() if node.kind in wanted)
        for code in self._code.parts() if wanted & _CODE_NODES else ():
            yield from (node for node in code.nodes if node.kind in wanted)

    def named(self, name: str, *kinds: NodeKind) -> list[Node]:
        """By plain name or, for a type or function, by a qualified one such as `Cart.add`."""
        wanted, plain = set(kinds or NODE_KINDS), name.rpartition(".")[2]
        linked = [node for part in self._with_nodes(wanted) for node in part.nodes.values() if node.name == name]
        files = self._code.declaring(plain) if wanted & _CODE_NODES else []
        declared = (node for path in files for node in self._code.part(path).nodes if node.name == plain)
        fitting = [
            node for node in declared if f".{node.qualified.partition('(')[0].partition('~')[0]}".endswith(f".{name}")
        ]
        return [node for node in linked + fitting if node.kind in wanted]

    def children(self, id: str) -> list[Node]:
        """The nodes whose parent it is."""
        if path := file_of(id):
            return self._file(path).children.get(id, [])
        return [node for part in self._with_nodes([id.partition(":")[0]]) for node in part.children.get(id, ())]

    def ancestors(self, id: str) -> Iterator[Node]:
        """Its parent, then that one's, up to a module."""
        node = self.node(id)
        while node and node.parent and (node := self.node(node.parent)):
            yield node

    def edges(self, *kinds: EdgeKind) -> Iterator[Edge]:
        wanted = set(kinds or EDGE_KINDS)
        if "contains" in wanted:
            yield from (
                Edge(node.parent, node.id, "contains", node.file, node.line) for node in self.nodes() if node.parent
            )
        for name, linker in LINKERS.items():
            if wanted.intersection(linker.edges):
                yield from (edge for edge in self.linking.part(name).edges if edge.kind in wanted)
        for code in self._code.parts() if wanted & _CODE_EDGES else ():
            yield from (edge for edge in code.edges if edge.kind in wanted)

    def outgoing(self, id: str, *kinds: EdgeKind) -> list[Edge]:
        wanted = kinds or EDGE_KINDS
        edges = [edge for part in self._with_edges(wanted) for edge in part.outgoing.get(id, ())]
        if (path := file_of(id)) and not _CODE_EDGES.isdisjoint(wanted):
            edges += self._file(path).outgoing.get(id, ())
            edges += self._borrowed.outgoing.get(id, ())
        return [edge for edge in edges if edge.kind in wanted]

    def incoming(self, id: str, *kinds: EdgeKind) -> list[Edge]:
        wanted = kinds or EDGE_KINDS
        edges = [edge for part in self._with_edges(wanted) for edge in part.incoming.get(id, ())]
        if (path := file_of(id)) and not _CODE_EDGES.isdisjoint(wanted):
            edges += [edge for user in self._code.using(path) for edge in self._file(user).incoming.get(id, ())]
        return [edge for edge in edges if edge.kind in wanted]

    def gaps(self) -> Iterator[Gap]:
        return self.gaps_in(None)

    def gaps_in(self, paths: Collection[str] | None) -> Iterator[Gap]:
        """The linkers', and those of these files' code. A call counts only if some method here has its name."""
        for name in LINKERS:
            yield from self.linking.part(name).gaps
        for part in self._code.parts() if paths is None else map(self._code.part, paths):
            yield from (gap for gap in part.gaps if gap.kind != "call" or gap.name in self._code.methods)

    def unresolved_calls(self, name: str) -> list[Gap]:
        """The calls of this name on a receiver of unknown type. Any of them may be a caller that no edge shows."""
        parts = map(self._code.part, self._code.unresolved(name))
        return [gap for part in parts for gap in part.gaps if gap.kind == "call" and gap.name == name]

    def counts(self) -> tuple[dict[NodeKind, int], dict[EdgeKind, int], dict[str, int]]:
        """Of nodes, edges and gaps by kind, without loading the files' parts."""
        self.linking.expect_all()
        code = self._code
        counts, gaps = code.counts(), Counter({"call": code.unresolved_calls()})
        counts["contains"] = counts["type"] + counts["function"]
        for part in map(self.linking.part, LINKERS):
            counts.update([node.kind for node in part.nodes])
            counts.update([edge.kind for edge in part.edges])
            counts["contains"] += sum(bool(node.parent) for node in part.nodes)
            gaps.update(gap.kind for gap in part.gaps)
        gaps.update(gap.kind for path in code.unresolved() for gap in code.part(path).gaps if gap.kind != "call")
        nodes = {kind: counts[kind] for kind in NODE_KINDS if counts[kind]}
        return nodes, {kind: counts[kind] for kind in EDGE_KINDS if counts[kind]}, dict(sorted((+gaps).items()))

    @cached_property
    def _borrowed(self) -> _Indexed:
        return _indexed(Part([], self._code.borrowed, []))

    def _file(self, path: str) -> _Indexed:
        if path not in self._files:
            self._files[path] = _indexed(self._code.part(path))
        return self._files[path]

    def _with_nodes(self, kinds: Collection[str]) -> list[_Indexed]:
        return [self._link(name) for name, linker in LINKERS.items() if any(kind in kinds for kind in linker.nodes)]

    def _with_edges(self, kinds: Collection[str]) -> list[_Indexed]:
        return [self._link(name) for name, linker in LINKERS.items() if any(kind in kinds for kind in linker.edges)]

    def _link(self, name: str) -> _Indexed:
        if name not in self._linked:
            self._linked[name] = _indexed(self.linking.part(name))
        return self._linked[name]


def _indexed(part: Part) -> _Indexed:
    indexed = _Indexed({node.id: node for node in part.nodes}, defaultdict(list), defaultdict(list), defaultdict(list))
    for node in part.nodes:
        indexed.children[node.parent].append(node)
    for edge in part.edges:
        indexed.outgoing[edge.source].append(edge)
        indexed.incoming[edge.target].append(edge)
    return indexed
