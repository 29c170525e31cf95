"""Code that finds its routers at run time, by listing a folder or importing a computed name."""

import posixpath
import re
from typing import TYPE_CHECKING

from archmate.extractors.http.values import MAX_LENGTH, Module, Value, option, wrapped

if TYPE_CHECKING:
    from archmate.extractors.http.router import Site

ROOT = "/<repository>"
"""Where `__dirname` says that the repository is."""
_FOLDER_IMPORTERS = ("require-dir", "require-all")
_PYTHON_IMPORTERS = ("importlib.import_module", "werkzeug.utils.import_string")


def folder_of(value: Value, file: str) -> str | None:
    """The repository's folder or file that a path names. An unknown start is taken to be that file's own folder."""
    parts = [part for part in wrapped(value) or [value] if isinstance(part, str)]
    if not parts:
        return None
    start = "." if parts[0].startswith(ROOT) else posixpath.dirname(file) or "."
    return posixpath.normpath("/".join([start, *parts]).replace(ROOT, ""))


def loaded(site: "Site") -> Value:
    """What listing a folder or importing a computed name gives. None for any other call."""
    name, given = site.library.removeprefix("node:"), site.get(0)
    if name in _PYTHON_IMPORTERS and isinstance(given, str):
        return _python_import(site, given)
    if name == "getattr" and isinstance(given, Module) and isinstance(member := site.get(1), str):
        return site.engine.member(given, member)
    if name in _FOLDER_IMPORTERS and isinstance(
        place := option(given, "dirname") if isinstance(given, dict) else given, str
    ):
        modules = _files(site, _inside(str(folder_of(place, site.file))))
        return {posixpath.splitext(posixpath.basename(path))[0]: Module(path) for path in modules} or None
    if name in ("require", "import") and isinstance(given, str) and given.startswith((ROOT, ".")):
        path, interpreter = folder_of(given, site.file), site.engine.interpreter
        if path in interpreter.codebase.files:
            return interpreter.names.unwrapped(Module(str(path)))
        relative = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(site.file)}")
        return interpreter.names.required(site.file, f"./{relative}")
    if not isinstance(given, str):
        return None
    if re.fullmatch(r"fs\b.*\.readdir(Sync)?", name) and len(site.arguments) == 1:
        folder = folder_of(given, site.file if given.startswith(ROOT) else _manifest_above(site))
        return [posixpath.basename(path) for path in _files(site, _inside(str(folder)))] or None
    if re.fullmatch(r"(fast-)?glob(\.\w+)*", name) and given.startswith(ROOT):
        return [f"{ROOT}/{path}" for path in _files(site, _glob(str(folder_of(given, site.file))))] or None
    return None


def _manifest_above(site: "Site") -> str:
    """A script runs in the folder of its package.json."""
    manifests = site.engine.codebase.repository.named("package.json")
    return max(
        (manifest for manifest in manifests if site.file.startswith(manifest.removesuffix("package.json"))),
        key=len,
        default="",
    )


def _inside(folder: str) -> str:
    return re.escape(f"{folder}/".removeprefix("./")) + "[^/]+"


def _python_import(site: "Site", written: str) -> Value:
    """`a.b`, or `a.b:name`."""
    module, _, member = written.partition(":")
    symbol = None if module.startswith(".") else site.engine.codebase.module(site.file, module)
    if not (symbol and symbol.file):
        return None
    return site.engine.member(Module(symbol.file), member) if member else Module(symbol.file)


def _files(site: "Site", pattern: str) -> list[str]:
    """Conditions are not read, so a loader is taken to skip itself and what it imports by name."""
    codebase = site.engine.codebase
    imported = (codebase.module(site.file, imported.module) for imported in codebase.files[site.file].imports)
    skipped = {site.file, *(symbol.file for symbol in imported if symbol)}
    paths = (file.path for file in codebase.production if file.path not in skipped)
    return [path for path in paths if re.fullmatch(pattern, path, re.IGNORECASE)][:MAX_LENGTH]


def _glob(pattern: str) -> str:
    if pattern.count("*") > 5:  # more could take the regex very long
        return ""
    pieces = []
    for piece in re.split(r"(\*\*/|\*|@\([\w|]+\)|\{[\w,]+\})", pattern):
        is_choice = re.fullmatch(r"@\([\w|]+\)|\{[\w,]+\}", piece)
        choices = f"(?:{piece.strip('@(){}').replace(',', '|')})"
        pieces.append(choices if is_choice else {"**/": "(?:.*/)?", "*": "[^/]*"}.get(piece, re.escape(piece)))
    return "".join(pieces)
