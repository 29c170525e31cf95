"""Inferring a repository's intended layers and the dependencies allowed between them."""

from typing import NamedTuple

from archmate.analysis.adoption.globs import globs_for
from archmate.analysis.coupling import Coupling, module_coupling
from archmate.analysis.locations import main_files
from archmate.analysis.recovery import Recovery, recover_layers
from archmate.analysis.recovery.styles import Style
from archmate.graph.algorithms import dependency_order
from archmate.graph.codebase import Codebase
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
_MAX_MODULES = 20


class IntendedLayer(NamedTuple):
    name: str
    files: int
    paths: list[str]
    may_use: list[str]


class Intent(NamedTuple):
    style: Style
    layers: list[IntendedLayer]
    """Users first. Empty if the code has no parts that use each other."""


def intent_of(codebase: Codebase) -> Intent:
    recovery = recover_layers(codebase)
    if recovery.layers:
        coupling = Coupling(codebase, {layer.name: layer.files for layer in recovery.layers})
        allowed = _allowed_by_style(recovery, coupling)
        words = {layer.name: [layer.name, *layer.also_called] for layer in recovery.layers}
    else:
        coupling = _largest_modules(codebase)
        allowed = _allowed_by_order(coupling)
        words = {name: name.split("/")[-1:] for name in allowed}
    layer_of = {path: name for name, paths in coupling.groups.items() for path in paths}
    globs = globs_for(layer_of, (file.path for file in codebase.production), words, anywhere=bool(recovery.layers))
    layers = [
        IntendedLayer(name, len(coupling.groups[name]), globs[name], [target for target in targets if target in globs])
        for name, targets in allowed.items()
        if name in globs
    ]
    return Intent(recovery.style, layers)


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


def _largest_modules(codebase: Codebase) -> Coupling:
    everything = module_coupling(codebase, main_files(codebase))
    connected = (module for module in everything.modules if module.instability is not None)
    largest = sorted(connected, key=lambda module: -module.lines)[:_MAX_MODULES]
    return Coupling(codebase, {module.name: everything.groups[module.name] for module in largest})


def _allowed_by_order(coupling: Coupling) -> dict[str, list[str]]:
    """A module may use whatever it already rests on, directly or not, once the cheapest cut is made."""
    order = dependency_order(coupling.weights, coupling.groups)
    below: dict[str, set[str]] = {}
    for name in reversed(order):
        used = {target for source, target in coupling.links if source == name and target in below}
        below[name] = used.union(*(below[target] for target in used))
    return {name: [target for target in order if target in below[name]] for name in order}
