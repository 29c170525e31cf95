"""Reading Spring's annotations: the controllers of one file, and the configuration of a whole project."""

from collections.abc import Iterator
from typing import Any

from archmate.extractors.http.access.marks import marks_of
from archmate.extractors.http.endpoint import VERBS, Catcher, Endpoint
from archmate.extractors.http.frameworks import jvm_handlers as handlers
from archmate.extractors.http.frameworks.jvm_applications import Part, as_part
from archmate.extractors.http.frameworks.jvm_outcomes import status_in
from archmate.extractors.http.frameworks.jvm_project import Annotation, Method, Project, is_concrete
from archmate.extractors.http.frameworks.spring_facts import GENERATED_DELEGATE, STEREOTYPES, Controller, Mapping
from archmate.extractors.http.frameworks.spring_prefixes import read_prefixes
from archmate.extractors.http.search import Search
from archmate.extractors.http.values import name_of, simple_name
from archmate.semantics.symbols import TypeSymbol
from archmate.syntax.helpers import last_name
from archmate.syntax.type_names import plain_name

_LIBRARIES = ("org.springframework.",)
_VERB_OF = {f"{verb.title()}{kind}": verb for verb in VERBS for kind in ("Mapping", "Exchange")}
_MAPPINGS = frozenset({"RequestMapping", "HttpExchange", *_VERB_OF})
_ADVICE = ("RestControllerAdvice", "ControllerAdvice")


def controllers_in(search: Search, path: str) -> tuple[list[Any], list[Any], bool]:
    """With the routes that cannot be resolved, and whether a type here can make controllers of those that use it."""
    project = Project(search, _LIBRARIES)
    classes = [of for of in project.classes_in([path]) if _is_controller(project, of)]
    controllers = [tuple(_controller(project, of)) for of in classes if is_concrete(of)]
    spreads = any(not is_concrete(of) or "open" in of.node.modifiers for of in classes)
    return controllers, list(map(tuple, project.unresolved)), spreads


def configuration(search: Search) -> tuple[list[Any], list[Any]]:
    """The prefixes, and the advice: its file, its limits and its catchers."""
    project = Project(search, _LIBRARIES)
    advice = []
    for of in project.classes_in(project.files_naming(*_ADVICE)):
        if scope := project.on_class(of, *_ADVICE):
            limits = project.owners(scope.values("value", "basePackages") + scope.values("assignableTypes"))
            advice.append((of.module.path, limits, tuple(_catchers(project, of, project.methods(of)))))
    return list(map(tuple, read_prefixes(project))), advice


def _is_controller(project: Project, of: TypeSymbol) -> bool:
    if project.on_class(of, *STEREOTYPES) or _is_delegate(project, of):
        return True
    may_be_mapped = is_concrete(of) or of.node.kind == "annotation"
    return may_be_mapped and project.among(of.node.annotations, of, ["RequestMapping"]) is not None


def _is_delegate(project: Project, of: TypeSymbol) -> bool:
    return any(name.endswith(GENERATED_DELEGATE) for name in handlers.missing_interfaces(project, of))


def _controller(project: Project, of: TypeSymbol) -> Controller:
    methods, outer = project.methods(of), project.on_class(of, *_MAPPINGS)
    mappings: list[Mapping] = []
    for method in methods:
        for route, parts in _routes(project, of, method, outer):
            endpoint = handlers.described(
                project, route._replace(framework="Spring"), of, method, _request_type(method)
            )
            status = _declared_status(project, of, method) or 200
            mappings.append((tuple(endpoint), parts, method[0].id, status, marks_of(project, of, method)))
    if not mappings and (missing := handlers.missing_interfaces(project, of)):
        project.report(
            of.module.path, of.node.line, f"its mappings are on {missing[0]}, which is not in the repository"
        )
    lineage = [ancestor.id for ancestor in project.hierarchy.lineage(of)]
    catchers = tuple(_catchers(project, of, methods))
    return Controller(of.module.path, of.module.file.package, lineage, project.annotation_names(of), catchers, mappings)


def _routes(
    project: Project, of: TypeSymbol, method: Method, outer: Annotation | None
) -> Iterator[tuple[Endpoint, list[list[Part]]]]:
    """Each verb, with the choices for each part of the path."""
    if mapping := project.on_method(method, *_MAPPINGS):
        verbs = [*_verbs(mapping), *_verbs(outer)]
        versions = mapping.values("version") or (outer.values("version") if outer else [])
        version = "".join(as_part(versions[0])) if versions else ""
        for verb in dict.fromkeys(verbs or ["ANY"]):
            if verbs and verb not in VERBS:
                project.report(mapping.file, mapping.line, f"its method depends on {verb}")
            else:
                yield (
                    Endpoint(verb, "", mapping.file, mapping.line, "", version=version),
                    [_paths(outer), _paths(mapping)],
                )
        return
    for operation in handlers.generated_operations(project, of, method):
        prefix: list[Part] = [operation.base_path] if _is_delegate(project, of) else _paths(outer)
        yield operation, [prefix, [operation.path.rstrip("/") and operation.path]]


def _declared_status(project: Project, of: TypeSymbol, method: Method) -> int | None:
    return status_in(project.on_method(method, "ResponseStatus") or project.on_class(of, "ResponseStatus"))


def _catchers(project: Project, of: TypeSymbol, methods: list[Method]) -> Iterator[Catcher]:
    for method in methods:
        if annotation := project.on_method(method, "ExceptionHandler"):
            names = list(map(name_of, annotation.values("value", "exception")))
            names = names or [plain_name(parameter.type) for parameter in method[0].node.parameters]
            declared = _declared_status(project, of, method)
            yield from ((name.rpartition(".")[2], method[0].id, declared) for name in names)


def _paths(mapping: Annotation | None) -> list[Part]:
    return list(map(as_part, mapping.values("value", "path", "url"))) if mapping else []


def _verbs(mapping: Annotation | None) -> list[str]:
    if mapping and mapping.name in _VERB_OF:
        return [_VERB_OF[mapping.name]]
    methods = mapping.values("method") if mapping else []
    return [verb if isinstance(verb, str) else simple_name(verb) for verb in methods]


def _request_type(method: Method) -> str:
    for index, parameter in enumerate(method[0].node.parameters):
        annotations = [last_name(call) for function in method for call in function.node.parameters[index].annotations]
        if "RequestBody" in annotations or plain_name(parameter.type) in ("HttpEntity", "RequestEntity"):
            return parameter.type
    return ""
