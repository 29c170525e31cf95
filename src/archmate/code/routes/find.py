"""The endpoints of a codebase."""

import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from archmate.code import frameworks
from archmate.code.endpoint import Endpoint, Routes, UnresolvedRoute
from archmate.code.facts import SourceFile
from archmate.code.languages import LANGUAGES
from archmate.code.routes.openapi import read_documented

if TYPE_CHECKING:
    from archmate.code.codebase import Codebase
    from archmate.code.routes.framework import Framework

_FAKES = r"((?:.*/)?(?:fixtures|mocks?|testutils?|testhelpers?)/)[^/]+\.go"


def find_routes(codebase: "Codebase") -> Routes:
    """What production code declares or, if that is nothing, what the committed OpenAPI files do."""
    documented, unresolved = read_documented(codebase.repository)
    endpoints: list[Endpoint] = []
    if users := _users(codebase):
        endpoints, problems = _declared(codebase, users, documented)
        unresolved += problems
    return Routes(_tidied(endpoints or documented), sorted(set(unresolved)), _tidied(documented))


def _users(codebase: "Codebase") -> "dict[Framework, list[SourceFile]]":
    """The frameworks in use, each with the files that import it."""
    imports = [(file, {one.module for one in file.imports}) for file in codebase.production]
    imported = set[str]().union(*(modules for _, modules in imports))
    users = {}
    for framework in _candidates(imported):
        owned = set(filter(framework.owns, imported))
        importing = (file for file, modules in imports if not modules.isdisjoint(owned))
        if files := [file for file in importing if LANGUAGES[file.language].family == framework.family]:
            users[framework] = files
    return users


def _candidates(imported: set[str]) -> "Iterator[Framework]":
    """Importing every framework would cost more than many a whole check, so their `libraries` are read as text."""
    lines = "".join(f"\n{module}" for module in imported)
    for path in sorted(Path(frameworks.__file__).parent.glob("*.py")):
        listed = re.findall(r"\n    libraries\b[^=]*= \(([^)]*)", path.read_text("utf-8"))
        if any(f"\n{library}" in lines for library in re.findall('"(.+?)"', "".join(listed))):
            module = import_module(f"{frameworks.__name__}.{path.stem}")
            for member in vars(module).values():
                if isinstance(member, type) and member.__module__ == module.__name__ and "libraries" in vars(member):
                    yield member()


def _declared(
    codebase: "Codebase", users: "dict[Framework, list[SourceFile]]", documented: list[Endpoint]
) -> tuple[list[Endpoint], list[UnresolvedRoute]]:
    from archmate.code.routes.collect import collect
    from archmate.code.routes.engine import Engine
    from archmate.code.routes.explore import explore

    interpreted = [framework for framework in users if framework.signs]
    engine = Engine(codebase, interpreted, documented)
    explore(engine, interpreted)
    endpoints = _without_fakes(codebase, list(collect(engine)))
    for framework, files in users.items():
        endpoints += framework.read(engine, files)
    return endpoints, engine.unresolved


def _without_fakes(codebase: "Codebase", endpoints: list[Endpoint]) -> list[Endpoint]:
    """Go keeps the fake servers of its tests in ordinary packages, which no production code imports."""
    folders = {found[1] for one in endpoints if (found := re.fullmatch(_FAKES, one.file))}
    production = {file.path for file in codebase.production}
    fakes = tuple(
        folder
        for folder in folders
        if not any(
            f"{edge.target}/".startswith(folder) and edge.source in production and not edge.source.startswith(folder)
            for edge in codebase.edges
        )
    )
    return [one for one in endpoints if not one.file.startswith(fakes)]


def _tidied(endpoints: list[Endpoint]) -> list[Endpoint]:
    """Sorted, with one for each declaration, and with applications named only where there are several."""
    unique = {(one.path, one.method, one.file, one.line, one.application): one for one in sorted(endpoints)}
    several = len({one.application for one in endpoints} - {""}) > 1
    return [unique[key] if several else unique[key]._replace(application="") for key in sorted(unique)]
