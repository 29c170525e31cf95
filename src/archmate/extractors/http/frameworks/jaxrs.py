"""JAX-RS resources, as Jersey, RESTEasy, Quarkus and Dropwizard serve them."""

import re
from collections.abc import Iterator

from archmate.extractors.http.endpoint import VERBS, Endpoint
from archmate.extractors.http.engine import Engine
from archmate.extractors.http.framework import Framework
from archmate.extractors.http.frameworks import jvm_handlers as handlers
from archmate.extractors.http.frameworks.jaxrs_servlets import servlet_path
from archmate.extractors.http.frameworks.jvm_project import Method, Project, is_concrete
from archmate.extractors.http.frameworks.jvm_status import Catcher, Statuses
from archmate.extractors.http.paths import join
from archmate.extractors.http.status import code_of
from archmate.extractors.http.values import Class, Value, name_of, simple_name
from archmate.languages.facts import SourceFile
from archmate.languages.jvm.settings import Settings, read_dropwizard_settings
from archmate.syntax import nodes as d
from archmate.syntax.helpers import last_name, plain_type, type_arguments

_CONTEXT_KEYS = (*handlers.CONTEXT_PATH_KEYS, "quarkus.http.root-path")
_ROOT_KEYS = (
    "spring.jersey.application-path", "cxf.path", "quarkus.rest.path", "quarkus.resteasy.path",
    "quarkus.resteasy-reactive.path",
)  # fmt: skip
_NOT_THE_BODY = re.compile(r"Param$|^Rest[A-Z]|^(?:Context|Suspended|Auth)$")
_CONTEXT_TYPES = ("UriInfo", "HttpHeaders", "SecurityContext", "Request", "RoutingContext", "Sse", "SseEventSink")
_CLIENT_MARKS = ("RegisterRestClient", "FeignClient")
_MAX_LOCATORS = 5

_Route = tuple[Class, Method, Endpoint, list[list[Value]]]


class JaxRs(Framework):
    name, family = "JAX-RS", "jvm"

    def read(self, engine: Engine, files: list[SourceFile]) -> Iterator[Endpoint]:
        project = Project(engine, (*self.libraries, "org.jboss.resteasy.", "io.dropwizard."))
        reader = _Reader(project, project.classes_in(file.path for file in files))
        for resource in reader.resources():
            yield from reader.endpoints(resource)


class _Reader:
    def __init__(self, project: Project, classes: list[Class]) -> None:
        self._project = project
        self._classes = classes
        self._bases: dict[tuple[str, str], str] = {}
        self._statuses = Statuses(project)
        self._roots = [root for cls in classes if (root := project.on_class(cls, "ApplicationPath"))]
        self._catchers = [catcher for cls in classes for catcher in self._catchers_in(cls)]

    def resources(self) -> list[Class]:
        """An interface that nothing implements is a client, and so is what implements one that says it is."""
        marked = list(filter(self._is_resource, self._classes))
        return list(dict.fromkeys(self._project.descendants(marked) + self._contract_first()))

    def _is_resource(self, of: Class) -> bool:
        lineage = self._project.engine.lineage(of)
        marked = [
            ancestor for ancestor in lineage if self._project.among(ancestor.type.annotations, ancestor, ["Path"])
        ]
        return bool(marked) and not any(last_name(call) in _CLIENT_MARKS for call in marked[0].type.annotations)

    def _contract_first(self) -> list[Class]:
        """The classes that implement an interface which the build generates from an OpenAPI file."""
        project = self._project
        names = project.names_ending("Resource") + project.names_ending("Api") if project.engine.documented else []
        return [
            of
            for of in project.classes_in(project.files_mentioning(*names))
            if is_concrete(of)
            and any(name.endswith(("Resource", "Api")) for name in handlers.missing_interfaces(project, of))
            and not any(last_name(call).endswith("Controller") for call in of.type.annotations)
        ]

    def endpoints(self, resource: Class) -> Iterator[Endpoint]:
        project = self._project
        root = project.on_class(resource, "Path")
        routes = list(self._routes(resource, [root.values("value") if root else []], (resource,)))
        for application in project.applications(resource.file):
            settings = project.settings(application, resource.file)
            key = application, project.codebase.files[resource.file].package
            if key not in self._bases:
                self._bases[key] = self._base_path(*key, settings)
            catchers = [
                catcher for catcher in self._catchers if application in project.applications(catcher.handler.file)
            ]
            for of, method, route, parts in routes:
                default = next((code for code in route.status_codes if code < 400), self._default_status(method))
                codes = self._statuses.of(project.closure(method[0], of), default, catchers)
                request = "" if route.operation_id else _request_type(method)
                endpoint = handlers.described(project, route, of, method, request)
                endpoint = endpoint._replace(application=application or ".", status_codes=codes)
                yield from handlers.placed(project, endpoint, self._bases[key], parts, settings)

    def _routes(self, of: Class, prefix: list[list[Value]], above: tuple[Class, ...]) -> Iterator[_Route]:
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
                project.engine.report(path.file, path.line, "its sub-resource cannot be followed")
            else:
                for operation in handlers.generated_operations(project, of, method):
                    yield of, method, operation._replace(framework=JaxRs.name), [*prefix, [operation.path]]

    def _located(self, method: Method) -> Class | None:
        """The sub-resource that a locator returns."""
        function, owner = method[0]
        written = next(iter(type_arguments(function.returns)), function.returns)
        returned = (last_name(statement.value) for statement in function.body if isinstance(statement, d.Return))
        declared = next(
            filter(None, (self._project.engine.class_named(name, owner.file) for name in (written, *returned))), None
        )
        implementations = self._project.descendants([declared]) if declared else []
        return implementations[0] if len(implementations) == 1 else declared

    def _base_path(self, application: str, package: str, settings: Settings) -> str:
        dropwizard = read_dropwizard_settings(self._project.codebase.repository, application)
        roots = [root for root in self._roots if application in self._project.applications(root.file)]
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
        function = method[0].function
        is_void = re.fullmatch(r"void|Unit|\w+<(?:Void|Unit)>", function.returns)
        returns_nothing = not function.returns and not any(
            isinstance(statement, d.Return) for statement in function.body
        )
        is_later = any(
            plain_type(parameter.type) in ("AsyncResponse", "SseEventSink") for parameter in function.parameters
        )
        return 204 if (is_void or returns_nothing) and not is_later else 200

    def _catchers_in(self, of: Class) -> Iterator[Catcher]:
        is_mapper = any("ExceptionMapper" in name for name in of.type.supertypes)
        for method in self._project.methods(of):
            function = method[0].function
            if (is_mapper and function.name == "toResponse") or self._project.on_method(
                method, "ServerExceptionMapper"
            ):
                for parameter in function.parameters[:1]:
                    yield Catcher(plain_type(parameter.type), self._project.closure(method[0], of), None)


def _request_type(method: Method) -> str:
    for index, parameter in enumerate(method[0].function.parameters):
        annotations = [
            last_name(call) for declaration in method for call in declaration.function.parameters[index].annotations
        ]
        if not any(map(_NOT_THE_BODY.search, annotations)) and plain_type(parameter.type) not in _CONTEXT_TYPES:
            return parameter.type
    return ""
