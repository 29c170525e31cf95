"""What each module makes public, inferred from which of its files the rest of the code uses.

A glob names a folder or a kind of file, never one file, so that adding or renaming a file breaks no rule.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import takewhile
from typing import NamedTuple

from archmate.analysis.adoption.partition import Part, is_named_as_shared
from archmate.analysis.locations import word_set
from archmate.languages.registry import LANGUAGES
from archmate.spec.patterns import glob_matcher

_VALUES = word_set("dto dtos types constants enums errors exception exceptions interfaces")
"""Folders of plain values, which are no secret of a module."""
_DOORS = word_set("init index module service services facade api client dto interface info")
"""Kinds of file that are there to be used from outside, whether or not they are yet."""
_KIND = re.compile(r"(?:[._-][a-z]+|(?<=[a-z0-9])(?:[A-Z][a-z]+|DAO|DO))\.\w+$")
_MAX_GLOBS, _MAX_KINDS, _MAX_DEPTH = 5, 4, 2
_SELDOM = 1 / 3


class Surface(NamedTuple):
    public: list[str]
    internal: list[str]


class _Files(NamedTuple):
    """A module's files, each as its folders below the one that all of them share."""

    folders: dict[str, tuple[str, ...]]
    start: str
    """What a glob begins with, to reach that folder."""
    loose: str
    """A glob for the files that stand directly in it, without their extension."""


def surfaces_of(
    parts: list[Part], used: set[str], layered: Collection[str], features: Collection[str], private: set[str]
) -> dict[str, Surface]:
    """`used` are the files that are imported from outside their module, and `layered` those that are in a layer.

    One of the `features` that nothing uses yet hides what the others hide. What is `private` is hidden though used.
    """
    listings = {part.name: _listing(part) for part in parts}
    traits = {
        name: {path: {*folders[:1], _kind(path)} for path, folders in listing.folders.items()}
        for name, listing in listings.items()
    }
    having, showing = Counter[str](), Counter[str]()
    for files in traits.values():
        if not used.isdisjoint(files):
            having.update(set().union(*files.values()))
            showing.update(set().union(*(own for path, own in files.items() if path in used)))
    usually_shown = _VALUES | {name for name, modules in showing.items() if modules > max(1, having[name] / 2)}
    hidden_kinds = {kind for kind in _roles(parts, layered) if showing[kind] <= _SELDOM * having[kind]}
    surfaces: dict[str, Surface] = {}
    for part in sorted(parts, key=lambda part: used.isdisjoint(listings[part.name].folders)):
        listing = listings[part.name]
        is_package = LANGUAGES[part.files[0].language].imports_folders
        usual = {path for path, folders in listing.folders.items() if usually_shown & set(folders[:1])}
        if shown := {path for path in listing.folders if path in used}:
            public, internal = ([], []) if part.layer else _by_folder(listing, shown | usual)
            kinds = _hidden_kinds(listing, shown | usual, used, hidden_kinds, part.layer is not None)
            surfaces[part.name] = Surface(public, internal + ([] if is_package else kinds))
        elif part.name in features and not part.layer and (custom := _custom(surfaces, used, listings)):
            surfaces[part.name] = Surface(custom, [])
        elif part.name in features and not part.layer:
            tops = sorted({folders[0] for folders in listing.folders.values() if folders})
            hidden = [
                f"{listing.start}{_literal(top)}/**"
                for top in tops
                if having[top] and not showing[top] and top not in _VALUES
            ]
            seen = {kind for kind in hidden_kinds if having[kind]}
            kinds = [] if is_package else _hidden_kinds(listing, set(listing.folders), used, seen, False)
            surfaces[part.name] = Surface([], hidden[:_MAX_GLOBS] or kinds)
        if kept := _globs_of(listing, private, is_package):
            public, internal = surfaces.get(part.name, Surface([], []))
            is_hidden = glob_matcher(f"**/{glob}" for glob in internal)
            is_shown = glob_matcher(f"**/{glob}" for glob in public or ["**"])
            if any(is_shown(path) and not is_hidden(path) for path in private.intersection(listing.folders)):
                surfaces[part.name] = Surface(public, list(dict.fromkeys([*internal, *kept])))
    return surfaces


def hiding(part: Part, paths: set[str]) -> Surface:
    """That of a module which is there for all to use, apart from these files."""
    return Surface([], _globs_of(_listing(part), paths, LANGUAGES[part.files[0].language].imports_folders))


def _custom(surfaces: dict[str, Surface], used: set[str], listings: dict[str, _Files]) -> list[str]:
    """The public folders that most of the used modules have alike."""
    stated = [
        tuple(surface.public) for name, surface in surfaces.items() if not used.isdisjoint(listings[name].folders)
    ]
    public, count = Counter(stated).most_common(1)[0] if stated else ((), 0)
    return list(public) if count > max(1, len(stated) / 2) and all(glob.endswith("/**") for glob in public) else []


