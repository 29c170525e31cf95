"""How the packed graph spells its values."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate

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


def integers(values: Iterable[int]) -> bytes:
    return array("i", list(values)).tobytes()


def integers_in(column: bytes) -> Sequence[int]:
    return memoryview(column).cast("i")


def starts_of(keys: Iterable[int], size: int) -> bytes:
    """Where the rows of each key would start, once sorted by key, and where the last would end."""
    counts = [0] * size
    for key in keys:
        counts[key] += 1
    return integers(accumulate(counts, initial=0))
