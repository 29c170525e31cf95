"""Which files are the project's own source, and where the build tool's conventions place each one."""

from typing import NamedTuple

from archmate.languages.facts import Role
from archmate.languages.registry import BY_SUFFIX, Layout, load
from archmate.repository.repository import Repository

Place = tuple[str, Role, str]
"""A file's language, its role, and its package unless the file itself declares that."""


class Places(NamedTuple):
    sources: dict[str, Place]
    unreadable_folders: list[str]
    tests_left_out: int


def find_places(repository: Repository, tests: bool) -> Places:
    layouts: dict[str, Layout] = {}
    sources: dict[str, Place] = {}
    unreadable, left_out = [], 0
    for path in repository.paths:
        _, dot, suffix = path.rpartition(".")
        if dot and (language := BY_SUFFIX.get(suffix)):
            if (layout := layouts.get(language.family)) is None:
                layout = layouts[language.family] = load(language.family, "layout").Layout(repository)
            role = layout.role(path)
            if role == "test" and not tests:
                left_out += 1
            elif role:
                sources[path] = language.name, role, layout.package(path, "")
        elif path[-1:] in "/":
            unreadable.append(path)
    return Places(sources, unreadable, left_out)
