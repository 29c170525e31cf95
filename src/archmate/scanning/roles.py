"""A file that production code imports is production code, whatever its name."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from archmate.languages.facts import Edge, SourceFile
from archmate.languages.registry import BY_SUFFIX, Layout, load
from archmate.repository.repository import Repository
from archmate.scanning.places import Place, Places


def files_to_read(places: Places) -> dict[str, Place]:
    return dict(sorted((places.sources | places.imported).items())) if places.imported else places.sources


def imported_by_production(places: Places, files: Mapping[str, SourceFile], edges: Iterable[Edge]) -> set[str]:
    """The importable files that production code reaches, directly or through each other."""
    targets = set(places.importable.values())
    uses = [edge for edge in edges if edge[1] in targets] if targets else []
    if not uses:
        return set()
    behind, used_by = defaultdict(list), defaultdict(set)
    for path, target in places.importable.items():
        behind[target].append(path)
    for edge in uses:
        used_by[edge.source].add(edge.target)
    users = [path for path in used_by if path not in places.importable and files[path].role == "production"]
    reached: set[str] = set()
    while users:
        used = {path for target in used_by[users.pop()] for path in behind[target]}
        fresh = (used | {above for path in used for above in _package_files(path) if above in behind}) - reached
        reached |= fresh
        users += fresh
    return reached


def _package_files(path: str) -> list[str]:
    """Those that an import of the file runs first."""
    name = BY_SUFFIX[path.rpartition(".")[2]].package_file
    return [f"{path[:at]}/{name}" for at, character in enumerate(path) if name and character == "/"]


def as_production(repository: Repository, paths: Iterable[str]) -> dict[str, Place]:
    layouts: dict[str, Layout] = {}
    places: dict[str, Place] = {}
    for path in sorted(paths):
        language = BY_SUFFIX[path.rpartition(".")[2]]
        if language.family not in layouts:
            layouts[language.family] = load(language.family, "layout").Layout(repository)
        places[path] = language.name, "production", layouts[language.family].package(path, "")
    return places
