"""Where the program starts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import dirname
from typing import NamedTuple

from archmate.analysis.locations import is_side_folder, stem_of
from archmate.analysis.overview.program_sizes import ProgramSizes
from archmate.analysis.recovery.clues import clients_beside_a_backend
from archmate.extractors.deployment.model import folders_around
from archmate.graph.codebase import Codebase
from archmate.languages.conventions import Start, conventions_of
from archmate.languages.facts import SourceFile
from archmate.languages.registry import LANGUAGES, language_at
from archmate.phrase import Phrase

_APPLICATION = Phrase("starts the application", "启动应用")
_PAGE = Phrase("starts the frontend", "启动前端")
_CLIENT = Phrase("starts a client app", "启动客户端")
_KTOR = Phrase("lists the modules that Ktor starts", "列出 Ktor 启动的模块")
_SERVLETS = Phrase("lists what the servlet container starts", "列出 Servlet 容器启动的内容")
_MAIN = Phrase("main function", "main 函数")
_SCRIPT = Phrase("runs as a script", "可作为脚本运行")
_DECLARED = Phrase("declares {}", "声明了 {}")
_STARTS: dict[Start, Phrase] = {"application": _APPLICATION, "main": _MAIN, "frontend": _PAGE, "script": _SCRIPT}
_TIERS = {_SERVLETS: -1, _APPLICATION: 0, _MAIN: 0, _KTOR: 1, _PAGE: 2, _CLIENT: 3, _SCRIPT: 4}
"""A backend starts a system, though its frontend may be the larger part."""
_ROOTS = {
    "next": r"(src/)?(app/([\[(][\w.-]+[\])]/)*layout|pages/_app)\.[jt]sx?",
    "@sveltejs/kit": r"src/(hooks\.server\.[jt]s|routes/\+layout\.svelte)",
    "nuxt": r"(app/)?app\.vue",
    "@remix-run/react": r"app/root\.[jt]sx",
    "@react-router/dev": r"app/root\.[jt]sx",
}
"""These frameworks start the program themselves, from a file with an agreed name."""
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
    found = [entry for entry in found if dirname(entry.file).rpartition("/")[2] not in ("examples", "samples")]
    serving = {route.file for route in codebase.declared_routes.endpoints or codebase.declared_routes.unresolved}
    roots = list(_framework_roots(codebase, files, serving))
    clients = clients_beside_a_backend(codebase)
    found = [entry._replace(what=_CLIENT) if entry.file in clients else entry for entry in found]
    sizes = ProgramSizes(codebase, files, has_services=has_services)
    has_backend = any(entry.what == _APPLICATION for entry in (*found, *roots))
    found = [
        entry
        for entry in found
        if entry.what != _SCRIPT or not (has_backend or sizes.is_in_a_side_language(entry.file))
    ]
    size = {entry: sizes.started_by(entry.file, by_framework=_is_found_by_a_framework(entry)) for entry in found}
    size |= {entry: sizes.started_by(entry.file, by_framework=True) for entry in roots}
    least = 0 if has_services else _MIN_SHARE_OF_THE_LARGEST * max(size.values(), default=0)
    found = [entry for entry in found if entry.what != _MAIN or size[entry] >= least] + roots
    found += _ktor_settings(codebase, files)
    found += _servlet_settings(codebase, found)
    nearness = {entry: sum(path.startswith(dirname(entry.file)) for path in serving) for entry in found}
    served = set(map(_family, serving))
    found.sort(
        key=lambda entry: (
            _TIERS[entry.what],
            _family(entry.file) not in served,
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
        if manifest.entry_points and not manifest.folder
        if manifest.ecosystem == "pypi" or (manifest.ecosystem == "npm" and not has_backend)
    ]
    first = sum(entry.what != _SCRIPT for entry in found)
    return found[:first] + declared + found[first:]


def _family(path: str) -> str:
    return language.family if (language := language_at(path)) else ""


def _is_found_by_a_framework(entry: EntryPoint) -> bool:
    """A Node server imports all that it runs, whereas Spring and Django look for the code."""
    language = language_at(entry.file)
    return entry.what == _APPLICATION and not (language and language.runs_in_browser)


def _framework_roots(codebase: Codebase, files: list[SourceFile], serving: set[str]) -> Iterator[EntryPoint]:
    """In a workspace whose root declares the framework, each package may be an application."""
    used = {manifest.folder: {library.name for library in manifest.libraries} for manifest in codebase.manifests}
    for library in sorted(_ROOTS.keys() & set().union(*used.values())):
        homes = defaultdict(list)
        for file in files:
            if (root := re.fullmatch(f"(.*?/)??(?:{_ROOTS[library]})", file.path)) and any(
                library in used.get(folder, ()) for folder in folders_around(root[1] or "")
            ):
                homes[root[1] or ""].append(file.path)
        for home, paths in homes.items():
            what = _APPLICATION if 2 * sum(path.startswith(home) for path in serving) > len(serving) else _PAGE
            yield EntryPoint(min(paths, key=lambda path: (path.count("/"), path)), 1, what)


def _servlet_settings(codebase: Codebase, found: list[EntryPoint]) -> list[EntryPoint]:
    """A web archive has no main function. Spring Boot starts its own container, and ignores the file."""
    if any(_is_found_by_a_framework(entry) for entry in found):
        return []
    paths = (path for path in codebase.repository.named("web.xml") if "src/main/webapp/" in path)
    return [EntryPoint(path, 1, _SERVLETS) for path in paths if not any(map(is_side_folder, path.split("/")))]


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
    return entry.what in (_APPLICATION, _SERVLETS)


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
