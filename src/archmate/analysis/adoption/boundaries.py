"""Inferring which modules and services may use which: what they use today, and what is there for all to use."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from archmate.analysis.adoption.partition import CONTAINERS, Part, Partition, is_named_as_shared
from archmate.analysis.adoption.surfaces import Surface, hiding, surfaces_of
from archmate.analysis.locations import main_files
from archmate.analysis.recovery.clues import frontend_beside_a_backend
from archmate.analysis.service_calls import applications, service_calls
from archmate.extractors.deployment.model import folders_around
from archmate.extractors.deployment.ownership import Ownership
from archmate.graph.algorithms import dependency_order
from archmate.graph.codebase import Codebase
from archmate.languages.file_kinds import is_view
from archmate.languages.imports import has_type_imports
from archmate.languages.registry import LANGUAGES
from archmate.spec.model import ANY

_MIN_USERS, _WIDELY = 3, 1 / 3
_MANY_USERS = 6
"""One more user of a module that has so many is no news, as long as it keeps to what is public."""
_LEAD = 5
_MAX_FILES_BROUGHT = 20
"""A helper brings little with it, unlike a small module that stands on many others."""
_TINY, _MAX_HELPER_FILES, _MAX_HELPER_SHARE = 2, 12, 1 / 20
_Pair = tuple[str, str]


class IntendedModule(NamedTuple):
    name: str
    files: int
    paths: list[str]
    uses: list[str]
    """Besides the shared ones."""
    shared: bool
    shared_within: str
    """The folder of its program, where another program could import it too."""
    public: list[str]
    internal: list[str]


class IntendedService(NamedTuple):
    name: str
    calls: list[str]


def intended_modules(
    codebase: Codebase, layer_of: Mapping[str, str], may_use: Mapping[str, Collection[str]], storage: str | None
) -> list[IntendedModule]:
    """Users first. `layer_of` begins with the outermost layer's files. Empty if there are fewer than two modules."""
    built, frontend = {manifest.folder for manifest in codebase.manifests}, frontend_beside_a_backend(codebase)
    serving = {endpoint.handler_file or endpoint.file for endpoint in codebase.declared_routes.endpoints}
    linked = {path for edge in codebase.edges for path in edge[:2]}
    # A script that only pages load, such as a copy of a library, has no boundary to keep.
    files = [file for file in main_files(codebase) if file.path in linked or file.path not in frontend]
    parts = {part.name: part for part in Partition(files, layer_of, built, frontend, serving).parts()}
    weights, used = _crossings(codebase, parts)
    tied = {name for pair in weights for name in pair}
    parts = {name: part for name, part in parts.items() if name in tied or part.files[0].path not in frontend}
    if len(parts) < 2:
        return []
    served = {name for name, part in parts.items() if any(file.path in serving for file in part.files)}
    order = dependency_order(weights, parts)
    # The layers' arrows say who may use a layer, and a new way to the database is never a matter of course.
    kept = {name for name, part in parts.items() if _is_upper(part, may_use)} | (_storing(codebase, parts) - served)
    size = sum(len(part.files) for part in parts.values())
    small = {name for name, part in parts.items() if _is_small(part, layer_of, size)}
    lowest = {name for name, part in parts.items() if part.layer and not _is_upper(part, may_use)}
    foundations = _foundations(order, weights, lowest, kept | served, {name: len(parts[name].files) for name in small})
    users = Counter(target for _, target in weights)
    shared = foundations | {
        name for name in parts if users[name] >= max(_MANY_USERS, len(parts) / 5) and name not in kept
    }
    pairs = {*weights, *_declared(codebase, parts)}
    pairs |= {(a, b) for a in parts for b in parts if parts[b].layer in may_use.get(parts[a].layer or "", ())}
    guarded = [part for name, part in parts.items() if name not in foundations and part.files[0].path not in frontend]
    stored = {path for path, layer in layer_of.items() if layer == storage}
    private = _private_storage(codebase, list(parts.values()), stored)
    surfaces = surfaces_of(guarded, used, layer_of.keys(), served, private)
    surfaces |= {name: hiding(parts[name], private - used) for name in foundations}
    pages = {*frontend, *(file.path for file in files if is_view(file.path))}
    within = {name: _backend_around(parts[name], serving, pages) for name in shared}
    programs = {parts[name].paths[0].partition("/")[0] for name in served} - CONTAINERS
    for name in shared:
        if not (within[name] or is_named_as_shared(name)):
            within[name] = _home_of_users(name, parts, weights, programs)
    modules = []
    for name in order:
        free = {other for other in shared if f"{parts[name].paths[0]}/".startswith(f"{within[other]}/".lstrip("/"))}
        uses = sorted(target for user, target in pairs if user == name and target not in free and target != name)
        is_assembly = name not in served and all(target != name for _, target in weights)
        if is_assembly and len(uses) >= max(_MIN_USERS, _WIDELY * (len(parts) - len(shared))):
            uses = [ANY]
        part, surface = parts[name], surfaces.get(name, Surface([], []))
        modules.append(
            IntendedModule(name, len(part.files), part.paths, uses, name in shared, within.get(name, ""), *surface)
        )
    return modules


