"""The diagrams of layers and of modules."""

import posixpath

from archmate.analysis.coupling import Coupling, Pair
from archmate.analysis.diagram import Arrow, Box, Diagram
from archmate.analysis.drawing.fitting import fitted
from archmate.analysis.recovery import Recovery
from archmate.analysis.recovery.styles import RANKS
from archmate.graph.algorithms import cheapest_cut, dependency_levels
from archmate.phrase import Phrase, counted
from archmate.spec import LAYERS, preset

IMPORTS = Phrase("An arrow points to what is used, and counts imports.", "箭头指向被依赖方，数字为导入次数。")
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
        label = ", ".join([layer.name, *layer.also_called])
        boxes.append(Box(layer.name, label, (detail,), rank=ranks[layer.role], node=f"layer:{layer.name}"))
    upward = upward_links(recovery, layers)
    place = {box.id: position for position, box in enumerate(boxes)}
    arrows = []
    for pair in sorted(layers.links, key=lambda pair: (place[pair[0]], place[pair[1]])):
        fault = _UPWARD if pair in upward else _MUTUAL if pair[::-1] in layers.links else None
        arrows.append(_arrow(layers, pair, fault))
    return Diagram(title, boxes, arrows, meaning=IMPORTS)


def module_diagram(title: str, coupling: Coupling) -> Diagram:
    """The red arrows are the cheapest way to cut its cycles."""
    cut = cheapest_cut(coupling.weights)
    forward = sorted(coupling.links.keys() - set(cut))
    levels = dependency_levels(dict.fromkeys(forward, 1), coupling.groups)
    top = max(levels.values(), default=0)
    boxes = [
        files_box(module.name, coupling.groups[module.name], top - levels[module.name])
        for module in sorted(coupling.modules, key=lambda module: -module.lines)
    ]
    forward.sort(key=lambda pair: -levels[pair[0]])
    arrows = [_arrow(coupling, pair) for pair in forward] + [_arrow(coupling, pair, _TO_CUT) for pair in cut[::-1]]
    return fitted(Diagram(title, boxes, arrows, meaning=IMPORTS))


def files_box(name: str, paths: list[str], rank: int) -> Box:
    """It opens its only file, or the folder that holds all of them."""
    folder = posixpath.commonpath(paths) if paths else ""
    node = f"file:{folder}" if len(paths) == 1 else f"package:{folder or '.'}"
    return Box(name, name, (counted(len(paths), "file", "个文件"),), rank=rank, node=node)


def _arrow(coupling: Coupling, pair: Pair, fault: Phrase | None = None) -> Arrow:
    edges = tuple(coupling.links[pair])
    return Arrow(*pair, fault.fill(len(edges)) if fault else str(len(edges)), wrong=bool(fault), evidence=edges)
