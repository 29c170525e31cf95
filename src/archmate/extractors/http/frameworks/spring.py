"""Spring MVC and WebFlux: annotated controllers, placed in the applications that run them.

The annotations are read file by file, and the configuration and the settings once. Any edit joins them anew.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

from archmate.extractors.http.access.guard import Verdict, is_open, is_protected, judged
from archmate.extractors.http.endpoint import Endpoint, Handler, UnresolvedRoute
from archmate.extractors.http.framework import Framework
from archmate.extractors.http.frameworks.jvm_applications import Applications, Part, placed, spring_base_path
from archmate.extractors.http.frameworks.spring_facts import (
    DATA_REST,
    GENERATED_DELEGATE,
    STEREOTYPES,
    Controller,
    Prefix,
)
from archmate.extractors.http.paths import join
from archmate.extractors.http.search import Search
from archmate.languages.jvm import module_of
from archmate.languages.jvm.placeholders import fill

_STAGES = ("Spring access rules", "Spring guards", "Spring handlers' checks")
_Asked = tuple[str, str, str, dict[str, Any], str, int]
"""An application, a method, a path, and the handler's marks, file and line."""
_Deployment = tuple[str, str, dict[str, str | None]]
"""A module in one application: its base path, that of Spring Data REST, and its texts with placeholders filled in."""
_Build = tuple[dict[str, list[str]], dict[str, list[str]], dict[tuple[str, str], _Deployment]]
"""By module, the applications that run it and the modules that it includes. Then each module's deployments."""


class Spring(Framework):
    name, family = "Spring", "jvm"
    is_annotated = True

    def handlers(self, search: Search, paths: list[str], unresolved: list[UnresolvedRoute]) -> Iterator[Handler]:
        handlers = list(self._handlers(search, unresolved))
        asked = [
            (found.application, found.method, found.path.removeprefix(found.base_path), marks, found.handler_file)
            for (found, *_), marks in handlers
        ]
        verdicts: list[list[Verdict]] = [[] for _ in handlers]
        # Each stage is stored apart and is asked only about what is left, so that few edits redo the slow ones.
        for stage in _STAGES:
            is_last = stage == _STAGES[-1]
            left = [i for i, found in enumerate(verdicts) if (is_open(found) if is_last else not is_protected(found))]
            given = [(*asked[i], handlers[i][0].endpoint.handler_line * is_last) for i in left]
            answers = search.derive(stage, partial(_verdicts, search, stage, given), given, lists=False) if left else []
            for index, answer in zip(left, answers, strict=True):
                verdicts[index] += answer
        for (handler, _), found in zip(handlers, verdicts, strict=True):
            yield handler._replace(endpoint=judged(handler.endpoint, found))

    def _handlers(self, search: Search, unresolved: list[UnresolvedRoute]) -> Iterator[tuple[Handler, dict[str, Any]]]:
        controllers = _controllers(search, unresolved)
        if not controllers:
            return
        rows, advice = search.derive("Spring configuration", partial(_configuration, search))
        prefixes = list(map(Prefix._make, rows))
        configuring = sorted({module_of(row[0]) for row in (*prefixes, *advice)})
        texts = _placeholders(controllers, prefixes)
        build = partial(_build, search, texts, configuring)
        running, included, deployments = search.derive("Spring applications", build, (texts, configuring))
        by_module = defaultdict(list)
        for controller in controllers:
            by_module[module_of(controller.file)].append(controller)
        for (module, application), (base, data_rest, filled) in deployments.items():
            ours = {other for other in configuring if application in running[other]}
            own_advice = [(limits, catchers) for path, limits, catchers in advice if module_of(path) in ours]
            own_prefixes = [prefix for prefix in prefixes if module_of(prefix.file) in {*ours, *included[module]}]
            for controller in by_module[module]:
                advised = (catchers for limits, catchers in own_advice if controller.is_within(limits))
                catchers = sum(advised, controller.catchers)
                prefix: Part = next((found.path for found in own_prefixes if found.applies(controller)), "")
                prefix = prefix if controller.annotations.isdisjoint(DATA_REST) else data_rest
                for row, parts, function, status, marks in controller.mappings:
                    route = Endpoint._make(row)
                    choices: list[list[Part]] = [[base], [prefix], *parts]
                    for endpoint in placed(route, choices, partial(_filled, filled), unresolved, _combine):
                        endpoint = endpoint._replace(application=application or ".")
                        yield Handler(endpoint, function, status, catchers), marks


