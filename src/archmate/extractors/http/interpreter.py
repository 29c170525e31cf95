"""A bounded abstract interpreter of the neutral syntax. It never runs the code, and what it cannot know is Unknown."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager

from archmate.extractors.http import standard_library
from archmate.extractors.http.access.names import is_next
from archmate.extractors.http.calls import Calls
from archmate.extractors.http.engine import Engine
from archmate.extractors.http.evaluator import TooComplexError
from archmate.extractors.http.framework import Framework, Frameworks
from archmate.extractors.http.names import Names
from archmate.extractors.http.objects import Objects, is_slice
from archmate.extractors.http.recognition import holds_router
from archmate.extractors.http.router import Router, router_in
from archmate.extractors.http.search import Search
from archmate.extractors.http.settings import Settings
from archmate.extractors.http.values import (
    MAX_LENGTH,
    Class,
    Closure,
    External,
    Instance,
    Member,
    Module,
    Scope,
    Unknown,
    Unset,
    Value,
    is_known,
    layers,
    name_of,
    pairs,
)
from archmate.languages.registry import traits_at
from archmate.syntax import nodes as d
from archmate.syntax.helpers import dotted, last_name
from archmate.syntax.type_names import plain_name

MAX_STEPS = 300_000
"""From one starting point."""
MAX_DEPTH = 40
_SMALL_FUNCTION_LINES = 25
_MAX_ASIDES = 3


class _Rest(list[Value]):
    """The rest of a call's arguments. Any other empty list may be filled by code that is not seen."""


