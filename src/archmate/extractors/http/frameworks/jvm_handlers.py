"""The message types and guards of an annotated method, and the OpenAPI operation that it implements."""

import re

from archmate.extractors.http.endpoint import Endpoint
from archmate.extractors.http.frameworks.jvm_project import Method, Project
from archmate.languages.jvm import module_of
from archmate.semantics.symbols import FunctionSymbol, TypeSymbol
from archmate.semantics.types import Type, name_of
from archmate.syntax.type_names import plain_name, written_arguments

_WRAPPERS = {
    "ResponseEntity", "HttpEntity", "RequestEntity", "Mono", "Uni", "Optional", "Callable", "CompletableFuture",
    "CompletionStage", "DeferredResult", "RestResponse", "Deferred", "Single", "Response",
}  # fmt: skip
_NO_BODY = {"void", "Void", "Unit", "?", "*", "ResponseEntity", "Response"}


def described(project: Project, endpoint: Endpoint, of: TypeSymbol, method: Method, request: str) -> Endpoint:
    function = method[0]
    return endpoint._replace(
        handler=f"{of.name}.{function.name}",
        handler_file=function.module.path,
        handler_line=function.node.line,
        handler_end_line=function.node.end_line,
        request_type=_body_type(project, request, of, function) or endpoint.request_type,
        response_type=_body_type(project, function.node.returns, of, function) or endpoint.response_type,
    )


def generated_operations(project: Project, of: TypeSymbol, method: Method) -> list[Endpoint]:
    """The OpenAPI operations that a method implements, through an interface that the build generates."""
    function = method[0].node
    if {"private", "protected", "static"} & set(function.modifiers) or not missing_interfaces(project, of):
        return []
    name, module = _letters(function.name), module_of(of.module.path)
    named = [operation for operation in project.documented if _letters(operation.operation_id) == name]
    named = [operation for operation in named if module and operation.file.startswith(f"{module}/")] or named
    named = [operation for operation in named if "/resources/" in operation.file] or named
    file = method[0].module.path
    return [
        operation._replace(path=operation.path.removeprefix(operation.base_path), file=file, line=function.line)
        for operation in named[:1]
    ]


def missing_interfaces(project: Project, of: TypeSymbol) -> list[str]:
    """The supertypes that neither the repository nor a framework declares."""
    names = (base.rpartition(".")[2] for base in project.library_bases(of))
    return [name for name in names if re.search(r"Api\w*$|(?:Resource|Client|Facade|Service)$", name)]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _body_type(project: Project, written: str, of: TypeSymbol, function: FunctionSymbol) -> str:
    while plain_name(written).rpartition(".")[2] in _WRAPPERS and len(inner := written_arguments(written)) == 1:
        if project.class_named(written, function):
            break
        written = inner[0]
    written = written.removesuffix("?")
    if written in _NO_BODY and not project.class_named(written, function):
        return ""
    if not (isinstance(function.owner, TypeSymbol) and function.owner.parameters):
        return written
    given = project.hierarchy.as_ancestor(project.hierarchy.instance_of(of), function.owner)
    bound = dict(zip(function.owner.parameters, given.arguments if given else (), strict=False))
    return re.sub(r"\w+", lambda name: _written(bound.get(name[0])) or name[0], written)


def _written(value: Type | None) -> str:
    name = name_of(value).rpartition(".")[2]
    return f"{name}<{', '.join(map(_written, value.arguments))}>" if value and value.arguments else name
