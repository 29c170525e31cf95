"""The status codes that each function of a file sends, the exceptions that it makes, and the functions that it calls.

A code counts only where it reaches the response: in a response builder, or through an exception that has a status.
`Result.error(404)` in a body is sent with 200.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from archmate.extractors.http.frameworks.jvm_project import Annotation, Project
from archmate.extractors.http.search import Search
from archmate.extractors.http.status import COMPUTED, Call, Outcome, Thrown, code_named, code_of
from archmate.extractors.http.values import External
from archmate.semantics.calls import CallSite
from archmate.semantics.symbols import FunctionSymbol, TypeSymbol
from archmate.semantics.types import name_of
from archmate.semantics.usages import Usages
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, dotted, last_name, root_name, walk

_RESPONSES = ("ResponseEntity", "Response", "RestResponse", "ResponseBuilder")
_BUILDERS = {
    "ok": (200,), "of": (200, 404), "ofNullable": (200, 404), "created": (201,), "accepted": (202,),
    "noContent": (204,), "seeOther": (303,), "notModified": (304,), "temporaryRedirect": (307,), "badRequest": (400,),
    "notFound": (404,), "notAcceptable": (406,), "unprocessableEntity": (422,), "unprocessableContent": (422,),
    "internalServerError": (500,), "serverError": (500,),
}  # fmt: skip
_SETTERS = ("setStatus", "setStatusCode", "sendError")
_SERVLET_RESPONSES = ("HttpServletResponse", "ServerHttpResponse", "ServerWebExchange")
_CARRY_A_STATUS = (
    "ResponseStatusException",
    "ErrorResponseException",
    "WebApplicationException",
    "ClientErrorException",
)
_LIBRARY_EXCEPTIONS = {"NotAuthorizedException": 401, "NotAllowedException": 405, "NotSupportedException": 415}
_THROWABLE = ("Exception", "Error", "Throwable", "Problem")


def outcomes_in(search: Search, path: str) -> tuple[dict[str, Outcome], list[tuple[str, str]], list[str]]:
    """By function. Then each overridden method with what overrides it here, and the files of the supertypes."""
    project, usages = Project(search, ("org.springframework.",)), Usages(search.program, path)
    sites: dict[Any, list[CallSite]] = defaultdict(list)
    for site in usages.calls:
        sites[site.caller].append(site)
    functions = (symbol for symbol in usages.module.declared if isinstance(symbol, FunctionSymbol))
    outcomes = {
        symbol.id: outcome
        for symbol in functions
        if "generated" not in symbol.node.modifiers and any(outcome := _Body(symbol, project).outcome(sites[symbol]))
    }
    hierarchy, types = project.hierarchy, [symbol for symbol in usages.module.types if symbol.node.supertypes]
    overrides = [(overridden.id, own.id) for symbol in types for own, overridden in hierarchy.overrides_in(symbol)]
    return outcomes, overrides, sorted({parent.module.path for of in types for parent in hierarchy.lineage(of)[1:]})


def status_in(annotation: Annotation | None) -> int | None:
    """That of Spring's `@ResponseStatus`."""
    return annotation and next(map(code_of, annotation.values("value", "code")), 500)


