"""Tables that several services use, or that a module changes though another owns them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from archmate.analysis.queries.wording import number_of
from archmate.analysis.review.risk import Candidate, Evidence, Risk, first_of, scaled
from archmate.analysis.review.survey import Survey
from archmate.graph.columns import EDGE, TEST
from archmate.phrase import Phrase, listed

_MAX_CALLS_UP = 6
_MAX_OF_A_KIND = 10
_SHARE_OF_A_LAYER = 0.75
_DATABASE_NAME = re.compile(r"://\S+?/(\w+)(?:[?;\s\"'}]|$)")

_SERVICES = Phrase("The services {} share {}: {}", "服务 {} 共用 {}：{}")
_NAMESAKES = Phrase("The services {} may share {}: {}", "服务 {} 可能共用 {}：{}")
_SERVICES_WHY = Phrase(
    "The schema is a contract between them that nothing checks: neither can change it, or be released, alone.",
    "表结构成了它们之间无人检查的契约，任何一方都无法单独修改表结构或独立发布。",
)
_SERVICES_STEP = Phrase(
    "Give each table one owner, starting with {}, and have the others go through the owner's API or events.",
    "为每张表指定唯一的所有者，先从 {} 开始，其他服务改用所有者的接口或事件。",
)
_CONFIRM = Phrase(
    "Check that they use one database, which the settings do not show. {}",
    "配置中看不出它们是否连接同一个库，请先确认。{}",
)
_MODULES = Phrase("{} uses {} of {} directly: {}", "{0} 直接访问 {2} 的 {1}：{3}")
_MODULES_WHY = Phrase(
    "The owner cannot keep its rules for that data or change its schema, and the two cannot be split apart.",
    "所有者无法保证这些数据的业务规则，也无法放心修改表结构，两个模块因此难以拆分。",
)
_MODULES_STEP = Phrase(
    "Give {} a function for what {} does to {}, and call that.",
    "在 {0} 中提供函数来完成 {1} 对 {2} 的操作，并改为调用它。",
)
_USES = {True: Phrase("{} writes {}", "{} 写入 {}"), False: Phrase("{} reads {}", "{} 读取 {}")}


class _Use(NamedTuple):
    writes: bool
    file: str
    line: int
    through: str
    """The file with the query, which may be a library of several services."""


_Uses = dict[str, dict[str, list[_Use]]]
"""By table, and then by service or module."""


def shared_tables(survey: Survey) -> Iterator[Candidate]:
    by_service, by_module = _uses(survey)
    for found in (_between_services(survey, by_service), _between_modules(survey, by_module)):
        yield from sorted(found, key=lambda candidate: -candidate.weight)[:_MAX_OF_A_KIND]


def _uses(survey: Survey) -> tuple[_Uses, _Uses]:
    graph = survey.graph
    by_service: _Uses = defaultdict(lambda: defaultdict(list))
    by_module: _Uses = defaultdict(lambda: defaultdict(list))
    for kind in ("writes", "reads"):
        for edge in survey.catalogue.edges_of_kind(kind):
            source, table = graph.edge_sources[edge], graph.names[graph.edge_targets[edge]]
            if graph.guessed[edge] or graph.roles[source] == TEST:
                continue
            through = graph.file(source)
            if survey.is_own(source):
                use = _Use(kind == "writes", graph.paths[graph.edge_files[edge]], graph.edge_lines[edge], through)
                by_module[table][survey.module_of[through]].append(use)
            for service, place in _services_behind(survey, edge).items():
                by_service[table][service].append(_Use(kind == "writes", *place, through))
    return by_service, by_module


def _services_behind(survey: Survey, access: int) -> dict[str, tuple[str, int]]:
    """Code that several services include counts for those whose own code calls it."""
    graph, found, edges = survey.graph, dict[str, tuple[str, int]](), [access]
    seen: set[int] = set()
    for _ in range(_MAX_CALLS_UP):
        shared = []
        for edge in edges:
            source = graph.edge_sources[edge]
            services = survey.catalogue.services_at(graph.file(source))
            if len(services) == 1 and survey.is_own(source):
                found.setdefault(services[0].name, (graph.paths[graph.edge_files[edge]], graph.edge_lines[edge]))
            elif len(services) > 1 and source not in seen:
                seen.add(source)
                shared += [source, *_sole_interface(survey, source)]
        edges = [
            edge
            for node in shared
            for edge in graph.into(node)
            if graph.edge_kinds[edge] == EDGE["calls"] and not graph.guessed[edge]
        ]
    return found


def _sole_interface(survey: Survey, function: int) -> Iterator[int]:
    graph, overrides = survey.graph, EDGE["overrides"]
    for edge in graph.out_of(function):
        base = graph.edge_targets[edge]
        if (
            graph.edge_kinds[edge] == overrides
            and [graph.edge_kinds[at] for at in graph.into(base)].count(overrides) == 1
        ):
            yield base


def _between_services(survey: Survey, uses: _Uses) -> Iterator[Candidate]:
    groups: defaultdict[tuple[str, bool], list[str]] = defaultdict(list)
    databases = _databases(survey)
    for table, users in sorted(uses.items()):
        for pair in combinations(sorted(users), 2):
            first, second = ({use.through for use in users[name]} for name in pair)
            is_one = _is_one_database(databases[pair[0]], databases[pair[1]], same_code=bool(first & second))
            if is_one is not False:
                groups[table, bool(is_one)] += pair
    by_services = defaultdict(list)
    for (table, is_sure), names in groups.items():
        if is_sure or (table, True) not in groups:
            by_services[tuple(sorted(set(names))), is_sure].append(table)
    for (services, is_sure), tables in by_services.items():
        writers = {table: sum(uses[table][name][0].writes for name in services) for table in tables}
        tables.sort(key=lambda table: -writers[table])
        evidence = [_evidence(name, table, uses[table][name][0]) for table in tables for name in services]
        title = (_SERVICES if is_sure else _NAMESAKES).fill(
            listed(services), number_of(len(tables), "table"), first_of(tables)
        )
        step = _SERVICES_STEP.fill(tables[0])
        weight = scaled(len(tables), 1, 10, 0.75, 0.95) * (1 if writers[tables[0]] > 1 else 0.8)
        risk = Risk("shared-table", title, evidence, _SERVICES_WHY, step if is_sure else _CONFIRM.fill(step), services)
        yield Candidate(risk, weight if is_sure else weight / 3)


def _databases(survey: Survey) -> defaultdict[str, dict[str, set[str]]]:
    """For each service, the database servers that it connects to, with the databases that its settings name there."""
    servers = {service.name for service in survey.system.services if service.kind == "database"}
    found: defaultdict[str, dict[str, set[str]]] = defaultdict(dict)
    for link in survey.system.links:
        if link.to in servers:
            texts = (
                (survey.codebase.repository.read(file) or "").split("\n")[line - 1 : line]
                for file, line in link.evidence
            )
            found[link.from_][link.to] = {name for text in texts for name in _DATABASE_NAME.findall("".join(text))}
    return found


def _is_one_database(first: dict[str, set[str]], second: dict[str, set[str]], *, same_code: bool) -> bool | None:
    """None where the settings do not say."""
    common = first.keys() & second.keys()
    if any(first[server] & second[server] for server in common):
        return True
    if first and second and all(first[server] and second[server] for server in common):
        return False
    return True if same_code else None


def _between_modules(survey: Survey, uses: _Uses) -> Iterator[Candidate]:
    """Only a module with tables of its own is a part of the domain. Any other is a layer, whose job this may be."""
    owners = _owners(survey, uses)
    domains, catalogue = set(owners.values()), survey.catalogue
    at_home = {use for table, owner in owners.items() for use in uses[table].get(owner, ())}
    crossings = defaultdict(list)
    for table, owner in owners.items():
        home = {service for use in uses[table].get(owner, ()) for service in catalogue.services_at(use.through)}
        for module, all_uses in uses[table].items():
            # A statement that is also about the module's own table reaches this one by a cascade or a relation.
            if not (found := [use for use in all_uses if use not in at_home]):
                continue
            services = catalogue.services_at(found[0].through)
            is_together = not (home or services) or not home.isdisjoint(services)
            has_namesake = module in _declaring(survey, table)
            if module in domains - {owner} and owner in uses[table] and is_together and not has_namesake:
                crossings[module, owner].append((table, found[0]))
    only_read = set()
    for (module, owner), crossed in sorted(crossings.items(), key=lambda item: (-len(item[1]), item[0])):
        if not (written := sum(use.writes for _, use in crossed)):
            if owner in only_read:  # its heaviest reader has made the point
                continue
            only_read.add(owner)
        crossed.sort(key=lambda pair: (not pair[1].writes, pair[0]))
        tables = [table for table, _ in crossed]
        evidence = [_evidence(module, table, use) for table, use in crossed]
        evidence.insert(1, _evidence(owner, tables[0], uses[tables[0]][owner][0]))
        title = _MODULES.fill(module, number_of(len(tables), "table"), owner, first_of(tables))
        step = _MODULES_STEP.fill(owner, module, tables[0])
        weight = scaled(written, 1, 8, 0.36, 0.62) if written else 0.22
        yield Candidate(Risk("shared-table", title, evidence, _MODULES_WHY, step, [module, owner]), weight)


def _owners(survey: Survey, uses: _Uses) -> dict[str, str]:
    """The module with a table's entity or, in code without entities, the one that uses it most.

    A module that would own most tables is the storage layer, and owns none.
    """
    graph, owners = survey.graph, {}
    has_entities = bool(list(survey.catalogue.edges_of_kind("maps")))
    for number in graph.of_kind("table"):
        table = graph.names[number]
        if candidates := sorted(_declaring(survey, table) if has_entities else uses[table]):
            owners[table] = max(candidates, key=lambda module: len(uses[table].get(module, ())))
    owned = Counter(owners.values())
    return {table: owner for table, owner in owners.items() if owned[owner] <= _SHARE_OF_A_LAYER * len(owners)}


def _declaring(survey: Survey, table: str) -> set[str]:
    entities = survey.catalogue.linked(survey.graph.number(f"table:{table.lower()}"), "maps")
    details = survey.graph.details
    with_columns = [entity for entity in entities if not all(field["inherited"] for field in details[entity]["fields"])]
    return {survey.module_of[path] for path in map(survey.graph.file, with_columns or entities) if path in survey.files}


def _evidence(user: str, table: str, use: _Use) -> Evidence:
    return Evidence(use.file, use.line, _USES[use.writes].fill(user, table))