def _globs_of(listing: _Files, paths: set[str], is_package: bool) -> list[str]:
    """The kinds of file, or else the folders, that hold only these."""
    globs, others = set(), listing.folders.keys() - paths
    kinds, folders = set(map(_kind, others)), {name for path in others for name in listing.folders[path]}
    for path in paths.intersection(listing.folders):
        if not is_package and _kind(path) not in kinds:
            # The last word of a single snake-case name says nothing of what kind of file it is.
            is_chance = "_" in _kind(path) and sum(_kind(other) == _kind(path) for other in paths) == 1
            globs.add(f"**/{_literal(path.rpartition('/')[2]) if is_chance else _kind(path)}")
        elif folder := next((name for name in listing.folders[path] if name not in folders), None):
            globs.add(f"**/{_literal(folder)}/**")
    return sorted(globs)[:_MAX_KINDS]


def _roles(parts: list[Part], layered: Collection[str]) -> set[str]:
    """The kinds of file that several modules have, and that stand for a layer or are in most modules."""
    modules = Counter(kind for part in parts for kind in {_kind(file.path) for file in part.files})
    balance = Counter[str]()
    for file in (file for part in parts for file in part.files):
        balance[_kind(file.path)] += 1 if file.path in layered else -1
    is_usual = {kind for kind, count in modules.items() if count > max(2, len(parts) / 2)}
    return {kind for kind, count in modules.items() if count > 1 and balance[kind] > 0 and "_" not in kind} | is_usual


def _listing(part: Part) -> _Files:
    inside = {
        file.path: next((file.path[len(root) + 1 :] for root in part.paths if file.path.startswith(f"{root}/")), "")
        for file in part.files
    }
    folders = {path: tuple(rest.split("/")[:-1]) for path, rest in inside.items()}
    alike = takewhile(lambda names: len(set(names)) == 1, zip(*folders.values(), strict=False))
    shared = [names[0] for names in alike]
    start = "**/" if len(shared) > 1 else "".join(f"{name}/" for name in shared)
    loose = f"**/{shared[-1]}/*" if len(shared) > 1 else f"{start}*"
    return _Files({path: names[len(shared) :] for path, names in folders.items()}, start, loose)


def _by_folder(listing: _Files, shown: set[str]) -> Surface:
    """A module that shows most of its folders names the others, so that a new folder is treated as most are."""
    tops = {folders[0] for folders in listing.folders.values() if folders}
    shown_tops = {listing.folders[path][0] for path in shown if listing.folders[path]}
    public = list(_shown_globs(listing, shown, ()))
    if 2 * len(shown_tops) <= len(tops) and len(shown_tops) < len(tops) and len(public) <= _MAX_GLOBS:
        return Surface(public, [])
    sizes = Counter(folders[0] for folders in listing.folders.values() if folders and folders[0] not in shown_tops)
    inner = {name for path in shown for name in listing.folders[path]} if listing.start == "**/" else set()
    hidden = [name for name, _ in sizes.most_common() if name not in inner and not is_named_as_shared(name)]
    return Surface([], [f"{listing.start}{_literal(name)}/**" for name in sorted(hidden[:_MAX_GLOBS])])


def _shown_globs(listing: _Files, shown: set[str], place: tuple[str, ...]) -> Iterator[str]:
    inside = defaultdict(list)
    for path, folders in listing.folders.items():
        if folders[: len(place)] == place:
            inside[folders[len(place) : len(place) + 1]].append(path)
    open_parts = [step for step, paths in inside.items() if not shown.isdisjoint(paths)]
    prefix = listing.start + "".join(f"{_literal(name)}/" for name in place)
    if place and (len(place) == _MAX_DEPTH or len(open_parts) > 1 or len(open_parts) == len(inside)):
        yield f"{prefix}**"
        return
    for step in sorted(open_parts):
        if step:
            yield from _shown_globs(listing, shown, place + step)
        else:
            endings = sorted({path.rpartition(".")[2] for path in inside[step]})
            ending = endings[0] if len(endings) == 1 else f"{{{','.join(endings)}}}"
            yield f"{f'{prefix}*' if place else listing.loose}.{ending}"


def _hidden_kinds(
    listing: _Files, shown: set[str], used: set[str], conventional: set[str], is_a_layer: bool
) -> list[str]:
    """The kinds of file that stand beside shown ones, but that this module never shows and others seldom do."""
    beside = {listing.folders[path][:1] for path in shown}
    kinds = Counter(_kind(path) for path, folders in listing.folders.items() if is_a_layer or folders[:1] in beside)
    hidden = [kind for kind, _ in kinds.most_common() if kind not in set(map(_kind, shown & used))]
    fitting = [kind for kind in hidden if kind.startswith("*Impl.") or (kind in conventional and not is_a_layer)]
    return [f"**/{kind}" for kind in sorted(kind for kind in fitting if not _is_a_door(kind))[:_MAX_KINDS]]


def _is_a_door(kind: str) -> bool:
    return kind.rpartition(".")[0].strip("*._-").lower() in _DOORS | _VALUES


def _kind(path: str) -> str:
    """`*Controller.java`, `*.repository.ts` or `views.py`."""
    name = _literal(path.rpartition("/")[2])
    return f"*{ending[0]}" if (ending := _KIND.search(name)) else name


def _literal(name: str) -> str:
    return re.sub(r"[{},*\\]", "?", name)
