"""The project's own code that runs before a Java or Kotlin handler: interceptors, filters, resolvers and aspects."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archmate.extractors.http.access.code import Code
from archmate.extractors.http.access.guard import Guard, Style
from archmate.extractors.http.access.matchers import ANYTHING, Matcher, Matchers, Place, calls_in_order, chain_of
from archmate.extractors.http.frameworks.jvm_applications import Applications
from archmate.extractors.http.frameworks.jvm_project import Project, is_concrete
from archmate.extractors.http.values import Class, Closure, Instance
from archmate.languages.jvm import module_of
from archmate.semantics.symbols import TypeSymbol
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, dotted, last_name, walk

_FILTERS = (
    "Filter", "OncePerRequestFilter", "GenericFilterBean", "HttpFilter", "WebFilter", "ContainerRequestFilter",
    "HandlerMethodArgumentResolver",
)  # fmt: skip
_HOOKS = ("doFilterInternal", "doFilter", "filter", "resolveArgument")
_REGISTERS = frozenset({"Component", "Provider", "WebFilter", "Configuration", "Service"})


class Scoped(NamedTuple):
    """A guard, with the requests for which it runs."""

    guard: Guard
    included: list[Matcher]
    excluded: list[Matcher]


class ApplicationCode:
    def __init__(self, project: Project, applications: Applications, application: str, code: Code) -> None:
        self._project, self._applications, self._application, self._code = project, applications, application, code
        self._matchers = Matchers(code, applications.settings(application, application))
        code.setting = self._matchers.setting
        self._functions: dict[tuple[str, ...], list[Closure]] = {}

    def guards(self) -> list[Scoped]:
        named = self.functions("InterceptorRegistry")
        registering = [
            found for found in named if any("InterceptorRegistry" in part.type for part in found.function.parameters)
        ]
        return [
            *(found for function in registering for found in self._interceptors(function)),
            *self._filters(),
            *self._aspects(),
        ]

    def _interceptors(self, function: Closure) -> Iterator[Scoped]:
        calls = list(calls_in_order(function.function))
        chains = [chain_of(call) for call in calls]
        for added in (call for call in calls if last_name(call) == "addInterceptor" and call.arguments):
            place = self._matchers.place(function)
            assigned = (node for node in walk(function.function.body) if isinstance(node, d.Assignment))
            held = [dotted(node.target) for node in assigned if any(call is added for call in calls_in([node.value]))]
            own = [
                chain[0]
                for chain in chains
                if any(link is added for link in chain) or dotted(chain[-1].callee).partition(".")[0] in held
            ]
            included = self._listed(own, place, "addPathPatterns") or [ANYTHING]
            excluded = self._listed(own, place, "excludePathPatterns")
            is_certain = not self._code.branch_around(function.file, added.line)
            for guard, within, without in self._interceptor(added.arguments[0], place):
                scope = (
                    included
                    if within == [ANYTHING]
                    else within
                    if included == [ANYTHING]
                    else [m._replace(is_certain=False) for m in within]
                )
                yield Scoped(guard._replace(is_certain=is_certain and guard.is_certain), scope, excluded + without)

    def _listed(self, calls: list[d.Call], place: Place, *names: str) -> list[Matcher]:
        given = (
            [part for part in call.arguments if not isinstance(part, d.Function)]
            for call in calls
            if last_name(call) in names
        )
        return [matcher for arguments in given for matcher in self._matchers.of_arguments(arguments, place)]

    def _interceptor(self, written: d.Expression, place: Place) -> Iterator[Scoped]:
        engine = self._project.engine
        if isinstance(written, d.Call) and last_name(written) in ("SaInterceptor", "SaRouteInterceptor"):
            yield from self._sa_token(written, place)
            return
        if isinstance(written, d.Call):
            written = chain_of(written)[-1] if last_name(written) in ("apply", "also") else written
        if isinstance(written, d.Name):
            local = (node for node in walk(place.function.function.body) if isinstance(node, d.Assignment))
            written = next((node.value for node in local if node.target == written), written)
        value = engine.fold_in(written, place.scope)
        name = value.of.type.name if isinstance(value, Instance) else last_name(written)
        if check := self._code.method(value, "preHandle"):
            yield Scoped(Guard(name, check, "permission"), [ANYTHING], [])
        elif not (isinstance(value, Instance) and value.of.type.kind == "class") and not re.search(
            "(?i)locale|theme|content", name
        ):
            yield Scoped(Guard(name, access="unknown"), [ANYTHING], [])

    def _sa_token(self, interceptor: d.Call, place: Place) -> Iterator[Scoped]:
        """`SaRouter.match(...).notMatch(...).check(...)`, or a check of every request."""
        ignored = [Matcher(mark="SaIgnore")]
        for function in (argument for argument in interceptor.arguments if isinstance(argument, d.Function)):
            for step in function.body:
                calls = list(calls_in_order(step))
                if checks := [
                    call for call in calls_in([step]) if re.match("check(?:Login|Role|Permission)", last_name(call))
                ]:
                    is_sure = not self._code.branch_around(place.function.file, checks[0].line)
                    is_sure = is_sure and not any(
                        last_name(call) in ("stop", "back", "free") for call in calls_in(function.body)
                    )
                    guard = Guard(dotted(checks[0].callee), access="protected", is_certain=is_sure)
                    yield Scoped(
                        guard,
                        self._listed(calls, place, "match") or [ANYTHING],
                        ignored + self._listed(calls, place, "notMatch"),
                    )
                elif calls:
                    yield Scoped(Guard("", access="unknown"), [ANYTHING], ignored)

    def _filters(self) -> Iterator[Scoped]:
        project, code = self._project, self._code
        for symbol in project.descendants(
            [of for of in project.classes_in(self.files(*_FILTERS)) if project.library_bases(of)]
        ):
            of = project.engine.class_of(symbol.node, symbol.module.path)
            hook = code.method(of, *_HOOKS)
            if hook and is_concrete(symbol) and hook.function.parameters:
                waits = any("Chain" in parameter.type for parameter in hook.function.parameters)
                included, is_certain = self._scope(symbol, of, hook)
                skipper = code.method(of, "shouldNotFilter")
                yield Scoped(
                    Guard(symbol.name, hook, "chain" if waits else "abort", is_certain=is_certain, skipper=skipper),
                    included,
                    [],
                )

    def _scope(self, symbol: TypeSymbol, of: Class, hook: Closure) -> tuple[list[Matcher], bool]:
        """The requests that a filter or a resolver gets, and whether it is sure to. One that nothing registers may."""
        if chooser := self._code.method(of, "supportsParameter"):
            text = self._code.text_of(chooser)
            asked = re.findall(r"Annotation\((\w+)", text) or re.findall(r"(\w+)(?:\.|::)class", text)
            return [Matcher(mark=name) for name in asked], True
        for function in self.functions("FilterRegistrationBean"):
            if {symbol.name, "FilterRegistrationBean"} <= (named := _names_in(function.function)):
                calls = list(calls_in_order(function.function))
                listed = self._listed(calls, self._matchers.place(function), "addUrlPatterns", "setUrlPatterns")
                is_conditional = any(
                    last_name(call).startswith(("Conditional", "Profile")) for call in function.function.annotations
                )
                return _servlet_patterns(listed), not (is_conditional or "setEnabled" in named)
        for function in self.functions(symbol.name):
            for call in calls_in(function.function.body):
                is_named = any(last_name(node) == symbol.name for node in walk(call.arguments))
                if is_named and re.fullmatch(r"register(?:Class\w*|Instances)?|addFilter", last_name(call)):
                    given = self._matchers.of_arguments(call.arguments[1:2], self._matchers.place(function))
                    is_certain = not self._code.branch_around(function.file, call.line)
                    return _servlet_patterns(given if last_name(call) == "addFilter" else []), is_certain
        annotations = {last_name(call): call for call in symbol.node.annotations}
        is_conditional = any(name.startswith(("Conditional", "Profile")) for name in annotations)
        is_certain = not (_REGISTERS.isdisjoint(annotations) or is_conditional)
        if (mapping := annotations.get("WebFilter")) and "Component" not in annotations:
            written = [
                *mapping.arguments,
                *(mapping.keywords[key] for key in ("value", "urlPatterns") if key in mapping.keywords),
            ]
            return _servlet_patterns(self._matchers.of_arguments(written, self._matchers.place(hook))), is_certain
        bound = [name for name in annotations if "Provider" in annotations and self._project.class_named(name, symbol)]
        return [Matcher(mark=name) for name in bound] or [ANYTHING], is_certain

    def _aspects(self) -> Iterator[Scoped]:
        for function in self.functions("Aspect"):
            advice = next(
                (call for call in function.function.annotations if last_name(call) in ("Before", "Around")), None
            )
            if not advice or not isinstance(function.this, Instance):
                continue
            pointcut = self._pointcut(advice, function.this.of)
            types = {parameter.name: parameter.type for parameter in function.function.parameters}
            named = [
                types.get(name, name).rpartition(".")[2]
                for name in re.findall(r"@(?:(?:annotation|within)\()?([\w.]+)", pointcut)
            ]
            included = [Matcher(mark=name) for name in named if not name.endswith(("Mapping", "Controller"))]
            if included or re.search(r"(?i)controller|mapping|\.(?:web|api|rest)\b", pointcut):
                style: Style = "chain" if last_name(advice) == "Around" else "abort"
                yield Scoped(
                    Guard(function.this.of.type.name, function, style, is_certain=bool(included)),
                    included or [ANYTHING],
                    [],
                )

    def _pointcut(self, advice: d.Call, aspect: Class) -> str:
        """With those that it refers to by name."""

        def text_of(call: d.Call) -> str:
            written = [*call.arguments, *call.keywords.values()]
            values = (self._project.engine.fold(expression, aspect.file, aspect.type) for expression in written)
            return " ".join(value for value in values if isinstance(value, str))

        text = text_of(advice)
        named = (function for function in aspect.type.functions if f"{function.name}(" in text)
        return " ".join([text, *(text_of(call) for function in named for call in function.annotations)])

    def files(self, *names: str) -> list[str]:
        paths = self._project.files_naming(*names)
        included = self._applications.included_in(self._application)
        modules = {
            module: module in included or self._application in self._applications.running(module)
            for module in set(map(module_of, paths))
        }
        return [path for path in paths if modules[module_of(path)]]

    def functions(self, *names: str) -> list[Closure]:
        """The methods in the application's files that name one of these."""
        if names not in self._functions:
            engine, self._functions[names] = self._project.engine, []
            for symbol in self._project.classes_in(self.files(*names)):
                of = engine.class_of(symbol.node, symbol.module.path)
                scope, this = engine.interpreter.names.scope_of(of.file), engine.instance_of(of)
                self._functions[names] += [
                    Closure(function, scope, this, function.name) for function in of.type.functions
                ]
        return self._functions[names]


def _names_in(function: d.Function) -> set[str]:
    """In its signature and its code, but not in its comments."""
    texts = [function.returns, *(parameter.type for parameter in function.parameters)]
    for node in walk(function.body):
        texts += [last_name(node), *(node.type_arguments if isinstance(node, d.Call) else ())]
    return set(re.findall(r"\w+", " ".join(texts)))


def _servlet_patterns(matchers: list[Matcher]) -> list[Matcher]:
    return [matcher._replace(pattern=re.sub(r"/\*$", "/**", matcher.pattern)) for matcher in matchers] or [ANYTHING]
