"""The endpoints of a codebase."""

import re
from typing import TYPE_CHECKING, Any

from archmate.extractors.http.endpoint import Endpoint, HttpApi, UnresolvedRoute
from archmate.extractors.http.framework_detection import Users, copies, find_users, unread_frameworks
from archmate.extractors.http.openapi import read_documented

if TYPE_CHECKING:
    from archmate.scanning.sources import Sources

_FAKES = r"((?:.*/)?(?:fixtures|mocks?|testutils?|testhelpers?)/)[^/]+\.go"


def find_routes(codebase: "Sources") -> HttpApi:
    """What production code declares or, if that is nothing, what the committed OpenAPI files do."""
    production = codebase.without_tests
    endpoints, unresolved, documented = production.inputs.derive("routes", lambda: _plain(production))
    production.save()
    return HttpApi(
        list(map(Endpoint._make, endpoints)),
        list(map(UnresolvedRoute._make, unresolved)),
        list(map(Endpoint._make, documented)),
    )


def _plain(codebase: "Sources") -> list[list[tuple[Any, ...]]]:
    codebase.inputs.read_everything()
    return [list(map(tuple, rows)) for rows in _find(codebase)]


def _find(codebase: "Sources") -> HttpApi:
    documented, unresolved = read_documented(codebase.repository)
    unresolved += unread_frameworks(codebase)
    endpoints: list[Endpoint] = []
    if users := find_users(codebase):
        endpoints, problems = _declared(codebase, users, documented)
        unresolved += problems
    if not endpoints:
        unresolved += copies(codebase, users)
    return HttpApi(_tidied(endpoints or documented), sorted(set(unresolved)), _tidied(documented))


def _declared(
    codebase: "Sources", users: Users, documented: list[Endpoint]
) -> tuple[list[Endpoint], list[UnresolvedRoute]]:
    from archmate.extractors.http.collect import collect
    from archmate.extractors.http.explore import explore
    from archmate.extractors.http.interpreter import Interpreter

    interpreted = [framework for framework in users if framework.signs]
    interpreter = Interpreter(codebase, interpreted, documented)
    explore(interpreter, interpreted)
    endpoints = _without_fakes(codebase, list(collect(interpreter)))
    for framework, files in users.items():
        endpoints += framework.read(interpreter.engine, files)
    return endpoints, interpreter.engine.unresolved


def _without_fakes(codebase: "Sources", endpoints: list[Endpoint]) -> list[Endpoint]:
    """Go keeps the fake servers of its tests in ordinary packages, which no production code imports."""
    folders = {found[1] for endpoint in endpoints if (found := re.fullmatch(_FAKES, endpoint.file))}
    production = {file.path for file in codebase.production}
    fakes = tuple(
        folder
        for folder in folders
        if not any(
            f"{edge.target}/".startswith(folder) and edge.source in production and not edge.source.startswith(folder)
            for edge in codebase.edges
        )
    )
    return [endpoint for endpoint in endpoints if not endpoint.file.startswith(fakes)]


def _tidied(endpoints: list[Endpoint]) -> list[Endpoint]:
    """Sorted, with one for each declaration, and with applications named only where there are several."""
    unique = {
        (endpoint.path, endpoint.method, endpoint.file, endpoint.line, endpoint.application): endpoint
        for endpoint in sorted(endpoints)
    }
    several = len({endpoint.application for endpoint in endpoints} - {""}) > 1
    return [unique[key] if several else unique[key]._replace(application="") for key in sorted(unique)]
