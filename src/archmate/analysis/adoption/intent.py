"""Inferring a repository's intended architecture: its layers, modules and services, and what each may use."""

from collections import defaultdict
from posixpath import dirname
from typing import NamedTuple

from archmate.analysis.adoption.boundaries import IntendedModule, IntendedService, intended_modules, intended_services
from archmate.analysis.adoption.globs import globs_for
from archmate.analysis.adoption.roles import confirmed_layers
from archmate.analysis.coupling import Coupling
from archmate.analysis.locations import side_paths
from archmate.analysis.queries.query import WRITING_METHODS
from archmate.analysis.recovery import Recovery, recover_layers
from archmate.analysis.recovery.styles import Style
from archmate.analysis.rules.cycles import gathers
from archmate.analysis.rules.local_conventions import is_habit
from archmate.graph.algorithms import graph_of, strongly_connected
from archmate.graph.codebase import Codebase
from archmate.languages.registry import LANGUAGES
from archmate.spec import LAYERS, preset

_MATTERS_OF_TASTE = {
    ("controller", "repository"),
    ("interface", "infrastructure"),
    ("presentation", "infrastructure"),
    ("application", "infrastructure"),
    ("domain", "port"),
    ("port", "application"),
    ("presenter", "view"),
}
"""Uses that a preset tolerates, and that the rules allow only where the code makes a habit of them."""
_HABIT = 0.1
_MIN_OPEN_WRITES = 5
_SMALL_CYCLE, _FEW_CYCLES = 10, 0.05


class IntendedLayer(NamedTuple):
    name: str
    files: int
    paths: list[str]
    may_use: list[str]


class Intent(NamedTuple):
    style: Style
    layers: list[IntendedLayer]
    """Users first. Empty if the code has no layered style."""
    modules: list[IntendedModule]
    services: list[IntendedService]
    acyclic: list[str]
    """What may form no new cycle: `modules`, `packages`, and `files` or `few-files`."""
    has_api: bool
    unguarded: list[str]
    """Globs for the applications whose writes are mostly open, as behind a gateway that guards them."""


def intent_of(codebase: Codebase) -> Intent:
    recovery = recover_layers(codebase)
    groups = confirmed_layers(recovery, codebase)
    allowed = _allowed_by_style(recovery, Coupling(codebase, groups)) if groups else {}
    words = {layer.name: [layer.name, *layer.also_called] for layer in recovery.layers}
    layer_of = {path: name for name, paths in groups.items() for path in paths}
    globs = globs_for(layer_of, [file.path for file in codebase.production], words) if groups else {}
    layers = [
        IntendedLayer(name, len(groups[name]), globs[name], [target for target in targets if target in globs])
        for name, targets in allowed.items()
        if name in globs
    ]
    storage = next((layer.name for layer in recovery.layers if layer.role == "repository"), None)
    modules = intended_modules(codebase, layer_of, allowed, storage)
    acyclic = [*(["modules"] if modules else []), *_acyclic(codebase, has_modules=bool(modules))]
    api = codebase.declared_routes
    has_api = any(endpoint.file not in side_paths(codebase) for endpoint in (*api.endpoints, *api.partial))
    return Intent(recovery.style, layers, modules, intended_services(codebase), acyclic, has_api, _unguarded(codebase))


def _unguarded(codebase: Codebase) -> list[str]:
    """An application with no guard at all counts, however few its writes."""
    applications = defaultdict(list)
    for endpoint in codebase.declared_routes.endpoints:
        applications[endpoint.application].append(endpoint)
    mostly_open = []
    for application, endpoints in sorted(applications.items()):
        writes = [endpoint.access == "open" for endpoint in endpoints if endpoint.method in WRITING_METHODS]
        has_guards = any(endpoint.access != "open" for endpoint in endpoints)
        if not has_guards or is_habit(writes.count(True), writes.count(False), _MIN_OPEN_WRITES):
            mostly_open.append(application)
    if len(mostly_open) == len(applications):
        return ["**"]
    return [f"{application}/**" for application in mostly_open if application]


def _acyclic(codebase: Codebase, *, has_modules: bool) -> list[str]:
    """Packages, if there are some, and files: only short cycles, if one is so large that new files keep joining it."""
    edges = [
        (source, target)
        for source, target, _, type_only in codebase.edges
        if not (type_only or gathers(source, target))
        if dirname(source) != dirname(target) or not LANGUAGES[codebase.files[source].language].is_compiled
    ]
    largest = max(map(len, strongly_connected(graph_of(edges))), default=0)
    files = codebase.production
    imports_files = not all(LANGUAGES[file.language].imports_folders for file in files)
    keeps_to_it = imports_files and largest <= max(_SMALL_CYCLE, _FEW_CYCLES * len(files))
    has_packages = len({dirname(file.path) for file in files}) > 1
    among_files = ["files"] if keeps_to_it or not has_modules else ["few-files"] if imports_files else []
    return [*(["packages"] if has_packages else []), *among_files]


def _allowed_by_style(recovery: Recovery, coupling: Coupling) -> dict[str, list[str]]:
    tolerated = preset(recovery.style).groups[LAYERS].allowed
    role = {layer.name: layer.role for layer in recovery.layers}

    def is_allowed(source: str, target: str) -> bool:
        roles = role[source], role[target]
        is_only_way = roles == ("controller", "repository") and "service" not in role.values()
        if roles not in _MATTERS_OF_TASTE or is_only_way:
            return tolerated.get(roles, False)
        uses = coupling.weights.get((source, target), 0)
        total = sum(weight for pair, weight in coupling.weights.items() if pair[0] == source)
        return tolerated.get(roles, False) and uses > max(_HABIT * total, coupling.weights.get((target, source), 0))

    allowed = {source: [target for target in role if is_allowed(source, target)] for source in role}
    for source, targets in allowed.items():
        for target in targets:
            if (role[source], role[target]) in _MATTERS_OF_TASTE and source in allowed[target]:
                allowed[target].remove(source)
    return allowed
