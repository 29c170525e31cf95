"""Each file's declared names, stored so that a naming rule loads only the files with suspect ones."""

from functools import partial

from archmate.analysis.rules.names import names_at
from archmate.graph.codebase import Codebase
from archmate.languages.conventions import conventions_of
from archmate.languages.facts import SourceFile


def spellings_at(level: str, files: list[SourceFile], codebase: Codebase) -> dict[str, list[str]]:
    """By path: every name at that level but those of constructors, and perhaps a few more."""
    listed = {
        file.path: [name.rpartition(".")[2] for name in file.declared]
        for file in files
        if level == "class_level" and conventions_of(file.language).lists_nested_types
    }
    if not (paths := [file.path for file in files if file.path not in listed]):
        return listed

    def parse(stale: list[str]) -> None:
        codebase.declarations(path for path in stale if not _is_lexed(level, codebase.files[path]))

    find = partial(_spellings_in, level, codebase)
    return listed | codebase.inputs.derive_each(f"names-{level}", paths, find, prepare=parse)


def _is_lexed(level: str, file: SourceFile) -> bool:
    return level == "function_level" and conventions_of(file.language).function_names is not None


def _spellings_in(level: str, codebase: Codebase, path: str) -> list[str]:
    file = codebase.files[path]
    if _is_lexed(level, file) and (lex := conventions_of(file.language).function_names):
        return lex(codebase.repository.read(path) or "")
    return [named.name for named in names_at(level, file, codebase.declarations_of(path)) if not named.is_constructor]
