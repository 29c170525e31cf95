"""Reading every source file's imports, and resolving them."""

from functools import cached_property
from typing import Any

from archmate.languages.facts import Allowance, SourceFile, SourceFiles
from archmate.languages.registry import LANGUAGES, Resolver, load
from archmate.repository.repository import Repository
from archmate.repository.watched import WatchedRepository
from archmate.scanning.cache import FactCache
from archmate.scanning.memo import Memo
from archmate.scanning.places import Places
from archmate.scanning.resolution import Resolutions
from archmate.scanning.roles import as_production, files_to_read, imported_by_production
from archmate.store.stamps import Stamp

_Scanned = tuple[dict[str, SourceFile], dict[str, str], dict[str, str]]
"""The files, then why some were skipped, and why some were read only in part."""


class ImportScan:
    def __init__(self, repository: Repository, tests: bool) -> None:
        repository.start_listing()
        self._repository, self._watched = repository, WatchedRepository(repository)
        self._memo = Memo(self._watched, tests)
        self._cache = FactCache(repository)
        self._resolvers: dict[str, Resolver] = {}
        if not self._memo.holds():
            self._memo.start_again()
        self.files, skipped, self.partly_lexed = self._scan()
        imported = imported_by_production(self.places, self.files, self.resolution.edges)
        while imported != self.places.imported.keys():
            skipped = self._scan_again(imported)
            imported |= imported_by_production(self.places, self.files, self.resolution.edges)
        repository.problems |= skipped
        self._cache.save()

    @property
    def places(self) -> Places:
        return self._memo.places

    @cached_property
    def resolution(self) -> Resolutions:
        return Resolutions(self.files, self.resolver, self._memo)

    def resolver(self, file: SourceFile) -> Resolver:
        family = LANGUAGES[file.language].family
        if family not in self._resolvers:
            self._resolvers[family] = load(family, "resolver").Resolver(
                self._watched, SourceFiles(self.files_of(family))
            )
        return self._resolvers[family]

    def files_of(self, family: str) -> dict[str, SourceFile]:
        """Those in languages that can use each other."""
        return {path: file for path, file in self.files.items() if LANGUAGES[file.language].family == family}

    def _scan(self) -> _Scanned:
        places = self.places
        files, skipped, partly_parsed = {}, dict(places.unreadable), {}
        wanted = files_to_read(places)
        entries: dict[str, tuple[Stamp | None, Any]] = self._cache.get(wanted)
        for path, (language, role, place) in wanted.items():
            if path not in entries:
                continue
            stamp, extracted = entries[path]
            if isinstance(extracted, str):
                skipped[path] = extracted
                continue
            package, generated, problem, lines, declared, allowed, imports, references, is_script = extracted
            if problem:
                partly_parsed[path] = problem
            if generated and role == "production":
                role = "generated"
            allowances = allowed and list(map(Allowance._make, allowed))
            files[path] = SourceFile(
                path,
                language,
                role,
                place or package,
                stamp,
                lines,
                declared,
                allowances,
                imports,
                references,
                is_script,
            )
        return files, skipped, partly_parsed

    def _scan_again(self, imported: set[str]) -> dict[str, str]:
        """With these files as production code. Gives why some files were skipped."""
        self._memo.places = self.places._replace(imported=as_production(self._watched, imported))
        self._memo.resolved, self._resolvers = {}, {}
        del self.resolution
        self.files, skipped, self.partly_lexed = self._scan()
        return skipped
