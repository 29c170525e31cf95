"""Dependencies that pass through a barrel: a file, such as `index.ts` or `__init__.py`, that re-exports names."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from archmate.analysis.rules.facts import Facts
from archmate.languages.facts import Edge, Import, SourceFile
from archmate.languages.imports import can_reexport, local_name, names_in_code

GroupOf = Callable[[str], str | None]
"""A file's layer or module."""


def through_barrels(facts: Facts, group_of: GroupOf, is_barred: Callable[[str, str], bool]) -> Iterator[Edge]:
    """An edge to the defining file, for each name that a group takes from a barred one through files in no group.

    A barrel inside a group is that group's interface, and answers for its own imports.
    """
    files = facts.codebase.files
    loose = {path for path in {edge.target for edge in facts.edges} if can_reexport(path) and not group_of(path)}
    entering = [edge for edge in facts.edges if edge.target in loose and edge.line and group_of(edge.source)]
    if not entering:
        return
    targets = defaultdict(set)
    for edge in facts.counted(facts.codebase.edges):
        targets[edge.source].add(edge.target)
    behind = {barrel: _groups_behind(barrel, targets, group_of) for barrel in {edge.target for edge in entering}}
    barred = defaultdict(set)
    for edge in entering:
        user = group_of(edge.source) or ""
        for group in behind[edge.target]:
            if is_barred(user, group):
                barred[edge.source].add(group)
    for source, groups in barred.items():
        seen = set(targets[source])
        for imported, origin in _origins(facts, files[source], group_of):
            if origin not in seen and group_of(origin) in groups and not facts.is_ignored(origin):
                seen.add(origin)
                yield Edge(source, origin, imported.line, imported.type_only)


def _groups_behind(barrel: str, targets: dict[str, set[str]], group_of: GroupOf) -> set[str]:
    groups, queue, seen = set(), [barrel], {barrel}
    for path in queue:
        for target in targets[path] - seen:
            seen.add(target)
            if group := group_of(target):
                groups.add(group)
            else:
                queue.append(target)
    return groups


def _origins(facts: Facts, file: SourceFile, group_of: GroupOf) -> Iterator[tuple[Import, str]]:
    """Where the names that a file takes from outside every group are defined."""
    codebase = facts.codebase
    for imported in file.imports:
        if imported.type_only and facts.ignores_types_in(file.path):
            continue
        name, module = local_name(imported), codebase.module(file.path, imported.module)
        if module and (not module.file or group_of(module.file)):
            continue
        symbol = None if name == "*" else codebase.locate(file.path, name)
        symbols = [symbol]
        if not (symbol and symbol.name):  # a whole module, of which only the members that the code names are used
            used = sorted(names_in_code(facts.read(file.path), file.path))
            bound = set(map(local_name, file.imports))
            members = (word for word in used if word.startswith(f"{name}."))
            starred = (word for word in used if word.partition(".")[0] not in bound)
            symbols += [codebase.locate(file.path, word) for word in (starred if name == "*" else members)]
        yield from ((imported, symbol.file) for symbol in symbols if symbol and symbol.file)
