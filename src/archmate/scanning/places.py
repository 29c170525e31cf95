"""Which files are the project's own source, and where the build tool's conventions place each one."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from archmate.languages.facts import Role
from archmate.languages.registry import BY_SUFFIX, Layout, load
from archmate.repository.repository import Repository, UnreadableError

OTHER_CASE = "its suffix is not in lower case"
INNER_LINK = "a link to a folder whose code is checked only under its own path"

Place = tuple[str, Role, str]
"""A file's language, its role, and its package unless the file itself declares that."""


class Places(NamedTuple):
    sources: dict[str, Place]
    unreadable: dict[str, str]
    """Folders and files that may hold source, with the reason."""
    tests_left_out: list[str]
    importable: dict[str, str]
    """Files that only their paths keep from being production code, each with the target of an edge that imports it."""
    imported: dict[str, Place]
    """Those of them that production code imports. `scanning.roles` keeps this up to date."""
    other_languages: dict[str, list[str]]
    """The production files of each language that is not read."""


def no_places() -> Places:
    return Places({}, {}, [], {}, {}, {})


def find_places(repository: Repository, tests: bool) -> Places:
    from archmate.languages.unsupported import (
        DOCUMENTS,
        UNSUPPORTED,
        is_test_or_copy,
        script_language,
        unsupported_language,
    )

    layouts: dict[str, Layout] = {}
    places, others, links = no_places(), defaultdict(list), []
    for path in repository.paths:
        _, dot, suffix = path.rpartition(".")
        if dot and (language := BY_SUFFIX.get(suffix.lower())):
            if (layout := layouts.get(language.family)) is None:
                layout = layouts[language.family] = load(language.family, "layout").Layout(repository)
            if suffix not in BY_SUFFIX:
                if layout.role(path[: -len(suffix)] + suffix.lower()) == "production":
                    places.unreadable[path] = OTHER_CASE
                continue
            role = layout.role(path)
            if role != "production" and (target := layout.import_target(path)):
                places.importable[path] = target
            if role == "test" and not tests:
                places.tests_left_out.append(path)
            elif role:
                places.sources[path] = language.name, role, layout.package(path, "")
        elif dot and suffix.lower() in UNSUPPORTED:
            if title := unsupported_language(path):
                others[title].append(path)
        elif dot and suffix.lower() in DOCUMENTS and not is_test_or_copy(path):
            others[DOCUMENTS[suffix.lower()]].append(path)
        elif path[-1:] in "/":
            places.unreadable[path] = "a folder that cannot be read"
        elif not dot or "/" in suffix:
            if os.path.isdir(f"{repository.root}/{path}"):
                links.append(path)
            elif not is_test_or_copy(path) and (title := script_language(_text(repository, path))):
                others[title].append(path)
    for path in links:
        target = Path(os.path.realpath(repository.root / path))
        if not target.is_relative_to(repository.root):
            places.unreadable[path] = "a link to a folder outside the repository"
        elif _holds_source(target.relative_to(repository.root).as_posix(), places):
            places.unreadable[path] = INNER_LINK
    places.other_languages.update(others)
    return places


def _text(repository: Repository, path: str) -> str:
    """Most files with no suffix are not source, so one that cannot be read is no gap."""
    with suppress(UnreadableError, FileNotFoundError):
        return repository.read_strictly(path)
    return ""


def _holds_source(folder: str, places: Places) -> bool:
    return any(path.startswith(f"{folder}/") and place[1] == "production" for path, place in places.sources.items())
