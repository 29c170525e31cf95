"""Names and calls in a simulated request. The project's functions are entered; `outside.py` stands in for the rest."""

import re
from abc import abstractmethod
from collections import defaultdict

from archmate.extractors.http.access import names
from archmate.extractors.http.access.code import Code
from archmate.extractors.http.access.guard import ANY_ROUTE, ByRoute, Request, Style
from archmate.extractors.http.access.libraries import refuses
from archmate.extractors.http.access.machine import MAX_STEPS, Machine
from archmate.extractors.http.access.state import (
    ABSENT,
    FAILURE,
    INPUT,
    NEXT,
    OBJECT,
    REQUEST,
    UNKNOWN,
    Datum,
    Enumerated,
    ExitError,
    Frame,
    Given,
    Lambda,
    Outcome,
    Several,
    Symbolic,
    among,
    identity,
    is_plain,
    is_unknown,
)
from archmate.extractors.http.evaluator import TooComplexError
from archmate.extractors.http.values import (
    Class,
    Closure,
    External,
    FrameworkObject,
    Instance,
    Member,
    Module,
    Unknown,
    Value,
    layers,
)
from archmate.languages.registry import traits_at
from archmate.syntax import nodes as d
from archmate.syntax.flow import Flow
from archmate.syntax.helpers import last_name

MAX_DEPTH = 9
_MAX_HANDLER_STEPS = 6_000
_SMALL_FUNCTION_LINES = 12
_UNPACKED = r"(\w+)(?:\s*:\s*(\w+))?(?:\s*=\s*([^\s,}]+))?"
_DEFAULTS = {"true": True, "false": False}
_AMBIENT_REQUESTS = ("flask.request", "flask.g", "quart.request", "quart.g")
_REQUEST_FIELDS = ("call", "request", "httpServletRequest")
"""Ktor's, and those that are injected."""


