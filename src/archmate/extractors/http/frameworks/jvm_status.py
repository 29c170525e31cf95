"""The status codes that a Spring or JAX-RS handler really sends.

A code counts only where it reaches the response: in a response builder, or through an exception that has a status.
`Result.error(404)` in a body is sent with 200.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archmate.extractors.http.frameworks.jvm_project import Annotation, Declaration, Project
from archmate.extractors.http.status import code_named, code_of
from archmate.extractors.http.values import Class, Closure, External, Instance, Scope
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, dotted, last_name, plain_type, root_name, walk

COMPUTED = 0
"""A status is set, but to a value that cannot be seen there."""

_CALL_DEPTH = 3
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
_CATCH_ALL = ("RuntimeException", "Exception", "Throwable")


class Catcher(NamedTuple):
    """An `@ExceptionHandler` or an `ExceptionMapper`."""

    exception: str
    handler: Closure
    declared: int | None


class _Thrown(NamedTuple):
    names: tuple[str, ...]
    """Its type, and then the supertypes."""
    codes: set[int]
    """What the framework sends if nothing catches it."""
    is_librarys: bool
    carried: list[int]
    """The codes that it holds for a catcher to send."""


class Statuses:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._engine = project.engine
        self._read: dict[tuple[int, int], tuple[set[int], list[_Thrown]]] = {}
        self._implementations: dict[Class, list[Class]] = {}

    def of(self, handler: Closure, default: int, catchers: list[Catcher]) -> tuple[int, ...]:
        sent, thrown = self._outcomes(handler, _CALL_DEPTH)
        redirects = {_is_redirect(value) for value in _returned(handler.function)}
        codes = sent | {302} if True in redirects else set(sent)
        if redirects != {True} and not any(code < 400 for code in sent):
            codes.add(default)
        for exception in thrown:
            codes |= {code for code in self._answer(exception, catchers) if code >= 300}
        return tuple(sorted(codes - {COMPUTED}))

    def declared_on(self, of: Class) -> int | None:
        return status_in(self._project.on_class(of, "ResponseStatus"))

    def _answer(self, exception: _Thrown, catchers: list[Catcher]) -> set[int]:
        for name in exception.names if exception.is_librarys else (*exception.names, *_CATCH_ALL):
            for catcher in catchers:
                if catcher.exception == name:
                    sent = self._outcomes(catcher.handler, 1)[0] or {catcher.declared or 200}
                    return sent | {*exception.carried} if COMPUTED in sent else sent
        return exception.codes

    def _outcomes(self, closure: Closure, depth: int) -> tuple[set[int], list[_Thrown]]:
        """The codes that a function sends and the exceptions that it makes, with those of the functions it calls."""
        key = id(closure.function), depth
        if key not in self._read:
            sent, thrown = self._read[key] = set[int](), list[_Thrown]()
            body = _Body(closure, self._engine.scope_inside(closure), self._project)
            for node in walk(closure.function.body):
                if isinstance(node, d.Name | d.Constant):
                    continue
                sent.update(body.sent_by(node))
                if exception := self._exception(node, body):
                    thrown.append(exception)
                elif depth and isinstance(node, d.Call) and (callee := self._callee(node, body.scope)):
                    inner_sent, inner_thrown = self._outcomes(callee, depth - 1)
                    thrown += [exception for exception in inner_thrown if exception not in thrown]
                    if _makes_response(callee.function):
                        given = body.codes_in(node) if COMPUTED in inner_sent else []
                        sent.update((inner_sent - {COMPUTED}).union(given) if given else inner_sent)
        return self._read[key]

    def _callee(self, call: d.Call, scope: Scope) -> Closure | None:
        if not dotted(call.callee):
            return None
        callee = self._engine.fold_in(call.callee, scope)
        if not isinstance(callee, Closure) or not isinstance(callee.this, Instance):
            return callee if isinstance(callee, Closure) else None
        of = callee.this.of
        if of.type.kind == "interface" and of not in self._implementations:
            self._implementations[of] = self._project.descendants([of])
        if len(self._implementations.get(of, ())) == 1:
            of = self._implementations[of][0]
        overloads = [
            Declaration(function, owner)
            for owner in self._engine.lineage(of)
            for function in owner.type.functions
            if function.name == callee.function.name
        ]
        count = len(call.arguments) + len(call.keywords)
        best = min(overloads, key=lambda overload: abs(len(overload.function.parameters) - count), default=None)
        return best and self._project.closure(best, of)

    def _exception(self, node: d.Statement, body: "_Body") -> _Thrown | None:
        is_reference = isinstance(node, d.Attribute) and node.name == "new"
        name = dotted(node.callee) if isinstance(node, d.Call) else dotted(node)[:-4] if is_reference else ""
        if not name.rpartition(".")[2][:1].isupper():
            return None
        symbol = self._project.codebase.locate(body.closure.file, name)
        if not (self._may_be_exception(symbol.file) if symbol and symbol.file else name.endswith(_THROWABLE)):
            return None
        given = body.codes_in(node) if isinstance(node, d.Call) else []
        if symbol and symbol.file:
            own = self._engine.class_named(name, body.closure.file)
            return self._own_exception(own, given) if own else None
        library = self._engine.fold(d.Name(name), body.closure.file)
        codes = _library_codes(library, given) if isinstance(library, External) else set()
        return _Thrown((name.rpartition(".")[2],), codes, bool(codes), given)

    def _may_be_exception(self, path: str) -> bool:
        """Told from its names, so that the file of every class that is constructed need not be parsed."""
        file = self._project.codebase.files[path]
        names = (*file.references, *file.declared, *(imported.module for imported in file.imports))
        return any(name.endswith(_THROWABLE) for name in names)

    def _own_exception(self, of: Class, given: list[int]) -> _Thrown | None:
        lineage, bases = self._engine.lineage(of), self._engine.interpreter.objects.library_bases(of)
        if not any(base.simple_name.endswith(_THROWABLE) for base in bases):
            return None
        constructors = [
            Declaration(function, owner)
            for owner in lineage
            for function in owner.type.functions
            if "constructor" in function.modifiers
        ]
        for constructor in constructors:
            closure = self._project.closure(constructor, of)
            body = _Body(closure, self._engine.scope_inside(closure), self._project)
            given = given or [code for call in calls_in(closure.function.body) for code in body.codes_in(call)]
        codes = {code for base in bases for code in _library_codes(base, given)}
        names = (*(ancestor.type.name for ancestor in lineage), *(base.simple_name for base in bases))
        declared = self.declared_on(of)
        return _Thrown(names, {declared} if declared else codes, bool(codes), given)


class _Body(NamedTuple):
    closure: Closure
    scope: Scope
    project: Project

    def sent_by(self, node: d.Statement) -> Iterator[int]:
        match node:
            case d.Attribute(owner, name) if name in _BUILDERS and self._is_response(dotted(owner)):
                yield from _BUILDERS[name]
            case d.Call(d.Name(name)) if name in _BUILDERS and self._is_response(self._owner_of(name)):
                yield from _BUILDERS[name]
            case d.Call() if last_name(node) == "sendRedirect":
                yield 302
            case d.Call() if self._sets_status(node):
                yield from self.codes_in(node, numbers=True) or [COMPUTED]
            case d.Assignment(d.Attribute(d.Name(owner), "status")) if self._is_servlet_response(owner):
                yield from self._codes(node.value, numbers=True) or [COMPUTED]

    def codes_in(self, call: d.Call, *, numbers: bool = False) -> list[int]:
        """The statuses among the arguments."""
        arguments = [*call.arguments, *call.keywords.values()]
        named = [code for argument in arguments for code in self._codes(argument, numbers=False)]
        is_constructor = last_name(call) == "ResponseEntity"
        if named or not (numbers or last_name(call) in _CARRY_A_STATUS):
            return named
        return [
            code
            for argument in (arguments[-1:] if is_constructor else arguments[:2])
            for code in self._codes(argument, numbers=True)
        ]

    def _codes(self, value: d.Expression, *, numbers: bool, follow: bool = True) -> list[int]:
        match value:
            case d.Choice(options):
                return [code for option in options for code in self._codes(option, numbers=numbers, follow=follow)]
            case d.Call(d.Attribute(owner, "value" | "getStatusCode"), []):
                return self._codes(owner, numbers=numbers, follow=follow)
            case d.Call(d.Attribute(owner, "valueOf" | "fromStatusCode"), [code]) if "Status" in dotted(owner):
                return self._codes(code, numbers=True, follow=follow)
            case d.Name(name) if follow and (assigned := self._assigned_to(name)):
                return [code for value in assigned for code in self._codes(value, numbers=numbers, follow=False)]
        if isinstance(value, d.Constant) or last_name(value).isupper():
            folded = self.project.engine.fold_in(value, self.scope)
            is_status = isinstance(folded, External) and re.search(r"Status\w*\.|SC_|^\w+$", folded.name)
            if (is_status or (numbers and isinstance(folded, int))) and (found := code_of(folded)):
                return [found]
        return []

    def _assigned_to(self, name: str) -> list[d.Expression]:
        nodes = walk(self.closure.function.body)
        return [node.value for node in nodes if isinstance(node, d.Assignment) and dotted(node.target) == name]

    def _sets_status(self, call: d.Call) -> bool:
        name = last_name(call)
        if name in _SETTERS:
            return self._is_servlet_response(root_name(call))
        if name in ("status", "create") and call.arguments:
            if isinstance(call.callee, d.Attribute):
                return self._is_response(dotted(call.callee.owner) or root_name(call))
            return self._is_response(self._owner_of(name))
        return name == "ResponseEntity" or (dotted(call.callee).startswith("ProblemDetail.forStatus"))

    def _is_response(self, name: str) -> bool:
        if name.rpartition(".")[2] not in _RESPONSES:
            return False
        symbol = self.project.codebase.locate(self.closure.file, name)
        return not (symbol and symbol.file)

    def _is_servlet_response(self, name: str) -> bool:
        return any(
            parameter.name == name and plain_type(parameter.type) in _SERVLET_RESPONSES
            for parameter in self.closure.function.parameters
        )

    def _owner_of(self, name: str) -> str:
        """The class from which a bare name is imported."""
        imports = self.project.codebase.files[self.closure.file].imports
        qualified = (f"{imported.module}.{imported.name}".rstrip(".").rpartition(".") for imported in imports)
        return next(
            (owner for owner, _, member in qualified if member in (name, "*") and owner.endswith(_RESPONSES)), ""
        )


def status_in(annotation: Annotation | None) -> int | None:
    """That of Spring's `@ResponseStatus`."""
    return annotation and next(map(code_of, annotation.values("value", "code")), 500)


def _returned(function: d.Function) -> list[d.Expression]:
    values = [statement.value for statement in function.body if isinstance(statement, d.Return)]
    return [option for value in values for option in (value.options if isinstance(value, d.Choice) else [value])]


def _is_redirect(value: d.Expression) -> bool:
    match value:
        case d.Constant(str(view)) | d.Concatenation([d.Constant(str(view)), *_]):
            return view.startswith("redirect:")
        case d.Call(d.Name("ModelAndView"), [name, *_]):
            return _is_redirect(name)
    return last_name(value) == "RedirectView"


def _makes_response(function: d.Function) -> bool:
    types = [function.returns, *(parameter.type for parameter in function.parameters)]
    return not function.returns or any(re.search(r"Response|ProblemDetail", written) for written in types)


def _library_codes(exception: External, given: list[int]) -> set[int]:
    name = exception.simple_name
    if name in _CARRY_A_STATUS:
        return set(given)
    is_jaxrs = ".ws.rs." in exception.name or name == exception.name
    code = _LIBRARY_EXCEPTIONS.get(name) or code_named(name.removesuffix("Exception"))
    return {code} if is_jaxrs and code and code >= 400 else set()
