"""The language interface. Each part is a module that is imported only when a repository needs it.

`<package>/dependencies.py`  `extract(text, path) -> Dependencies`
`<package>/declarations.py`  `extract(text, path) -> Declarations`, and `syntax_tree(text, path)` for `flow.py`
`<package>/traits.py`        `TRAITS`
`<package>/conventions.py`   `CONVENTIONS`
`<family>/layout.py`         `class Layout`
`<family>/resolver.py`       `class Resolver`
"""

from functools import lru_cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple, Protocol

from archmate.languages.facts import Resolution, Role, SourceFile, SourceFiles, Symbol
from archmate.repository.repository import Repository

if TYPE_CHECKING:
    from archmate.languages.traits import Traits


class Language(NamedTuple):
    name: str
    title: str
    package: str
    family: str
    """The package that lays out and resolves it. Languages of one family can use each other."""
    suffixes: tuple[str, ...]
    is_compiled: bool = False
    declares_packages: bool = False
    """A file states its package, and the folders above that are the build's."""
    imports_folders: bool = False
    """An import names a whole folder, whose files use each other without one."""
    test_ending: str = ""
    """Of the files in such a folder that an import leaves out."""
    package_file: str = ""
    """Where each file is a module with a dotted name, the one that stands for its folder."""
    runs_in_browser: bool = False

    @property
    def ecosystem(self) -> str:
        """Where its libraries come from, as a `Manifest` names it."""
        return {"jvm": "maven", "typescript": "npm", "go": "go", "python": "pypi"}[self.family]


LANGUAGES = {
    language.name: language
    for language in (
        Language("java", "Java", "java", "jvm", ("java",), is_compiled=True, declares_packages=True),
        Language("kotlin", "Kotlin", "kotlin", "jvm", ("kt",), is_compiled=True, declares_packages=True),
        Language(
            "typescript",
            "TypeScript",
            "typescript",
            "typescript",
            ("ts", "tsx", "mts", "cts", "vue", "svelte", "astro"),
            runs_in_browser=True,
        ),
        Language(
            "javascript", "JavaScript", "typescript", "typescript", ("js", "jsx", "mjs", "cjs"), runs_in_browser=True
        ),
        Language("go", "Go", "go", "go", ("go",), is_compiled=True, imports_folders=True, test_ending="_test.go"),
        Language("python", "Python", "python", "python", ("py",), package_file="__init__.py"),
    )
}
BY_SUFFIX = {suffix: language for language in LANGUAGES.values() for suffix in language.suffixes}


class Layout(Protocol):
    """What the build tool's conventions say about a path."""

    def __init__(self, repository: Repository) -> None: ...

    def role(self, path: str) -> Role | None:
        """None for a file that is not the project's own source: build output, vendored code, test data."""

    def import_target(self, path: str) -> str:
        """The target of an edge that imports this file, which then is production code whatever its `role`.

        Empty if no import can make it so, as for build output.
        """

    def package(self, path: str, declared: str) -> str: ...


class Resolver(Protocol):
    def __init__(self, repository: Repository, files: SourceFiles) -> None: ...

    def resolve(self, file: SourceFile) -> Resolution: ...

    def outline(self, file: SourceFile) -> list[str]:
        """What in a file, besides its role, package and declared names, can change how other files resolve."""

    def locate(self, file: SourceFile, name: str) -> Symbol | None:
        """Where a plain or dotted name, as written in `file`, is defined, through imports and re-exports.

        A name that nothing imports or declares elsewhere may come back as `Symbol(file.path, name)` or as None.
        """

    def module(self, file: SourceFile, specifier: str) -> Symbol | None:
        """The module that a string names, as in `require("./a")` or Django's `include("shop.urls")`."""


def language_at(path: str) -> Language | None:
    """By its suffix, so the file need not exist."""
    return BY_SUFFIX.get(path.rpartition(".")[2]) if "." in path else None


@lru_cache(maxsize=4096)
def traits_at(path: str) -> "Traits":
    """Of a source file's language."""
    traits: Traits = load(BY_SUFFIX[path.rpartition(".")[2]].package, "traits").TRAITS
    return traits


def import_unit(path: str) -> str:
    """What an import of a source file names: the file or, as in Go, its folder."""
    language = language_at(path)
    return (path.rpartition("/")[0] or ".") if language and language.imports_folders else path


def is_module_file(path: str) -> bool:
    """Its own name is the last part of its dotted name, as with a Python file other than `__init__.py`."""
    language = language_at(path)
    return bool(language and language.package_file and not path.endswith(language.package_file))


def is_unimportable_test(path: str) -> bool:
    language = language_at(path)
    return bool(language and language.test_ending and path.endswith(language.test_ending))


def load(package: str, part: str) -> ModuleType:
    return import_module(f"archmate.languages.{package}.{part}")
