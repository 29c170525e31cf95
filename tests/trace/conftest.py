import pytest

from archmate.graph.targets import find_targets
from archmate.graph.trace import trace


@pytest.fixture
def tables(scan):
    """`tables(files)(target)` is the names of the tables, with `*` after those that are written."""

    def read(files):
        graph = scan(files).graph

        def traced(target):
            found = trace(graph, find_targets(graph, target))
            names = sorted(table.name + "*" * table.writes for table in found.tables)
            return " ".join(names + ["?"] * bool(found.gaps))

        return traced

    return read
