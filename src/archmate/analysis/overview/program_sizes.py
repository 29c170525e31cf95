"""How much of the code an entry point starts."""

from collections import Counter, defaultdict
from posixpath import dirname

from archmate.extractors.deployment.model import folders_around
from archmate.extractors.deployment.ownership import Ownership
from archmate.graph.codebase import Codebase
from archmate.languages.facts import SourceFile
from archmate.languages.registry import LANGUAGES

_MIN_SHARE = 0.1


class ProgramSizes:
    """In files."""

    def __init__(self, codebase: Codebase, files: list[SourceFile], *, has_services: bool) -> None:
        self._codebase = codebase
        self._services = list(codebase.graph.nodes("service")) if has_services else []
        self._services_of = Ownership(self._services).services_of
        self._homes = {(manifest.ecosystem, manifest.folder) for manifest in codebase.manifests}
        self._by_folder = Counter((self._ecosystem(file.path), dirname(file.path)) for file in files)
        self._by_ecosystem, self._by_home, self._by_service = Counter[str](), Counter[tuple[str, str]](), Counter[str]()
        for (ecosystem, folder), count in self._by_folder.items():
            self._by_ecosystem[ecosystem] += count
            self._by_home[self._home(ecosystem, folder)] += count
            self._by_service.update({service.id: count for service in self._services_of(folder)})
        self._imports = defaultdict(set)
        for edge in codebase.edges:
            self._imports[self._unit(edge.source)].add(edge.target)

    def is_in_a_side_language(self, path: str) -> bool:
        return self._by_ecosystem[self._ecosystem(path)] < _MIN_SHARE * self._by_ecosystem.total()

    def started_by(self, path: str, *, by_framework: bool) -> int:
        """What it imports at any remove. A framework finds code by itself, so it starts all of its build."""
        own = [service for service in self._services if service.file == path and not self._imports_its_code(path)]
        if not (by_framework or own):
            return self._imported_by(path)
        own = own or self._services_of(path)
        home = self._by_home[self._home(self._ecosystem(path), dirname(path))]
        return min((self._by_service[service.id] for service in own), default=max(home, self._imported_by(path)))

    def _imported_by(self, path: str) -> int:
        reached = {self._unit(path)}
        pending = list(reached)
        while pending:
            fresh = self._imports[pending.pop()] - reached
            reached |= fresh
            pending += fresh
        return sum(self._by_folder.get((self._ecosystem(path), unit), 1) for unit in reached)

    def _imports_its_code(self, path: str) -> bool:
        return LANGUAGES[self._codebase.files[path].language].runs_in_browser

    def _unit(self, path: str) -> str:
        return dirname(path) if LANGUAGES[self._codebase.files[path].language].imports_folders else path

    def _ecosystem(self, path: str) -> str:
        return LANGUAGES[self._codebase.files[path].language].ecosystem

    def _home(self, ecosystem: str, folder: str) -> tuple[str, str]:
        homes = ((ecosystem, outer) for outer in folders_around(folder))
        return next(filter(self._homes.__contains__, homes), (ecosystem, ""))
