"""Dependencies that pass through a barrel: a file, such as `index.ts` or `__init__.py`, that re-exports names."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

from archmate.analysis.rules.facts import Facts
from archmate.languages.facts import Edge, Import, SourceFile
from archmate.languages.imports import can_reexport, exports_star, local_name, may_be_barrel, names_in_code

GroupOf = Callable[[str], str | None]
"""A file's layer or module."""


def through_barrels(facts: Facts, group_of: GroupOf, is_barred: Callable[[str, str], bool]) -> Iterator[Edge]:
    """An edge to the defining file, for each name that a group takes from a barred one through files in no group.

    A barrel inside a group is that group's interface, and answers for its own imports.
    """
    files = facts.codebase.files

    @cache
    def is_barrel(path: str) -> bool:
        return path in files and can_reexport(path) and not group_of(path) and may_be_barrel(files[path], facts.read)

    loose = {path for path in {edge.target for edge in facts.edges} if not group_of(path) and can_reexport(path)}
    entering = [edge for edge in facts.edges if edge.target in loose and edge.line and group_of(edge.source)]
    if not (entering := [edge for edge in entering if is_barrel(edge.target)]):
        return
    targets = defaultdict(set)
    for edge in facts.counted(facts.codebase.edges):
        targets[edge.source].add(edge.target)
    barrels = {edge.target for edge in entering}
    behind = {barrel: _groups_behind(barrel, targets, group_of, is_barrel) for barrel in barrels}
    barred = defaultdict(set)
    for edge in entering:
        user = group_of(edge.source) or ""
        for group in behind[edge.target]:
            if is_barred(user, group):
                barred[edge.source].add(group)
    for source, groups in barred.items():
        seen = {source, *targets[source]}
        for imported, origin in _origins(facts, files[source], group_of):
            if origin not in seen and group_of(origin) in groups and not facts.is_ignored(origin):
                seen.add(origin)
                yield Edge(source, origin, imported.line, imported.type_only)


def _groups_behind(
    barrel: str, targets: dict[str, set[str]], group_of: GroupOf, is_barrel: Callable[[str], bool]
) -> set[str]:
    groups, queue, seen = set(), [barrel], {barrel}
    for path in queue:
        for target in targets[path] - seen:
            seen.add(target)
            if group := group_of(target):
                groups.add(group)
            elif is_barrel(target):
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
        if name == "*" and exports_star(file.path):
            origins = _all_exported(facts, file.path, module.file if module else "", group_of)
            yield from ((imported, origin) for origin in origins)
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


def _all_exported(facts: Facts, importer: str, barrel: str, group_of: GroupOf) -> Iterator[str]:
    """The files that define what `export *` takes from a barrel."""
    codebase, queue = facts.codebase, [barrel] if barrel else []
    for path in queue:
        symbols = [codebase.locate(importer, name) for name in sorted(names_in_code(facts.read(path), path))]
        yield from (symbol.file for symbol in symbols if symbol and symbol.file)
        for imported in codebase.files[path].imports:
            module = codebase.module(path, imported.module) if imported.name == "*" else None
            if module and module.file and group_of(module.file):
                yield module.file
            elif module and module.file and module.file not in queue:
                queue.append(module.file)
