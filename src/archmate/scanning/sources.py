"""The source files of a repository and their imports. Whatever costs time is worked out on first use."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from archmate.errors import RepositoryError
from archmate.languages.facts import Edge, SourceFile, Symbol, Use
from archmate.languages.registry import LANGUAGES, is_unimportable_test
from archmate.phrase import Phrase
from archmate.repository.repository import Repository
from archmate.scanning.coverage import FileProblem as FileProblem
from archmate.scanning.coverage import ScanCoverage as ScanCoverage
from archmate.scanning.coverage import not_checked_out, other_languages
from archmate.scanning.import_scan import ImportScan
from archmate.scanning.roles import files_to_read

if TYPE_CHECKING:
    from archmate.manifests import Manifest
    from archmate.scanning.inputs import Inputs
    from archmate.scanning.syntax_trees import SyntaxTrees
    from archmate.syntax.nodes import Declarations


class Sources:
    """The facts of a repository at one moment. Make a new one to see later edits; the cache makes that cheap."""

    def __init__(self, repository: Repository, *, tests: bool = True, may_be_empty: bool = False) -> None:
        self.repository, self._tests = repository, tests
        self._scan = ImportScan(repository, tests)
        self.files = self._scan.files
        """Every source file that could be read, by path, sorted."""
        self.places = self._scan.places
        self.partly_lexed = frozenset(self._scan.partly_lexed)
        """The files whose imports may be incomplete."""
        self._partly_parsed = dict(self._scan.partly_lexed)
        self._declared: dict[tuple[str, bool], Declarations] = {}
        if not may_be_empty:
            self.require_source()

    def require_source(self) -> None:
        if not self.files:
            raise RepositoryError(self._why_empty())

    @cached_property
    def production(self) -> list[SourceFile]:
        """The files that are neither tests nor generated."""
        return [file for file in self.files.values() if file.role == "production"]

    @cached_property
    def without_tests(self) -> "Sources":
        """For facts that tests must not change, which are then stored once. It shares this one's coverage."""
        if not self._tests or not self.production:
            return self
        from copy import copy

        sources = Sources(copy(self.repository), tests=False)
        sources._partly_parsed, sources.trees = self._partly_parsed, self.trees
        return sources

    @property
    def edges(self) -> list[Edge]:
        """Dependencies inside the repository, sorted."""
        return self._scan.resolution.edges

    @property
    def libraries(self) -> list[Use]:
        """Imports of code from outside the repository, the standard library included."""
        return self._scan.resolution.libraries

    @cached_property
    def external_imports(self) -> list[Use]:
        """With the unresolved imports, among which is any library that no manifest declares."""
        return self.libraries + self._scan.resolution.unresolved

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
            self._scan.resolution.unresolved,
            [file.role for file in self.files.values()].count("generated"),
            other_languages(places.other_languages, self.files),
            sum(file.is_script for file in self.files.values()),
        )

    @cached_property
    def manifests(self) -> "list[Manifest]":
        from archmate.manifests import read_manifests

        return read_manifests(self.repository)

    def files_of(self, family: str) -> dict[str, SourceFile]:
        """Those in languages that can use each other."""
        return self._scan.files_of(family)

    def files_at(self, target: str) -> list[SourceFile]:
        """The source files behind an edge's target: that file, or a Go package's files without its tests."""
        return [self.files[target]] if target in self.files else self._folder_packages.get(target, [])

    def locate(self, path: str, name: str) -> Symbol | None:
        """Where a name, as written in that file, is defined."""
        file = self.files[path]
        return self._scan.resolver(file).locate(file, name)

    def module(self, path: str, specifier: str) -> Symbol | None:
        """The module that a string in that file names."""
        file = self.files[path]
        return self._scan.resolver(file).module(file, specifier)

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

        return Inputs(
            self.repository, self.files, self._scan.resolution, lambda: self.trees, self._partly_parsed, self._tests
        )

    def targets_of(self, path: str) -> list[str]:
        """The targets of one file's edges."""
        return self._scan.resolution.targets_of(path)

    def libraries_of(self, path: str) -> list[str]:
        """The names of one file's uses of libraries."""
        return self._scan.resolution.libraries_of(path)

    def save(self) -> None:
        """Store what has been worked out so far."""
        for part in ("trees", "inputs"):
            if part in vars(self):
                getattr(self, part).save()

    @cached_property
    def _folder_packages(self) -> dict[str, list[SourceFile]]:
        packages = defaultdict(list)
        for file in self.files.values():
            if LANGUAGES[file.language].imports_folders and not is_unimportable_test(file.path):
                packages[file.path.rpartition("/")[0] or "."].append(file)
        return packages

    def _why_empty(self) -> str:
        titles = ", ".join(language.title for language in LANGUAGES.values())
        message = Phrase("{} has no source that Archmate can read ({})", "{} 中没有 Archmate 能读取的源码（{}）").fill(
            self.repository.name, titles
        )
        if others := self.places.other_languages:
            return Phrase("{}. It has {}.", "{}。其中有 {}。").fill(message, ", ".join(sorted(others)))
        for path, reason in self.repository.absent.items():
            return Phrase("{}. {} is {}.", "{}。{}：{}。").fill(message, path, reason)
        if self.places.tests_left_out:
            return Phrase("{}, apart from tests.", "{}，测试除外。").fill(message)
        for path, reason in self.repository.problems.items():
            return Phrase("{}. {} was skipped: {}.", "{}。已跳过 {}：{}。").fill(message, path, reason)
        return f"{message}."
