"""The service map and the module maps as a LikeC4 model, in one file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from archmate.analysis.coupling import Coupling, module_coupling
from archmate.analysis.locations import main_files
from archmate.analysis.services import KIND_TITLES, LINK_TITLES, PLATFORM, ServiceSummary, summarize
from archmate.extractors.deployment.ownership import Ownership
from archmate.extractors.service_map import service_map_of
from archmate.graph.codebase import Codebase
from archmate.phrase import counted

_STYLES = {
    "frontend": "shape browser",
    "database": "shape storage; color green",
    "cache": "shape storage; color green",
    "search": "shape storage; color green",
    "storage": "shape storage; color green",
    "broker": "shape queue; color amber",
    **dict.fromkeys(PLATFORM, "color muted"),
}


def to_likec4(codebase: Codebase) -> str:
    """Its views are the services, the modules of each, and the modules of the whole repository."""
    name, files = codebase.repository.name, main_files(codebase)
    summary = summarize(codebase.graph.linking.shared(service_map_of))
    ids = _identifiers("service", (service.name for service in summary.services))
    ownership, files_of = Ownership(codebase.graph.nodes("service")), defaultdict(list)
    for file in files:
        for node in ownership.services_of(file.path):
            files_of[node.name].append(file)
    model, views = [], []
    if summary.services:
        views += _view("index", f"Services of {name}", "*", "exclude code")
    for service in summary.services:
        own = files_of[service.name]
        modules = module_coupling(codebase, own)
        inside = list(_modules(modules)) if len(modules.groups) > 1 else []
        model += _block(f"{ids[service.name]} = {service.kind}_ {_text(service.name)}", [*_facts(service), *inside])
        if inside:
            views += _view(f"{ids[service.name]}_view of {ids[service.name]}", f"Modules of {service.name}", "*")
    for link in summary.links:
        tag = " #inferred" if link.certainty == "guessed" else ""
        model.append(f"{ids[link.from_]} -> {ids[link.to]} {_text(LINK_TITLES[link.kind])}{tag}")
    model += _block(f"code = repository {_text(name)}", _modules(module_coupling(codebase, files)))
    views += _view("modules of code", f"Modules of {name}", "*")
    kinds = [kind for kind in KIND_TITLES if any(service.kind == kind for service in summary.services)]
    specification = [*(line for kind in kinds for line in _kind(kind)), "element repository", "element module"]
    parts = {"specification": [*specification, "tag external", "tag inferred"], "model": model, "views": views}
    return "\n\n".join("\n".join(_block(head, lines)) for head, lines in parts.items()) + "\n"


def _kind(kind: str) -> list[str]:
    """The underscore keeps `browser`, `storage` and whatever else LikeC4 reserves from being read as a keyword."""
    return _block(f"element {kind}_", _block("style", _STYLES[kind].split("; ")) if kind in _STYLES else [])


def _facts(service: ServiceSummary) -> Iterator[str]:
    if service.external:
        yield "#external"
    yield f"description {_text(KIND_TITLES[service.kind])}"
    if service.product:
        yield f"technology {_text(service.product)}"


def _modules(coupling: Coupling) -> Iterator[str]:
    ids = _identifiers("module", coupling.groups)
    for name, paths in coupling.groups.items():
        yield f"{ids[name]} = module {_text(name)} {_text(counted(len(paths), 'file', ''))}"
    for (source, target), weight in coupling.weights.items():
        yield f"{ids[source]} -> {ids[target]} {_text(counted(weight, 'import', ''))}"


def _view(head: str, title: str, included: str, *rules: str) -> list[str]:
    """A slash in a title would make a folder of views."""
    return _block(f"view {head}", [f"title {_text(title.replace('/', ' '))}", f"include {included}", *rules])


def _block(head: str, lines: Iterable[str]) -> list[str]:
    body = [f"  {line}" for line in lines]
    return [f"{head} {{", *body, "}"] if body else [head]


def _identifiers(prefix: str, names: Iterable[str]) -> dict[str, str]:
    ids: dict[str, str] = {}
    for name in names:
        id = f"{prefix}_{re.sub('[^A-Za-z0-9]+', '_', name).strip('_')}"
        while id in ids.values():
            id += "_"
        ids[name] = id
    return ids


def _text(text: str) -> str:
    line = "".join(character if character.isprintable() else " " for character in text)
    return "'" + line.replace("\\", "\\\\").replace("'", "\\'") + "'"
