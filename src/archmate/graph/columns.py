"""How the packed graph spells its values."""

from archmate.graph.code_graph import EDGE_KINDS, NODE_KINDS
from archmate.languages.facts import Role

NONE = -1
"""In place of a node's number."""
SEPARATOR = "\0"
FILE_MARK = "\1"
"""Stands for a node's file in its id."""
ROLES: tuple[Role, ...] = ("production", "test", "generated")
TEST = ROLES.index("test")
RECEIVER_KINDS = ("other", "self", "super")
NODE = {kind: number for number, kind in enumerate(NODE_KINDS)}
EDGE = {kind: number for number, kind in enumerate(EDGE_KINDS)}
