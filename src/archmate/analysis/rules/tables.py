"""Only the module or the service that owns a table may read or write it."""

from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cache

from archmate.analysis.finding import Unchecked
from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.outcomes import NothingToCheck, Outcome, finding
from archmate.analysis.rules.services import ServiceNames
from archmate.extractors.parts import Edge
from archmate.phrase import Phrase, counted
from archmate.spec.model import MODULES, Rule

_NO_TABLES = Phrase("No code was found to use a table that is owned.", "没有找到使用已声明归属的表的代码。")
_USES = {
    "reads": Phrase("This reads the table {}, which {} owns", "此处读取了表 {}，该表属于 {}"),
    "writes": Phrase("This writes the table {}, which {} owns", "此处写入了表 {}，该表属于 {}"),
}
_FIX = Phrase("Ask {} for it, through its API.", "请通过 {} 的接口完成。")
_UNRESOLVED = Phrase("The tables of {} are not known, such as at {}:{}.", "有 {}的表无法确定，例如 {}:{}。")


def owners(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    """One finding for each file and table, at its first write, or else its first read."""
    graph, parts = facts.codebase.graph, facts.spec.groups[rule.scope].layers.values()

    @cache
    def owners_of(table: str) -> list[str]:
        return [part.name for part in parts if any(fnmatchcase(table, owned.lower()) for owned in part.tables)]

    uses: dict[tuple[str, str], Edge] = {}
    accesses = sorted(graph.edges("reads", "writes"), key=lambda edge: (edge.kind == "reads", edge.line))
    for edge in accesses:
        table = edge.target.removeprefix("table:")
        if owners_of(table) and facts.covers(edge.file):
            uses.setdefault((edge.file, table), edge)
    homes = _homes(rule, facts)
    # In a fleet, a repository that keeps to tables of its own has passed. An owner must be seen to use what it owns.
    is_an_owner = rule.scope == MODULES or any(
        part.tables and part.name in homes(edge.file) for part in parts for edge in accesses
    )
    if not uses and (is_an_owner or not accesses):
        raise NothingToCheck(_NO_TABLES)
    for (file, table), edge in uses.items():
        if homes(file).isdisjoint(owners_of(table)):
            owner = owners_of(table)[0]
            yield finding(rule, file, edge.line, _USES[edge.kind].fill(table, owner), _FIX.fill(owner), table)
    if gaps := [gap for gap in graph.gaps_in(()) if gap.kind == "query" and facts.covers(gap.file)]:
        yield Unchecked(rule.id, _UNRESOLVED.fill(counted(len(gaps), "query", "个查询", "queries"), *gaps[0][1:3]))


def _homes(rule: Rule, facts: Facts) -> Callable[[str], set[str]]:
    """The modules or services of the rules that a file is part of."""
    if rule.scope == MODULES:
        return lambda path: {facts.membership(MODULES).layer_of(path) or ""}
    return ServiceNames(facts).at
