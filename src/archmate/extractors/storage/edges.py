"""The edges and gaps that storage adds to the graph, as they are gathered."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from archmate.extractors.linking import Linking
from archmate.extractors.parts import Edge, EdgeKind, Gap, Node, Part
from archmate.extractors.storage.access.effects import Effect


class Edges:
    """A lambda has no node, so what its lines do is done by whatever runs it."""

    def __init__(self, linking: Linking) -> None:
        self._code = linking.code
        self.tables: dict[str, Node] = {}
        self.by_source: dict[str, list[Edge]] = defaultdict(list)
        self._by_file: dict[str, list[Edge]] = defaultdict(list)
        self._gaps: dict[str, dict[Gap, None]] = defaultdict(dict)
        self._spans: dict[str, list[Edge | Gap]] = {}

    def table(self, name: str, file: str, line: int) -> str:
        """Its id. Letter case makes no other table."""
        id = f"table:{name.lower()}"
        if id not in self.tables:
            self.tables[id] = Node(id, "table", name, file, line, line)
        return id

    def add(self, source: str, file: str, line: int, effects: Iterable[Effect], runs: EdgeKind = "calls") -> None:
        """`runs` is the kind of an edge to code."""
        for target, writes, is_guessed in effects:
            kind: EdgeKind = runs if ":" in target else "writes" if writes else "reads"
            target = target if kind == runs else self.table(target, file, line)
            edge = Edge(source, target, kind, file, line, "guessed" if is_guessed else "resolved")
            self.by_source[source].append(edge)
            self._by_file[file].append(edge)

    def add_gap(self, source: str, file: str, line: int, reason: str) -> None:
        self._gaps[file][Gap("query", file, line, reason, source)] = None

    def part(self) -> Part:
        """One edge for each source, target and kind, and another for the lines that a GET request skips.

        The reading that belongs to a write on the same line is left out.
        """
        edges: dict[tuple[str, str, str, bool], Edge] = {}
        branches = self._code.facts("method branches")
        gaps = {gap: None for own in self._gaps.values() for gap in own}
        for source, own in self.by_source.items():
            for found in () if source.startswith("span:") else self._inlined(own):
                if isinstance(found, Gap):
                    gaps[found._replace(node=source)] = None
                elif source != found.target:
                    is_sent = any(first <= found.line <= last for first, last in branches.get(found.file, ()))
                    known = edges.get(key := (source, found.target, found.kind, is_sent))
                    if known is None or (known.certainty, found.certainty) == ("guessed", "resolved"):
                        edges[key] = found if found.source == source else found._replace(source=source)
        kept = [
            edge
            for (source, table, kind, is_sent), edge in edges.items()
            if kind != "reads"
            or (write := edges.get((source, table, "writes", is_sent))) is None
            or write.line != edge.line
        ]
        return Part(list(self.tables.values()), kept, list(gaps))

    def _inlined(self, edges: list[Edge]) -> Iterator[Edge | Gap]:
        found: list[Edge | Gap] = list(edges)
        opened = set()
        for edge in found:
            if isinstance(edge, Gap) or not edge.target.startswith("span:"):
                yield edge
            elif edge.target not in opened:
                opened.add(edge.target)
                inner = self._within(edge.target)
                found += inner if edge.certainty == "resolved" else map(_guessed, inner)

    def _within(self, span: str) -> list[Edge | Gap]:
        if span not in self._spans:
            _, first, last, file = span.split(":", 3)
            calls = (edge for edge in self._code.part(file).edges if edge.kind in ("calls", "references"))
            listed: list[Edge | Gap] = [*calls, *self._by_file.get(file, ()), *self._gaps.get(file, ())]
            lines = range(int(first), int(last) + 1)
            self._spans[span] = [*(found for found in listed if found.line in lines), *self.by_source.get(span, ())]
        return self._spans[span]


def _guessed(found: Edge | Gap) -> Edge | Gap:
    return found._replace(certainty="guessed") if isinstance(found, Edge) else found
