"""Correcting recovered MVC layers by what the code does: who handles requests, who touches tables, what is stored."""

from collections import defaultdict
from posixpath import dirname

from archmate.analysis.locations import main_files
from archmate.analysis.recovery import Layer, Recovery
from archmate.graph.codebase import Codebase

_MIN_SHARE_OF_ENTITIES = 0.2


def confirmed_layers(recovery: Recovery, codebase: Codebase) -> dict[str, list[str]]:
    """Each layer's files, outermost layer first."""
    groups = {layer.name: list(layer.files) for layer in recovery.layers}
    if recovery.style != "mvc":
        return groups
    layers = {layer.role: layer for layer in recovery.layers}
    if "model" in layers:
        groups[layers["model"].name] = _stored_models(layers["model"], codebase)
    placed = {path for paths in groups.values() for path in paths}
    free = [file.path for file in main_files(codebase) if file.path not in placed]
    lower = placed.difference(layers["controller"].files if "controller" in layers else ())
    used_below = {edge.target for edge in codebase.edges if edge.source in lower}
    handlers = {endpoint.handler_file for endpoint in codebase.declared_routes.endpoints}
    if "controller" in layers:
        serving = (path for path in free if path in handlers and used_below.isdisjoint((path, dirname(path))))
        groups[layers["controller"].name] += serving
    if "repository" in layers:
        upper = {path for role in ("controller", "service") if role in layers for path in layers[role].files}
        groups[layers["repository"].name] += _storing([path for path in free if path not in handlers], upper, codebase)
    return groups


def _stored_models(layer: Layer, codebase: Codebase) -> list[str]:
    """Where most of the layer is mapped to tables, its files that lie far from any such are only named alike."""
    entities = {node.file for node in codebase.graph.nodes("entity") if (node.details or {}).get("table")}
    if 2 * len(entities.intersection(layer.files)) < len(layer.files):
        return list(layer.files)
    homes = set(map(dirname, entities))
    own = [path for path in layer.files if layer.name in path.split("/")]
    is_their_folder = len(entities.intersection(own)) >= _MIN_SHARE_OF_ENTITIES * len(own)
    return [path for path in layer.files if dirname(path) in homes or (is_their_folder and path in own)]


def _storing(free: list[str], upper: set[str], codebase: Codebase) -> list[str]:
    """The folders in which most files touch tables, and none uses a controller or a service."""
    touching = {edge.file for edge in codebase.graph.edges("reads", "writes")}
    writing = {edge.file for edge in codebase.graph.edges("writes")}
    folders = defaultdict(list)
    for path in free:
        folders[dirname(path)].append(path)
    called = {edge.target for edge in codebase.edges if edge.source in upper}
    above = upper | set(map(dirname, upper))
    calling = {edge.source for edge in codebase.edges if edge.target in above}
    return [
        path
        for folder, paths in folders.items()
        if 2 * len(touching.intersection(paths)) > len(paths) > 1 and not writing.isdisjoint(paths)
        if calling.isdisjoint(paths) and not called.isdisjoint((folder, *paths))
        for path in paths
    ]
