"""Each file's bare names, kept between runs, so that a naming rule loads only the declarations that it doubts."""

from pathlib import Path

from archmate.analysis.rules.names import names_at
from archmate.code.codebase import Codebase
from archmate.code.facts import SourceFile
from archmate.code.languages import LANGUAGES
from archmate.config.cache_file import CacheFile, Stamp

_HERE = Path(__file__).parent
_SCANNER = _HERE.parents[1] / "code"
_CODE = [_HERE, _SCANNER, *(_SCANNER / name for name in sorted({one.package for one in LANGUAGES.values()}))]


def spellings_at(level: str, files: list[SourceFile], codebase: Codebase) -> dict[str, list[str]]:
    """By path. Constructors are left out, since no author chooses their names."""
    if not files:
        return {}
    cache = CacheFile("facts", codebase.repository.root, level, _CODE)
    kept: dict[str, tuple[Stamp | None, list[str]]] = cache.load() or {}
    stale = [file for file in files if file.stamp is None or kept.get(file.path, (None,))[0] != file.stamp]
    if stale:
        declarations = codebase.declarations(file.path for file in stale)
        for file in stale:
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
