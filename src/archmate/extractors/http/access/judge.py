"""Judging guards by the ways in which an anonymous request can go through their code."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from archmate.extractors.http.access import names
from archmate.extractors.http.access.code import Code
from archmate.extractors.http.access.dependencies import resolve_dependency
from archmate.extractors.http.access.guard import ANY_ROUTE, ByRoute, Guard, Request, Style, Verdict, agreed
from archmate.extractors.http.access.outside import AnonymousRequest
from archmate.extractors.http.access.state import (
    FAILURE,
    NEXT,
    OBJECT,
    REQUEST,
    UNKNOWN,
    Datum,
    ExitError,
    Lambda,
    Outcome,
    Symbolic,
    Trace,
)
from archmate.extractors.http.endpoint import Access
from archmate.extractors.http.engine import Engine
from archmate.extractors.http.evaluator import TooComplexError
from archmate.extractors.http.values import (
    Class,
    Closure,
    External,
    FrameworkObject,
    Instance,
    Member,
    Scope,
    Unknown,
    Value,
    wrapped,
)
from archmate.languages.registry import traits_at
from archmate.syntax import nodes as d
from archmate.syntax.helpers import dotted

_MAX_WRAPPINGS = 3
_MAX_STEPS_OF_ALL_ROUTES = 600_000
"""For one guard, which is then unknown for the routes that are left."""
_Stored = frozenset[tuple[str, Symbolic]]
_NOTHING_STORED: _Stored = frozenset()


class Judge:
    def __init__(self, engine: Engine, sharing: Code | None = None) -> None:
        self.engine, self.code = engine, Code(engine, sharing)
        self.simulation = AnonymousRequest(self.code)
        self._known: dict[object, ByRoute[tuple[tuple[Access, _Stored], Guard]]] = defaultdict(ByRoute)
        """With the guard, whose id is in the key."""
        self._spent: Counter[object] = Counter()
        self._reading_credentials: set[object] = set()

    def verdicts(self, guards: Iterable[Guard], request: Request) -> list[Verdict]:
        """Each is given what those before it are sure to have put on the request."""
        found, stored = [], _NOTHING_STORED
        for guard in guards:
            access, stored = self._judged(guard, request, None, stored)
            found += [(name, access) for name in (guard.name, *guard.inner_names)]
        return found

    def access(self, guard: Guard, request: Request, handler: Closure | None = None) -> Access:
        """With a `handler`, the guard is what was wrapped round it."""
        return self._judged(guard, request, handler, _NOTHING_STORED)[0]

    def reads_credentials(self, guard: Guard) -> bool:
        """Of a guard that has been judged."""
        return _identity(guard.value) in self._reading_credentials

    def _judged(
        self, guard: Guard, request: Request, handler: Closure | None, stored: _Stored
    ) -> tuple[Access, _Stored]:
        key = _identity(guard.value), _identity(guard.skipper), guard.style, handler, stored
        if guard.access:
            found = guard.access, stored
        else:
            found, is_by_route = self._remembered(key, guard, ANY_ROUTE, handler, stored)
            if found[0] == "unknown" and is_by_route and self._spent[key] < _MAX_STEPS_OF_ALL_ROUTES:
                methods = ("GET", "POST") if request.method == "ANY" else (request.method,)
                requests = [request._replace(method=method, mount=guard.mount) for method in methods if method]
                each = [self._remembered(key, guard, asked, handler, stored)[0] for asked in requests]
                found = agreed(access for access, _ in each), each[0][1] if each else stored
        return found if guard.is_certain else (agreed([found[0], "open"]), stored)

    def _remembered(
        self, key: object, guard: Guard, request: Request, handler: Closure | None, stored: _Stored
    ) -> tuple[tuple[Access, _Stored], bool]:
        """With whether the route has mattered."""
        results = self._known[key, request is ANY_ROUTE]
        if not (known := results.get(request)):
            self.simulation.route_reads = []
            result = self._simulated(guard, request, handler, stored)
            self._spent[key] += self.simulation.steps
            known = results.put(request, self.simulation.route_reads, (result, guard))
        return known[1][0], bool(known[0])

    def decorators(self, written: Iterable[d.Call], scope: Scope) -> Iterator[Guard]:
        for call in written:
            line = "".join(self.code.lines_of(scope.file)[call.line - 1 : call.line])
            if isinstance(member := self.engine.fold_in(call.callee, scope), Member) and isinstance(
                member.owner, FrameworkObject
            ):
                continue  # the router's own, such as `api.doc`
            value = self.engine.fold_in(call if "(" in line.partition("#")[0] else call.callee, scope)
            yield Guard(dotted(call.callee), value, "decorator")

    def outcomes(
        self, work: Callable[[], Datum], request: Request, style: Style, handler: Closure | None = None
    ) -> list[Outcome] | None:
        self.simulation.begin(request, style, handler)
        try:
            return self.simulation.explore(work)
        except (TooComplexError, RecursionError):
            return None

    def _simulated(
        self, guard: Guard, request: Request, handler: Closure | None, stored: _Stored
    ) -> tuple[Access, _Stored]:
        if isinstance(guard.value, Closure) and not guard.value.origin and self._is_stub(guard.value):
            return "protected" if names.is_authentication(guard.name) else "open", stored
        is_wrapper = handler or any(map(self.simulation.is_callable, wrapped(guard.value)))
        if (names.is_csrf(guard.name) or names.is_rate_limit(guard.name)) and not is_wrapper:
            return "open", stored  # any visitor can get such a token, or wait
        outcomes = self.outcomes(partial(self._run, guard, stored), request, guard.style, handler)
        if outcomes is None:
            return "unknown", stored
        if any(outcome.trace.asked for outcome in outcomes):
            self._reading_credentials.add(_identity(guard.value))
        passing = [outcome.trace for outcome in outcomes if outcome.ending == "passed" and not outcome.trace.halted]
        stopping = [outcome.trace for outcome in outcomes if outcome.ending != "passed" or outcome.trace.halted]
        is_named = names.is_authentication(guard.name)
        access = _verdict(passing, stopping, is_named=is_named)
        # A refusal that no way came near, or a name that promises one, is more likely misread than harmless.
        is_unasked = request is ANY_ROUTE and not any(outcome.trace.asked for outcome in outcomes)
        if access == "open" and is_unasked and (is_named or not (stopping or any(trace.branched for trace in passing))):
            access = "unknown" if self._mentions_refusal(guard.value, in_its_file=is_named) else access
        if access == "protected" and names.is_optional(guard.name):
            access = "unknown"  # as is one that promises none, such as a library's with a lenient callback
        depends_on_route = request is ANY_ROUTE and self.simulation.route_reads
        if access == "open" and depends_on_route and any(map(_refuses, stopping)):
            access = "unknown"  # the ways that pass may all be for exempt routes
        if access == "open" and "path" in self.simulation.route_reads and any(trace.asked for trace in stopping):
            access = (
                "unknown"  # what looks at the path and at the caller before it stops is a gate, whatever it answers
            )
        always = frozenset.intersection(*(trace.stored for trace in passing)) if passing else stored
        errors = {key for trace in passing for key, value in trace.stored - always if value is FAILURE}
        return access, always | {(key, UNKNOWN) for key in errors}

    def _mentions_refusal(self, guard: Value, *, in_its_file: bool) -> bool:
        function = guard.origin[0] if isinstance(guard, Closure | Unknown) and guard.origin else guard
        if not isinstance(function, Closure):
            return False
        text = self.engine.search.text(function.file) if in_its_file else self.code.text_of(function)
        return names.status_named(text) in (401, 403)

    def _is_stub(self, function: Closure) -> bool:
        """Its body is `...`, so its name is all that there is to go by."""
        return bool(re.search(r":\s*\.\.\.\s*$", self.code.text_of(function))) and len(function.function.body) < 2

    def _run(self, guard: Guard, stored: _Stored) -> None:
        self.simulation.trace = Trace(stored=stored)
        if guard.skipper and self.simulation.holds(self.simulation.invoke(guard.skipper, [REQUEST, REQUEST])):
            raise ExitError("passed")
        self._apply(guard.value, guard.style)

    def _apply(self, value: Datum, style: Style) -> None:
        """Run a guard. It ends in `passed` if the framework would go on."""
        simulation = self.simulation
        if style == "dependency":
            resolve_dependency(simulation, value)
            raise ExitError("passed")
        result = simulation.resolved(value)
        if style == "permission" and isinstance(result, Instance | Class):
            result = simulation.as_inherited(self.engine.instance_of(result) if isinstance(result, Class) else result)
        elif style == "decorator" and not isinstance(result, External):
            result = self._serve(simulation.invoke(result, [NEXT]))
        elif isinstance(result, list):
            return self._apply_each(result, style)
        else:
            waits = any(names.is_next(parameter.text) for parameter in simulation.parameters_of(result))
            result, style = self._serve(result), "chain" if waits and style == "reply" else style
        if style == "permission" and not simulation.holds(result):
            simulation.note(403)
        elif style in ("permission", "abort", "reply") or (style == "result" and _lets_through(simulation, result)):
            raise ExitError("passed")
        return None

    def _apply_each(self, guards: list[Datum], style: Style) -> None:
        for guard in guards:
            try:
                return self._apply(guard, style)
            except ExitError as exit:
                if exit.ending != "passed":
                    raise
        raise ExitError("passed")

    def _serve(self, function: Datum) -> Datum:
        """Give it the request, after giving it what follows for as long as it asks only for that."""
        simulation = self.simulation
        for _ in range(_MAX_WRAPPINGS):
            function = simulation.resolved(self.code.method(function, "__call__", "ServeHTTP", "use") or function)
            arguments = self._arguments(function)
            result = simulation.invoke(function, arguments)
            if (
                NEXT not in arguments
                or REQUEST in arguments
                or (isinstance(function, Closure) and traits_at(function.file).overloads)
            ):
                return result
            function = result
        return UNKNOWN

    def _arguments(self, function: Datum) -> list[Datum]:
        parameters = [part for part in self.simulation.parameters_of(function) if part.text not in ("self", "cls")]
        if not isinstance(function, Lambda | Closure):
            return [REQUEST, REQUEST, NEXT]
        if [part.text for part in parameters] == ["endpoint", "values"]:  # as Flask gives to a preprocessor
            in_path = re.findall(r"{(\w+)}", self.simulation.request().path)
            return [self.simulation.route_name(), dict.fromkeys(in_path, OBJECT)]
        arguments: list[Datum] = [
            NEXT if names.is_next(part.text) or names.is_next(str(part.value)) or part.text == "view_func" else REQUEST
            for part in parameters
        ]
        for index, part in enumerate(parameters):
            if part.value in ("Object", "Any"):  # an interceptor's handler
                arguments[index] = UNKNOWN
            elif any("JoinPoint" in str(other.value) for other in parameters[:index]):  # an annotation, for an aspect
                arguments[index] = self.simulation.mark(str(part.value), UNKNOWN)
        file = function.file if isinstance(function, Closure) else function.frame.scope.file
        if traits_at(file).prototypes and len(arguments) == 3:
            arguments[2] = NEXT
        elif traits_at(file).prototypes and [part.value for part in parameters] == ["*"]:
            return [REQUEST, REQUEST, NEXT]
        return arguments or [REQUEST]


def _lets_through(simulation: AnonymousRequest, result: Datum) -> bool:
    return result is NEXT or not simulation.holds(result)


def _refuses(stopping: Trace) -> bool:
    return stopping.asked and stopping.status not in (0, 400)


def _verdict(passing: list[Trace], stopping: list[Trace], *, is_named: bool) -> Access:
    """A stop that has nothing to do with credentials, such as for bad input or a rate limit, does not count."""
    if not passing:
        if any(trace.delegated and not (trace.status or trace.blamed or trace.halted) for trace in stopping):
            return "unknown"
        refuses = any(map(_refuses, stopping)) or all(trace.status > 400 for trace in stopping)
        fails = all(trace.blamed and trace.status != 400 and not trace.guessed for trace in stopping)
        return "protected" if refuses or fails else "unknown"
    may_refuse = any(_may_refuse(trace, is_named=is_named) for trace in stopping)
    return "unknown" if may_refuse or any(trace.doubted for trace in passing) else "open"


def _may_refuse(stopping: Trace, *, is_named: bool) -> bool:
    if stopping.status == 401 or (stopping.status == 403 and stopping.suspected):
        return True
    return stopping.status != 400 and (stopping.blamed or (is_named and bool(stopping.status or stopping.asked)))


def _identity(value: Value) -> object:
    """A method is the same guard however often it is looked up."""
    if isinstance(value, Closure) and not value.origin:
        return id(value.function), id(value.scope), id(value.this)
    return id(value)
