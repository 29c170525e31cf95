"""What a change does to the running system: the calls between services, the writes to tables, and what it reaches."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from archmate.analysis.comparison import Base, Comparison, changed_lines
from archmate.analysis.queries.relations import USES
from archmate.analysis.report import ChangedMessage, Changes, Reached, RuntimeUse
from archmate.analysis.rules.facts import Facts
from archmate.analysis.service_calls import applications, service_calls
from archmate.extractors.deployment.ownership import Ownership
from archmate.extractors.parts import Node
from archmate.extractors.service_map import TopicUse, service_map_of
from archmate.graph.algorithms import graph_of, strongly_connected
from archmate.graph.codebase import Codebase
from archmate.graph.columns import NODE
from archmate.graph.trace import trails_to_consumers
from archmate.graph.users import REMOTE, Users
from archmate.scanning.workers import start_aside

_Uses = list[tuple[str, str, str, int]]
_State = tuple[_Uses, _Uses, list[tuple[Any, ...]], list[tuple[str, str]]]
_Found = tuple[_State, _State, tuple[Any, ...]]
"""The calls, writes, topics and certain calls of the earlier code and of today's, and what the change reaches."""


def start_comparing(base: Base, now: Codebase) -> Callable[[], _Found]:
    """On another core, unless there are no stored calls yet, and resolving them will take all the cores anyway."""

    def find() -> _Found:
        uses = stored_uses(now)
        reached = _reached(now, Comparison(base, now, lambda _: False))
        return stored_uses(base.codebase) if base.codebase else ([], [], [], []), uses, tuple(reached)

    fork = start_aside(find) if now.graph.linking.code.is_stored() else None
    return lambda: (fork and fork.result()) or find()


def runtime_changes(changes: Changes, facts: Facts, found: _Found, renames: Mapping[str, str]) -> Changes:
    (old_calls, old_writes, old_topics, old_certain), (calls, writes, topics, certain), reached = found
    old_writes = [(renames.get(file, file), table, file, line) for file, table, _, line in old_writes]

    def only_in(uses: _Uses, others: _Uses) -> list[RuntimeUse]:
        known = {use[:2] for use in others}
        return [RuntimeUse(*use) for use in uses if use[:2] not in known and not facts.is_ignored(use[2])]

    newly_certain = [
        use[:2] for use in calls if use[:2] in {*certain} - {*old_certain} and not facts.is_ignored(use[2])
    ]
    groups = strongly_connected(graph_of(certain))
    messages = [found for found in _changed_messages(old_topics, topics) if not facts.is_ignored(found.file)]
    reaches = Reached(*reached)
    consumers = {use.from_ for found in messages if found.action == "publishes" for use in found.others}
    services = sorted({*reaches.services, *consumers} - {""}) if reaches.services else []
    return changes._replace(
        new_service_calls=only_in(calls, old_calls),
        new_service_cycles=sorted(group for group in groups if any({*pair} <= {*group} for pair in newly_certain)),
        removed_service_calls=only_in(old_calls, calls),
        new_table_writes=only_in(writes, old_writes),
        removed_table_writes=only_in(old_writes, writes),
        reaches=reaches._replace(services=services),
        changed_messages=messages,
    )


def _changed_messages(old_rows: list[tuple[Any, ...]], rows: list[tuple[Any, ...]]) -> Iterator[ChangedMessage]:
    old, now = ({use[:4]: use for use in map(TopicUse._make, each)} for each in (old_rows, rows))
    for key, use in (old | now).items():
        if (key in old) != (key in now):
            ends = (other for other in now.values() if other[:2] == use[:2] and other.action != use.action)
            others = [RuntimeUse(other.service, other.topic, other.file, other.line) for other in ends]
            yield ChangedMessage(use.topic, use.action, key in now, use.service, use.file, use.line, others)


def stored_uses(codebase: Codebase) -> _State:
    def find() -> _State:
        codebase.inputs.read_everything()
        found = service_calls(codebase)
        calls = [(a.name, b.name, edges[0].file, edges[0].line) for a, b, edges in found]
        certain = [(call.caller.name, call.called.name) for call in found if call.certain]
        edges = sorted(codebase.graph.edges("writes"), key=lambda edge: -edge.line)
        lines = {(edge.file, edge.target.removeprefix("table:")): edge.line for edge in edges}
        topics = list(map(tuple, codebase.graph.linking.shared(service_map_of).topic_uses()))
        return calls, sorted((file, table, file, line) for (file, table), line in lines.items()), topics, certain

    uses = codebase.inputs.derive("runtime uses", find)
    codebase.save()
    return uses


def _reached(codebase: Codebase, since: Comparison) -> Reached:
    """The endpoints and jobs that can run changed code, and the services that hold it or consume what it publishes."""
    if not since.edited:
        return Reached(0, [], [], [])
    graph, lines = codebase.graph, {path: set(_changed_lines(path, codebase, since)) for path in sorted(since.edited)}
    starts = [node.id for path, changed in lines.items() for node in _innermost(codebase, path, changed)]
    for endpoint in graph.nodes("endpoint"):
        file, first, last = (endpoint.details or {}).get("span", ("", 0, 0))
        if not lines.get(file, set()).isdisjoint(range(first, last + 1)):
            starts.append(endpoint.id)
    packed, services = codebase.packed, applications(codebase)
    changed = list(map(packed.number, starts))
    reached = [*changed, *Users(packed, changed, USES, REMOTE, variables=True, tests=False).depths]
    reached_by_messages = (trail[-1][0] for trail in trails_to_consumers(packed, changed))
    files = {*lines, *map(packed.file, (*reached, *reached_by_messages))} if len(services) > 1 else ()
    ownership = Ownership(services)
    return Reached(
        len(lines),
        list(dict.fromkeys(packed.names[number] for number in reached if packed.kinds[number] == NODE["endpoint"])),
        list(dict.fromkeys(packed.names[number] for number in reached if packed.kinds[number] == NODE["job"])),
        sorted({service.name for file in files for service in ownership.services_of(file)}),
    )


def _innermost(codebase: Codebase, path: str, changed: set[int]) -> Iterator[Node]:
    """The functions and types with a changed line of their own. A type stands for its fields, and so its methods."""
    left, graph = set(changed), codebase.graph
    declared = codebase.program.module(path).declared
    first_lines = {
        symbol.id: min(symbol.node.line, *(annotation.line for annotation in symbol.node.annotations))
        for symbol in declared
        if symbol.node.annotations
    }
    written = (node for node in graph.linking.code.part(path).nodes if "generated" not in node.tags)
    for node in sorted(written, key=lambda node: node.end_line - node.line):
        if own := left.intersection(range(first_lines.get(node.id, node.line), node.end_line + 1)):
            left -= own
            yield from (node, *graph.children(node.id))


def _changed_lines(path: str, now: Codebase, since: Comparison) -> list[int]:
    earlier, old_path = since.base.codebase, since.old_name(path)
    old = earlier.repository.read(old_path) if earlier and old_path in earlier.files else ""
    return changed_lines(old or "", now.repository.read(path) or "")
