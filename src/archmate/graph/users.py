"""What can lead to some code being run, each with a shortest path. It takes the steps of a trace, backwards."""

from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import repeat

from archmate.extractors.messaging.messages import IN_PROCESS
from archmate.extractors.parts import EdgeKind
from archmate.graph.columns import EDGE, NODE, NONE, TEST
from archmate.graph.packed import PackedGraph
from archmate.graph.steps import Steps

LOCAL: tuple[EdgeKind, ...] = ("calls", "references", "handles", "overrides")
"""What stays within one process. So does an event, which is followed wherever calls are."""
REMOTE: tuple[EdgeKind, ...] = (*LOCAL, "requests", "consumes", "publishes")
EVENT = f"topic:{IN_PROCESS}:"
"""How the id of an event starts."""
_OVERRIDES, _CONSUMES, _REFERENCES = EDGE["overrides"], EDGE["consumes"], EDGE["references"]
_EXTENDS = EDGE["extends"]
_FILE, _TYPE, _FUNCTION = NODE["file"], NODE["type"], NODE["function"]

_Step = tuple[int, int, int, int]
"""A state, the edge that leads on from it, the state at its far end, and how many steps away the first is."""


class Users:
    """`first` are the kinds of edge that are followed into the starts, and `then` those into what is reached.

    With `virtual`, a call of a method that a start overrides is a call of that start. With `variables`, whatever names
    a file's variable may run what the file's top level does; a trace stops there, since a variable has no node.
    With `heirs`, a type that is reached leads on to its subclasses and their users, and to the types that name it.
    The walk does not enter the nodes that are `barred`.
    """

    def __init__(
        self,
        graph: PackedGraph,
        starts: Iterable[int],
        first: Collection[EdgeKind],
        then: Collection[EdgeKind] = (),
        *,
        virtual: bool = True,
        variables: bool = False,
        heirs: bool = False,
        tests: bool = True,
        barred: Iterable[int] = (),
    ) -> None:
        self._graph, self._steps = graph, graph.linking.shared(Steps)
        self._first, self._then = {EDGE[kind] for kind in first}, {EDGE[kind] for kind in then}
        self._virtual, self._variables, self._heirs, self._tests = virtual, variables, heirs, tests
        self._starts = dict.fromkeys(starts)
        own = [state for node in self._starts for state in self._steps.states_of(node)]
        self._onward: dict[int, tuple[int, int]] = dict.fromkeys(own, (NONE, NONE))
        self._onward |= {state: (NONE, NONE) for node in barred for state in self._steps.states_of(node)}
        self._settled = set(self._onward)
        """Without the states that lead on only to an overriding method, so far. That does not make them users."""
        self._reasons: dict[int, tuple[int, int]] = {}
        self.depths: dict[int, int] = {}
        """How many steps away each user is, nearest first, but what needs a guessed edge last."""
        self._guessed: list[_Step] = []
        self._through_tests: list[_Step] = []
        self._only_tests = False
        self._search(own, 1)
        for steps in (self._guessed, self._through_tests, self._guessed):
            # A trace of production code enters no test, so only another test is a user by way of one.
            self._only_tests |= steps is self._through_tests
            while steps:
                self._resume(steps)

    def path(self, number: int) -> list[tuple[int, int]]:
        """Each node from this user to a start, with the edge that leads on from it. The last has none."""
        edge, state = self._reasons[number]
        steps, nodes, onward = [(number, edge)], self._steps.nodes, self._onward
        while state != NONE:
            edge, later = onward[state]
            steps.append((nodes[state], edge))
            state = later
        return steps

    def _resume(self, steps: list[_Step]) -> None:
        """With steps that were put off."""
        taken, levels = steps.copy(), dict[int, list[int]]()
        steps.clear()
        for state, edge, later, depth in taken:
            if state not in self._settled:
                self._arrive(state, edge, later, depth)
                levels.setdefault(depth + (self._graph.edge_kinds[edge] != _OVERRIDES), []).append(state)
        for depth in sorted(levels):
            self._search(levels[depth], depth)

    def _search(self, level: list[int], depth: int) -> None:
        graph, onward, settled, nodes = self._graph, self._onward, self._settled, self._steps.nodes
        kinds, roles, guessed, targets = graph.edge_kinds, graph.roles, graph.guessed, graph.edge_targets
        before, events, starts = self._steps.before, self._events, self._starts
        while level and (depth == 1 or self._then):
            wanted, following = self._then if depth > 1 else self._first, list[int]()
            wanted = (wanted - {_OVERRIDES, _CONSUMES}) | (self._then & {_CONSUMES})
            wanted |= {_OVERRIDES} if self._virtual else set()
            for state in level:  # it grows, since an overridden method is no farther than the overriding one
                node, steps = nodes[state], []
                for step in before(state, settled):
                    edge, earlier = step
                    is_new = kinds[edge] != _OVERRIDES or earlier not in onward
                    if is_new and (kinds[edge] in wanted or targets[edge] in events):
                        steps.append(step)
                if state in starts or (self._variables and graph.kinds[node] == _FILE):
                    steps += self._naming(node, depth)
                elif self._heirs and graph.kinds[node] == _TYPE:
                    steps += self._building_on(node, onward[state][0])
                for edge, earlier in steps:
                    is_test = roles[nodes[earlier]] == TEST
                    if earlier in settled or (is_test and not self._tests):
                        continue
                    is_base = kinds[edge] == _OVERRIDES and graph.edge_sources[edge] != nodes[earlier]
                    if roles[node] == TEST and (is_base or depth > 1) and not (is_test or self._only_tests):
                        self._through_tests.append((earlier, edge, state, depth))
                    elif guessed[edge]:
                        self._guessed.append((earlier, edge, state, depth))
                    else:
                        self._arrive(earlier, edge, state, depth)
                        (level if is_base else following).append(earlier)
            level, depth = following, depth + 1

    def _arrive(self, state: int, edge: int, later: int, depth: int) -> None:
        graph, node = self._graph, self._steps.nodes[state]
        self._onward.setdefault(state, (edge, later))
        if graph.edge_kinds[edge] != _OVERRIDES or graph.edge_targets[edge] != node:
            self._settled.add(state)
            if node not in self.depths:
                self._list(node, edge, later, depth)

    def _list(self, node: int, edge: int, later: int, depth: int) -> None:
        if node not in self.depths and (not self._only_tests or self._graph.roles[node] == TEST):
            self.depths[node], self._reasons[node] = depth, (edge, later)

    def _naming(self, node: int, depth: int) -> list[tuple[int, int]]:
        """The edges into a node that run nothing, such as an import, each with every state of its source."""
        graph, is_run, found = self._graph, self._steps.is_run, list[tuple[int, int]]()
        wanted = self._first if node in self._starts else {_REFERENCES}
        for edge in graph.into(node):
            if is_run[edge] or (source := graph.edge_sources[edge]) in self._starts:
                continue
            if (kind := graph.edge_kinds[edge]) not in wanted or not (self._tests or graph.roles[source] != TEST):
                continue
            if kind == _REFERENCES and graph.kinds[node] == _FUNCTION:
                self._list(source, edge, node, depth)  # what drops its cached results is a user, but leads nowhere
            else:
                found += zip(repeat(edge), self._steps.states_of(source))
        return found

    def _building_on(self, type_: int, reached_by: int) -> list[tuple[int, int]]:
        graph, found = self._graph, list[tuple[int, int]]()
        is_heir = graph.edge_kinds[reached_by] == _EXTENDS
        for edge in graph.into(type_):
            kind, source = graph.edge_kinds[edge], graph.edge_sources[edge]
            if kind == _EXTENDS or (kind == _REFERENCES and (is_heir or graph.kinds[source] == _TYPE)):
                found += zip(repeat(edge), self._steps.states_of(source))
        return found

    @cached_property
    def _events(self) -> set[int]:
        is_followed = EDGE["calls"] in self._then and self._first != {_CONSUMES}
        topics = self._graph.of_kind("topic") if is_followed else ()
        return {topic for topic in topics if self._graph.id(topic).startswith(EVENT)}
