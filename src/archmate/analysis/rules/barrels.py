"""Dependencies that pass through a barrel: a file, such as `index.ts` or `__init__.py`, that re-exports names."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial

from archmate.analysis.rules.facts import Facts
from archmate.languages.facts import Edge, Import, SourceFile, Use
from archmate.languages.imports import (
    can_reexport,
    has_exports,
    local_name,
    modules_named,
    names_in_code,
    passed_on,
)

GroupOf = Callable[[str], str | None]
"""A file's layer or module."""
_MAX_STEPS = 200


def through_barrels(facts: Facts, group_of: GroupOf, is_barred: Callable[[str, str], bool]) -> Iterator[Edge]:
    """An edge to the defining file, for each name that a group takes from a barred one through files in no group.

    A barrel inside a group is that group's interface, and answers for its own imports.
    """
    files, is_barrel = facts.codebase.files, cache(partial(_passes_on_own_code, facts, group_of))
    loose = {path for path in {edge.target for edge in facts.edges} if can_reexport(path) and not group_of(path)}
    entering = [edge for edge in facts.edges if edge.target in loose and edge.line and group_of(edge.source)]
    if not (entering := [edge for edge in entering if is_barrel(edge.target)]):
        return
    targets = defaultdict(set)
    for edge in facts.counted(facts.codebase.edges):
        targets[edge.source].add(edge.target)
    barrels = {edge.target for edge in entering}
    behind = {barrel: _groups_behind(barrel, targets, group_of, is_barrel) for barrel in barrels}
    doubtful = defaultdict(set)
    for edge in entering:
        if any(is_barred(group_of(edge.source) or "", group) for group in behind[edge.target]):
            doubtful[edge.source].add(edge.target)
    for source, barrels in doubtful.items():
        user, seen = group_of(source) or "", {source, *targets[source]}
        barred = {group for barrel in barrels for group in behind[barrel] if is_barred(user, group)}
        for imported, origin in _origins(facts, files[source], barrels, group_of):
            if origin not in seen and group_of(origin) in barred and not facts.is_ignored(origin):
                seen.add(origin)
                yield Edge(source, origin, imported.line, imported.type_only)


def libraries_through_barrels(facts: Facts, layer: str, uses: list[Use]) -> Iterator[Use]:
    """A use for each name that the layer takes from these libraries through files in no layer."""
    layer_of, files = facts.membership().layer_of, facts.codebase.files
    names = tuple({f"{use.name}." for use in uses})
    barrels: set[str] = set()
    users = {use.file for use in uses}
    while fresh := {path for path in users - barrels if _passed_on(facts, layer_of, path)}:
        barrels |= fresh
        users = {edge.source for edge in facts.edges if edge.target in barrels and edge.line}
    for path in sorted(users) if barrels else ():
        for imported in files[path].imports if layer_of(path) == layer else ():
            if _module_of(facts, path, imported) in barrels:
                symbol = facts.codebase.locate(path, local_name(imported))
                if symbol and not symbol.file and f"{symbol.name}.".startswith(names):
                    yield Use(path, symbol.name, imported.line)


def _passed_on(facts: Facts, group_of: GroupOf, path: str) -> list[Import]:
    """By a file that is in no group."""
    file = facts.codebase.files.get(path)
    return passed_on(file, facts.read) if file and can_reexport(path) and not group_of(path) else []


def _passes_on_own_code(facts: Facts, group_of: GroupOf, path: str) -> bool:
    modules = {imported.module for imported in _passed_on(facts, group_of, path)}
    return bool(modules and modules.difference(facts.codebase.libraries_of(path)))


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


def _origins(facts: Facts, file: SourceFile, barrels: set[str], group_of: GroupOf) -> Iterator[tuple[Import, str]]:
    """Where the names that a file takes from these barrels are defined."""
    for imported in file.imports:
        barrel = _module_of(facts, file.path, imported)
        if barrel not in barrels or (imported.type_only and facts.ignores_types_in(file.path)):
            continue
        if imported.name == "*" and has_exports(file.path):
            origins = _all_exported(facts, file.path, barrel, group_of)
        elif has_exports(barrel) or _may_enter_a_group(facts, barrel, _words(facts, file.path, imported), group_of):
            origins = _used(facts, file, local_name(imported))
        else:
            continue
        yield from ((imported, origin) for origin in origins)


def _module_of(facts: Facts, path: str, imported: Import) -> str:
    modules = (facts.codebase.module(path, specifier) for specifier in modules_named(imported, path))
    return next((module.file for module in modules if module and module.file), "")


def _words(facts: Facts, path: str, imported: Import) -> set[str]:
    """Every name that a file may take through an import, and some more."""
    text = facts.read(path)
    if imported.name != "*":
        chains = (re.match(r"[\w.]*", part) for part in text.split(f"{local_name(imported)}.")[1:])
        text = " ".join([imported.name, *(chain[0] for chain in chains if chain)])
    return set(re.findall(r"\w+", text))


def _may_enter_a_group(facts: Facts, barrel: str, names: set[str], group_of: GroupOf) -> bool:
    """Follows the names through imports alone, which is far quicker than finding their definitions."""
    queue = [(barrel, frozenset(names))]
    for path, wanted in queue:
        for imported in facts.codebase.files[path].imports:
            if imported.name == "*" or local_name(imported) in wanted:
                step = _module_of(facts, path, imported), wanted | {imported.name}
                if len(queue) > _MAX_STEPS or (step[0] and group_of(step[0])):
                    return True
                if step[0] and step not in queue:
                    queue.append(step)
    return False


def _used(facts: Facts, file: SourceFile, name: str) -> Iterator[str]:
    """The file that defines an imported name. Of a whole module, only the members that the code names are used."""
    locate = partial(facts.codebase.locate, file.path)
    symbols = [None if name == "*" else locate(name)]
    if not (symbols[0] and symbols[0].name):
        words, bound = sorted(names_in_code(facts.read(file.path), file.path)), set(map(local_name, file.imports))
        members = (word for word in words if word.startswith(f"{name}."))
        starred = (word for word in words if word.partition(".")[0] not in bound)
        symbols += map(locate, starred if name == "*" else members)
    return (symbol.file for symbol in symbols if symbol and symbol.file)


def _all_exported(facts: Facts, importer: str, barrel: str, group_of: GroupOf) -> Iterator[str]:
    """The files that define what `export *` takes from a barrel."""
    codebase, queue = facts.codebase, [barrel]
    for path in queue:
        symbols = [codebase.locate(importer, name) for name in sorted(names_in_code(facts.read(path), path))]
        yield from (symbol.file for symbol in symbols if symbol and symbol.file)
        for imported in codebase.files[path].imports:
            module = codebase.module(path, imported.module) if imported.name == "*" else None
            if module and module.file and group_of(module.file):
                yield module.file
            elif module and module.file and module.file not in queue:
                queue.append(module.file)
