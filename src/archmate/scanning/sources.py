"""The source files of a repository and their imports. Whatever costs time is worked out on first use."""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any

from archmate.errors import RepositoryError
from archmate.languages.facts import Allowance, Edge, SourceFile, SourceFiles, Symbol, Use
from archmate.languages.registry import BY_SUFFIX, LANGUAGES, Resolver, load, load_lexers
from archmate.repository.repository import Repository
from archmate.repository.watched import WatchedRepository
from archmate.scanning.cache import Entry, FactCache
from archmate.scanning.coverage import FileProblem as FileProblem
from archmate.scanning.coverage import ScanCoverage as ScanCoverage
from archmate.scanning.coverage import not_checked_out, other_languages
from archmate.scanning.memo import Memo
from archmate.scanning.places import Places
from archmate.scanning.resolution import Resolutions
from archmate.scanning.roles import as_production, files_to_read, imported_by_production
from archmate.store.stamps import Stamp

if TYPE_CHECKING:
    from archmate.manifests import Manifest
    from archmate.scanning.inputs import Inputs
    from archmate.scanning.syntax_trees import SyntaxTrees
    from archmate.syntax.nodes import Declarations


class Sources:
    """The facts of a repository at one moment. Make a new one to see later edits; the cache makes that cheap."""

    def __init__(self, repository: Repository, *, tests: bool = True) -> None:
        self.repository = repository
        repository.start_listing()
        self._watched = WatchedRepository(repository)
        self._memo = Memo(self._watched, tests)
        self._caches: dict[str, FactCache] = {}
        self._declared: dict[tuple[str, bool], Declarations] = {}
        self._tests = tests
        self._resolvers: dict[str, Resolver] = {}
        scanned = self._scan(self._memo.places)  # most likely right, and git is still listing
        if not self._memo.resolved:
            load_lexers()
        if not self._memo.holds():
            self._memo.start_again()
            scanned = self._scan(self._memo.places)
        files, skipped, self._partly_parsed = scanned
        self.files: dict[str, SourceFile] = files
        """Every source file that could be read, by path, sorted."""
        imported = imported_by_production(self.places, self.files, self.edges)
        while imported != self.places.imported.keys():
            skipped = self._scan_again(imported)
            imported |= imported_by_production(self.places, self.files, self.edges)
        self.partly_lexed = frozenset(self._partly_parsed)
        """The files whose imports may be incomplete."""
        repository.problems |= skipped
        self.save()
        if not self.files:
            raise RepositoryError(self._why_empty())

    @property
    def places(self) -> Places:
        return self._memo.places

    @cached_property
    def production(self) -> list[SourceFile]:
        """The files that are neither tests nor generated."""
        return [file for file in self.files.values() if file.role == "production"]

    @cached_property
    def without_tests(self) -> "Sources":
        """For facts that tests must not change, which are then stored once. It shares this one's coverage."""
        if not self._tests or not self.production:
            return self
        sources = Sources(copy(self.repository), tests=False)
        sources._partly_parsed = self._partly_parsed
        return sources

    @property
    def edges(self) -> list[Edge]:
        """Dependencies inside the repository, sorted."""
        return self._resolution.edges

    @property
    def libraries(self) -> list[Use]:
        """Imports of code from outside the repository, the standard library included."""
        return self._resolution.libraries

    @cached_property
    def external_imports(self) -> list[Use]:
        """With the unresolved imports, among which is any library that no manifest declares."""
        return self.libraries + self._resolution.unresolved

    @property
    def coverage(self) -> ScanCoverage:
        """What the facts asked for so far rest on."""
        places = self.places
        absent = not_checked_out(self.repository, files_to_read(places), self.files)
        return ScanCoverage(
            len(self.files),
            sum(path not in places.imported for path in places.tests_left_out),
            sorted(map(FileProblem._make, self._partly_parsed.items())),
            sorted(map(FileProblem._make, (self.repository.problems | absent).items())),
            self._resolution.unresolved,
            [file.role for file in self.files.values()].count("generated"),
            other_languages(places.other_languages, self.files),
        )

    @cached_property
    def manifests(self) -> "list[Manifest]":
        from archmate.manifests import read_manifests

        return read_manifests(self.repository)

    def files_of(self, family: str) -> dict[str, SourceFile]:
        """Those in languages that can use each other."""
        return {path: file for path, file in self.files.items() if LANGUAGES[file.language].family == family}

    def files_at(self, target: str) -> list[SourceFile]:
        """The source files behind an edge's target: that file, or a Go package's files without its tests."""
        return [self.files[target]] if target in self.files else self._go_packages.get(target, [])

    def locate(self, path: str, name: str) -> Symbol | None:
        """Where a name, as written in that file, is defined."""
        file = self.files[path]
        return self._resolver(file).locate(file, name)

    def module(self, path: str, specifier: str) -> Symbol | None:
        """The module that a string in that file names."""
        file = self.files[path]
        return self._resolver(file).module(file, specifier)

    def declarations(self, paths: Iterable[str], *, bodies: bool = False) -> "dict[str, Declarations]":
        """Parse these files, in parallel and through the store."""
        paths = list(paths)
        self.trees.parse(paths)
        declared = {path: self.declarations_of(path, bodies=bodies) for path in paths}
        self.save()
        return declared

    def declarations_of(self, path: str, *, bodies: bool = False) -> "Declarations":
        """The same for one file, as when following a name, without rewriting the store each time."""
        self.inputs.read_content(path)
        if (path, bodies) not in self._declared:
            self._declared[path, bodies] = self.trees.tree(path) if bodies else self.trees.outline(path)
        return self._declared[path, bodies]

    @cached_property
    def trees(self) -> "SyntaxTrees":
        from archmate.scanning.syntax_trees import SyntaxTrees

        return SyntaxTrees(self.repository, self.files, self._partly_parsed)

    @cached_property
    def inputs(self) -> "Inputs":
        """Stores derived facts until something that they read has changed."""
        from archmate.scanning.inputs import Inputs

        scope = "-with-tests" if self._tests else ""
        return Inputs(
            self.repository, self.files, lambda: self._resolution, lambda: self.trees, self._partly_parsed, scope
        )

    def targets_of(self, path: str) -> list[str]:
        """The targets of one file's edges."""
        return self._resolution.targets_of(path)

    def save(self) -> None:
        """Store what has been worked out so far."""
        for cache in self._caches.values():
            cache.save()
        for part in ("trees", "inputs"):
            if part in vars(self):
                getattr(self, part).save()

    def _scan(self, places: Places) -> tuple[dict[str, SourceFile], dict[str, str], dict[str, str]]:
        """The files, then why some were skipped, and why some were read only in part."""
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
            package, generated, problem, lines, declared, allowed, imports, references = extracted
            if problem:
                partly_parsed[path] = problem
            if generated and role == "production":
                role = "generated"
            allowances = allowed and list(map(Allowance._make, allowed))
            files[path] = SourceFile(
                path, language, role, place or package, stamp, lines, declared, allowances, imports, references
            )
        return files, skipped, partly_parsed

    def _scan_again(self, imported: set[str]) -> dict[str, str]:
        """With these files as production code. Gives why some files were skipped."""
        self._memo.places = self.places._replace(imported=as_production(self._watched, imported))
        self._memo.resolved, self._resolvers = {}, {}
        del self._resolution
        self.files, skipped, self._partly_parsed = self._scan(self.places)
        return skipped

    def _extract(self, paths: Iterable[str]) -> dict[str, tuple[Stamp | None, Any]]:
        by_package = defaultdict(list)
        for path in paths:
            by_package[BY_SUFFIX[path.rpartition(".")[2]].package].append(path)
        entries: dict[str, Entry] = {}
        for package, wanted in by_package.items():
            if package not in self._caches:
                self._caches[package] = FactCache(self.repository, package)
            entries |= self._caches[package].get(wanted)
        return entries

    def _resolver(self, file: SourceFile) -> Resolver:
        family = LANGUAGES[file.language].family
        if family not in self._resolvers:
            self._resolvers[family] = load(family, "resolver").Resolver(
                self._watched, SourceFiles(self.files_of(family))
            )
        return self._resolvers[family]

    @cached_property
    def _resolution(self) -> Resolutions:
        return Resolutions(self.files, self._resolver, self._memo)

    @cached_property
    def _go_packages(self) -> dict[str, list[SourceFile]]:
        packages = defaultdict(list)
        for file in self.files.values():
            if file.language == "go" and not file.path.endswith("_test.go"):
                packages[file.path.rpartition("/")[0] or "."].append(file)
        return packages

    def _why_empty(self) -> str:
        titles = ", ".join(language.title for language in LANGUAGES.values())
        message = f"{self.repository.name} has no source that Archmate can read ({titles})"
        if others := self.places.other_languages:
            return f"{message}. It has {', '.join(sorted(others))}."
        for path, reason in self.repository.absent.items():
            return f"{message}. {path} is {reason}."
        if self.places.tests_left_out:
            return f"{message}, apart from tests."
        for path, reason in self.repository.problems.items():
            return f"{message}. {path} was skipped: {reason}."
        return f"{message}."
