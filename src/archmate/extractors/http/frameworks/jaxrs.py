"""JAX-RS resources, as Jersey, RESTEasy, Quarkus and Dropwizard serve them."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from archmate.extractors.http.access.guard import Request, is_open, judged
from archmate.extractors.http.access.jvm import JvmAccess
from archmate.extractors.http.access.marks import marks_of
from archmate.extractors.http.endpoint import VERBS, Catcher, Endpoint, Handler, UnresolvedRoute
from archmate.extractors.http.framework import Framework
from archmate.extractors.http.frameworks import jvm_handlers as handlers
from archmate.extractors.http.frameworks.jaxrs_servlets import servlet_path
from archmate.extractors.http.frameworks.jvm_applications import CONTEXT_PATH_KEYS, Applications, Part, as_part, placed
from archmate.extractors.http.frameworks.jvm_project import Method, Project, is_concrete
from archmate.extractors.http.paths import join
from archmate.extractors.http.search import Search
from archmate.extractors.http.status import code_of
from archmate.extractors.http.values import Value, name_of, simple_name
from archmate.languages.jvm import module_of
from archmate.languages.jvm.placeholders import fill
from archmate.languages.jvm.settings import Settings, read_dropwizard_settings
from archmate.semantics.symbols import TypeSymbol
from archmate.syntax import nodes as d
from archmate.syntax.helpers import last_name
from archmate.syntax.type_names import plain_name, written_arguments

_CONTEXT_KEYS = (*CONTEXT_PATH_KEYS, "quarkus.http.root-path")
_ROOT_KEYS = (
    "spring.jersey.application-path", "cxf.path", "quarkus.rest.path", "quarkus.resteasy.path",
    "quarkus.resteasy-reactive.path",
)  # fmt: skip
_NOT_THE_BODY = re.compile(r"Param$|^Rest[A-Z]|^(?:Context|Suspended|Auth)$")
_CONTEXT_TYPES = ("UriInfo", "HttpHeaders", "SecurityContext", "Request", "RoutingContext", "Sse", "SseEventSink")
_CLIENT_MARKS = ("RegisterRestClient", "FeignClient")
_MAX_LOCATORS = 5

_Route = tuple[TypeSymbol, Method, Endpoint, list[list[Value]]]


class JaxRs(Framework):
    name, family = "JAX-RS", "jvm"
    is_annotated = True

    def handlers(self, search: Search, paths: list[str], unresolved: list[UnresolvedRoute]) -> list[Handler]:
        found, problems = search.derive("JAX-RS resources", lambda: self._read(search, paths), paths)
        unresolved += map(UnresolvedRoute._make, problems)
        return [Handler(Endpoint._make(endpoint), *rest) for endpoint, *rest in found]

    def _read(self, search: Search, paths: list[str]) -> tuple[list[Any], list[Any]]:
        project = Project(search, (*self.libraries, "org.jboss.resteasy.", "io.dropwizard."))
        reader = _Reader(project, project.classes_in(paths))
        found = [handler for resource in reader.resources() for handler in reader.handlers(resource)]
        return [(tuple(endpoint), *rest) for endpoint, *rest in found], list(map(tuple, project.unresolved))


class _Reader:
    def __init__(self, project: Project, classes: list[TypeSymbol]) -> None:
        self._project = project
        self._classes = classes
        self._applications = Applications(project.search)
        self._access: dict[str, JvmAccess] = {}
        self._bases: dict[tuple[str, str], str] = {}
        self._roots = [root for cls in classes if (root := project.on_class(cls, "ApplicationPath"))]
        self._catchers = [(cls.module.path, catcher) for cls in classes for catcher in self._catchers_in(cls)]

    def resources(self) -> list[TypeSymbol]:
        """An interface that nothing implements is a client, and so is what implements one that says it is."""
        marked = list(filter(self._is_resource, self._classes))
        return list(dict.fromkeys(self._project.descendants(marked) + self._contract_first()))

    def _is_resource(self, of: TypeSymbol) -> bool:
        lineage = self._project.hierarchy.lineage(of)
        marked = [
            ancestor for ancestor in lineage if self._project.among(ancestor.node.annotations, ancestor, ["Path"])
        ]
        return bool(marked) and not any(last_name(call) in _CLIENT_MARKS for call in marked[0].node.annotations)

    def _contract_first(self) -> list[TypeSymbol]:
        """The classes that implement an interface which the build generates from an OpenAPI file."""
        project, endings = self._project, ("Resource", "Api")
        return [
            of
            for of in project.classes_in(project.search.naming(JaxRs.family, (), endings) if project.documented else ())
            if is_concrete(of)
            and any(name.endswith(endings) for name in handlers.missing_interfaces(project, of))
            and not any(last_name(call).endswith("Controller") for call in of.node.annotations)
        ]

    def handlers(self, resource: TypeSymbol) -> Iterator[Handler]:
        project, module = self._project, module_of(resource.module.path)
        root = project.on_class(resource, "Path")
        routes = list(self._routes(resource, [root.values("value") if root else []], (resource,)))
        for application in self._applications.running(module):
            settings = self._applications.settings(application, module)
            key = application, resource.module.file.package
            if key not in self._bases:
                self._bases[key] = self._base_path(*key, settings)
            if application not in self._access:
                self._access[application] = JvmAccess(project, self._applications, application, is_spring=False)
            catchers = tuple(catcher for path, catcher in self._catchers if self._runs(application, path))
            for of, method, route, values in routes:
                default = next((code for code in route.status_codes if code < 400), self._default_status(method))
                request = "" if route.operation_id else _request_type(method)
                endpoint = handlers.described(project, route, of, method, request)._replace(
                    application=application or "."
                )
                parts: list[list[Part]] = [[self._bases[key]], *(list(map(as_part, part)) for part in values)]
                for found in placed(endpoint, parts, partial(fill, values=settings), project.unresolved):
                    asked = Request(found.method, found.path, marks_of(project, of, method))
                    verdicts = self._access[application].verdicts(asked)
                    if is_open(verdicts):
                        verdicts += [self._access[application].own_check(asked, found.handler_file, found.handler_line)]
                    yield Handler(judged(found, verdicts), method[0].id, default, catchers)

    def _runs(self, application: str, path: str) -> bool:
        return application in self._applications.running(module_of(path))

    def _routes(self, of: TypeSymbol, prefix: list[list[Value]], above: tuple[TypeSymbol, ...]) -> Iterator[_Route]:
        project = self._project
        for method in project.methods(of):
            path, verb = project.on_method(method, "Path"), project.on_method(method, *VERBS, "HttpMethod")
            parts = [*prefix, path.values("value") if path else []]
            if verb:
                named = [value if isinstance(value, str) else simple_name(value) for value in verb.values("value")]
                name = named[0] if named else verb.name
                yield of, method, Endpoint(name, "", verb.file, verb.line, "", framework=JaxRs.name), parts
            elif path and (located := self._located(method)) and len(above) < _MAX_LOCATORS:
                if located not in above:
                    yield from self._routes(located, parts, (*above, located))
            elif path:
                project.report(path.file, path.line, "its sub-resource cannot be followed")
            else:
                for operation in handlers.generated_operations(project, of, method):
                    yield of, method, operation._replace(framework=JaxRs.name), [*prefix, [operation.path]]

    def _located(self, method: Method) -> TypeSymbol | None:
        """The sub-resource that a locator returns."""
        function, body = method[0], self._project.program.definition(method[0]).body
        written = next(iter(written_arguments(function.node.returns)), function.node.returns)
        returned = (last_name(statement.value) for statement in body if isinstance(statement, d.Return))
        declared = next(
            filter(None, (self._project.class_named(name, function) for name in (written, *returned))), None
        )
        implementations = self._project.descendants([declared]) if declared else []
        return implementations[0] if len(implementations) == 1 else declared

    def _base_path(self, application: str, package: str, settings: Settings) -> str:
        dropwizard = read_dropwizard_settings(self._project.codebase.repository, application)
        roots = [root for root in self._roots if self._runs(application, root.file)]
        declared = [value for root in roots for value in root.values("value")]
        context = settings.first(*_CONTEXT_KEYS) or dropwizard.first("server.applicationContextPath")
        root = settings.first(*_ROOT_KEYS) or dropwizard.first("server.rootPath")
        root = root or servlet_path(self._project, application, package)
        if declared and not root:
            root = declared[0] if isinstance(declared[0], str) else f"${{{name_of(declared[0])}}}"
        return join(context, root)

    def _default_status(self, method: Method) -> int:
        declared = self._project.on_method(method, "ResponseStatus")
        if code := declared and next(map(code_of, declared.values("value")), None):
            return code
        function = self._project.program.definition(method[0])
        is_void = function.returns in ("void", "Unit") or written_arguments(function.returns) in (["Void"], ["Unit"])
        returns_nothing = not function.returns and not any(
            isinstance(statement, d.Return) for statement in function.body
        )
        is_later = any(
            plain_name(parameter.type) in ("AsyncResponse", "SseEventSink") for parameter in function.parameters
        )
        return 204 if (is_void or returns_nothing) and not is_later else 200

    def _catchers_in(self, of: TypeSymbol) -> Iterator[Catcher]:
        is_mapper = any("ExceptionMapper" in name for name in of.node.supertypes)
        for method in self._project.methods(of):
            function = method[0].node
            if (is_mapper and function.name == "toResponse") or self._project.on_method(
                method, "ServerExceptionMapper"
            ):
                for parameter in function.parameters[:1]:
                    yield plain_name(parameter.type), method[0].id, None


def _request_type(method: Method) -> str:
    for index, parameter in enumerate(method[0].node.parameters):
        annotations = [
            last_name(call) for declaration in method for call in declaration.node.parameters[index].annotations
        ]
        if not any(map(_NOT_THE_BODY.search, annotations)) and plain_name(parameter.type) not in _CONTEXT_TYPES:
            return parameter.type
    return ""
