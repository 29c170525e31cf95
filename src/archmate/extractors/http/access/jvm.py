"""The access to an annotated Java or Kotlin method, from all that its application puts before it."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from archmate.extractors.http.access.filter_chains import Chain, ChainReader, expression_access, verdict_of
from archmate.extractors.http.access.guard import Request, Verdict, is_protected
from archmate.extractors.http.access.interceptors import ApplicationCode, Scoped
from archmate.extractors.http.access.judge import Judge
from archmate.extractors.http.access.matchers import (
    matches,
)
from archmate.extractors.http.access.names import is_authentication, is_credential, is_exemption, is_opening
from archmate.extractors.http.access.own_checks import own_check
from archmate.extractors.http.endpoint import Access
from archmate.extractors.http.frameworks.jvm_applications import Applications
from archmate.extractors.http.frameworks.jvm_project import Project
from archmate.extractors.http.values import Closure
from archmate.languages.jvm import module_of

_CONFIGURES = (
    "HttpSecurity", "ServerHttpSecurity", "WebSecurity", "WebSecurityCustomizer", "AuthorizeHttpRequestsConfigurer",
    "ExpressionUrlAuthorizationConfigurer", "ShiroFilterFactoryBean", "ShiroFilterChainDefinition",
)  # fmt: skip
_ENABLES_METHODS = ("EnableMethodSecurity", "EnableGlobalMethodSecurity", "EnableReactiveMethodSecurity")
_UNREAD_GUARDS = (
    "SaServletFilter", "SaReactorFilter", "MappedInterceptor", "EnableOAuth2Sso", "DynamicFeature",
    "ServerRequestFilter",
)  # fmt: skip
_DESCRIBES = r"Principal|Security(?:Req|Scheme|Context)"
_IN_BUILD = r"starter-(?:security|oauth2)|shiro-spring|keycloak-spring"
_IN_XML = r"<(?:\w+:)?(?:intercept-url|security-constraint|interceptors)\b|ShiroFilter"
_REFUSES = (
    r"Secured|RolesAllowed|DenyAll|Authenticated|Auth|Requires(?:Permissions|Roles|Authentication|User)|SaCheck\w+"
)


class JvmAccess:
    def __init__(self, project: Project, applications: Applications, application: str, *, is_spring: bool) -> None:
        self._project, self._applications, self._application = project, applications, application
        self._is_spring = is_spring
        self._settings = applications.settings(application, application)
        self._judge = Judge(project.engine, project.code)
        self._code = ApplicationCode(project, applications, application, self._judge.code)
        self._reader = ChainReader(self._judge.code, self._settings, self._code.functions(*_CONFIGURES))

    def verdicts(self, request: Request) -> list[Verdict]:
        """Code is simulated only for what the declarations leave unprotected."""
        found = self.declared(request)
        return found if is_protected(found) else found + self.simulated(request)

    def declared(self, request: Request) -> list[Verdict]:
        found = [
            *self._annotations(request),
            *(verdict_of(chains, request) for chains in (self._chains, self._shiro[0]) if chains),
        ]
        return [verdict for verdict in found if verdict[1] != "open"]

    def simulated(self, request: Request) -> list[Verdict]:
        found = []
        for guard, included, excluded in self._guards:
            inside, outside = matches(included, request), matches(excluded, request)
            if inside is not False and not outside:
                is_certain = guard.is_certain and bool(inside) and outside is False
                access = self._judge.access(guard._replace(is_certain=is_certain), request)
                found.append(("" if access == "unknown" and _asks_to_be_open(request) else guard.name, access))
        return [*found, *self._unread_annotations(request), *self._defaults]

    def _unread_annotations(self, request: Request) -> Iterator[Verdict]:
        """The project's own that promise a check, and that no guard is seen to ask for."""
        asking = (scoped for scoped in self._guards if self._judge.reads_credentials(scoped.guard))
        asked = {matcher.mark for scoped in asking for matcher in scoped.included}
        for name, attributes in request.marks.items():
            is_own = isinstance(attributes, dict) and "own" in attributes and "*" in attributes
            if is_own and name not in asked | self._judge.simulation.marks_read and _promises_a_check(name, request):
                yield f"@{name}", "unknown"

    def own_check(self, request: Request, file: str, line: int) -> Verdict:
        """Of the method that starts on that line."""
        engine = self._project.engine
        classes = list(engine.interpreter.names.classes_of(file))
        for of in classes:
            classes += engine.interpreter.objects.nested(of)
            for function in (function for function in of.type.functions if function.line == line):
                scope, name = engine.interpreter.names.scope_of(file), f"{of.type.name}.{function.name}"
                return own_check(self._judge, Closure(function, scope, engine.instance_of(of), name), request)
        return "", "open"

    @cached_property
    def _chains(self) -> list[Chain]:
        return self._reader.spring()

    @cached_property
    def _shiro(self) -> tuple[list[Chain], list[Scoped]]:
        return self._reader.shiro()

    def _annotations(self, request: Request) -> Iterator[Verdict]:
        for name, attributes in request.marks.items():
            rule = attributes.get("value") if isinstance(attributes, dict) else None
            is_own = isinstance(attributes, dict) and "own" in attributes
            access: Access | None = None
            if name == "PreAuthorize":
                access = expression_access(rule) if isinstance(rule, str) else "unknown"
            elif re.fullmatch(_REFUSES, name) and not is_own:
                is_open = "ANONYMOUS" in str(rule) or "SaIgnore" in request.marks
                access = "open" if is_open else "protected"
            elif name == "PermitAll" and self._has_dropwizard_auth:
                access = "protected"
            is_springs = name in ("PreAuthorize", "Secured", "RolesAllowed", "DenyAll") and self._is_spring
            if access:
                yield (
                    f"@{name}",
                    "unknown" if access == "protected" and is_springs and not self._enables(name) else access,
                )
            elif not is_own and _promises_a_check(name, request):
                yield f"@{name}", "unknown"

    def _enables(self, annotation: str) -> bool:
        option = {"PreAuthorize": "prePost", "Secured": "secured"}.get(annotation, "jsr250")
        is_default = annotation == "PreAuthorize" and re.search(r"@Enable(?:Reactive)?MethodSecurity", self._enabling)
        return bool(
            re.search(rf"{option}Enabled\s*=\s*true", self._enabling)
            or (is_default and "prePostEnabled" not in self._enabling)
        )

    @cached_property
    def _enabling(self) -> str:
        texts = "\n".join(map(self._project.search.text, self._code.files(*_ENABLES_METHODS)))
        return "\n".join(re.findall(r"(?m)^\s*@Enable\w*MethodSecurity(?:\([^)]*)?", texts))

    @cached_property
    def _turns_off_defaults(self) -> bool:
        excluded = self._settings.first("spring.autoconfigure.exclude")
        return ".SecurityAutoConfiguration" in excluded or bool(self._code.files("SecurityAutoConfiguration"))

    @cached_property
    def _has_dropwizard_auth(self) -> bool:
        return bool(self._code.files("AuthDynamicFeature"))

    @cached_property
    def _defaults(self) -> list[Verdict]:
        """What guards by being in the build, or is configured in a way that is not read."""
        if not self._chains and self._code.files("EnableResourceServer", "WebSecurityConfigurerAdapter"):
            return [("", "unknown")]
        repository = self._project.codebase.repository
        modules = {self._application, *self._applications.included_in(self._application)}
        builds = [
            posixpath.join(module, name)
            for module in {*modules, ""}
            for name in ("pom.xml", "build.gradle", "build.gradle.kts")
        ]
        texts = (
            re.sub(r"(?s)<dependencyManagement>.*</dependencyManagement>|<!--.*?-->", "", repository.read(path) or "")
            for path in builds
        )
        is_in_build = not (self._chains or self._shiro[0]) and any(re.search(_IN_BUILD, text) for text in texts)
        is_in_build = is_in_build and not self._turns_off_defaults
        files = [
            path
            for path in self._project.codebase.inputs.read_other_files()
            if path.endswith(".xml")
            and re.search("(?i)web|secur|shiro|spring|context|servlet", posixpath.basename(path))
        ]
        is_in_xml = any(re.search(_IN_XML, repository.read(path) or "") for path in files if module_of(path) in modules)
        is_in_settings = any(
            key.startswith(("quarkus.http.auth.permission", "quarkus.security.jaxrs", "security.basic"))
            for key in self._settings
        )
        return (
            [("", "unknown")] if is_in_build or is_in_xml or is_in_settings or self._code.files(*_UNREAD_GUARDS) else []
        )

    @cached_property
    def _guards(self) -> list[Scoped]:
        return self._shiro[1] + self._code.guards()


def _promises_a_check(annotation: str, request: Request) -> bool:
    attributes = request.marks[annotation]
    is_off = isinstance(attributes, dict) and any(value is False for value in attributes.values())
    is_other = is_exemption(annotation) or is_opening(annotation) or re.search(_DESCRIBES, annotation)
    return is_authentication(annotation) and not (is_off or is_other)


def _asks_to_be_open(request: Request) -> bool:
    """As with `@Anonymous` or `@Sso(login = false)`. A guard that cannot be read is then not named as refusing."""
    for name, attributes in request.marks.items():
        off = [key for key, value in attributes.items() if value is False] if isinstance(attributes, dict) else []
        if is_opening(name) or any(is_credential(key) or (key == "required" and is_credential(name)) for key in off):
            return True
    return False
