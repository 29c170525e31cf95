"""File-to-file usage, followed through Go packages and re-exports."""

import re
from collections import defaultdict
from collections.abc import Iterator

from archmate.graph.codebase import Codebase
from archmate.languages.facts import SourceFile
from archmate.languages.file_kinds import is_barrel
from archmate.languages.go.dependencies import NOT_CODE
from archmate.languages.registry import LANGUAGES

_MEMBER = re.compile(r"(?<![\w$.])([\w$]+)\.([\w$]+)")


def uses_of(codebase: Codebase, files: list[SourceFile]) -> list[tuple[str, str]]:
    """Pairs of a user and a file that it uses. In Go, uses inside a package are not among them."""
    targets = defaultdict(set)
    for edge in codebase.edges:
        targets[edge.source].add(edge.target)
    pairs = []
    for file in files:
        used = targets[file.path]
        if LANGUAGES[file.language].imports_folders:
            used = set(_homes(codebase, file, _qualified_names(codebase, file))) if used else used
        elif any(map(is_barrel, used)):
            used = {target for target in used if not is_barrel(target)}
            used.update(_homes(codebase, file, _imported_names(codebase, file)))
            whole = (
                imported.module
                for imported in file.imports
                if imported.name == "*" or not (imported.name or imported.alias)
            )
            used.update(found.file for module in whole if (found := codebase.module(file.path, module)) and found.file)
        pairs += [(file.path, target) for target in sorted(used) if target != file.path]
    return pairs


def _homes(codebase: Codebase, file: SourceFile, names: set[str]) -> Iterator[str]:
    found = (codebase.locate(file.path, name) for name in names)
    return (symbol.file for symbol in found if symbol and symbol.file in codebase.files)


def _imported_names(codebase: Codebase, file: SourceFile) -> set[str]:
    """With the members of each, as in `models.User`, since a name may stand for a whole module."""
    names = {imported.alias or imported.name or imported.module for imported in file.imports if imported.name != "*"}
    members = _MEMBER.finditer(codebase.repository.read(file.path) or "")
    return names | {member[0] for member in members if member[1] in names}


def _qualified_names(codebase: Codebase, file: SourceFile) -> set[str]:
    code = NOT_CODE.sub(" ", codebase.repository.read(file.path) or "")
    names = {member[0]: member[1] for member in _MEMBER.finditer(code) if member[2][0].isupper()}
    found = {head: codebase.locate(file.path, head) for head in set(names.values())}
    packages = {head for head, symbol in found.items() if symbol and symbol.file and not symbol.name}
    return {name for name, head in names.items() if head in packages}
