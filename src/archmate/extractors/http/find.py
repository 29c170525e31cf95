"""The endpoints of a codebase, from stored parts that an edit redoes only if it touches what they read."""

import re
from typing import TYPE_CHECKING, Any

from archmate.extractors.http.endpoint import UNKNOWN_PREFIX, Endpoint, HttpApi
from archmate.languages.registry import LANGUAGES, traits_at

if TYPE_CHECKING:
    from archmate.extractors.http.framework_detection import Users
    from archmate.extractors.http.search import Search
    from archmate.scanning.sources import Sources

_FAKES = r"((?:.*/)?(?:fixtures|mocks?|testutils?|testhelpers?)/)[^/]+"


def find_routes(codebase: "Sources", *, follow_calls: bool) -> HttpApi:
    """What production code declares or, if that is nothing, what the committed OpenAPI files do.

    Spring and JAX-RS endpoints have status codes only with `follow_calls`, which costs more than all the rest.
    """
    production, name = codebase.without_tests, "routes" if follow_calls else "declared routes"
    stored = production.inputs.derive(name, lambda: _find(production, follow_calls=follow_calls).plain())
    production.save()
    return HttpApi.of_plain(stored)


def _find(codebase: "Sources", *, follow_calls: bool) -> HttpApi:
    from archmate.extractors.http.access.plausibility import without_implausible_access
    from archmate.extractors.http.framework_detection import copies, find_users, unread_frameworks
    from archmate.extractors.http.openapi import documented_api
    from archmate.extractors.http.search import Search
    from archmate.extractors.http.unlisted_routes import unlisted_routes

    codebase.inputs.read_everything()
    search = Search(codebase)
    _, unresolved, documented, _ = documented_api(codebase)
    users = find_users(search)
    unresolved += unread_frameworks(search)
    endpoints: list[Endpoint] = []
    partial: list[Endpoint] = []
    if interpreted := {framework: files for framework, files in users.items() if not framework.is_annotated}:
        given = {type(framework).__name__: files for framework, files in interpreted.items()}
        found = HttpApi.of_plain(search.derive("interpreted routes", lambda: _interpret(search, interpreted), given))
        endpoints += found.endpoints
        partial += found.partial
        unresolved += found.unresolved
    handlers = [
        handler
        for framework, files in users.items()
        if framework.is_annotated
        for handler in framework.handlers(search, files, unresolved)
    ]
    if handlers and follow_calls:
        from archmate.extractors.http.frameworks.jvm_status import with_status_codes

        endpoints += with_status_codes(search, handlers)
    else:
        endpoints += [handler.endpoint for handler in handlers]
    families = {LANGUAGES[file.language].family for file in codebase.production if file.imports}
    families -= {"jvm"} if handlers else set()  # which would be read whole for a framework that is seldom beside these
    accounted = {endpoint.file for endpoint in endpoints} | {route.file for route in unresolved}
    copied = [] if endpoints else copies(search, users)
    unresolved += copied or unlisted_routes(search, sorted(families), accounted)
    endpoints = without_implausible_access(_without_fakes(codebase, endpoints))
    return HttpApi(_tidied(endpoints or documented), sorted(set(unresolved)), _tidied(documented), _tidied(partial))


def _interpret(search: "Search", users: "Users") -> list[list[tuple[Any, ...]]]:
    from archmate.extractors.http.collect import collect
    from archmate.extractors.http.explore import explore
    from archmate.extractors.http.interpreter import Interpreter

    with_signs = [framework for framework in users if framework.signs]
    interpreter = Interpreter(search, with_signs)
    explore(interpreter, with_signs)
    found = list(collect(interpreter))
    partial = [endpoint for endpoint in found if endpoint.path.startswith(UNKNOWN_PREFIX)]
    endpoints = [endpoint for endpoint in found if not endpoint.path.startswith(UNKNOWN_PREFIX)]
    for framework, paths in users.items():
        endpoints += framework.read(interpreter.engine, [search.codebase.files[path] for path in paths])
    return HttpApi(endpoints, interpreter.engine.unresolved, [], partial).plain()


def _without_fakes(codebase: "Sources", endpoints: list[Endpoint]) -> list[Endpoint]:
    """Go keeps the fake servers of its tests in ordinary packages, which no production code imports."""
    matches = (re.fullmatch(_FAKES, endpoint.file) for endpoint in endpoints)
    folders = {found[1] for found in matches if found and traits_at(found[0]).package_scope}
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
