"""Dividing files into the modules that a newcomer would see: the folders where the code first branches."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from difflib import get_close_matches
from typing import NamedTuple

from archmate.analysis.locations import build_folders, package_folders, word_set
from archmate.errors import UsageError
from archmate.languages.facts import SourceFile
from archmate.languages.registry import LANGUAGES

_MERE_CONTAINERS = word_set("src lib libs packages modules apps internal pkg com org main resources")
_ENOUGH_MODULES, _MAX_MODULES = 7, 60
_MAX_FILES_AS_MODULES = 40
_MIN_SHARE_OF_A_SIDE, _MAX_OUTLIERS = 0.2, 0.1
_ROOT = "(root)"

Modules = dict[str, list[SourceFile]]


class _Part(NamedTuple):
    place: tuple[str, ...]
    files: list[SourceFile]
    loose: bool = False
    """Only the files that stand directly in the folder."""


def modules_of(files: list[SourceFile]) -> Modules:
    """By name. A folder that holds most of the code is opened, as is one that only collects modules."""
    places = {file.path: _place(file) for file in files}
    sides = _sides(files)
    pending, parts = [_Part((), files)], list[_Part]()
    while pending:
        part = pending.pop()
        own_files = sum(places[file.path] == part.place for file in part.files)
        is_container = 2 * own_files < len(part.files) and not _MERE_CONTAINERS.isdisjoint(part.place[-1:])
        whole = sides.get(part.place[0], len(files)) if part.place and not part.loose else len(files)
        is_most = len(part.files) > whole * (1 / 2 if len(parts) + len(pending) < _ENOUGH_MODULES else 2 / 3)
        inner = _opened(part, places) if is_most or is_container else []
        if inner and (not part.place or len(parts) + len(pending) + len(inner) <= _MAX_MODULES):
            pending += inner
        elif part.files:
            parts.append(part)
    return dict(sorted(zip(_names([part.place for part in parts], sides), (part.files for part in parts), strict=True)))


def files_of_module(name: str, mapped: list[SourceFile], files: list[SourceFile]) -> list[SourceFile]:
    """The files of a module of the map, or of any folder or package that is named by its path or the end of it."""
    modules = modules_of(mapped)
    if exact := modules.get(name.strip()):
        return exact
    wanted = _spelling(name)
    matches = defaultdict(list)
    for file in files:
        for folders in (_spelling("/".join(_place(file))), _spelling(file.path.rpartition("/")[0])):
            if (start := folders.find(wanted)) >= 0:
                matches[folders[: start + len(wanted)].strip("/")].append(file)
                break
    if not matches or wanted == "//":
        close = get_close_matches(name, modules, 3)
        hint = f"Did you mean {' or '.join(close)}?" if close else f"The modules are: {', '.join(modules)}."
        raise UsageError(f"There is no module {name!r}. {hint}")
    outermost = min(place.count("/") for place in matches)
    chosen = sorted(place for place in matches if place.count("/") == outermost)
    if len(chosen) > 1:
        raise UsageError(f"Several modules are called {name!r}. Name one of: {', '.join(chosen[:10])}.")
    return matches[chosen[0]]


def _sides(files: list[SourceFile]) -> dict[str, int]:
    """The sizes of top folders such as `backend` and `frontend`, each the home of one of several main languages."""
    families = defaultdict(list)
    for file in files:
        families[LANGUAGES[file.language].family].append(file.path.partition("/")[0])
    main = [Counter(tops) for tops in families.values() if len(tops) >= _MIN_SHARE_OF_A_SIDE * len(files)]
    homes = [(top, size) for tops in main for top, size in tops.items() if size >= (1 - _MAX_OUTLIERS) * tops.total()]
    return dict(homes) if len(main) > 1 and len(dict(homes)) == len(homes) else {}


def _spelling(name: str) -> str:
    return "/" + name.strip().lower().replace("\\", "/").replace(".", "/").strip("/") + "/"


def _place(file: SourceFile) -> tuple[str, ...]:
    return (*build_folders(file), *package_folders(file))


def _opened(part: _Part, places: dict[str, tuple[str, ...]]) -> list[_Part]:
    if part.loose:
        # The files of a Go package cannot depend on each other.
        if not 1 < len(part.files) <= _MAX_FILES_AS_MODULES or any(
            LANGUAGES[file.language].imports_folders for file in part.files
        ):
            return []
        names = Counter(file.path.rpartition("/")[2] for file in part.files)
        if len(names) < len(part.files):
            return []
        return [_Part((*part.place, name), [file], True) for name, file in zip(names, part.files, strict=True)]
    children = defaultdict(list)
    for file in part.files:
        children[places[file.path][: len(part.place) + 1]].append(file)
    return [_Part(place, files, place == part.place) for place, files in children.items()]


def _names(places: list[tuple[str, ...]], sides: Container[str]) -> Iterable[str]:
    """The last folder, after as many of those before it as tell it from its namesakes, and after its side."""
    namesakes = defaultdict(list)
    for place in places:
        namesakes[place[-1:]].append(place)
    for place in places:
        side = place[:1] if place and place[0] in sides else ()
        others = [other for other in namesakes[place[-1:]] if other != place and other[: len(side)] == side]
        ends = (place[start:] for start in reversed(range(len(place))) if place[start] not in sides)
        end = next((end for end in ends if all(other[-len(end) :] != end for other in others)), place)
        yield "/".join(end if end == place else side + end) or _ROOT
