"""Graph algorithms. None recurses, and each result depends on the graph alone, not on the order it was built in."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from heapq import heapify, heappop, heappush
from itertools import chain

Graph = Mapping[str, Collection[str]]
"""What each node points to. A node that is only pointed to needs no key."""
Weights = Mapping[tuple[str, str], int]
_Neighbours = dict[str, dict[str, int]]

_SIFTING_PASSES = 6
_SEARCH_BUDGET = 300_000
"""Steps spent on proving that each cut edge is needed. It keeps a huge cycle near linear."""
_DAMPING = 0.85
_MAX_ROUNDS = 40
_TOLERANCE = 1e-5


def graph_of(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    graph: dict[str, list[str]] = {}
    for source, target in pairs:
        graph.setdefault(source, []).append(target)
    return graph


def strongly_connected(graph: Graph) -> list[list[str]]:
    """Every component, single nodes too, each sorted and listed after all that it points to (Tarjan)."""
    components: list[list[str]] = []
    index: dict[str, int] = {}
    low: dict[str, int] = {}  # only for nodes that are in no component yet
    unplaced: list[str] = []
    walk = [("", iter(sorted(graph)), -1)]
    while walk:
        node, targets, start = walk[-1]
        for target in targets:
            if target not in index:
                index[target] = low[target] = len(index)
                walk.append((target, iter(sorted(graph.get(target, ()))), len(unplaced)))
                unplaced.append(target)
                break
            if target in low:
                low[node] = min(low[node], index[target])
        else:
            walk.pop()
            if walk and low[node] == index[node]:
                components.append(sorted(unplaced[start:]))
                del unplaced[start:]
                for member in components[-1]:
                    del low[member]
            elif walk:
                low[walk[-1][0]] = min(low[walk[-1][0]], low[node])
    return components


def cheapest_cut(weights: Weights) -> list[tuple[str, str]]:
    """Edges of little total weight whose removal leaves no cycle, lightest first. Loops on one node are ignored.

    The best cut is NP-hard to find. This one starts from the order of Eades, Lin and Smyth and improves it.
    """
    component_of = {node: nodes[0] for nodes in strongly_connected(graph_of(weights)) for node in nodes}
    components: defaultdict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    for (source, target), weight in sorted(weights.items()):
        if source != target and component_of[source] == component_of[target]:
            components[component_of[source]][source, target] = weight
    return sorted(
        (edge for component in components.values() for edge in _cut(component)), key=lambda e: (weights[e], e)
    )


def dependency_levels(weights: Weights, nodes: Iterable[str] = ()) -> dict[str, int]:
    """0 for a node that uses nothing, else one more than the highest that it uses, after the cheapest cut."""
    cut = set(cheapest_cut(weights))
    graph: dict[str, list[str]] = {node: [] for node in chain(nodes, *weights)}
    graph |= graph_of(edge for edge in weights if edge not in cut and edge[0] != edge[1])
    levels: dict[str, int] = {}
    for (node,) in strongly_connected(graph):
        levels[node] = max((levels[target] + 1 for target in graph.get(node, ())), default=0)
    return levels


def dependency_order(weights: Weights, nodes: Iterable[str] = ()) -> list[str]:
    """Users before what they use. Only the edges of the cheapest cut point backwards."""
    levels = dependency_levels(weights, nodes)
    return sorted(levels, key=lambda node: (-levels[node], node))


def page_rank(graph: Graph, favoured: Mapping[str, float] | Collection[str] | None = None) -> dict[str, float]:
    """How central each node is; the ranks add up to 1. Walks restart at `favoured` nodes, which may have weights."""
    nodes = sorted({*graph, *(target for targets in graph.values() for target in targets)})
    wishes = favoured if isinstance(favoured, Mapping) else dict.fromkeys(favoured or (), 1.0)
    restart = [wishes.get(node, 0.0) for node in nodes]
    if not any(restart):
        restart = [1.0] * len(nodes)
    total = sum(restart)
    ranks = restart = [share / total for share in restart]
    number = {node: position for position, node in enumerate(nodes)}
    users: list[list[int]] = [[] for _ in nodes]
    for position, node in enumerate(nodes):
        for target in graph.get(node, ()):
            users[number[target]].append(position)
    passed_on = [_DAMPING / len(graph[node]) if graph.get(node) else 0.0 for node in nodes]
    for _ in range(_MAX_ROUNDS):
        given = [rank * part for rank, part in zip(ranks, passed_on, strict=True)].__getitem__
        received = [sum(map(given, sources)) for sources in users]
        rest = 1 - sum(received)
        before, ranks = ranks, [rank + rest * share for rank, share in zip(received, restart, strict=True)]
        if sum(abs(new - old) for new, old in zip(ranks, before, strict=True)) < _TOLERANCE:
            break
    return dict(zip(nodes, ranks, strict=True))


def _cut(component: Weights) -> list[tuple[str, str]]:
    uses: _Neighbours = defaultdict(dict)
    users: _Neighbours = defaultdict(dict)
    for (source, target), weight in component.items():
        uses[source][target] = users[target][source] = weight
    place = _sifted(_greedy_order(uses, users), uses, users)
    backward = sorted(
        (edge for edge in component if place[edge[0]] > place[edge[1]]), key=lambda edge: -component[edge]
    )
    return _needed(backward, graph_of(edge for edge in component if place[edge[0]] < place[edge[1]]))


def _greedy_order(uses: _Neighbours, users: _Neighbours) -> list[str]:
    """Peel off sinks, then sources, then the node whose outgoing weight most exceeds its incoming weight."""
    outgoing = {node: sum(targets.values()) for node, targets in uses.items()}
    incoming = {node: sum(sources.values()) for node, sources in users.items()}

    def priority(node: str) -> tuple[bool, bool, int, str]:
        return outgoing[node] > 0, incoming[node] > 0, incoming[node] - outgoing[node], node

    queue = [priority(node) for node in outgoing]
    heapify(queue)
    front: list[str] = []
    back: list[str] = []
    while outgoing:
        entry = heappop(queue)
        node = entry[-1]
        if node not in outgoing or entry != priority(node):
            continue
        (front if outgoing.pop(node) else back).append(node)
        for neighbours, totals in ((uses[node], incoming), (users[node], outgoing)):
            for neighbour, weight in neighbours.items():
                if neighbour in outgoing:
                    totals[neighbour] -= weight
                    heappush(queue, priority(neighbour))
    return front + back[::-1]


def _sifted(order: list[str], uses: _Neighbours, users: _Neighbours) -> dict[str, float]:
    """Move each node in turn to the place among its neighbours where the least weight points backwards."""
    for _ in range(_SIFTING_PASSES):
        place = {node: float(position) for position, node in enumerate(order)}
        for node in order:
            passing: defaultdict[float, int] = defaultdict(int)
            for neighbours, sign in ((uses[node], 1), (users[node], -1)):
                for neighbour, weight in neighbours.items():
                    passing[place[neighbour]] += sign * weight
            stops = sorted(passing)
            cost = present = 0
            best = (0, stops[0] - 0.5)
            for stop, following in zip(stops, [*stops[1:], stops[-1] + 1], strict=True):
                cost += passing[stop]
                best = min(best, (cost, (stop + following) / 2))
                present = cost if stop < place[node] else present
            if best[0] < present:
                place[node] = best[1]
        before, order = order, sorted(order, key=place.__getitem__)
        if order == before:
            break
    return {node: position for position, node in enumerate(order)}


def _needed(backward: list[tuple[str, str]], kept: dict[str, list[str]]) -> list[tuple[str, str]]:
    """Put back every edge that closes no cycle."""
    needed = []
    budget = _SEARCH_BUDGET
    for source, target in backward:
        seen, pending = {target}, [target]
        while pending and source not in seen and budget > 0:
            targets = kept.get(pending.pop(), [])
            budget -= len(targets) + 1
            pending += [node for node in targets if node not in seen]
            seen.update(targets)
        if pending or source in seen:
            needed.append((source, target))
        else:
            kept.setdefault(source, []).append(target)
    return needed
