"""Resolving the target of a proposed import to a file or a library."""

import os
import posixpath

from archmate.errors import UsageError
from archmate.graph.codebase import Codebase
from archmate.languages.facts import SourceFile
from archmate.languages.registry import BY_SUFFIX, import_unit, is_module_file

_SHOWN = 5


def is_source(path: str) -> bool:
    return "." in path and path.rpartition(".")[2] in BY_SUFFIX


def file_named(name: str, codebase: Codebase, importer: str = "") -> str:
    """The path, or a Go package's folder, that a path, specifier or qualified name stands for. Otherwise the name."""
    name = name.strip().replace("\\", "/")
    root = codebase.repository.root
    path = os.path.relpath(os.path.join(root, name), root).replace(os.sep, "/")
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
    if codebase.files_at(path) and (is_source(path) or "/" in path or import_unit(importer) == importer):
        return path
    if found := _as_specifier(name, codebase, importer):
        return found
    if importer and name.startswith(("./", "../")):
        path = beside if is_source(beside) else beside + posixpath.splitext(importer)[1]
        path = next(filter(codebase.files_at, [beside, path, f"{beside}/index{posixpath.splitext(path)[1]}"]), path)
    if path.startswith("../"):
        raise UsageError(f"{name} is outside the repository.")
    return path if "/" in name else _as_qualified_name(name, codebase) or path


def _as_specifier(name: str, codebase: Codebase, importer: str) -> str | None:
    """A file that does not exist yet sees what its nearest neighbour sees."""
    folder, suffix = posixpath.dirname(importer), posixpath.splitext(importer)[1]
    alike = [path for path in codebase.files if suffix and path.endswith(suffix)]
    neighbour = next((path for path in alike if path.rpartition("/")[0] == folder), None)
    while neighbour is None and folder and not name.startswith("."):
        folder = posixpath.dirname(folder)
        neighbour = next((path for path in alike if path.startswith(f"{folder}/".lstrip("/"))), None)
    if neighbour is None:
        return None
    found = codebase.module(neighbour, name)
    if not (found and found.file):
        return None
    return import_unit(found.file)


def _as_qualified_name(name: str, codebase: Codebase) -> str | None:
    files = codebase.files.values()
    if "." not in name or is_source(name):
        return _only(name, [file.path for file in files if _is_called(name, file)])
    parts = name.removesuffix(".*").split(".")
    packages = {file.package for file in files}
    size = next((size for size in range(len(parts), 1, -1) if ".".join(parts[:size]) in packages), 0)
    members = [file for file in files if size and file.package == ".".join(parts[:size])]
    if not members or size == len(parts):
        return members[0].path if members else None
    declaring = [file.path for file in members if parts[size] in file.declared]
    folder, file_name = posixpath.split(members[0].path)
    if declaring or is_module_file(file_name):
        return (declaring or [members[0].path])[0]
    # Something new in a package of the repository's own.
    end = next((at for at in range(size, len(parts)) if parts[at][:1].isupper()), len(parts) - 1)
    return posixpath.join(folder, *parts[size : end + 1]) + posixpath.splitext(file_name)[1]


def _is_called(name: str, file: SourceFile) -> bool:
    return file.path.endswith(f"/{name}") or (name[:1].isupper() and name in file.declared)


def _only(name: str, paths: list[str]) -> str | None:
    if len(paths) > 1:
        raise UsageError(f"{name} could be any of these, so give its path: {', '.join(paths[:_SHOWN])}.")
    return paths[0] if paths else None