def intended_services(codebase: Codebase) -> list[IntendedService]:
    """Empty unless the repository builds several services that serve requests."""
    own = [node for node in applications(codebase) if not (node.details or {}).get("external")]
    services_of = Ownership(own).services_of
    serving = {endpoint.file for endpoint in codebase.declared_routes.endpoints}
    if len({tuple(service.id for service in services_of(path)) for path in serving} - {()}) < 2:
        return []
    built = {service.id for file in codebase.production for service in services_of(file.path)}
    called = defaultdict(list)
    for call in service_calls(codebase):
        called[call.caller.id].append(call.called.name)
    return [
        IntendedService(node.name, [ANY] if (node.details or {}).get("kind") == "gateway" else called[node.id])
        for node in sorted(own)
        if node.id in built
    ]


def _crossings(codebase: Codebase, parts: Mapping[str, Part]) -> tuple[Counter[_Pair], set[str]]:
    """How often each module uses each other, and the files that are used from outside their module."""
    module_of = {file.path: name for name, part in parts.items() for file in part.files}
    folders = {path: name for name, part in parts.items() for path in part.paths}
    for path, file in codebase.files.items():
        if file.role == "generated" or path not in module_of:
            around = (path[:end] for end in range(len(path), 0, -1) if path[end : end + 1] == "/")
            if name := next(filter(None, map(folders.get, around)), None):
                module_of[path] = name
    weights, used = Counter[_Pair](), set[str]()
    for source, target, _, type_only in codebase.edges:
        if codebase.files[source].role != "production" or (type_only and not has_type_imports(source)):
            continue
        paths = [file.path for file in codebase.files_at(target)]
        if paths and (name := module_of.get(paths[0])) and name != module_of.get(source):
            used.update(paths)
            if source in module_of:
                weights[module_of[source], name] += 1
    return weights, used


def _backend_around(part: Part, serving: Collection[str], pages: Collection[str]) -> str:
    """Its outermost folder with handlers and no pages, if the two sides are in one language."""
    file = part.files[0]
    if not (pages and LANGUAGES[file.language].runs_in_browser):
        return ""
    for folder in reversed([f"{outer}/" for outer in folders_around(part.paths[0]) if outer]):
        if not any(path.startswith(folder) for path in pages):
            return folder[:-1] if any(path.startswith(folder) for path in serving) else ""
    return ""


def _home_of_users(name: str, parts: Mapping[str, Part], weights: Collection[_Pair], programs: set[str]) -> str:
    """Its top folder, if that is one of the `programs`, which serve requests, and holds most of its users."""
    top = parts[name].paths[0].partition("/")[0]
    inside = [parts[user].paths[0].startswith(f"{top}/") for user, used in weights if used == name]
    return top if top in programs and 4 * sum(inside) >= 3 * len(inside) > 0 else ""


