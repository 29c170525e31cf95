import re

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


@pytest.fixture
def check_comments(tables):
    """Each comment `# TARGET => names` or `// TARGET => names` in the files says what `tables` must give."""

    def check(files):
        expected = dict(re.findall(r"(?m)(?:#|//) (\S[^#\n]*?) => ?(.*)$", "\n".join(files.values())))
        traced = tables(files)
        found = {target: traced(target) for target in expected}
        wrong = [
            f"{target}: {found[target]!r}, not {names!r}"
            for target, names in expected.items()
            if found[target] != names
        ]
        assert expected
        assert not wrong, "\n".join(wrong)

    return check
