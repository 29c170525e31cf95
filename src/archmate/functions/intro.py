"""An overview of a system, on one screen."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from archmate.analysis.modules import modules_of
from archmate.analysis.overview.entry_points import EntryPoint, entry_points_of
from archmate.analysis.overview.frameworks import Framework, frameworks_of, libraries_of
from archmate.analysis.overview.key_files import Suggestion, read_first
from archmate.analysis.overview.kind import LIBRARY, TOOL, kind_of
from archmate.analysis.overview.product import product_of
from archmate.analysis.overview.purpose import Purpose, purpose_of
from archmate.analysis.recovery import recover_layers
from archmate.analysis.recovery.styles import Style
from archmate.analysis.services import STYLE_TITLES, Summary, several_services
from archmate.functions.arguments import RepoArguments
from archmate.functions.job import Job
from archmate.languages.facts import SourceFile
from archmate.languages.file_kinds import component_framework
from archmate.languages.registry import LANGUAGES
from archmate.manifests import Library
from archmate.phrase import Phrase
from archmate.scanning.sources import ScanCoverage

Arguments = RepoArguments


class Size(NamedTuple):
    name: str
    files: int
    lines: int


@dataclass
class Introduction:
    name: str
    purpose: Purpose | None
    kind: Phrase
    style: Style
    layers: list[str]
    languages: list[Size]
    frameworks: list[Framework]
    dependencies: list[Library]
    modules: list[Size]
    entry_points: list[EntryPoint]
    endpoint_count: int
    unresolved_routes: int
    read_first: list[Suggestion]
    system: Summary | None
    """The services, where there are several or it is a modular monolith."""
    coverage: ScanCoverage


def run(arguments: Arguments, job: Job) -> Introduction:
    codebase = job.codebase(arguments)
    product = product_of(codebase)
    files, api = product.files, codebase.declared_routes
    paths = {file.path for file in files}
    recovery, purpose = recover_layers(codebase), purpose_of(codebase)
    frameworks, system = frameworks_of(codebase, product), several_services(codebase)
    entries = entry_points_of(codebase, files, has_services=system is not None)
    aside = {file.path for file in codebase.files.values() if file.role != "generated"} - paths
    own_endpoints = [endpoint for endpoint in api.endpoints if endpoint.file not in aside]
    said = purpose.text if purpose else ""
    layered = bool(recovery.layers)
    routes = len(own_endpoints) + sum(route.file in paths for route in api.unresolved)
    kind = kind_of(frameworks, entries, said, layered=layered, endpoints=routes, files=len(files))
    ways_in = ([], []) if kind == LIBRARY else (entries, [] if kind == TOOL else own_endpoints)
    system = None if kind == TOOL else system
    by_language = defaultdict(list)
    for file in codebase.production:
        by_language[component_framework(file.path) or LANGUAGES[file.language].title].append(file)
    return Introduction(
        codebase.repository.name,
        purpose,
        STYLE_TITLES[system.style] if system else kind,
        recovery.style,
        [layer.name for layer in recovery.layers],
        _sizes(by_language),
        frameworks,
        libraries_of(codebase, product.manifests),
        _sizes(modules_of(files)),
        entries,
        len(api.endpoints),
        len(api.unresolved),
        read_first(
            codebase, files, recovery, *ways_in, is_one_of_many=system is not None and system.style == "services"
        ),
        system,
        codebase.coverage,
    )


def _sizes(groups: dict[str, list[SourceFile]]) -> list[Size]:
    sizes = (Size(name, len(files), sum(file.lines for file in files)) for name, files in groups.items())
    return sorted(sizes, key=lambda size: (-size.files, size.name))
