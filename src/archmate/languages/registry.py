"""The language interface. Each part is a module that is imported only when a repository needs it.

`<package>/dependencies.py`  `extract(text, path) -> Dependencies`
`<package>/declarations.py`  `extract(text, path) -> Declarations`
`<package>/traits.py`        `TRAITS`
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


LANGUAGES = {
    language.name: language
    for language in (
        Language("java", "Java", "java", "jvm", ("java",)),
        Language("kotlin", "Kotlin", "kotlin", "jvm", ("kt",)),
        Language(
            "typescript",
            "TypeScript",
            "typescript",
            "typescript",
            ("ts", "tsx", "mts", "cts", "vue", "svelte", "astro"),
        ),
        Language("javascript", "JavaScript", "typescript", "typescript", ("js", "jsx", "mjs", "cjs")),
        Language("go", "Go", "go", "go", ("go",)),
        Language("python", "Python", "python", "python", ("py",)),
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


def load(package: str, part: str) -> ModuleType:
    return import_module(f"archmate.languages.{package}.{part}")
