"""The path at which `web.xml` or the code that starts a server puts the JAX-RS servlet."""

import posixpath
import re
from collections.abc import Iterator

from archmate.extractors.http.frameworks.jvm_project import Project
from archmate.extractors.http.paths import join
from archmate.extractors.http.values import Scope, name_of, wrapped
from archmate.languages.jvm import module_of
from archmate.languages.jvm.xml import read_xml, text_at
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, dotted, last_name, root_name, walk

_JAXRS_SERVLET = re.compile(r"jersey|resteasy|cxf|\.ws\.rs\.", re.IGNORECASE)
_SERVLETS = {"ServletContainer", "HttpServletDispatcher"}
_FACTORIES = ("GrizzlyHttpServerFactory", "JdkHttpServerFactory", "JettyHttpContainerFactory")
_MAPS_A_SERVLET = ("addServlet", "ServletRegistrationBean", "addMapping", "addUrlMappings")


def servlet_path(project: Project, application: str, package: str) -> str:
    """For the resources of one package. A part that cannot be worked out is a placeholder that nothing fills."""
    repository = project.codebase.repository
    web = read_xml(repository, posixpath.join(application, "src/main/webapp/WEB-INF/web.xml"))
    if web is not None:
        servlets = [
            servlet for servlet in web.iterfind("servlet") if _JAXRS_SERVLET.search("".join(servlet.itertext()))
        ]
        for mapping in web.iterfind("servlet-mapping"):
            if text_at(mapping, "servlet-name") in (text_at(servlet, "servlet-name") for servlet in servlets):
                return text_at(mapping, "url-pattern")
    for path in project.files_naming("Environment"):
        pattern = re.search(r'jersey\(\)\s*\.setUrlPattern\("([^"]*)"', repository.read(path) or "")
        if pattern and module_of(path) == application:
            return pattern[1]
    starters = [path for path in project.files_naming(*_SERVLETS, *_FACTORIES) if module_of(path) == application]
    added = [
        added for function, _, scope in project.functions_in(starters) for added in _added(project, function, scope)
    ]
    own = {path for path, names in added if any(f"{package}.".startswith(f"{name}.") for name in names)}
    paths = own or {path for path, _ in added} or {""}
    return paths.pop() if len(paths) == 1 else "${which servlet serves it}"


def _added(project: Project, function: d.Function, scope: Scope) -> Iterator[tuple[str, set[str]]]:
    """The path of each servlet that a function adds, with the packages that are named in making it."""

    def text(written: d.Expression) -> str:
        value = project.engine.fold_in(written, scope)
        while name_of(value).endswith(("URI.create", "URI")) and wrapped(value):
            value = wrapped(value)[0]
        return value if isinstance(value, str) else f"${{{dotted(written) or 'the path of its servlet'}}}"

    for node in function.body:
        if isinstance(node, d.Assignment) and node.declares:  # what is assigned later overrides a default
            scope.names[dotted(node.target)] = project.engine.fold_in(node.value, scope)
    calls = [call for call in calls_in(function.body) if call.arguments]
    context = [text(call.arguments[0]) for call in calls if last_name(call) == "setContextPath"][:1]
    for call in calls:
        if root_name(call) in _FACTORIES:
            yield re.sub(r"^\w+://[^/]*", "", text(call.arguments[0])), set()
        elif last_name(call) in _MAPS_A_SERVLET:
            is_mapping = last_name(call) in ("addMapping", "addUrlMappings")
            servlet = call.callee if is_mapping else call.arguments[0]
            paths = call.arguments[not is_mapping :]
            made = _making(servlet, function)
            if not _SERVLETS.isdisjoint(map(last_name, made)) and paths:
                yield (
                    join(*context, text(paths[0])),
                    {name for node in made for name in _packages(project, node, scope)},
                )


def _making(value: d.Expression, function: d.Function) -> list[d.Statement]:
    """Its nodes, and those of the statements that make or set up the variables in it."""
    nodes, seen = list(walk([value])), set()
    for node in nodes:
        if isinstance(node, d.Name) and node.id[:1].islower() and node.id not in seen:
            seen.add(node.id)
            own = (
                statement
                for statement in function.body
                if root_name(statement) == node.id and last_name(statement) != "addServlet"
            )
            nodes += walk(own)
    return nodes


def _packages(project: Project, node: d.Statement, scope: Scope) -> Iterator[str]:
    if isinstance(node, d.Constant) and isinstance(node.value, str):
        yield from re.findall(r"\w+(?:\.\w+)*", node.value)
    elif last_name(node).endswith("Config") and (of := project.engine.class_named(dotted(node), scope.file)):
        yield project.program.module(of.file).file.package
