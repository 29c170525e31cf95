"""What Spring and servlet containers run around a method: filters, interceptors, aspects and argument resolvers."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any, Literal

from archmate.extractors.linking import Linking
from archmate.extractors.parts import Edge, Gap, Node, Part, file_of
from archmate.languages.jvm import module_of
from archmate.languages.registry import language_at

if TYPE_CHECKING:
    from archmate.semantics.symbols import FunctionSymbol, TypeSymbol
    from archmate.semantics.usages import Usages

_LIBRARIES = (
    *("org.springframework.web.filter", "org.springframework.web.servlet", "org.springframework.web.method"),
    *("javax.servlet", "jakarta.servlet", "javax.ws.rs.container", "jakarta.ws.rs.container", "org.aspectj"),
)
_SECURITY = "org.springframework.security."
_FILTERS = ("doFilter", "doFilterInternal", "filter")
_INTERCEPTS = ("preHandle", "postHandle", "afterCompletion")
_ADVICE = ("Before", "Around", "After", "AfterReturning")
_BEAN = re.compile(r"(?:Service|Repository|Dao|DAO|Manager)$")
_SCOPES = ("addPathPatterns", "excludePathPatterns")

_Fact = tuple[Literal["filter", "interceptor", "advice", "unread", "registered"], str, Any]
"""The id of a method, or of a class that is registered. Advice has an annotation's name or, if it is unread, its line.
A registration has the patterns of the paths that it includes and excludes."""


def facts_in(usages: "Usages") -> list[_Fact]:
    if not any(found.module.startswith(_LIBRARIES) for found in usages.module.file.imports):
        return []
    from archmate.semantics.symbols import FunctionSymbol

    methods = (symbol for symbol in usages.module.declared if type(symbol) is FunctionSymbol)
    return [*(fact for method in methods for fact in _hooks(usages, method)), *_registrations(usages)]


def link(linking: Linking) -> Part:
    facts = [fact for own in linking.code.facts("jvm hooks").values() for fact in own]
    edges = [edge for kind, id, name in facts if kind == "advice" for edge in _advised(linking, id, name)]
    edges = in_one_program(linking, edges)
    scopes = {id: patterns for kind, id, patterns in facts if kind == "registered"}
    hooks = [
        (id, scopes.get(f"type{id.removeprefix('function').rpartition('.')[0]}"))
        for kind, id, _ in facts
        if kind in ("filter", "interceptor")
    ]
    unread = {id: line for kind, id, line in facts if kind == "unread"}
    gaps = [
        Gap("query", file_of(edge.target), unread[edge.target], "where this aspect applies is not read", edge.source)
        for edge in (_filtered(linking, [(id, None) for id in unread]) if unread else ())
    ]
    return Part([], list(dict.fromkeys([*edges, *(_filtered(linking, hooks) if hooks else ())])), gaps)


def in_one_program(linking: Linking, edges: list[Edge]) -> list[Edge]:
    """Those whose ends some build packages together. Services often hold copies of one hook."""
    from archmate.languages.jvm.modules import Modules

    ends = {edge: {module_of(edge.file), module_of(file_of(edge.target))} for edge in edges}
    if all(len(own) == 1 for own in ends.values()):
        return edges
    modules = Modules(linking.sources.repository)
    applications = {(node.details or {})["application"].strip(".") for node in linking.part("endpoints").nodes}
    programs = [{*modules.packaged_with(module)} for module in applications.union(*ends.values())]
    return [edge for edge in edges if any(ends[edge] <= program for program in programs)]


def _hooks(usages: "Usages", method: "FunctionSymbol") -> Iterator[_Fact]:
    from archmate.extractors.storage.expressions import annotation, argument, text
    from archmate.semantics.symbols import TypeSymbol

    if not isinstance(owner := method.owner, TypeSymbol):
        return
    if method.name in (*_FILTERS, *_INTERCEPTS) and owner.node.supertypes and _uses_beans(usages):
        yield "filter" if method.name in _FILTERS else "interceptor", method.id, None
    elif method.name == "resolveArgument":
        yield from (("advice", method.id, name) for name in re.findall(r"hasParameterAnnotation\((\w+)", usages.text))
    elif advice := annotation(method.node, *_ADVICE):
        pointcut = text(argument(advice, "value", "pointcut"))
        named = (other for other in owner.node.functions if f"{other.name}(" in pointcut)
        pointcut += "".join(text(argument(annotation(other, "Pointcut"), "value")) for other in named)
        types = {parameter.name: parameter.type for parameter in method.node.parameters}
        for name in re.findall(r"(?<!!)@(?:annotation|within)\(([\w.]+)", pointcut):
            yield "advice", method.id, types.get(name, name).rpartition(".")[2]
        if "@annotation" not in pointcut and "@within" not in pointcut and _uses_beans(usages):
            yield "unread", method.id, method.node.line


def _registrations(usages: "Usages") -> Iterator[_Fact]:
    from archmate.semantics.constants import Constants
    from archmate.semantics.symbols import TypeSymbol
    from archmate.syntax.helpers import calls_in
    from archmate.syntax.nodes import Items

    for added in (site for site in usages.calls if site.name == "addInterceptor" and site.arguments):
        interceptor = added.arguments[0].head if added.arguments[0] else None
        chain = [site for site in usages.calls if site.name in _SCOPES and added.call in calls_in([site.call])]
        patterns: dict[str, list[str]] = {name: [] for name in _SCOPES}
        for site in chain:
            patterns[site.name] += Constants(usages.program).texts(Items(site.call.arguments), site.caller)
        if isinstance(interceptor, TypeSymbol):
            yield "registered", interceptor.id, list(patterns.values())


def _uses_beans(usages: "Usages") -> bool:
    """Most filters only set a header, and are worth no edge from every endpoint."""
    from archmate.semantics.symbols import TypeSymbol

    owners = {site.receiver.head for site in usages.calls if site.receiver}
    owners.update(site.target.owner or "" for site in usages.calls if site.target)
    others = (own for own in owners if type(own) is TypeSymbol and own.module.path not in ("", usages.module.path))
    if any(isinstance(owner, str) and owner.startswith(_SECURITY) and _BEAN.search(owner) for owner in owners):
        return True
    return any(owner.node.kind == "interface" or _BEAN.search(owner.name) or _is_component(owner) for owner in others)


def _is_component(owner: "TypeSymbol") -> bool:
    from archmate.extractors.storage.expressions import annotation

    return annotation(owner.node, "Service", "Component", "Repository") is not None


def _filtered(linking: Linking, hooks: list[tuple[str, Any]]) -> Iterator[Edge]:
    """One whose registration was not read is guessed to run for every request."""
    from archmate.languages.jvm.modules import Modules

    modules, family = Modules(linking.sources.repository), _family(file_of(hooks[0][0]))
    for endpoint in linking.part("endpoints").nodes:
        application = (endpoint.details or {})["application"].strip(".") or module_of(endpoint.file)
        packaged = modules.packaged_with(application) if _family(endpoint.file) == family else ()
        for id, patterns in hooks:
            if module_of(file_of(id)) in packaged and (not patterns or _covers(patterns, endpoint)):
                is_sure = patterns is not None or id.endswith(_FILTERS)
                yield Edge(endpoint.id, id, "calls", endpoint.file, endpoint.line, "resolved" if is_sure else "guessed")


def _family(path: str) -> str:
    return language.family if (language := language_at(path)) else ""


def _covers(patterns: list[list[str]], endpoint: Node) -> bool:
    details = endpoint.details or {}
    path = details["path"].removeprefix(details["base_path"])
    included, excluded = (
        [fnmatchcase(path, pattern) or path == pattern.removesuffix("/**") for pattern in own if pattern[:1] == "/"]
        for own in patterns
    )
    return (any(included) or not included) and not any(excluded)


def _advised(linking: Linking, advice: str, annotation: str) -> Iterator[Edge]:
    """From each method that bears one of the repository's annotations, or whose class or parameter does."""
    code = linking.code
    for declaring in code.declaring(annotation):
        for part in map(code.part, code.using(declaring)):
            users = {edge.source for edge in part.edges if edge.target == f"type:{declaring}#{annotation}"}
            for node in (node for node in part.nodes if node.kind == "function" and node.file != file_of(advice)):
                is_marked = node.id in users and (f"@{annotation}" in node.tags or advice.endswith("resolveArgument"))
                if is_marked or (node.parent in users and "public" in node.tags):
                    yield Edge(node.id, advice, "calls", node.file, node.line)
