"""The endpoints of a codebase."""

from typing import TYPE_CHECKING

from archmate.code.endpoint import Endpoint, Routes, UnresolvedRoute
from archmate.code.facts import SourceFile
from archmate.code.languages import LANGUAGES
from archmate.code.routes.framework import Framework, all_frameworks
from archmate.code.routes.openapi import read_documented

if TYPE_CHECKING:
    from archmate.code.codebase import Codebase


def find_routes(codebase: "Codebase") -> Routes:
    """What production code declares or, if that is nothing, what the committed OpenAPI files do."""
    documented, unresolved = read_documented(codebase.repository)
    endpoints: list[Endpoint] = []
    if users := _users(codebase):
        endpoints, problems = _declared(codebase, users, documented)
        unresolved += problems
    return Routes(_tidied(endpoints or documented), sorted(set(unresolved)), _tidied(documented))


def _users(codebase: "Codebase") -> dict[Framework, list[SourceFile]]:
    """The frameworks in use, each with the files that import it."""
    users: dict[Framework, list[SourceFile]] = {}
    libraries = tuple(library for framework in all_frameworks() for library in framework.libraries)
    for file in codebase.production:
        if modules := [one.module for one in file.imports if one.module.startswith(libraries)]:
            for framework in all_frameworks():
                if framework.family == LANGUAGES[file.language].family and any(map(framework.owns, modules)):
                    users.setdefault(framework, []).append(file)
    return users


def _declared(
    codebase: "Codebase", users: dict[Framework, list[SourceFile]], documented: list[Endpoint]
) -> tuple[list[Endpoint], list[UnresolvedRoute]]:
    from archmate.code.routes.collect import collect
    from archmate.code.routes.engine import Engine
    from archmate.code.routes.explore import explore

    interpreted = [framework for framework in all_frameworks() if framework in users and framework.signs]
    engine = Engine(codebase, interpreted, documented)
    explore(engine, interpreted)
    endpoints = list(collect(engine))
    for framework, files in users.items():
        endpoints += framework.read(engine, files)
    return endpoints, engine.unresolved


def _tidied(endpoints: list[Endpoint]) -> list[Endpoint]:
    """Sorted, with one for each declaration, and with applications named only where there are several."""
    unique = {(one.path, one.method, one.file, one.line, one.application): one for one in sorted(endpoints)}
    several = len({one.application for one in endpoints} - {""}) > 1
    return [unique[key] if several else unique[key]._replace(application="") for key in sorted(unique)]
