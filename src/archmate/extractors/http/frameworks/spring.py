"""Spring MVC and WebFlux: annotated controllers."""

from collections.abc import Iterator

from archmate.extractors.http.endpoint import VERBS, Endpoint
from archmate.extractors.http.engine import Engine
from archmate.extractors.http.framework import Framework
from archmate.extractors.http.frameworks import jvm_handlers as handlers
from archmate.extractors.http.frameworks.jvm_project import Annotation, Method, Project, is_concrete
from archmate.extractors.http.frameworks.jvm_status import Catcher, Statuses, status_in
from archmate.extractors.http.frameworks.spring_prefixes import read_prefixes
from archmate.extractors.http.frameworks.spring_security import guards_of, read_chains
from archmate.extractors.http.values import Class, Value, name_of, simple_name
from archmate.languages.facts import SourceFile
from archmate.languages.jvm.settings import Settings
from archmate.syntax.helpers import last_name, plain_type

_DATA_REST = ("RepositoryRestController", "BasePathAwareController")
_STEREOTYPES = ("RestController", "Controller", *_DATA_REST)
_VERB_OF = {f"{verb.title()}{kind}": verb for verb in VERBS for kind in ("Mapping", "Exchange")}
_MAPPINGS = ("RequestMapping", "HttpExchange", *_VERB_OF)
_ADVICE = ("RestControllerAdvice", "ControllerAdvice")
_GENERATED_DELEGATE = "ApiDelegate"


class Spring(Framework):
    name, family = "Spring", "jvm"

    def read(self, engine: Engine, files: list[SourceFile]) -> Iterator[Endpoint]:
        reader = _Reader(Project(engine, ("org.springframework.",)))
        for controller in reader.controllers():
            yield from reader.endpoints(controller)


class _Reader:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._statuses = Statuses(project)
        self._chains = read_chains(project)
        self._prefixes = list(read_prefixes(project))
        advice = project.classes_in(project.files_mentioning(*_ADVICE))
        self._advice = [
            (cls, scope, self._catchers(cls)) for cls in advice if (scope := project.on_class(cls, *_ADVICE))
        ]

    def controllers(self) -> list[Class]:
        project = self._project
        delegates = project.names_ending(_GENERATED_DELEGATE)
        classes = project.classes_in(project.files_mentioning(*_STEREOTYPES, "RequestMapping", *delegates))
        composed = [cls.type.name for cls in classes if cls.type.kind == "annotation"]
        classes = list(dict.fromkeys(classes + project.classes_in(project.files_mentioning(*composed))))
        return project.descendants(list(filter(self._is_controller, classes)))

    def _is_controller(self, of: Class) -> bool:
        if self._project.on_class(of, *_STEREOTYPES) or self._is_delegate(of):
            return True
        return is_concrete(of) and self._project.among(of.type.annotations, of, ["RequestMapping"]) is not None

    def _is_delegate(self, of: Class) -> bool:
        return any(name.endswith(_GENERATED_DELEGATE) for name in handlers.missing_interfaces(self._project, of))

    def endpoints(self, of: Class) -> Iterator[Endpoint]:
        project = self._project
        routes = [(method, *route) for method in project.methods(of) for route in self._routes(of, method)]
        if not routes and (missing := handlers.missing_interfaces(project, of)):
            project.engine.report(
                of.file, of.type.line, f"its mappings are on {missing[0]}, which is not in the repository"
            )
        for application in project.applications(of.file):
            settings = project.settings(application, of.file)
            chains = [chain for chain in self._chains if application in project.applications(chain.file)]
            catchers = self._catchers(of) + self._advice_for(of, application)
            base, prefix = handlers.spring_base_path(settings), self._prefix(of, application, settings)
            for method, route, parts in routes:
                endpoint = handlers.described(project, route, of, method, _request_type(method))
                endpoint = endpoint._replace(
                    application=application or ".", status_codes=self._codes(of, method, catchers)
                )
                for placed in handlers.placed(project, endpoint, base, [[prefix], *parts], settings):
                    yield placed._replace(authentication=placed.authentication + guards_of(placed, chains))

    def _prefix(self, of: Class, application: str, settings: Settings) -> Value:
        project = self._project
        if project.on_class(of, *_DATA_REST):
            return settings.first("spring.data.rest.base-path")
        ours = (
            candidate
            for candidate in self._prefixes
            if application in project.applications(candidate.file) or project.depends_on(of.file, candidate.file)
        )
        return next((candidate.path for candidate in ours if candidate.applies(project, of)), "")

    def _routes(self, of: Class, method: Method) -> Iterator[tuple[Endpoint, list[list[Value]]]]:
        """Each verb, with the choices for each part of the path."""
        outer, mapping = self._project.on_class(of, *_MAPPINGS), self._project.on_method(method, *_MAPPINGS)
        if mapping:
            verbs = [*_verbs(mapping), *_verbs(outer)]
            for verb in dict.fromkeys(verbs or ["ANY"]):
                if verbs and verb not in VERBS:
                    self._project.engine.report(mapping.file, mapping.line, f"its method depends on {verb}")
                else:
                    yield (
                        Endpoint(verb, "", mapping.file, mapping.line, "", framework=Spring.name),
                        [_paths(outer), _paths(mapping)],
                    )
            return
        for operation in handlers.generated_operations(self._project, of, method):
            prefix: list[Value] = [operation.base_path] if self._is_delegate(of) else _paths(outer)
            yield operation._replace(framework=Spring.name), [prefix, [operation.path]]

    def _codes(self, of: Class, method: Method, catchers: list[Catcher]) -> tuple[int, ...]:
        default = self._declared_status(method) or self._statuses.declared_on(of) or 200
        return self._statuses.of(self._project.closure(method[0], of), default, catchers)

    def _declared_status(self, method: Method) -> int | None:
        return status_in(self._project.on_method(method, "ResponseStatus"))

    def _catchers(self, of: Class) -> list[Catcher]:
        catchers = []
        for method in self._project.methods(of):
            if annotation := self._project.on_method(method, "ExceptionHandler"):
                names = list(map(name_of, annotation.values("value", "exception")))
                names = names or [plain_type(parameter.type) for parameter in method[0].function.parameters]
                handler = self._project.closure(method[0], of)
                declared = self._declared_status(method) or self._statuses.declared_on(of)
                catchers += [Catcher(name.rpartition(".")[2], handler, declared) for name in names]
        return catchers

    def _advice_for(self, of: Class, application: str) -> list[Catcher]:
        found = []
        for advice, scope, catchers in self._advice:
            limits = scope.values("value", "basePackages") + scope.values("assignableTypes")
            if self._project.is_within(of, limits) and application in self._project.applications(advice.file):
                found += catchers
        return found


def _paths(mapping: Annotation | None) -> list[Value]:
    return mapping.values("value", "path", "url") if mapping else []


def _verbs(mapping: Annotation | None) -> list[str]:
    if mapping and mapping.name in _VERB_OF:
        return [_VERB_OF[mapping.name]]
    methods = mapping.values("method") if mapping else []
    return [verb if isinstance(verb, str) else simple_name(verb) for verb in methods]


def _request_type(method: Method) -> str:
    for index, parameter in enumerate(method[0].function.parameters):
        annotations = [
            last_name(call) for declaration in method for call in declaration.function.parameters[index].annotations
        ]
        if "RequestBody" in annotations or plain_type(parameter.type) in ("HttpEntity", "RequestEntity"):
            return parameter.type
    return ""