class Simulation(Machine):
    def __init__(self, code: Code) -> None:
        super().__init__()
        self.code, self.engine = code, code.engine
        self.style: Style = "chain"
        self.handler: Closure | None = None
        """Reaching it is passing."""
        self.route_reads: list[str] = []
        """The parts of the request that have mattered since `begin`, so that work is shared among routes."""
        self.marks_read: set[str] = set()
        self._request = ANY_ROUTE
        self._summaries: dict[object, ByRoute[tuple[list[Outcome], object]]] = defaultdict(ByRoute)
        """With the values whose ids are in the key."""
        self._looked_up: dict[tuple[object, str], Datum] = {}
        self._depth = 0

    @abstractmethod
    def outside(self, callee: Datum, flow: Flow, owner: Datum, given: Given, frame: Frame) -> Datum: ...

    @abstractmethod
    def middleware(self, callee: External, arguments: list[Datum]) -> Datum: ...

    def begin(self, request: Request, style: Style, handler: Closure | None = None) -> None:
        self._request, self.style, self.handler, self.steps = request, style, handler, 0
        self.route_reads = []
        self.has_asked, self.max_steps = False, _MAX_HANDLER_STEPS if style == "handler" else MAX_STEPS

    def request(self) -> Request:
        if self._route("method", "path") is ANY_ROUTE:
            raise TooComplexError
        return self._request

    def mark(self, name: str, default: Datum = None) -> Datum:
        self.marks_read.add(name)
        return UNKNOWN if self._route(f"@{name}") is ANY_ROUTE else self._request.marks.get(name, default)

    def route_name(self, *, is_whole: bool = True) -> Datum:
        name = self._route("name").name
        return (name if is_whole else name.rpartition(".")[0] or None) if name else UNKNOWN

    def _route(self, *parts: str) -> Request:
        self.route_reads += parts
        return self._request

    def lookup(self, flow: Flow, frame: Frame) -> Datum:
        name = flow.dotted
        if holder := name and frame.holder(name):
            return holder.names[name]
        if flow.kind == "member":
            owner = self.evaluate(flow.parts[0], frame)
            is_qualified = name and isinstance(owner, Module | External) and not frame.holder(name.partition(".")[0])
            if not is_qualified or names.is_ambient_user(flow.text):
                return self.member(owner, flow.text, frame)
        if flow.kind == "name" and (setting := self.code.setting(frame.owner.this, name)) is not None:
            return setting
        if (frame.scope, name) not in self._looked_up:
            value = self.engine.fold_in(d.Name(name), frame.scope)
            is_constant = not isinstance(value, str | int) and self.code.is_enumerated(name, frame.scope)
            self._looked_up[frame.scope, name] = Enumerated(flow.text) if is_constant else value
        return self._from_outside(self._looked_up[frame.scope, name], flow.text)

    def member(self, owner: Datum, name: str, frame: Frame) -> Datum:
        if owner is ABSENT:
            if names.is_emptiness(name):
                self.blame()
            return names.is_emptiness(name) or ABSENT
        if name == "url_name" and not isinstance(owner, Instance | dict):  # of Django's `resolver_match`
            return self.route_name()
        if owner is INPUT:
            return ABSENT if names.is_secret(name) else INPUT
        if owner is REQUEST or (isinstance(owner, Instance) and name in ("action", "request", "get_response", "app")):
            return self._of_request(name, frame) if owner is REQUEST or name != "app" else NEXT
        if isinstance(owner, dict):
            return owner.get(name, UNKNOWN if "" in owner or "*" in owner else None)
        if isinstance(owner, str | list):
            return (
                len(owner)
                if name in ("length", "size")
                else owner
                if names.is_path(name) or name == "name"
                else UNKNOWN
            )
        if owner is NEXT and name != "ServeHTTP":
            return self.mark(name, UNKNOWN)
        if owner is None and traits_at(frame.scope.file).prototypes:  # as by `?.`
            return None
        if isinstance(owner, Symbolic | Lambda) or is_plain(owner):
            return NEXT if owner is NEXT else ABSENT if names.is_ambient_user(name) else UNKNOWN
        if (setting := self.code.setting(owner, name)) is not None:
            return setting
        value = self.engine.member(owner, name)
        is_switched = isinstance(value, bool) and isinstance(owner, Instance) and self.code.is_switched(owner, name)
        return UNKNOWN if is_switched else self._from_outside(value, name)

    def _of_request(self, name: str, frame: Frame) -> Datum:
        if name == "get_response":
            return NEXT
        if name == "action":
            return self._route("action").action or UNKNOWN
        if name in ("endpoint", "blueprint") and traits_at(frame.scope.file).runs_decorators:
            return self.route_name(is_whole=name == "endpoint")
        if names.is_method(name):
            return self._route("method").method or UNKNOWN
        if names.is_path(name) and name != "URL":  # Go's is an object
            if (request := self._route("path", "mount")) is ANY_ROUTE:
                return UNKNOWN
            return request.path if "original" in name else request.path.removeprefix(request.mount) or "/"
        if name.lower() in ("config", "settings") or names.is_csrf(name):
            return UNKNOWN
        if names.is_credential(name):
            return self.credential(name)
        return (
            UNKNOWN if names.is_route_parameter(name) else INPUT if names.is_input(name) or name == "GET" else REQUEST
        )

    def _from_outside(self, value: Datum, name: str) -> Datum:
        """An empty value that stands outside the function is probably filled in at run time."""
        if isinstance(value, External) and (value.name in _AMBIENT_REQUESTS or refuses(value.name)):
            return REQUEST if value.name in _AMBIENT_REQUESTS else value
        if isinstance(value, Unknown | External) and not getattr(value, "origin", None):
            if name in _REQUEST_FIELDS and not (isinstance(value, External) and "." in value.name):
                return REQUEST
            if names.is_ambient_user(name) or (name == "session" and names.is_ambient_user(value.name)):
                return ABSENT
        if isinstance(value, Member) and isinstance(value.owner, FrameworkObject) and value.name.endswith("sgi_app"):
            return NEXT
        if isinstance(value, Unknown | External) and names.is_off_switch(name):
            return False
        if isinstance(value, list | dict) and value:
            return value.copy()
        return UNKNOWN if value is None or value in ([], {}, "") else self.engine.interpreter.names.unwrapped(value)

    def call(self, flow: Flow, frame: Frame, *, is_tested: bool = False) -> Datum:
        written, owner = flow.parts[0], None
        if names.is_logging(written.dotted):
            return UNKNOWN
        if written.kind == "member" and written.text == "catch" and flow.parts[1:]:
            return self._catch(flow, frame)
        if written.kind != "member":
            callee = self.evaluate(written, frame)
        elif "super" in (written.parts[0].text, *(part.text for part in written.parts[0].parts[:1])):
            owner, callee = frame.owner.this, self.code.inherited(frame.owner, written.text)
        else:
            self.note(names.status_named(written.text))
            owner = self.evaluate(written.parts[0], frame)
            if isinstance(owner, Module | External) and written.dotted:
                callee = self.lookup(written, frame)
            else:
                callee = (
                    self.member(owner, written.text, frame) if not isinstance(owner, Symbolic | str | list) else None
                )
        positional = tuple(part for part in flow.parts[1:] if part.kind != "keyword")
        keywords = {part.text: self.evaluate(part, frame) for part in flow.parts[1:] if part.kind == "keyword"}
        given = Given(self.evaluate_all(positional, frame), keywords, is_tested)
        if isinstance(callee, Closure) and self.style == "handler" and not callee.function.body:
            callee = self.code.implementation(callee)
        if isinstance(callee, Closure) and not (callee.origin or self._is_worth_entering(callee, given.all)):
            callee = Unknown(callee.name)
        is_made = isinstance(callee, External) and callee.line and (not callee.owner or among(REQUEST, given.all))
        if (
            callee is NEXT
            or isinstance(callee, Lambda | Closure | FrameworkObject)
            or is_made
            or getattr(callee, "origin", 0)
        ):
            return self.invoke(callee, given.arguments, keywords)
        return self.outside(callee, flow, owner, given, frame)

    def invoke(self, callee: Datum, arguments: list[Datum], keywords: dict[str, Datum] | None = None) -> Datum:
        callee = self.resolved(callee)
        if callee is NEXT or isinstance(callee, FrameworkObject) or self.is_handler(callee):
            first = arguments[0] if arguments and callee is NEXT else None
            is_error = first is FAILURE or first is OBJECT or isinstance(first, dict | External)
            raise ExitError("threw" if is_error or (isinstance(first, str) and first != "route") else "passed")
        if isinstance(callee, Member) and isinstance(callee.owner, Closure):  # its `bind`
            callee = callee.owner
        callee = self.code.method(callee, "__call__", "ServeHTTP", "use") or callee
        if isinstance(callee, Unknown) and refuses(callee.name):  # a method of an object that is not followed
            callee = External(callee.name)
        if isinstance(callee, External):
            return self.middleware(callee, arguments)
        if isinstance(callee, Lambda):
            inner = Frame(callee.frame.scope, callee.frame.owner, callee.frame)
            return self._run(callee.flow, inner, arguments, keywords or {})
        if isinstance(callee, Closure) and (flow := self.code.flow_of(callee)):
            return self._enter(callee, flow, arguments, keywords or {})
        self.trace = self.trace._replace(doubted=True)
        if among(NEXT, arguments) or among(REQUEST, arguments):
            raise ExitError("passed")
        return UNKNOWN

    def invoke_with(self, function: Closure, known: dict[str, Datum]) -> Datum:
        """Run a method without arguments, given the values of some names."""
        flow = self.code.flow_of(function)
        frame = Frame(self.engine.scope_inside(function), function, names=dict(known))
        return self._run(flow, frame, [function.this], {}) if flow else UNKNOWN

    def value_of(self, flow: Flow, file: str) -> Datum:
        """Of an expression at the top of a file, or in a class."""
        scope = self.engine.interpreter.names.scope_of(file)
        return self.evaluate(flow, Frame(scope, Closure(d.Function("", 0, 0), scope)))

    def is_handler(self, value: Datum) -> bool:
        return isinstance(value, Closure) and self.handler is not None and value.function is self.handler.function

    def is_callable(self, value: Datum) -> bool:
        is_made = (isinstance(value, External) and value.line) or (isinstance(value, Unknown) and value.origin)
        return value is NEXT or isinstance(value, Lambda | Closure | FrameworkObject) or bool(is_made)

    def parameters_of(self, callee: Datum) -> tuple[Flow, ...]:
        flow = (
            callee.flow
            if isinstance(callee, Lambda)
            else self.code.flow_of(callee)
            if isinstance(callee, Closure)
            else None
        )
        return flow.parts[0].parts if flow else ()

    def resolved(self, value: Datum) -> Datum:
        """What a factory gives, by running it again with its branches."""
        for _ in range(MAX_DEPTH):
            if not (isinstance(value, Closure | Unknown) and value.origin) or self.is_handler(value):
                break
            if _holds_router(value.wraps[-1:]) and not _holds_router(value.origin[1]):
                value = value.wraps[-1]  # the function made the router itself, and this is what it returned
                continue
            if not (self.is_callable(made := self._made(value)) or isinstance(made, list)):
                return Closure(value.function, value.scope, value.this) if isinstance(value, Closure) else UNKNOWN
            value = made
        return value

    def _made(self, value: Closure | Unknown) -> Datum:
        assert value.origin
        factory, arguments, keywords = value.origin
        written = zip(factory.function.parameters, arguments, strict=False)
        lost = [
            given
            for parameter, given in written
            if isinstance(given, Unknown) and not given.origin and names.is_next(parameter.type)
        ]
        return self.invoke(factory, [NEXT if given in lost else given for given in arguments], dict(keywords))

    def _is_worth_entering(self, callee: Closure, given: list[Datum]) -> bool:
        function = callee.function
        if not function.body or self._depth >= MAX_DEPTH:
            return self.is_handler(callee)
        if any(among(symbol, given) for symbol in (REQUEST, ABSENT, NEXT, FAILURE)):
            return True
        if self.style == "handler":  # most of what a handler calls is its work
            return self.code.asks_for_the_caller(callee)
        return (
            function.end_line - function.line < _SMALL_FUNCTION_LINES
            or any(map(self.is_callable, given))
            or names.is_credential(function.name)
            or self.code.asks_for_the_caller(callee)
            or names.status_named(self.code.text_of(callee)) not in (0, 404)
        )

    def _enter(self, callee: Closure, flow: Flow, arguments: list[Datum], keywords: dict[str, Datum]) -> Datum:
        """Its outcomes are worked out apart from its caller's, which keeps their number from multiplying."""
        this, traits = callee.this, traits_at(callee.file)
        if (
            this is not None
            and traits.explicit_self
            and "staticmethod" not in map(last_name, callee.function.annotations)
        ):
            arguments = [this, *arguments]
        values = [*arguments, *keywords.values()]
        leads_on = self.handler if any(map(self.is_callable, values)) or callee.wraps else None
        key = id(flow), callee.scope, id(this), self.style, leads_on, self.trace, *keywords, *map(identity, values)
        summaries = self._summaries[key, self._request is ANY_ROUTE]
        if not (summary := summaries.get(self._request)):
            scope, start = self.engine.scope_inside(callee), len(self.route_reads)
            outcomes = self.explore(lambda: self._run(flow, Frame(scope, callee), arguments, keywords))
            summary = summaries.put(self._request, self.route_reads[start:], (outcomes, values))
            del self.route_reads[start:]
        read, (outcomes, _) = summary
        self.route_reads += read
        result = self.resume(outcomes)
        name = callee.function.name
        if names.is_making(name) and names.is_credential(name) and not among(ABSENT, values):  # as a guest's session is
            return Several(map(_as_made, result)) if isinstance(result, Several) else _as_made(result)
        if not self._depth or read or names.is_exemption(name) or names.is_making(name):
            return result
        # By its name it gives the caller's credential, and it has found nothing else.
        is_lacking = result is REQUEST or (result is None and self.trace.blamed and not traits.multiple_results)
        is_ambient = not name.startswith("has") and any(map(names.is_ambient_user, (name, callee.name)))
        is_unread = is_unknown(result) and not self.is_callable(result)
        if is_unread and not is_ambient and not values[traits.explicit_self :] and names.is_holder(callee.name):
            return REQUEST
        return ABSENT if (is_lacking and names.is_credential(name)) or (is_ambient and is_unread) else result

    def _run(self, flow: Flow, frame: Frame, arguments: list[Datum], keywords: dict[str, Datum]) -> Datum:
        if self._depth > 2 * MAX_DEPTH:
            raise TooComplexError
        for index, parameter in enumerate(flow.parts[0].parts):
            if parameter.value == "*":
                value = arguments[index:] if parameter.text != "kwargs" else UNKNOWN
            elif parameter.text in keywords or index < len(arguments):
                value = keywords[parameter.text] if parameter.text in keywords else arguments[index]
            else:
                value = self.evaluate(parameter, frame)
            typed = frame.scope.names.get(parameter.text) if frame.parent is None else None
            frame.names[parameter.text] = typed if value is UNKNOWN and isinstance(typed, Instance | Class) else value
            for key, alias, default in re.findall(_UNPACKED, parameter.text) if parameter.text.startswith("{") else ():
                part = self.member(value, key, frame) if value is not None else None
                frame.names[alias or key] = _DEFAULTS.get(default, UNKNOWN) if part is None and default else part
        self._depth += 1
        try:
            return self.evaluate(flow.parts[1], frame)
        except ExitError as exit:
            if exit.ending in ("passed", "threw"):
                raise
            return exit.value
        finally:
            self._depth -= 1

    def _catch(self, flow: Flow, frame: Frame) -> Datum:
        try:
            return self.evaluate(flow.parts[0].parts[0], frame)
        except ExitError as exit:
            if exit.ending != "threw":
                raise
        return self.invoke(self.evaluate(flow.parts[1], frame), [FAILURE])


def _as_made(value: Datum) -> Datum:
    return OBJECT if value is REQUEST or value is ABSENT else value


def _holds_router(values: list[Value]) -> bool:
    return any(isinstance(layer, FrameworkObject) for value in values for layer in layers(value))
