"""A scanned repository. Whatever costs time is worked out when it is first asked for."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from archmate.code.cache import FactCache
from archmate.code.extraction import Tier
from archmate.code.facts import Allowance, Edge, Import, Resolution, Role, SourceFile, Symbol, Use
from archmate.code.languages import BY_SUFFIX, LANGUAGES, Layout, Resolver, load
from archmate.errors import RepositoryError
from archmate.repository.repository import Repository

if TYPE_CHECKING:
    from archmate.code.declarations import Declarations
    from archmate.code.endpoint import Routes
    from archmate.code.manifests import Manifest

_as_import = partial(tuple.__new__, Import)  # several times faster than Import._make


class FileProblem(NamedTuple):
    file: str
    reason: str


class ScanCoverage(NamedTuple):
    files_read: int
    test_files_left_out: int
    partly_parsed: list[FileProblem]
    skipped: list[FileProblem]
    unresolved_imports: list[Use]


class Codebase:
    """The facts of a repository at one moment. Make a new one to see later edits; the cache makes that cheap."""

    def __init__(self, repository: Repository, *, tests: bool = True) -> None:
        self.repository = repository
        self._partly_parsed: dict[str, str] = {}
        self._test_files_left_out = 0
        self._caches: dict[tuple[str, Tier], FactCache] = {}
        self._declared: dict[tuple[str, Tier], Declarations] = {}
        self._resolvers: dict[str, Resolver] = {}
        self.files: dict[str, SourceFile] = self._scan(tests)
        """Every source file that could be read, by path, sorted."""
        if not self.files:
            raise RepositoryError(self._why_empty())

    @cached_property
    def production(self) -> list[SourceFile]:
        """The files that are neither tests nor generated."""
        return [file for file in self.files.values() if file.role == "production"]

    @property
    def edges(self) -> list[Edge]:
        """Dependencies inside the repository, sorted."""
        return self._resolution.edges

    @property
    def libraries(self) -> list[Use]:
        """Imports of code from outside the repository, the standard library included."""
        return self._resolution.libraries

    @property
    def coverage(self) -> ScanCoverage:
        """What the facts asked for so far rest on."""
        return ScanCoverage(
            len(self.files),
            self._test_files_left_out,
            sorted(map(FileProblem._make, self._partly_parsed.items())),
            sorted(map(FileProblem._make, self.repository.problems.items())),
            self._resolution.unresolved,
        )

    @cached_property
    def routes(self) -> "Routes":
        """The HTTP endpoints, and the routes that could not be resolved."""
        from archmate.code.routes.find import find_routes

        routes = find_routes(self)
        self._save()
        return routes

    @cached_property
    def manifests(self) -> "list[Manifest]":
        from archmate.code.manifests import read_manifests

        return read_manifests(self.repository)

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
        """Parse these files, in parallel and through the cache. Bodies cost several times more."""
        declared = self._declarations(list(paths), "bodies" if bodies else "declarations")
        self._save()
        return declared

    def declarations_of(self, path: str, *, bodies: bool = False) -> "Declarations":
        """The same for one file, as when following a name, without rewriting the cache each time."""
        tier: Tier = "bodies" if bodies else "declarations"
        return self._declared.get((path, tier)) or self._declarations([path], tier)[path]

    def _declarations(self, paths: list[str], tier: Tier) -> "dict[str, Declarations]":
        import msgspec

        from archmate.code.declarations import Declarations

        for path, extracted in self._extract([path for path in paths if (path, tier) not in self._declared], tier):
            try:
                declared = (
                    Declarations(problem=extracted)
                    if isinstance(extracted, str)
                    else msgspec.msgpack.decode(extracted, type=Declarations)
                )
            except RecursionError:
                declared = Declarations(problem="nested too deeply")
            if declared.problem:
                self._partly_parsed.setdefault(path, declared.problem)
            self._declared[path, tier] = declared
        return {path: self._declared.setdefault((path, tier), Declarations()) for path in paths}

    def _scan(self, tests: bool) -> dict[str, SourceFile]:
        layouts: dict[str, Layout] = {}
        roles: dict[str, Role] = {}
        for path in self.repository.paths:
            _, dot, suffix = path.rpartition(".")
            if dot and (language := BY_SUFFIX.get(suffix)):
                if language.family not in layouts:
                    layouts[language.family] = load(language.family, "layout").Layout(self.repository)
                role = layouts[language.family].role(path)
                if role == "test" and not tests:
                    self._test_files_left_out += 1
                elif role:
                    roles[path] = role
            elif path[-1:] in "/":
                self.repository.problems[path] = "a folder that cannot be read"
        files = {}
        for path, extracted in self._extract(roles, "dependencies"):
            if isinstance(extracted, str):
                self.repository.problems[path] = extracted
                continue
            package, imports, declared, references, problem, lines, generated, allowances = extracted
            if problem:
                self._partly_parsed[path] = problem
            language = BY_SUFFIX[path.rpartition(".")[2]]
            files[path] = SourceFile(
                path,
                language.name,
                "generated" if generated and roles[path] == "production" else roles[path],
                layouts[language.family].package(path, package),
                lines,
                list(map(_as_import, imports)),
                declared,
                references,
                list(map(Allowance._make, allowances)),
            )
        self._save()
        return {path: files[path] for path in roles if path in files}

    def _extract(self, paths: Iterable[str], tier: Tier) -> Iterable[tuple[str, Any]]:
        by_package = defaultdict(list)
        for path in paths:
            by_package[BY_SUFFIX[path.rpartition(".")[2]].package].append(path)
        for package, wanted in by_package.items():
            if (package, tier) not in self._caches:
                self._caches[package, tier] = FactCache(self.repository, package, tier)
            yield from self._caches[package, tier].get(wanted).items()

    def _save(self) -> None:
        for cache in self._caches.values():
            cache.save()

    def _resolver(self, file: SourceFile) -> Resolver:
        family = LANGUAGES[file.language].family
        if family not in self._resolvers:
            members = {path: one for path, one in self.files.items() if LANGUAGES[one.language].family == family}
            self._resolvers[family] = load(family, "resolver").Resolver(self.repository, members)
        return self._resolvers[family]

    @cached_property
    def _resolution(self) -> Resolution:
        whole = Resolution([], [], [])
        for file in self.files.values():
            edges, libraries, unresolved = self._resolver(file).resolve(file)
            whole.edges.extend(sorted(edges))
            whole.libraries.extend(libraries)
            whole.unresolved.extend(unresolved)
        return whole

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
        if self._test_files_left_out:
            return f"{message}, apart from tests."
        for path, reason in self.repository.problems.items():
            return f"{message}. {path} was skipped: {reason}."
        return f"{message}."
