"""What an import means in each language, for the rules that read imports."""

import re
from collections.abc import Callable

from archmate.languages.facts import Import, SourceFile
from archmate.languages.registry import language_at, load

_INSIDE_A_LIBRARY = {"typescript": r"/.*", "go": r"(?:/|\.v\d).*"}
_PASS_NAMES_ON = ("typescript", "python")
_REEXPORT = (
    r"""export(?:\s*+(?:type\s*+)?(?:\{[^{}/]*+\}|\*)\s*+from\s*+["']([^"'\n]++)"""
    r"|s\b|\s*+(?:type\s*+)?[{*=/]|\s++default\s++(?!class\b|function\b|\{))"
)
"""With its module, where the statement names one."""


def inside_a_library(path: str) -> str:
    """A pattern for what may follow a library's name in this file's imports: `lodash.get` is no part of `lodash`."""
    return _INSIDE_A_LIBRARY.get(_family_at(path), r"\..*")


def can_reexport(path: str) -> bool:
    """Whether other files can import from this one what it has imported itself."""
    return _family_at(path) in _PASS_NAMES_ON


def passed_on(file: SourceFile, read: Callable[[str], str]) -> list[Import]:
    """The imports that other files may take through this one, and perhaps more. It spares most files the resolver."""
    if not file.imports or not has_exports(file.path):
        return file.imports
    modules = set(re.findall(_REEXPORT, read(file.path)))
    return [imported for imported in file.imports if "" in modules or imported.module in modules]


def has_exports(path: str) -> bool:
    """Whether a file states what it passes on. It can then rename that, and `*` hands on every name, used or not."""
    return _family_at(path) == "typescript"


def names_in_code(text: str, path: str) -> set[str]:
    """The plain and dotted names outside comments and strings, in a file that `can_reexport`."""
    names: set[str] = load(_family_at(path), "dependencies").names_in(text, path)
    return names


def modules_named(imported: Import, path: str) -> list[str]:
    """What an import may load. In Python, the name that it takes may be a module too."""
    module, name = imported.module, imported.name
    if _family_at(path) != "python" or name in ("", "*"):
        return [module]
    return [module + name if module.endswith(".") else f"{module}.{name}", module]


def local_name(imported: Import) -> str:
    """The name that an import binds, in a file that `can_reexport`."""
    return imported.alias or imported.name or imported.module.partition(".")[0]


def has_type_imports(path: str) -> bool:
    """Java and Kotlin have none. There, `type_only` marks an import that only a doc comment's link uses."""
    return _family_at(path) != "jvm"


def _family_at(path: str) -> str:
    language = language_at(path)
    return language.family if language else ""
