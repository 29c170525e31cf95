"""A cache of each file's declared names, so that a naming rule parses only the files with suspect ones."""

from archmate.analysis.rules.names import names_at
from archmate.graph.codebase import Codebase
from archmate.languages.facts import SourceFile
from archmate.store.cache_file import CacheFile
from archmate.store.stamps import Stamp


def spellings_at(level: str, files: list[SourceFile], codebase: Codebase) -> dict[str, list[str]]:
    """By path: every name at that level but those of constructors, and in Java perhaps a few more."""
    if not files:
        return {}
    cache = CacheFile(codebase.repository.root, level)
    kept: dict[str, tuple[Stamp | None, list[str]]] = cache.load() or {}
    stale = [file for file in files if file.stamp is None or kept.get(file.path, (None,))[0] != file.stamp]
    if stale:
        lex = _JAVA_LEXERS.get(level)
        declarations = codebase.declarations(file.path for file in stale if not (lex and file.language == "java"))
        for file in stale:
            if lex and file.language == "java":
                kept[file.path] = file.stamp, lex(file, codebase)
                continue
            declared = declarations[file.path]
            # A file that parses only in part is loaded on every run, which is what puts it in the coverage.
            stamp = None if declared.problem else file.stamp
            kept[file.path] = (
                stamp,
                [named.name for named in names_at(level, file, declared) if not named.is_constructor],
            )
        if any(kept[file.path][0] for file in stale):
            cache.save({path: entry for path, entry in kept.items() if path in codebase.repository})
    return {file.path: kept[file.path][1] for file in files}


def _java_types(file: SourceFile, _: Codebase) -> list[str]:
    return [name.rpartition(".")[2] for name in file.declared]


def _java_methods(file: SourceFile, codebase: Codebase) -> list[str]:
    from archmate.languages.java.methods import method_names

    return method_names(codebase.repository.read(file.path) or "")


_JAVA_LEXERS = {"class_level": _java_types, "function_level": _java_methods}