class _Body:
    def __init__(self, function: FunctionSymbol, project: Project) -> None:
        self._function, self._project = function, project

    @cached_property
    def _statements(self) -> list[d.Statement]:
        return self._project.program.definition(self._function).body

    def outcome(self, sites: list[CallSite]) -> Outcome:
        sent = set(self._assigned_statuses())
        thrown: dict[Thrown, None] = {}
        calls: dict[Call, None] = {}
        for site in sites:
            target = site.target
            if isinstance(target, FunctionSymbol) and target.module.path:
                if not site.is_guessed and "generated" not in target.node.modifiers:
                    given = tuple(self._codes_in(site.call)) if _makes_response(target.node) else None
                    calls[target.id, _is_virtual(target), given] = None
            elif exception := self._exception(site):
                thrown[exception] = None
            else:
                sent.update(self._sent_by(site))
        redirects = {_is_redirect(value) for value in self._returned()}
        return tuple(sorted(sent)), tuple(thrown), tuple(calls), 2 if redirects == {True} else int(True in redirects)

    def _exception(self, site: CallSite) -> Thrown | None:
        callee, target = site.call.callee, site.target
        if isinstance(target, TypeSymbol) and target.module.path:
            return self._own_exception(target, site.call) if site.name else None
        written = dotted(callee.owner if isinstance(callee, d.Attribute) and site.name == "new" else callee)
        name = written.rpartition(".")[2]
        if not (name[:1].isupper() and name.endswith(_THROWABLE)):
            return None
        given, meaning = self._codes_in(site.call), self._project.names.lookup(self._function.module, written)
        codes = _library_codes(meaning if isinstance(meaning, str) else written, given)
        return (name,), tuple(codes), bool(codes), tuple(given)

    def _own_exception(self, of: TypeSymbol, call: d.Call) -> Thrown | None:
        project = self._project
        bases = project.library_bases(of)
        if not any(base.endswith(_THROWABLE) for base in bases):
            return None
        lineage, given = project.hierarchy.lineage(of), self._codes_in(call)
        for body in (_Body(constructor, project) for owner in lineage for constructor in owner.constructors):
            given = given or [code for inner in calls_in(body._statements) for code in body._codes_in(inner)]
        codes = sorted({code for base in bases for code in _library_codes(base, given)})
        names = (*(ancestor.name for ancestor in lineage), *(base.rpartition(".")[2] for base in bases))
        declared = status_in(project.on_class(of, "ResponseStatus"))
        return names, (declared,) if declared else tuple(codes), bool(codes), tuple(given)

    def _sent_by(self, site: CallSite) -> tuple[int, ...]:
        if site.name in _BUILDERS:
            callee = site.call.callee
            owner = dotted(callee.owner) if isinstance(callee, d.Attribute) else self._owner_of(site.name)
            return _BUILDERS[site.name] if self._is_response(owner) else ()
        if site.name == "sendRedirect":
            return (302,)
        return tuple(self._codes_in(site.call, numbers=True) or [COMPUTED]) if self._sets_status(site) else ()

    def _assigned_statuses(self) -> Iterator[int]:
        """Kotlin's `response.status = 404`."""
        parameters = self._function.node.parameters
        responses = [parameter.name for parameter in parameters if parameter.type.endswith(_SERVLET_RESPONSES)]
        for node in walk(self._statements) if responses else ():
            match node:
                case d.Assignment(d.Attribute(d.Name(owner), "status"), value) if owner in responses:
                    yield from self._codes(value, numbers=True) or [COMPUTED]

    def _codes_in(self, call: d.Call, *, numbers: bool = False) -> list[int]:
        """The statuses among the arguments."""
        arguments = [*call.arguments, *call.keywords.values()]
        named = [code for argument in arguments for code in self._codes(argument, numbers=False)]
        if named or not (numbers or last_name(call) in _CARRY_A_STATUS):
            return named
        numbered = arguments[-1:] if last_name(call) == "ResponseEntity" else arguments[:2]
        return [code for argument in numbered for code in self._codes(argument, numbers=True)]

    def _codes(self, value: d.Expression, *, numbers: bool, follow: bool = True) -> list[int]:
        match value:
            case d.Choice(options):
                return [code for option in options for code in self._codes(option, numbers=numbers, follow=follow)]
            case d.Call(d.Attribute(owner, "value" | "getStatusCode"), []):
                return self._codes(owner, numbers=numbers, follow=follow)
            case d.Call(d.Attribute(owner, "valueOf" | "fromStatusCode"), [code]) if "Status" in dotted(owner):
                return self._codes(code, numbers=True, follow=follow)
            case d.Name(name) if follow and (assigned := self._assignments.get(name)):
                return [code for value in assigned for code in self._codes(value, numbers=numbers, follow=False)]
        if isinstance(value, d.Constant) or last_name(value).isupper():
            folded = self._project.fold(value, self._function)
            is_status = isinstance(folded, External) and re.search(r"Status\w*\.|SC_|^\w+$", folded.name)
            if (is_status or (numbers and isinstance(folded, int))) and (found := code_of(folded)):
                return [found]
        return []

    @cached_property
    def _assignments(self) -> dict[str, list[d.Expression]]:
        assignments = defaultdict(list)
        for node in walk(self._statements):
            if isinstance(node, d.Assignment):
                assignments[dotted(node.target)].append(node.value)
        return assignments

    def _sets_status(self, site: CallSite) -> bool:
        call, name = site.call, site.name
        if name in _SETTERS:
            return name_of(site.receiver).endswith(_SERVLET_RESPONSES)
        if name in ("status", "create") and call.arguments:
            if isinstance(call.callee, d.Attribute):
                return self._is_response(dotted(call.callee.owner) or root_name(call))
            return self._is_response(self._owner_of(name))
        return name == "ResponseEntity" or (name.startswith("forStatus") and root_name(call) == "ProblemDetail")

    def _is_response(self, name: str) -> bool:
        return name.rpartition(".")[2] in _RESPONSES and not self._project.class_named(name, self._function)

    def _owner_of(self, name: str) -> str:
        """The class from which a bare name is imported."""
        imports = self._function.module.file.imports
        qualified = (f"{imported.module}.{imported.name}".rstrip(".").rpartition(".") for imported in imports)
        return next(
            (owner for owner, _, member in qualified if member in (name, "*") and owner.endswith(_RESPONSES)), ""
        )

    def _returned(self) -> list[d.Expression]:
        values = [statement.value for statement in self._statements if isinstance(statement, d.Return)]
        return [option for value in values for option in (value.options if isinstance(value, d.Choice) else [value])]


def _is_redirect(value: d.Expression) -> bool:
    match value:
        case d.Constant(str(view)) | d.Concatenation([d.Constant(str(view)), *_]):
            return view.startswith("redirect:")
        case d.Call(d.Name("ModelAndView"), [name, *_]):
            return _is_redirect(name)
    return last_name(value) == "RedirectView"


def _is_virtual(function: FunctionSymbol) -> bool:
    is_in_interface = isinstance(function.owner, TypeSymbol) and function.owner.node.kind == "interface"
    return "abstract" in function.node.modifiers or (is_in_interface and "static" not in function.node.modifiers)


def _makes_response(function: d.Function) -> bool:
    types = " ".join([function.returns, *[parameter.type for parameter in function.parameters]])
    return not function.returns or "Response" in types or "ProblemDetail" in types


def _library_codes(exception: str, given: list[int]) -> list[int]:
    name = exception.rpartition(".")[2]
    if name in _CARRY_A_STATUS:
        return given
    is_jaxrs = ".ws.rs." in exception or name == exception
    code = _LIBRARY_EXCEPTIONS.get(name) or code_named(name.removesuffix("Exception"))
    return [code] if is_jaxrs and code and code >= 400 else []
