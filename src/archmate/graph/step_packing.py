"""Working out the columns that `Steps` reads."""

from collections import Counter
from itertools import chain

import numpy as np

from archmate.graph.columns import NONE, TEST
from archmate.graph.dispatch import Dispatch, State
from archmate.graph.packed import PackedGraph
from archmate.graph.packing import integers, starts_of

_MAX_STATES = 500
"""Of one method. Beyond that it is taken to be called on anything."""


def pack_steps(graph: PackedGraph) -> list[bytes]:
    """Most edges are plain: they are one step between their own ends."""
    graph.sources.inputs.read_everything()
    dispatch, count = Dispatch(graph), len(graph.kinds)
    sensitive, is_plain = dispatch.sensitive, bytearray(dispatch.is_run)
    states = [State(node) for node in sorted(sensitive)]
    numbers, visits = {state: state.node for state in states}, Counter[int]()

    def number_of(state: State) -> int:
        if state.node not in sensitive:
            return state.node
        if state not in numbers and visits[state.node] >= _MAX_STATES:
            state = State(state.node, is_virtual=state.is_virtual, is_get=state.is_get, depth=state.depth)
        if state not in numbers:
            visits[state.node] += 1
            numbers[state] = count + len(states) - len(sensitive)
            states.append(state)
        return numbers[state]

    entering = [edge for node in sorted(sensitive) for edge in graph.into(node) if is_plain[edge]]
    for edge in (*entering, *(edge for node in sensitive for edge in graph.out_of(node))):
        is_plain[edge] = False
    steps: list[tuple[int, int, int]] = []
    done = 0
    for from_tests in (False, True):  # so that the receivers that tests make up are the first to be forgotten
        for edge in entering:
            if (source := graph.edge_sources[edge]) not in sensitive and (graph.roles[source] == TEST) == from_tests:
                steps += [(number_of(later), edge, source) for later in dispatch.called(State(source), edge)]
        while done < len(states):
            state, done = states[done], done + 1
            steps += [(number_of(later), edge, numbers[state]) for edge, later in dispatch.after(state)]
    columns = _columns(graph, is_plain, [state.node for state in states[len(sensitive) :]], steps)
    return [dispatch.is_run, integers(sorted(dispatch.hooks.functions)), *columns]


def _columns(
    graph: PackedGraph, is_plain: bytearray, further: list[int], steps: list[tuple[int, int, int]]
) -> list[bytes]:
    """`further` has the node of each state above the nodes. They are numbered again, so that a node's are together."""
    nodes = np.arange(len(graph.kinds))
    ranks = np.concatenate([nodes, len(nodes) + np.argsort(np.argsort(further, kind="stable"))])
    later, edges, earlier = np.fromiter(chain.from_iterable(steps), np.int64).reshape(-1, 3).T
    plain = np.flatnonzero(np.frombuffer(is_plain, np.uint8))
    later = np.concatenate([ranks[later], np.asarray(graph.edge_targets)[plain]])
    earlier = np.concatenate([ranks[earlier], np.asarray(graph.edge_sources)[plain]])
    edges = np.concatenate([edges, plain])
    are_plain, lines = np.frombuffer(is_plain, np.uint8)[edges], np.asarray(graph.edge_lines)[edges]
    # Two numbers under 2**31 make one key, which sorts several times as fast.
    backwards = np.lexsort((edges << 31 | earlier, later << 1 | are_plain))
    backwards = backwards[
        np.diff(np.stack([later, edges, earlier])[:, backwards], prepend=NONE).any(axis=0)
    ]  # each once
    forwards = backwards[np.argsort(((earlier << 31 | lines) << 1 | are_plain)[backwards], kind="stable")]
    return [
        integers(np.concatenate([nodes, sorted(further)])),
        integers(len(nodes) + np.searchsorted(sorted(further), range(len(nodes) + 1))),
        *(starts_of(later[backwards], len(ranks)), integers(edges[backwards]), integers(earlier[backwards])),
        *(starts_of(earlier[forwards], len(ranks)), integers(edges[forwards]), integers(later[forwards])),
    ]
