"""Reading every source file's imports, and resolving them.

Listing a repository takes as long as all the rest of a warm scan. So another process lists it, while this one scans
the files that were there last time, and starts again if the list turns out to differ.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from archmate.languages.facts import Allowance, SourceFile, SourceFiles
from archmate.languages.registry import BY_SUFFIX, LANGUAGES, Resolver, load
from archmate.repository.repository import Repository
from archmate.repository.watched import WatchedRepository
from archmate.scanning.cache import Entry, FactCache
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
        self._caches: dict[str, FactCache] = {}
        self._resolvers: dict[str, Resolver] = {}
        self.files, skipped, self.partly_lexed = self._scan_while_listing()
        imported = imported_by_production(self.places, self.files, self.resolution.edges)
        while imported != self.places.imported.keys():
            skipped = self._scan_again(imported)
            imported |= imported_by_production(self.places, self.files, self.resolution.edges)
        repository.problems |= skipped
        for cache in self._caches.values():
            cache.save()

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

    def _scan_while_listing(self) -> _Scanned:
        scanned = self._scan(self.places)
        if self._memo.holds():
            return scanned
        self._memo.start_again()
        return self._scan(self.places)

    def _scan(self, places: Places) -> _Scanned:
        files, skipped, partly_parsed = {}, dict(places.unreadable_folders), {}
        wanted = files_to_read(places)
        entries = self._extract(wanted)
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
        self.files, skipped, self.partly_lexed = self._scan(self.places)
        return skipped

    def _extract(self, paths: Iterable[str]) -> dict[str, tuple[Stamp | None, Any]]:
        by_package = defaultdict(list)
        for path in paths:
            by_package[BY_SUFFIX[path.rpartition(".")[2]].package].append(path)
        entries: dict[str, Entry] = {}
        for package, wanted in by_package.items():
            if package not in self._caches:
                self._caches[package] = FactCache(self._repository, package)
            entries |= self._caches[package].get(wanted)
        return entries
