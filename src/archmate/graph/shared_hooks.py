"""Middleware that runs for most endpoints, and the part of its work that few requests cause.

Its fallbacks and its cache misses would otherwise make every endpoint a user of their tables.
"""

import re
from collections import Counter, defaultdict
from enum import IntEnum

from archmate.graph.columns import EDGE, NODE
from archmate.graph.packed import PackedGraph

_MIN_ENDPOINTS = 3
_BRANCH = re.compile(r"\W*(?:if|elif|else|except|catch|case)\b")
_CREATES_IF_ABSENT = re.compile(r"(?i)or_?create")
_ASKS_CACHE = re.compile(r"(?i)(?:cache|redis)\w*(?:\(\))?\.(?:ops\w+\(\)\.)?get")
_CACHED = frozenset({"@Cacheable", "@memoize", "@cached", "@cache", "@lru_cache"})
_READS, _WRITES, _CALLS = EDGE["reads"], EDGE["writes"], EDGE["calls"]


class Depth(IntEnum):
    """Where a walk is within a shared hook."""

    OUTSIDE = 0
    HOOK = 1
    """Its own conditions, such as whether someone is signed in, hold for most requests."""
    HELPER = 2
    BRANCH = 3
    """Under a helper's condition, where a write is a fallback."""
    CACHED = 4


class SharedHooks:
    def __init__(self, graph: PackedGraph) -> None:
        self._graph, self._texts = graph, dict[int, list[str]]()
        self.functions = self._called_by_most() if graph.of_kind("table") else set[int]()

    def reached(self, is_run: bytes) -> set[int]:
        """All the code that they may run."""
        graph, found, pending = self._graph, set(self.functions), list(self.functions)
        for node in pending:
            called = (graph.edge_targets[edge] for edge in graph.out_of(node) if is_run[edge])
            overriding = (graph.edge_sources[edge] for edge in graph.runs.get(node, ()))
            new = {other for other in (*called, *overriding) if graph.kinds[other] == NODE["function"]} - found
            found |= new
            pending += new
        return found

    def across(self, edge: int, depth: Depth) -> Depth | None:
        """At its far end. None for a use of a table that few requests cause."""
        graph = self._graph
        source, target, kind = graph.edge_sources[edge], graph.edge_targets[edge], graph.edge_kinds[edge]
        if depth == Depth.OUTSIDE:
            if target not in self.functions or graph.kinds[source] != NODE["endpoint"]:
                return depth
            return Depth.HOOK if graph.edge_lines[edge] == graph.lines[source] else Depth.HELPER  # a lambda calls it
        if depth != Depth.HOOK and self._is_cached(source):
            depth = Depth.CACHED
        elif depth <= Depth.HELPER:
            depth = Depth.BRANCH if self._is_conditional(edge, depth) else Depth.HELPER
        is_rare = (kind == _WRITES and depth >= Depth.BRANCH) or (kind == _READS and depth == Depth.CACHED)
        return None if is_rare else depth

    def _called_by_most(self) -> set[int]:
        """Of the endpoints of an application, and by one that only shows something."""
        graph, found = self._graph, set[int]()
        applications: dict[str, list[int]] = defaultdict(list)
        for endpoint in graph.of_kind("endpoint"):
            applications[graph.details[endpoint]["application"]].append(endpoint)
        for endpoints in (own for own in applications.values() if len(own) >= _MIN_ENDPOINTS):
            counts, on_get = Counter[int](), set[int]()
            for endpoint in endpoints:
                called = {
                    graph.edge_targets[edge] for edge in graph.out_of(endpoint) if graph.edge_kinds[edge] == _CALLS
                }
                counts.update(called)
                on_get.update(called if graph.names[endpoint].startswith(("GET ", "ANY ")) else ())
            found.update(hook for hook in on_get if 2 * counts[hook] > len(endpoints))
        return found

    def _is_cached(self, function: int) -> bool:
        lines = self._lines(function)
        return not _CACHED.isdisjoint(self._graph.tags(function)) or any(map(_ASKS_CACHE.search, lines))

    def _is_conditional(self, edge: int, depth: Depth) -> bool:
        """The graph has no branches, so they are read from the indentation."""
        graph, function = self._graph, self._graph.edge_sources[edge]
        *above, line = self._lines(function)[: max(graph.edge_lines[edge] - graph.lines[function] + 1, 0)] or [""]
        if _CREATES_IF_ABSENT.search(line):
            return True
        for other in reversed(above) if depth == Depth.HELPER else ():
            if other.strip() and _indent(other) < _indent(line) and _BRANCH.match(line := other):
                return True
        return False

    def _lines(self, function: int) -> list[str]:
        graph = self._graph
        if function not in self._texts:
            lines = (graph.sources.repository.read(graph.file(function)) or "").split("\n")
            self._texts[function] = lines[graph.lines[function] - 1 : graph.end_lines[function]]
        return self._texts[function]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
