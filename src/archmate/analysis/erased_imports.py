"""Imports that are gone when the code runs."""

import re

from archmate.graph.codebase import Codebase
from archmate.languages.facts import Edge
from archmate.languages.registry import LANGUAGES


def is_erased(edge: Edge, codebase: Codebase) -> bool:
    """It is marked as for types, or it names only TypeScript's interfaces and aliases, which need no mark."""
    file = codebase.files.get(edge.source)
    if edge.type_only or not (file and LANGUAGES[file.language].runs_in_browser and edge.target in codebase.files):
        return edge.type_only
    names = {used.name for used in file.imports if used.line == edge.line}
    exported = re.findall(r"(?m)^export (\w+) (\w+)", codebase.repository.read(edge.target) or "")
    types = {name for kind, name in exported if kind in ("interface", "type")}
    return bool(names) and names <= types - {name for kind, name in exported if kind not in ("interface", "type")}
