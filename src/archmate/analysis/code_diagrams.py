"""The diagrams of layers and of modules."""

from archmate.analysis.coupling import Coupling, Pair
from archmate.analysis.diagram import Arrow, Box, Diagram
from archmate.analysis.recovery import Recovery
from archmate.analysis.recovery.styles import RANKS
from archmate.graph.algorithms import cheapest_cut, dependency_levels, graph_of
from archmate.phrase import Phrase, counted
from archmate.spec import LAYERS, preset

_MAX_BOXES = 24
_MAX_RED_ARROWS = 10
_MAX_ARROWS_IN_FULL = 24
_UPWARD = Phrase("{}, upward", "{}，反向依赖")
_MUTUAL = Phrase("{}, mutual", "{}，相互依赖")
_TO_CUT = Phrase("{}, cut", "{}，建议切断")


def upward_links(recovery: Recovery, layers: Coupling) -> list[Pair]:
    """The uses between layers that the style's preset forbids."""
    if not recovery.layers:
        return []
    allowed = preset(recovery.style).groups[LAYERS].allowed
    role = {layer.name: layer.role for layer in recovery.layers}
    return [(source, target) for source, target in layers.links if not allowed.get((role[source], role[target]))]


def layer_diagram(title: str, recovery: Recovery, layers: Coupling) -> Diagram:
    ranks = RANKS[recovery.style]
    boxes = []
    for layer in recovery.layers:
        size = counted(len(layer.files), "file", "个文件")
        detail = size if layer.role == layer.name else Phrase("{}, {}", "{}，{}").fill(layer.role, size)
        boxes.append(Box(layer.name, ", ".join([layer.name, *layer.also_called]), (detail,), rank=ranks[layer.role]))
    upward = upward_links(recovery, layers)
    place = {box.id: position for position, box in enumerate(boxes)}
    arrows = []
    for pair in sorted(layers.links, key=lambda pair: (place[pair[0]], place[pair[1]])):
        fault = _UPWARD if pair in upward else _MUTUAL if pair[::-1] in layers.links else None
        arrows.append(_arrow(layers, pair, fault))
    return Diagram(title, boxes, arrows)


def module_diagram(title: str, coupling: Coupling) -> Diagram:
    """Of a large map, only the largest modules, the arrows that no others imply, and the heaviest edges to cut."""
    connected = [module for module in coupling.modules if module.instability is not None] or coupling.modules
    shown = {module.name for module in sorted(connected, key=lambda module: (-module.lines, module.name))[:_MAX_BOXES]}
    pairs = {pair for pair in coupling.links if shown.issuperset(pair)}
    cut = cheapest_cut(coupling.weights)
    red = [pair for pair in reversed(cut) if pair in pairs][:_MAX_RED_ARROWS]
    forward = sorted(pairs - set(cut))
    if len(forward) > _MAX_ARROWS_IN_FULL:
        forward = _direct(forward)
    levels = dependency_levels(dict.fromkeys(forward, 1), shown)
    top = max(levels.values(), default=0)
    boxes = [
        Box(module.name, module.name, (counted(module.files, "file", "个文件"),), rank=top - levels[module.name])
        for module in coupling.modules
        if module.name in shown
    ]
    forward.sort(key=lambda pair: -levels[pair[0]])
    arrows = [_arrow(coupling, pair) for pair in forward] + [_arrow(coupling, pair, _TO_CUT) for pair in red]
    return Diagram(title, boxes, arrows)


def _arrow(coupling: Coupling, pair: Pair, fault: Phrase | None = None) -> Arrow:
    edges = tuple(coupling.links[pair])
    return Arrow(*pair, fault.fill(len(edges)) if fault else str(len(edges)), wrong=bool(fault), evidence=edges)


def _direct(pairs: list[Pair]) -> list[Pair]:
    """The transitive reduction of a graph without cycles."""
    uses = graph_of(pairs)
    levels = dependency_levels(dict.fromkeys(pairs, 1))
    beyond: dict[str, set[str]] = {}
    for node in sorted(levels, key=levels.__getitem__):
        beyond[node] = {far for near in uses.get(node, ()) for far in (*uses.get(near, ()), *beyond[near])}
    return [(source, target) for source, target in pairs if target not in beyond[source]]