def _storing(codebase: Codebase, parts: Mapping[str, Part]) -> set[str]:
    touching = {edge.file for edge in codebase.graph.edges("reads", "writes")}
    return {
        name for name, part in parts.items() if 3 * sum(file.path in touching for file in part.files) > len(part.files)
    }


def _private_storage(codebase: Codebase, parts: list[Part], stored: set[str]) -> set[str]:
    """The repositories of the modules that use their own. Where others do so by custom, those not yet so used."""
    module_of = {file.path: part.name for part in parts if not part.layer for file in part.files}
    uses = [
        (module_of.get(edge.source), module_of[file.path])
        for edge in codebase.edges
        for file in codebase.files_at(edge.target)[:1]
        if file.path in stored and file.path in module_of and edge.source in module_of and edge.source not in stored
    ]
    at_home = [used for user, used in uses if user == used]
    lent = set() if 2 * len(at_home) > len(uses) else {used for user, used in uses if user != used}
    keeping = set(at_home) - lent
    return {path for path in stored if module_of.get(path) in keeping}


def _is_small(part: Part, layer_of: Mapping[str, str], size: int) -> bool:
    """A few files outside the layers, such as a table of messages, are too little to be a part of the design."""
    is_small = len(part.files) <= min(_MAX_HELPER_FILES, _MAX_HELPER_SHARE * size)
    return is_small and not any(file.path in layer_of for file in part.files)


def _is_upper(part: Part, may_use: Mapping[str, Collection[str]]) -> bool:
    """It is a layer that rests on another, so the layers' arrows say who may use it."""
    return bool(may_use.get(part.layer or ""))


def _foundations(
    order: list[str], weights: Mapping[_Pair, int], lowest: set[str], excluded: set[str], small: Mapping[str, int]
) -> set[str]:
    """Those named as shared, and the small or widely used ones that use little but other foundations."""
    found = lowest | {name for name in order if is_named_as_shared(name)}
    users = Counter(target for _, target in weights)
    below: dict[str, set[str]] = {}
    for name in reversed(order):
        used = [target for user, target in weights if user == name and not is_named_as_shared(target)]
        below[name] = {name}.union(*(below.get(target, {target}) for target in used))
        is_light = sum(small.get(part, _MAX_FILES_BROUGHT) for part in below[name]) <= _MAX_FILES_BROUGHT
        uses = sum(weight for (user, target), weight in weights.items() if user == name and target not in found)
        is_low = _LEAD * uses <= sum(weight for (_, target), weight in weights.items() if target == name)
        enough = max(_MIN_USERS, min(_MANY_USERS, _WIDELY * _neighbours(name, weights)))
        is_a_helper = name in small and is_light and not uses and users[name] >= (1 if small[name] <= _TINY else 2)
        if (is_a_helper or (is_low and users[name] >= enough)) and name not in excluded:
            found.add(name)
    return found


def _neighbours(name: str, weights: Collection[_Pair]) -> int:
    """The number of modules that it is connected with, directly or not."""
    reached, size = {name}, 0
    while size < len(reached):
        size = len(reached)
        reached |= {end for pair in weights if not reached.isdisjoint(pair) for end in pair}
    return size - 1


def _declared(codebase: Codebase, parts: Mapping[str, Part]) -> set[_Pair]:
    """The dependencies that a build file states, whether or not the code uses them yet."""
    home = {path: name for name, part in parts.items() for path in part.paths}
    manifests = [manifest for manifest in codebase.manifests if manifest.folder in home]
    named = {manifest.name: home[manifest.folder] for manifest in manifests}
    return {
        (home[manifest.folder], named[library.name])
        for manifest in manifests
        for library in manifest.libraries
        if library.name in named and not library.development
    }
