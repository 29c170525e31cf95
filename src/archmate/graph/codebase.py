"""A scanned repository: the one door to its facts."""

from functools import cached_property
from typing import TYPE_CHECKING

from archmate.scanning.sources import Sources

if TYPE_CHECKING:
    from archmate.extractors.http.endpoint import HttpApi
    from archmate.graph.code_graph import Graph
    from archmate.graph.packed import PackedGraph
    from archmate.semantics.program import Program


class Codebase(Sources):
    """The facts of a repository at one moment. Make a new one to see later edits; the store makes that cheap."""

    @cached_property
    def graph(self) -> "Graph":
        """Its nodes and edges are worked out as queries need them."""
        from archmate.extractors.linking import Linking
        from archmate.graph.code_graph import Graph

        return Graph(Linking(self))

    @cached_property
    def packed(self) -> "PackedGraph":
        """All of the graph at once, for queries that cross much of it."""
        from archmate.graph.packed import PackedGraph

        return self.graph.linking.shared(PackedGraph)

    @property
    def program(self) -> "Program":
        """Symbols, types and the hierarchy."""
        return self.graph.linking.code.program

    @cached_property
    def routes(self) -> "HttpApi":
        """The HTTP endpoints, and the routes that could not be resolved."""
        from archmate.extractors.http.find import find_routes

        return find_routes(self, follow_calls=True)

    @cached_property
    def declared_routes(self) -> "HttpApi":
        """The same, and much sooner, for work that needs no status codes."""
        from archmate.extractors.http.find import find_routes

        return find_routes(self, follow_calls=False)
