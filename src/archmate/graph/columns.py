"""How the packed graph spells its values."""

from collections.abc import Sequence

from archmate.graph.code_graph import EDGE_KINDS, NODE_KINDS
from archmate.languages.facts import Role

NONE = -1
"""In place of a node's number."""
SEPARATOR = "\0"
FILE_MARK = "\1"
"""Stands for a node's file in its id."""
ROLES: tuple[Role, ...] = ("production", "test", "generated")
TEST = ROLES.index("test")
NODE = {kind: number for number, kind in enumerate(NODE_KINDS)}
EDGE = {kind: number for number, kind in enumerate(EDGE_KINDS)}
ENTRY_POINTS = NODE["endpoint"], NODE["job"]


def integers_in(column: bytes) -> Sequence[int]:
    return memoryview(column).cast("i")