def _controllers(search: Search, unresolved: list[UnresolvedRoute]) -> list[Controller]:
    """Those that name a stereotype, then those that inherit one or have it through an annotation of the project."""
    marked = partial(search.naming, Spring.family, (*STEREOTYPES, "RequestMapping"), [GENERATED_DELEGATE])
    paths, controllers = search.derive("Spring candidates", marked), list[Controller]()
    seen, files = set(paths), search.codebase.files
    while paths:
        found = search.codebase.inputs.derive_each(
            "controllers", paths, partial(_controllers_in, search), prepare=search.parse_with_imports
        )
        for rows, problems, _ in found.values():
            controllers += map(Controller._make, rows)
            unresolved += map(UnresolvedRoute._make, problems)
        users = {user for path, (*_, spreads) in found.items() if spreads for user in search.importers.get(path, ())}
        paths = sorted(user for user in users - seen if files[user].role != "test")
        seen.update(paths)
    return controllers


def _controllers_in(search: Search, path: str) -> tuple[list[Any], list[Any], bool]:
    from archmate.extractors.http.frameworks.spring_controllers import controllers_in

    return controllers_in(search, path)


def _verdicts(search: Search, stage: str, asked: list[_Asked]) -> list[list[Verdict]]:
    from archmate.extractors.http.access.guard import Request
    from archmate.extractors.http.access.jvm import JvmAccess
    from archmate.extractors.http.frameworks.jvm_project import Project

    project, applications = Project(search), Applications(search)
    names = dict.fromkeys(application for application, *_ in asked)
    access = {name: JvmAccess(project, applications, "" if name == "." else name, is_spring=True) for name in names}
    found = []
    for name, method, path, marks, file, line in asked:
        judge, request = access[name], Request(method, path, marks)
        if stage == _STAGES[-1]:
            found.append([judge.own_check(request, file, line)])
        else:
            found.append(judge.declared(request) if stage == _STAGES[0] else judge.simulated(request))
    return found


def _configuration(search: Search) -> tuple[list[Any], list[Any]]:
    from archmate.extractors.http.frameworks.spring_controllers import configuration

    return configuration(search)


def _placeholders(controllers: list[Controller], prefixes: list[Prefix]) -> dict[str, set[str]]:
    """For each module with controllers, the texts that take settings. Nothing else of the settings is stored."""
    texts: dict[str, set[str]] = {}
    for controller in controllers:
        parts = [part for _, choices, *_ in controller.mappings for choice in choices for part in choice]
        own = texts.setdefault(module_of(controller.file), set())
        own.update(
            part for part in (*parts, *(prefix.path for prefix in prefixes)) if isinstance(part, str) and "${" in part
        )
    return texts


def _build(search: Search, texts: dict[str, set[str]], configuring: list[str]) -> _Build:
    applications, deployments = Applications(search), {}
    for module, own in texts.items():
        for application in applications.running(module):
            settings = applications.settings(application, module)
            base, data_rest = spring_base_path(settings), settings.first("spring.data.rest.base-path")
            filled = {text: fill(text, settings) for text in (base, data_rest, *own)}
            deployments[module, application] = base, data_rest, filled
    running = {module: applications.running(module) for module in configuring}
    return running, {module: list(applications.included_in(module)) for module in texts}, deployments


def _filled(filled: dict[str, str | None], text: str) -> str | None:
    return filled.get(text, text)


def _combine(base: str, prefix: str, outer: str, own: str) -> str:
    """As Spring does: the method's path takes the place of a last `*`, and one that is only a slash adds it."""
    path = join(base, prefix, outer.removesuffix("/*") if own else outer, own)
    return f"{path.rstrip('/')}/" if own == "/" else path