class Interpreter:
    objects_type = Objects

    def __init__(self, search: Search, frameworks: list[Framework]) -> None:
        self.search, self.codebase = search, search.codebase
        self.frameworks = Frameworks(self.codebase, frameworks)
        self.signs: dict[str, list[int]] = {}
        """The lines with signs of routes, by file."""
        self.names: Names = Names(self)
        self.objects: Objects = self.objects_type(self, self.frameworks)
        self.engine: Engine = Engine(self)
        self.calls: Calls = Calls(self.engine, self.objects, self.frameworks)
        self.settings = Settings(self.codebase.repository)
        self.entered: dict[int, set[int]] = {}
        """For each function that has been entered, the starting points from which it was."""
        self.uncalled: dict[int, Closure] = {}
        """Functions with signs of routes, to start at if nothing calls them."""
        self.start = 0
        self.steps = 0
        self.active: list[int] = []
        self._depth = 0
        self._asides = 0

    def text(self, file: str) -> str:
        return self.search.text(file)

    def has_signs(self, closure: Closure) -> bool:
        lines = self.signs.get(closure.file, [])
        index = bisect_left(lines, closure.function.line)
        return index < len(lines) and lines[index] <= closure.function.end_line

    @contextmanager
    def deeper(self) -> Iterator[None]:
        if self._depth >= MAX_DEPTH:
            raise TooComplexError
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    @contextmanager
    def at_top_level(self, start: int = 0) -> Iterator[None]:
        """For what happens once, whichever function first needs it."""
        saved = self.start, self._asides
        self.start, self._asides = start, 0
        try:
            with self.deeper():
                yield
        finally:
            self.start, self._asides = saved

    def run(self, statements: list[d.Statement], scope: Scope) -> list[Value]:
        """Interpret every branch, and give the values returned."""
        returned: list[Value] = []
        for statement in statements:
            if isinstance(statement, d.Function) and statement.name:
                scope.names[statement.name] = self.evaluate(statement, scope)
        for statement in statements:
            if isinstance(statement, d.Assignment):
                self._assign(statement, scope)
            elif isinstance(statement, d.Return):
                returned.append(self.evaluate(statement.value, scope))
            elif isinstance(statement, d.Loop):
                returned += self._loop(statement, scope)
            elif isinstance(statement, d.Function) and statement.name:
                self.decorate(statement.annotations, self.evaluate(statement, scope), scope)
            else:
                self.evaluate(statement, scope)
        return returned

    def decorate(self, decorators: list[d.Call], value: Value, scope: Scope) -> None:
        self.calls.decorate(decorators, value, scope)

    def _loop(self, loop: d.Loop, scope: Scope) -> list[Value]:
        over = self.evaluate(loop.over, scope)
        if isinstance(over, str):  # in the branch for a list, of code that takes one name or several
            return []
        if isinstance(over, _Rest) and not over:
            return []
        turns: list[tuple[Value, Value]] = [*enumerate(over)] if isinstance(over, list) else []
        if isinstance(over, dict):
            turns = [(key, _turn(scope.file, key, value)) for key, value in pairs(over)]
        returned: list[Value] = []
        for key, item in turns or [(Unknown(loop.key), Unknown(loop.variable))]:
            self._step()
            scope.names |= {loop.key: key, loop.variable: item}
            if isinstance(item, list) and "," in loop.variable:
                scope.names |= zip(re.findall(r"\w+", loop.variable), item, strict=False)
            returned += self.run(loop.body, scope)
        return returned

    def evaluate(self, node: d.Expression, scope: Scope) -> Value:
        self._step()
        match node:
            case d.Constant():
                return node.value
            case d.Name() | d.Attribute() if name := dotted(node):
                return self.names.lookup(scope, name)
            case d.Attribute():
                return self.attribute(self.evaluate(node.owner, scope), node.name)
            case d.Call():
                return self.calls.evaluate(node, scope)
            case d.Concatenation():
                return standard_library.concatenate(
                    [self.settings.resolved(self.evaluate(part, scope), scope.file) for part in node.parts]
                )
            case d.Items():
                return self.evaluate_all(node.items, scope)
            case d.Record():
                return self._record(node, scope)
            case d.Choice():
                return _likeliest([self.evaluate(option, scope) for option in node.options])
            case d.Spread() | d.Cast():
                return self.evaluate(node.value, scope)
            case d.Binding([value]):
                return self.evaluate(value, scope)
            case d.Required():
                return self.names.required(scope.file, node.module)
            case d.Function():
                closure = Closure(node, scope, name=node.name)
                if self.has_signs(closure):
                    self.uncalled[id(node)] = closure
                return closure
        return self._opaque(node, scope) if isinstance(node, d.Opaque) else Unknown()

    def _record(self, record: d.Record, scope: Scope) -> dict[str, Value]:
        entries: dict[str, Value] = {}
        for key, written in record.entries.items():
            match isinstance(written, d.Spread), self.evaluate(written, scope):
                case False, value:
                    entries[key] = _named(value, key)
                case True, dict(more):
                    entries |= more
                case True, [str(computed), value]:
                    entries[computed] = value
        return entries

    def _opaque(self, node: d.Opaque, scope: Scope) -> Value:
        match node.inner:
            case [item, d.Opaque([d.Name(name), source])] if isinstance(node, d.Comprehension):
                if isinstance(over := self.evaluate(source, scope), list):
                    return [self.evaluate(item, Scope(scope.file, scope, {name: element})) for element in over]
        values = self.evaluate_all(node.inner, scope)
        match values:
            case [list(items), int(index)] if 0 <= index < len(items):
                return items[index]
            case [dict(entries), str(key)] if key in entries:
                return entries[key]
            case [Router() as router, key] if traits_at(scope.file).prototypes:
                return Member(router, standard_library.key_of(key))
            case [Unknown() | External() as owner, str(key)]:
                return Unknown(f"{name_of(owner)}.{key}")
        return Unknown("", values)

    def initial_value(self, variable: d.Variable, scope: Scope) -> Value:
        value = self.evaluate(variable.value, scope) if variable.value else None
        return self.objects.typed(variable.type, scope, Unset(variable.name) if value is None else value)

    def attribute(self, owner: Value, name: str) -> Value:
        match owner:
            case Module():
                return self.names.exported(owner.file, name)
            case Class() | Instance() if name != "default" or name in owner.fields:
                member = self.objects.member(owner, name)
                return (
                    self.apply(member, [], {})
                    if isinstance(member, Closure) and _is_getter(member.function)
                    else member
                )
            case Closure() if name == "prototype":
                return owner.prototype
            case dict() if name in owner:
                return owner[name]
            case _ if name == "default" or (name == "value" and isinstance(owner, str | int)):
                return owner
            case Router():
                return owner.fields.get(name) or owner.framework.attribute(owner, name) or Member(owner, name)
            case External():
                return External(f"{owner.name}.{name}", owner=owner if owner.line else owner.owner)
            case list() if name.isdecimal():
                return owner[int(name)] if int(name) < len(owner) else Unknown()
            case _ if name == "0" and not isinstance(owner, str):
                return owner
            case str() | list() | dict() | Closure():
                return Member(owner, name) if not isinstance(owner, dict) else _absent(owner, name)
        return Unknown(f"{name_of(owner)}.{name}".lstrip("."))

    def apply(self, closure: Closure, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        """Call a project function: enter it if it has to do with routes, or is small enough to fold."""
        function = closure.function
        given = [*arguments, *keywords.values()]
        origin = closure, arguments, keywords
        result: Value = Unknown(closure.name, given)
        if self.has_signs(closure) or any(map(holds_router, [closure.this, *given])):
            result = self.enter(closure, arguments, keywords)
        elif self._asides < _MAX_ASIDES and (
            function.end_line - function.line < _SMALL_FUNCTION_LINES
            or closure.file in self.signs
            or self._builds_routes(closure)
        ):
            self._asides += 1
            try:
                result = self.enter(closure, arguments, keywords)
            finally:
                self._asides -= 1
        if isinstance(result, Closure) and not any(result is value for value in given):
            return Closure(
                result.function, result.scope, result.this, closure.name or result.name, given, origin=origin
            )
        if not is_known(result) and not holds_router(given):
            typed = self.objects.typed(function.returns, closure.scope, result)
            is_function = isinstance(typed, Instance) and typed.of.type.kind == "alias" and is_next(function.returns)
            result = result if is_function else typed
        return result if is_known(result) else Unknown(closure.name, [*given, result], origin)

    def _builds_routes(self, closure: Closure) -> bool:
        """As an injector does: it returns a class from a file with routes."""
        name = plain_name(closure.function.returns)
        returned = self.names.lookup(self.names.scope_of(closure.file), name) if name else None
        return isinstance(returned, Class) and returned.file in self.signs

    def call_back(self, callback: Value, arguments: list[Value], receiver: Value = None) -> Value:
        callback = self.names.unwrapped(callback)
        if isinstance(callback, Member) and isinstance(callback.owner, Closure):
            callback = callback.owner
        if not isinstance(callback, Closure):
            return Unknown(name_of(callback))
        if receiver is not None:
            scope = Scope(callback.file, callback.scope, {"this": receiver}, receiver)
            this = receiver if callback.function.receiver else callback.this
            callback = Closure(callback.function, scope, this, callback.name)
        return self.enter(callback, arguments, {})

    def enter(self, closure: Closure, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        key = id(closure.function)
        if self.active.count(key) > 1:
            return Unknown(closure.name)
        self.entered.setdefault(key, set()).add(self.start)
        self.active.append(key)
        try:
            with self.deeper():
                return _likeliest(self.run(closure.function.body, self.bind(closure, arguments, keywords))[::-1])
        finally:
            self.active.pop()

    def bind(self, closure: Closure, arguments: list[Value], keywords: dict[str, Value]) -> Scope:
        """The scope inside a function."""
        function, this, file = closure.function, closure.this, closure.file
        scope, traits = Scope(file, closure.scope), traits_at(file)
        if function.receiver:
            if traits.extension_functions and isinstance(this, Instance | Class):  # an extension that is a member too
                scope.parent, this = Scope(file, closure.scope, receiver=this), None
            this = self.objects.typed(function.receiver.type, scope, this or Unknown())
            scope.names[function.receiver.name] = this
        elif this is not None and traits.explicit_self:
            if not any(last_name(decorator) == "staticmethod" for decorator in function.annotations):
                arguments = [this, *arguments] if function.parameters[:1] else arguments
        elif this is not None:
            scope.names["this"] = this
        if traits.implicit_receiver:
            scope.receiver = this
            if arguments and not function.parameters:
                scope.names["it"] = arguments[0]
            elif arguments and _takes_a_trailing_lambda(function, arguments, keywords):
                arguments, keywords = arguments[:-1], {function.parameters[-1].name: arguments[-1]} | keywords
        for index, parameter in enumerate(function.parameters):
            if parameter.type.startswith("...") or {"vararg", "rest", "*"} & set(parameter.modifiers):
                value: Value = arguments[index:] if id(function) == self.start else _Rest(arguments[index:])
            elif "**" in parameter.modifiers:
                named = {parameter.name for parameter in function.parameters}
                value = {key: given for key, given in keywords.items() if key not in named}
            elif parameter.name in keywords or index < len(arguments):
                value = keywords[parameter.name] if parameter.name in keywords else arguments[index]
            else:
                value = self.evaluate(parameter.value, scope) if parameter.value else Unknown(parameter.name)
            scope.names[parameter.name] = self.objects.typed(parameter.type, scope, value)
        return scope

    def _assign(self, assignment: d.Assignment, scope: Scope) -> None:
        value, target = self.evaluate(assignment.value, scope), assignment.target
        _named(value, last_name(target).removeprefix("default"))
        if assignment.type:
            is_unset = value is None or assignment.value == d.Opaque()
            value = self.objects.typed(assignment.type, scope, Unset(dotted(target)) if is_unset else value)
        if isinstance(target, d.Name):
            if isinstance(scope.names.get(target.id), str) and standard_library.reads_environment(value):
                return  # the default holds
            is_stand_in = value is None or _is_handler(value)
            if is_stand_in and not assignment.declares and isinstance(scope.names.get(target.id), Router):
                return  # only a branch would put that in a router's place, as for a maintenance page
            if isinstance(value, Router) and isinstance(earlier := scope.names.get(target.id), Router):
                value = value if assignment.declares else self.frameworks.wiring.reassigned(earlier, value)
            self.names.assign(scope, target.id, value, declares=assignment.declares)
        elif isinstance(target, d.Attribute):
            owner = self.evaluate(target.owner, scope)
            if isinstance(owner, dict):
                owner[target.name] = value
            elif isinstance(owner, Closure) and target.name == "prototype" and isinstance(value, dict):
                owner.prototype = value
            elif isinstance(owner, Router) and value and target.name in owner.framework.prefix_fields:
                owner.prefix = value
            elif isinstance(owner, Router) and target.name in owner.framework.wrapped_fields:
                owner.wrap(value, scope.file, getattr(assignment.value, "line", 0))
            elif isinstance(owner, Module):
                self.names.scope_of(owner.file).names[target.name] = value
            elif isinstance(owner, Class | Instance | Router) and (
                is_known(value) or isinstance(owner, Router) or not self._declares(owner, target.name)
            ):
                owner.fields[target.name] = value
        elif isinstance(target, d.Opaque) and len(target.inner) == 2:
            owner = self.evaluate(target.inner[0], scope)
            if isinstance(owner, dict) and len(owner) < MAX_LENGTH:
                owner[standard_library.key_of(self.evaluate(target.inner[1], scope))] = value

    def _declares(self, owner: Class | Instance, name: str) -> bool:
        """A field whose declared type says more than an unknown value would."""
        of = owner.of if isinstance(owner, Instance) else owner
        types = (field.type for field in of.type.fields if field.name == name and not field.value)
        return any(written not in ("", "string") and not is_slice(written) for written in types)

    def evaluate_all(self, nodes: list[d.Expression], scope: Scope) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            value = self.evaluate(node, scope)
            values += value if isinstance(node, d.Spread) and isinstance(value, list) else [value]
        return values[:MAX_LENGTH]

    def _step(self) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise TooComplexError


def _takes_a_trailing_lambda(function: d.Function, arguments: list[Value], keywords: dict[str, Value]) -> bool:
    """Its last argument is for its last parameter, past those with defaults or a `vararg`."""
    *others, last = function.parameters
    is_apart = len(arguments) <= len(others) or any("vararg" in other.modifiers for other in others)
    return "->" in last.type and is_apart and last.name not in keywords


def _named(value: Value, name: str) -> Value:
    if isinstance(value, Closure) and not value.name and name not in ("handler", "preHandler", "onRequest"):
        value.name = name
    return value


def _turn(file: str, key: Value, value: Value) -> Value:
    """What a loop over a map gives its variable."""
    entry: Value = [key, value]
    return {"key": key, "value": value, "entry": entry}[traits_at(file).map_loop]


def _is_getter(function: d.Function) -> bool:
    return "get" in function.modifiers or any(
        last_name(decorator).endswith("property") for decorator in function.annotations
    )


def _is_handler(value: Value) -> bool:
    return not router_in(value) and any(
        isinstance(layer, Closure) and not layer.function.name for layer in layers(value)
    )


def _absent(entries: dict[str, Value], name: str) -> Value:
    return (
        Member(entries, name)
        if name in ("get", "set", "items", "entries", "keys", "values", "forEach")
        else Unknown(name)
    )


def _likeliest(values: list[Value]) -> Value:
    """Of the values that branches give: a router, else the first that is known and not empty."""
    for value in values:
        if holds_router(value):
            return value
    known = [value for value in values if is_known(value) and value is not None]
    filled = [value for value in known if value and not (isinstance(value, list) and value[0] is None)]
    return next(iter(filled or known or [value for value in values if value is not None]), Unknown())
