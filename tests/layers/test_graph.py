from itertools import pairwise, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from archmate.graph.algorithms import cheapest_cut, dependency_order, graph_of, page_rank, strongly_connected

NODES = st.sampled_from("abcdef")
WEIGHTS = st.dictionaries(st.tuples(NODES, NODES), st.integers(1, 9), max_size=20)


def reached(graph, start):
    seen = {start}
    while more := {target for node in seen for target in graph.get(node, ())} - seen:
        seen |= more
    return seen


def has_cycle(edges):
    return any(len(component) > 1 for component in strongly_connected(graph_of(edges)))


@given(WEIGHTS)
def test_a_component_is_the_nodes_that_reach_each_other(weights):
    graph = graph_of(weights)
    components = strongly_connected(graph)
    assert sorted(node for nodes in components for node in nodes) == sorted({n for edge in weights for n in edge})
    for nodes in components:
        assert nodes == sorted(node for node in reached(graph, nodes[0]) if nodes[0] in reached(graph, node))


@given(WEIGHTS)
def test_a_cut_breaks_every_cycle_and_has_no_spare_edge(weights):
    cut = cheapest_cut(weights)
    kept = [edge for edge in weights if edge not in cut]
    assert not has_cycle(kept)
    assert all(has_cycle([*kept, edge]) for edge in cut)
    assert cut == cheapest_cut(dict(reversed(weights.items())))


@given(WEIGHTS)
def test_a_cut_is_close_to_the_best(weights):
    best = min(
        sum(weight for (source, target), weight in weights.items() if order.index(source) > order.index(target))
        for order in permutations("abcdef")
    )
    assert sum(weights[edge] for edge in cheapest_cut(weights)) <= 1.5 * best


def test_users_come_first_even_in_a_cycle():
    weights = {("web", "core"): 9, ("core", "db"): 5, ("db", "web"): 1}
    assert dependency_order(weights, ["lone"]) == ["web", "core", "db", "lone"]


def test_a_ring_of_twenty_thousand_is_cut_at_its_weakest_edge():
    weights = dict.fromkeys(pairwise([*map(str, range(20_000)), "0"]), 2) | {("7", "8"): 1}
    assert cheapest_cut(weights) == [("7", "8")]


def test_rank_flows_to_what_is_used_and_follows_favourites():
    graph = {"a": ["core"], "b": ["core"], "c": ["side"]}
    ranks = page_rank(graph)
    assert max(ranks, key=ranks.get) == "core"
    assert sum(ranks.values()) == pytest.approx(1)
    assert page_rank(graph, ["c"])["side"] > page_rank(graph, {"c": 1.0})["core"]
    assert page_rank({}) == {}
