"""The paths, message types and guards of an annotated method."""

import re
from collections.abc import Iterator
from itertools import product

from archmate.extractors.http.authentication import is_authentication
from archmate.extractors.http.endpoint import Endpoint
from archmate.extractors.http.frameworks.jvm_project import Method, Project
from archmate.extractors.http.paths import join, normalise
from archmate.extractors.http.values import Class, Value, depends_on
from archmate.languages.jvm import module_of
from archmate.languages.jvm.placeholders import fill
from archmate.languages.jvm.settings import Settings
from archmate.syntax import nodes as d
from archmate.syntax.helpers import last_name, plain_type, type_arguments

CONTEXT_PATH_KEYS = ("server.servlet.context-path", "server.context-path")
_WRAPPERS = {
    "ResponseEntity", "HttpEntity", "RequestEntity", "Mono", "Uni", "Optional", "Callable", "CompletableFuture",
    "CompletionStage", "DeferredResult", "RestResponse", "Deferred", "Single", "Response",
}  # fmt: skip
_NO_BODY = {"void", "Void", "Unit", "?", "*", "ResponseEntity", "Response"}
_NOT_GUARDS = re.compile(r"SecurityRequirement|SecurityScheme|Ignore|Public|Skip|Without|Allow(?!ed)")
_OTHER_GUARDS = re.compile(r"RequiresUser|CurrentUser|LoginUser|DenyAll")
_PRINCIPALS = ("Principal", "Authentication", "JwtAuthenticationToken", "OAuth2AuthenticationToken")


def spring_base_path(settings: Settings) -> str:
    context = settings.first(*CONTEXT_PATH_KEYS, "spring.webflux.base-path")
    return f"{context.rstrip('/')}/{settings.first('spring.mvc.servlet.path', 'server.servlet-path').lstrip('/')}"


def placed(
    project: Project, endpoint: Endpoint, base: str, parts: list[list[Value]], settings: Settings
) -> Iterator[Endpoint]:
    """The endpoint at each path that one choice from every part gives."""
    for choice in product([base], *(part or [""] for part in parts)):
        filled = [fill(part, settings) if isinstance(part, str) and "#{" not in part else None for part in choice]
        if None in filled:
            project.engine.report(endpoint.file, endpoint.line, depends_on("path", choice[filled.index(None)]))
        else:
            base_path, *rest = map(str, filled)
            base_path = join(base_path.rstrip("*")).rstrip("/")
            yield endpoint._replace(path=normalise(join(base_path, *rest)), base_path=base_path)


def described(project: Project, endpoint: Endpoint, of: Class, method: Method, request: str) -> Endpoint:
    function, owner = method[0]
    return endpoint._replace(
        handler=f"{of.type.name}.{function.name}",
        handler_file=owner.file,
        handler_line=function.line,
        handler_end_line=function.end_line,
        request_type=_body_type(project, request, of, owner) or endpoint.request_type,
        response_type=_body_type(project, function.returns, of, owner) or endpoint.response_type,
        authentication=_guards(project, of, method) or endpoint.authentication,
    )


def generated_operations(project: Project, of: Class, method: Method) -> list[Endpoint]:
    """The OpenAPI operations that a method implements, through an interface that the build generates."""
    function = method[0].function
    if not missing_interfaces(project, of) or {"private", "protected", "static"} & set(function.modifiers):
        return []
    named = [
        operation
        for operation in project.engine.documented
        if _letters(operation.operation_id) == _letters(function.name)
    ]
    module = module_of(of.file)
    named = [operation for operation in named if module and operation.file.startswith(f"{module}/")] or named
    named = [operation for operation in named if "/resources/" in operation.file] or named
    file = method[0].owner.file
    return [
        operation._replace(path=operation.path.removeprefix(operation.base_path), file=file, line=function.line)
        for operation in named[:1]
    ]


def missing_interfaces(project: Project, of: Class) -> list[str]:
    """The supertypes that neither the repository nor a framework declares."""
    bases = project.engine.interpreter.objects.library_bases(of)
    return [
        base.simple_name
        for base in bases
        if re.search(r"Api\w*$|(?:Resource|Client|Facade|Service)$", base.simple_name)
    ]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _body_type(project: Project, written: str, of: Class, owner: Class) -> str:
    while plain_type(written).rpartition(".")[2] in _WRAPPERS and len(inner := type_arguments(written)) == 1:
        if project.engine.class_named(written, owner.file):
            break
        written = inner[0]
    written = written.removesuffix("?")
    if written in _NO_BODY and not project.engine.class_named(written, owner.file):
        return ""
    bound = _type_bindings(project, of).get(owner, {})
    return re.sub(r"\w+", lambda name: bound.get(name[0], name[0]), written)


def _type_bindings(project: Project, of: Class) -> dict[Class, dict[str, str]]:
    """What the type parameters of each ancestor stand for."""
    bindings: dict[Class, dict[str, str]] = {of: {}}
    for child in project.engine.lineage(of):
        for written in child.type.supertypes:
            if "<" in written and (parent := project.engine.class_named(written, child.file)):
                given = [bindings.get(child, {}).get(argument, argument) for argument in type_arguments(written)]
                bindings.setdefault(parent, dict(zip(parent.type.type_parameters, given, strict=False)))
    return bindings


def _guards(project: Project, of: Class, method: Method) -> tuple[str, ...]:
    on_method = [call for declaration in method for call in declaration.function.annotations]
    on_class = [call for ancestor in project.engine.lineage(of) for call in ancestor.type.annotations]
    parameters = [parameter for declaration in method for parameter in declaration.function.parameters]
    on_class = [] if any(map(_opens, on_method)) else on_class
    calls = on_method + on_class + [call for parameter in parameters for call in parameter.annotations]
    names = [f"@{last_name(call)}" for call in calls if _is_guard(last_name(call)) and not _opens(call)]
    names += [plain_type(parameter.type) for parameter in parameters if plain_type(parameter.type) in _PRINCIPALS]
    return tuple(dict.fromkeys(names))


def _is_guard(name: str) -> bool:
    return bool(_OTHER_GUARDS.fullmatch(name)) or (is_authentication(name) and not _NOT_GUARDS.search(name))


def _opens(call: d.Call) -> bool:
    match last_name(call), call.arguments:
        case "PreAuthorize", [d.Constant(str(rule))]:
            return rule.startswith(("permitAll", "isAnonymous"))
    return last_name(call) in ("PermitAll", "Anonymous", "SaIgnore")
