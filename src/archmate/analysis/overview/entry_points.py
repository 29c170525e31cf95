"""Where the program starts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import dirname
from typing import NamedTuple

from archmate.analysis.locations import stem_of
from archmate.analysis.overview.program_sizes import ProgramSizes
from archmate.analysis.recovery.clues import clients_beside_a_backend
from archmate.graph.codebase import Codebase
from archmate.languages.conventions import Start, conventions_of
from archmate.languages.facts import SourceFile
from archmate.languages.registry import LANGUAGES
from archmate.phrase import Phrase

_APPLICATION = Phrase("starts the application", "启动应用")
_PAGE = Phrase("starts the frontend", "启动前端")
_CLIENT = Phrase("starts a client app", "启动客户端")
_KTOR = Phrase("lists the modules that Ktor starts", "列出 Ktor 启动的模块")
_MAIN = Phrase("main function", "main 函数")
_SCRIPT = Phrase("runs as a script", "可作为脚本运行")
_DECLARED = Phrase("declares {}", "声明了 {}")
_STARTS: dict[Start, Phrase] = {"application": _APPLICATION, "main": _MAIN, "frontend": _PAGE, "script": _SCRIPT}
_TIERS = {_APPLICATION: 0, _MAIN: 0, _KTOR: 1, _PAGE: 2, _CLIENT: 3, _SCRIPT: 4}
"""A backend starts a system, though its frontend may be the larger part."""
_USUAL_NAMES = ("main", "wsgi", "asgi", "app")
_MIN_SHARE_OF_THE_LARGEST = 0.1
"""A main function that starts less is a tool's."""


class EntryPoint(NamedTuple):
    file: str
    line: int
    what: Phrase


def entry_points_of(codebase: Codebase, files: list[SourceFile], *, has_services: bool) -> list[EntryPoint]:
    """The most likely first: backends, frontends, what a build file declares, then scripts. The larger goes first."""
    found = [entry for file in files if (entry := _entry_point_in(file, codebase))]
    found = [entry for entry in found if not entry.file.startswith("tools/") or entry.what != _APPLICATION]
    clients = clients_beside_a_backend(codebase)
    found = [entry._replace(what=_CLIENT) if entry.file in clients else entry for entry in found]
    sizes = ProgramSizes(codebase, files, has_services=has_services)
    has_backend = any(entry.what == _APPLICATION for entry in found)
    found = [
        entry
        for entry in found
        if entry.what != _SCRIPT or not (has_backend or sizes.is_in_a_side_language(entry.file))
    ]
    size = {entry: sizes.started_by(entry.file, by_framework=entry.what == _APPLICATION) for entry in found}
    least = 0 if has_services else _MIN_SHARE_OF_THE_LARGEST * max(size.values(), default=0)
    found = [entry for entry in found if entry.what != _MAIN or size[entry] >= least]
    found += _ktor_settings(codebase, files)
    serving = {endpoint.file for endpoint in codebase.declared_routes.endpoints}
    nearness = {entry: sum(path.startswith(dirname(entry.file)) for path in serving) for entry in found}
    found.sort(
        key=lambda entry: (
            _TIERS[entry.what],
            -size.get(entry, 0),
            entry.what != _APPLICATION,
            not nearness[entry],
            entry.file.count("/"),
        )
    )
    found = list(_one_for_each_program(found, codebase))
    declared = [
        EntryPoint(manifest.file, 0, _DECLARED.fill(", ".join(manifest.entry_points)))
        for manifest in codebase.manifests
        if manifest.entry_points and not manifest.folder and manifest.ecosystem in ("npm", "pypi")
    ]
    first = sum(entry.what != _SCRIPT for entry in found)
    return found[:first] + declared + found[first:]


def _one_for_each_program(entries: list[EntryPoint], codebase: Codebase) -> Iterator[EntryPoint]:
    """Where a folder is one program, its other main functions are for other builds, and tools make the app too."""
    programs = defaultdict(list)
    factories = {dirname(entry.file) for entry in entries if _made_by_a_factory(entry, codebase)}
    for entry in entries:
        file = codebase.files.get(entry.file)
        is_made = entry.what == _APPLICATION and dirname(entry.file) in factories
        is_one = is_made or (file and LANGUAGES[file.language].imports_folders)
        programs[dirname(entry.file) if is_one else entry.file].append(entry)
    return (min(mains, key=lambda entry: stem_of(entry.file) not in _USUAL_NAMES) for mains in programs.values())


def _made_by_a_factory(entry: EntryPoint, codebase: Codebase) -> bool:
    text = codebase.repository.read(entry.file) if entry.what == _APPLICATION else None
    return text is not None and "_app(" in text.split("\n")[entry.line - 1]


def starts_an_application(entry: EntryPoint) -> bool:
    return entry.what == _APPLICATION


def starts_a_frontend(entry: EntryPoint) -> bool:
    return entry.what == _PAGE


def starts_a_client(entry: EntryPoint) -> bool:
    return entry.what == _CLIENT


def _ktor_settings(codebase: Codebase, files: list[SourceFile]) -> Iterator[EntryPoint]:
    """A Ktor server needs no main function of its own."""
    roots = {file.path.partition("src/main/")[0] for file in files if LANGUAGES[file.language].declares_packages}
    for path in sorted(f"{root}src/main/resources/application.{kind}" for root in roots for kind in ("conf", "yaml")):
        text = (path in codebase.repository and codebase.repository.read(path)) or ""
        if match := re.search(r"(?ms)^ktor\b.*?\bmodules ?[:=]", text):
            yield EntryPoint(path, text.count("\n", 0, match.end()) + 1, _KTOR)


def _is_quoted(text: str, at: int) -> bool:
    """In a docstring, a text block or a raw string, as an example or a template is."""
    return text.count('"""', 0, at) % 2 == 1 or text.count("`", 0, at) % 2 == text.count("`", at) % 2 == 1


def _entry_point_in(file: SourceFile, codebase: Codebase) -> EntryPoint | None:
    signs, name = conventions_of(file.language).entry_signs, file.path.rpartition("/")[2]
    if not re.match(signs.file_name, name):
        return None
    text = "\n" + (codebase.repository.read(file.path) or "")
    for start, pattern in signs.lines if any(clue in text for clue in signs.clues) else ():
        for match in re.finditer(rf"\n[ \t]*(?:{pattern})", text):
            if not _is_quoted(text, match.start()):
                return EntryPoint(file.path, text.count("\n", 0, match.end()), _STARTS[start])
    return EntryPoint(file.path, 1, _MAIN) if name == signs.main_file else None
