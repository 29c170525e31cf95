"""What an import means in each language, for the rules that read imports."""

from archmate.languages.facts import Import
from archmate.languages.registry import language_at, load

_INSIDE_A_LIBRARY = {"typescript": r"/.*", "go": r"(?:/|\.v\d).*"}
_PASS_NAMES_ON = ("typescript", "python")


def inside_a_library(path: str) -> str:
    """A pattern for what may follow a library's name in this file's imports: `lodash.get` is no part of `lodash`."""
    return _INSIDE_A_LIBRARY.get(_family_at(path), r"\..*")


def can_reexport(path: str) -> bool:
    """Whether other files can import from this one what it has imported itself."""
    return _family_at(path) in _PASS_NAMES_ON


def names_in_code(text: str, path: str) -> set[str]:
    """The plain and dotted names outside comments and strings, in a file that `can_reexport`."""
    names: set[str] = load(_family_at(path), "dependencies").names_in(text, path)
    return names


def local_name(imported: Import) -> str:
    """The name that an import binds, in a file that `can_reexport`."""
    return imported.alias or imported.name or imported.module.partition(".")[0]


def has_type_imports(path: str) -> bool:
    """Java and Kotlin have none. There, `type_only` marks an import that only a doc comment's link uses."""
    return _family_at(path) != "jvm"


def _family_at(path: str) -> str:
    language = language_at(path)
    return language.family if language else ""
