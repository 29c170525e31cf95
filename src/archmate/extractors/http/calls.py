"""Evaluating calls to a project's functions and classes, to a router's methods, and to libraries."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from archmate.extractors.http import standard_library
from archmate.extractors.http.access.guard import Guard
from archmate.extractors.http.access.libraries import may_add_a_guard
from archmate.extractors.http.access.names import is_next
from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.engine import Engine
from archmate.extractors.http.framework import Frameworks
from archmate.extractors.http.javascript import needs_owner, script_callee, script_result
from archmate.extractors.http.loaders import loaded
from archmate.extractors.http.objects import Objects
from archmate.extractors.http.receivers import callee_on_receiver
from archmate.extractors.http.recognition import holds_router, is_routing_method
from archmate.extractors.http.router import Mount, Registration, Router, Site
from archmate.extractors.http.unresolved_routers import adopt_unresolved_router, hand_over, report_escape
from archmate.extractors.http.values import (
    UNREAD,
    Class,
    Closure,
    External,
    Instance,
    Member,
    Scope,
    Unknown,
    Value,
    is_known,
    layers,
    name_of,
    wrapped,
)
from archmate.languages.registry import traits_at
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, dotted, last_name, root_name
from archmate.syntax.type_names import plain_name

_INJECTORS = ("get", "resolve", "inject", "instance", "getBean")
_APPLICATIONS = (".Engine", ".Echo", ".App")
_SERVES = r"(?i)serve|listen|\.run$|lambda|onRequest"


@dataclass(eq=False, kw_only=True)
class _RouteDecorator(Unknown):
    """What `router.get("/a")` gives in Python, before it is applied to a function."""

    router: Router
    site: Site
    provisional: list[Registration | Mount]
    """Its routes without a handler, which stand if it is not seen to be applied."""


class Calls:
    def __init__(self, engine: Engine, objects: Objects, frameworks: Frameworks) -> None:
        self._engine, self._objects, self._frameworks = engine, objects, frameworks
        self._interpreter = engine.interpreter
        self.handovers: dict[int, set[int]] = defaultdict(set)
        """For each function, the calls that hand it a router, or may."""
        self._guess = 0

    def evaluate(self, call: d.Call, scope: Scope) -> Value:
        interpreter, name, traits = self._interpreter, last_name(call), traits_at(scope.file)
        has_receivers = traits.extension_functions
        owner: Value = None
        if isinstance(call.callee, d.Attribute) and (has_receivers or not dotted(call.callee)):
            owner = interpreter.evaluate(call.callee.owner, scope)
        if isinstance(call.callee, d.Attribute) and (not dotted(call.callee) or (has_receivers and is_known(owner))):
            callee = interpreter.attribute(owner, name)
        else:
            callee = interpreter.names.unwrapped(interpreter.evaluate(call.callee, scope))
        site = self._site(call, scope, name)
        if has_receivers and name in ("apply", "run", "let", "also", "with") and site.arguments:
            subject = site.arguments[0] if name == "with" else owner
            result = interpreter.call_back(site.arguments[-1], [subject], None if name in ("let", "also") else subject)
            return subject if name in ("apply", "also") else result
        if has_receivers:
            callee = callee_on_receiver(owner, callee, site)
        elif root_name(call) == "super" and name == ("__init__" if traits.explicit_self else "super"):
            return self._construct_base(site)
        elif traits_at(scope.file).prototypes:
            if isinstance(call.callee, d.Attribute) and owner is None and needs_owner(callee, name):
                owner = interpreter.evaluate(call.callee.owner, scope)
            owner = interpreter.names.unwrapped(owner)
            if (result := script_result(owner, callee, site)) is not None:
                return result
            callee = script_callee(owner, callee, site)
        if name in _INJECTORS and not is_known(callee) and (wanted := self._class_given(site)):
            return self._objects.shared_instance(wanted)
        return self._invoke(callee, site)

    def _class_given(self, site: Site) -> Class | None:
        """The class in `container.resolve(Users)`, `inject<Users>()` or `new(Users)`."""
        named = [
            self._interpreter.names.lookup(site.scope, plain_name(argument)) for argument in site.call.type_arguments
        ]
        return next((candidate for candidate in [*site.arguments[:1], *named] if isinstance(candidate, Class)), None)

    def decorate(self, decorators: list[d.Call], value: Value, scope: Scope) -> None:
        for decorator in decorators if traits_at(scope.file).runs_decorators else ():
            callee = self._interpreter.evaluate(decorator.callee, scope)
            is_method = isinstance(decorator.callee, d.Attribute)
            is_unresolved = (
                is_method and last_name(decorator).upper() in (*VERBS, "ROUTE") and isinstance(callee, Unknown)
            )
            is_routers = is_unresolved or (isinstance(callee, Member) and isinstance(callee.owner, Router))
            if is_routers or self._may_add_a_route(decorator, callee, scope):
                site = self._site(decorator, scope, last_name(decorator))
                site.decorated = value
                made = self._invoke(callee, site)
                if not is_routers:
                    self._apply_decorator(callee, made, site)

    def _may_add_a_route(self, decorator: d.Call, callee: Value, scope: Scope) -> bool:
        """A decorator that is handed a router or its method, or that is defined beside one."""
        written = [*decorator.arguments, *decorator.keywords.values()]
        if written and isinstance(callee, Closure) and callee.file in self._interpreter.signs:
            return True
        return any(holds_router(self._interpreter.evaluate(node, scope)) for node in written if dotted(node))

    def _apply_decorator(self, factory: Value, made: Value, site: Site) -> None:
        made = self._objects.member(made, "__call__") if isinstance(made, Instance) else made
        with self._calling(site):
            if isinstance(made, Closure):
                self._interpreter.enter(made, [site.decorated], {})
            elif isinstance(made, _RouteDecorator):
                self._invoke(made, replace(site, arguments=[site.decorated]))
            elif isinstance(factory, Closure | Class):
                report_escape(site)

    @contextmanager
    def _calling(self, site: Site) -> Iterator[None]:
        self._frameworks.wiring.callers.append(site)
        try:
            yield
        finally:
            self._frameworks.wiring.callers.pop()

    def _router_call(self, method: Member, router: Router, site: Site) -> Value:
        site.name, count = method.name, len(router.entries)
        if result := router.framework.method(router, site):
            return result
        is_decorator = traits_at(site.file).runs_decorators and not (site.decorated or site.name.startswith("add_"))
        if is_decorator and is_routing_method(method):
            return _RouteDecorator(
                site.name, site.arguments, router=router, site=site, provisional=router.entries[count:]
            )
        return Unknown(site.name, site.arguments)

    def _site(self, call: d.Call, scope: Scope, name: str) -> Site:
        interpreter = self._interpreter
        arguments: list[Value] = []
        keywords = {key: interpreter.evaluate(value, scope) for key, value in call.keywords.items()}
        for written in call.arguments:
            values = interpreter.evaluate_all([written], scope)
            if isinstance(written, d.Spread) and values and isinstance(values[0], dict):
                keywords = values[0] | keywords
            else:
                arguments += map(interpreter.names.unwrapped, values)
        return Site(
            self._engine,
            self._frameworks.wiring,
            scope,
            call,
            name,
            arguments,
            keywords,
            interpreter.start,
            guess=self._guess,
        )

    def _invoke(self, callee: Value, site: Site) -> Value:
        interpreter, arguments, keywords = self._interpreter, site.arguments, site.keywords
        if traits_at(site.file).runs_decorators and (
            isinstance(callee, Unknown) or (isinstance(callee, External) and callee.line)
        ):
            for framework in self._frameworks.of_file(site.file):  # a router's subclass that is made at run time
                if site.name in framework.router_types and (made := framework.call(site)):
                    return made
        match callee:
            case Closure() if callee.function.body or not any(map(holds_router, arguments)):
                if any(isinstance(argument, Router) for argument in arguments):
                    self.handovers[id(callee.function)].add(id(site.call))
                with self._calling(site):
                    result = interpreter.apply(self._implementation(callee), arguments, keywords)
                for parameter, argument in zip(callee.function.parameters, arguments, strict=False):
                    if isinstance(argument, Router) and is_next(parameter.type) and result is not argument:
                        argument.wrappers += site.guards(result)
                return next((inner for inner in wrapped(result)[-1:] if isinstance(inner, _RouteDecorator)), result)
            case _RouteDecorator(router=router) if arguments:
                router.entries = [entry for entry in router.entries if entry not in callee.provisional]
                router.framework.method(router, replace(callee.site, decorated=arguments[0]))
                return arguments[0]
            case Class():
                return self._construct(callee, site)
            case Instance() if isinstance(method := self._objects.member(callee, "__call__"), Closure):
                return self._invoke(method, site)
            case Member(Router() as router, name) if name == UNREAD:  # `router[verb](path, handler)`
                if arguments[1:]:
                    router.add(site, [Unknown()], arguments[0], arguments[-1])
                return router
            case Member(Router() as router):
                return self._router_call(callee, router, site)
            case Member():
                return standard_library.method_call(
                    callee.owner, callee.name, arguments, keywords, interpreter.call_back
                )
            case External():
                return self._library_call(callee, site)
        if traits_at(site.file).zero_values and site.call.callee == d.Opaque():  # a struct whose type is not written
            return keywords or _table_row(arguments)
        given = [*wrapped(callee), *arguments, *keywords.values()]
        return self._call_unknown(site) or Unknown(dotted(site.call.callee) or site.name, given)

    def _implementation(self, method: Closure) -> Closure:
        """Behind a Go interface that wraps an application: the only such method in its package that adds routes."""
        function = method.function
        if function.body or not traits_at(method.file).structural_interfaces:
            return method
        alike = [
            closure
            for closure in self._interpreter.uncalled.values()
            if (closure.function.name, closure.function.returns) == (function.name, function.returns)
            and len(closure.function.parameters) == len(function.parameters) > 0
            and posixpath.dirname(closure.file) == posixpath.dirname(method.file)
            and self._keeps_application(closure)
        ]
        return alike[0] if len(alike) == 1 else method

    def _keeps_application(self, method: Closure) -> bool:
        """Of a struct that keeps a group there may be many, each with its own prefix."""
        receiver = method.function.receiver
        owner = self._interpreter.names.lookup(method.scope, plain_name(receiver.type)) if receiver else None
        return isinstance(owner, Class) and any(field.type.endswith(_APPLICATIONS) for field in owner.type.fields)

    def _construct(self, of: Class, site: Site) -> Value:
        if of.type.kind == "alias" and site.arguments:  # a conversion, or the literal of a named slice
            is_slice = len(site.arguments) > 1 or isinstance(site.arguments[0], Instance | dict)
            return site.arguments if is_slice else site.arguments[0]
        objects = self._objects
        instance = objects.instantiate(of, site.arguments, site.keywords)
        router = None if traits_at(of.file).zero_values else self._base_router(instance, site)
        if not router:
            return instance
        router.fields |= instance.fields
        router.is_constructed = True
        for function in (
            function for ancestor in reversed(objects.lineage(of)) for function in ancestor.type.functions
        ):
            is_override = function.name.upper() in (*VERBS, "ROUTE") or "super" in map(
                root_name, calls_in(function.body)
            )
            if not is_override and isinstance(method := objects.member(instance, function.name), Closure):
                router.fields[function.name] = Closure(method.function, method.scope, router, method.name)
        return router

    def _construct_base(self, site: Site) -> Value:
        interpreter = self._interpreter
        this = interpreter.names.lookup(site.scope, "self" if traits_at(site.file).explicit_self else "this")
        if isinstance(this, Instance):
            if constructor := self._objects.constructor(this, after=interpreter.active):
                return interpreter.apply(constructor, site.arguments, site.keywords)
            self._base_router(this, site)
        return Unknown()

    def _base_router(self, instance: Instance, site: Site) -> Router | None:
        """For a class that extends a library's router: the router that the base's constructor makes."""
        for base in self._objects.library_bases(instance.of):
            if self._frameworks.owners(base, instance.of.file):
                router = instance.fields.get(base.simple_name) or self._library_call(base, site)
                if isinstance(router, Router):
                    instance.fields[base.simple_name] = router
                    return router
        return None

    def _library_call(self, callee: External, site: Site) -> Value:
        site.library, site.name = callee.name, callee.simple_name
        for framework in self._frameworks.owners(callee, site.file):
            if (result := framework.call(site)) is not None:
                if isinstance(result, Router) and result.is_application:
                    self._frameworks.wiring.routers[result] = None
                return result
        if (module := loaded(site)) is not None:
            return module
        call = External(callee.name, site.arguments, site.keywords, site.file, site.call.line or 1, callee.owner)
        for router in layers(call):
            if isinstance(router, Router) and re.search(_SERVES, callee.name):
                router.is_served = True
                wrapping = (value for value in wrapped(call) if value is not router and router in layers(value))
                wrappers = (value for value in wrapping if not _is_server(value))
                router.use(site, site.guards(*wrappers), blanket=True)
        _note_extension(callee, site)
        if callee.owner:
            callee.owner.calls.append(call)
        if not (callee.owner or traits_at(site.file).prototypes):
            report_escape(site)
        elif adopted := self._call_unknown(site):
            return adopted
        if callee.name == "new" and (made := self._class_given(site)):
            return Instance(made)
        if site.name in ("Sprintf", "Join", "join"):
            call.arguments = [self._interpreter.settings.resolved(argument, site.file) for argument in call.arguments]
        return standard_library.library_call(call)

    def _call_unknown(self, site: Site) -> Router | None:
        """A method of an interface or an unknown object. If it is handed a router, enter each method of that name."""
        interpreter = self._interpreter
        if (
            site.name == "forEach"
            and site.arguments
            and (site.file in interpreter.signs or traits_at(site.file).prototypes)
        ):
            interpreter.call_back(site.arguments[0], [Unknown("an item of a list that cannot be read")])
        if site.file in interpreter.signs and (
            adopted := adopt_unresolved_router(site, self._frameworks.of_file(site.file))
        ):
            return adopted if site.name == "Group" else None
        methods = self._methods_named(site) if any(isinstance(argument, Router) for argument in site.arguments) else []
        for method in (self._of_wrapped_objects(site, methods) if methods else []) or methods:
            self.handovers[id(method.function)].add(id(site.call))
            outer, self._guess = self._guess, id(method.function)
            try:
                interpreter.enter(self._objects.bound(method), site.arguments, site.keywords)
            finally:
                self._guess = outer
        if not methods:
            hand_over(site)
            report_escape(site)
        return None

    def _of_wrapped_objects(self, site: Site, methods: list[Closure]) -> list[Closure]:
        """What `pick(flag, a, b)` gives is taken to be `a` or `b`, if they have such a method."""
        name = dotted(site.call.callee).rpartition(".")[0]
        owner = self._interpreter.names.lookup(site.scope, name) if name else None
        objects = [inner for layer in layers(owner) for inner in wrapped(layer) if isinstance(inner, Instance)]
        members = (self._objects.member(instance, site.name) for instance in objects)
        return [
            member
            for member in members
            if isinstance(member, Closure) and any(member.function is m.function for m in methods)
        ]

    def _methods_named(self, site: Site) -> list[Closure]:
        """In JavaScript any function can be one, of a module or an object."""
        return [
            closure
            for closure in self._interpreter.uncalled.values()
            if isinstance(site.call.callee, d.Attribute)
            and closure.function.name == site.name
            and id(closure.function) not in self._interpreter.active
            and (
                closure.this is not None
                or closure.function.receiver
                or (traits_at(closure.file).prototypes and traits_at(site.file).prototypes)
            )
            and _accepts(closure.function, site.arguments)
        ]


def _is_server(value: Value) -> bool:
    return isinstance(value, External) and value.name.endswith("Server")


def _note_extension(library: External, site: Site) -> None:
    """A library that is handed a router can add its own middleware to it."""
    given = [value for value in (*site.arguments, *site.keywords.values()) if isinstance(value, Router)]
    if given and may_add_a_guard(library.name) and not re.search(_SERVES, library.name):
        traits = traits_at(site.file)
        given[0].use(site, [Guard(name_of(library), access="unknown")], blanket=traits.runs_decorators)


def _accepts(method: d.Function, arguments: list[Value]) -> bool:
    """By count, and because a group cannot stand for a whole application."""
    parameters = [parameter for parameter in method.parameters if parameter.name != "self"]
    return len(parameters) == len(arguments) and not any(
        isinstance(argument, Router)
        and not (argument.is_application or argument.is_assumed)
        and parameter.type.endswith(_APPLICATIONS)
        for parameter, argument in zip(parameters, arguments, strict=True)
    )


def _table_row(values: list[Value]) -> dict[str, Value]:
    """The fields of `{"GET", "/a", handler}`, told apart by their values."""
    row: dict[str, Value] = {}
    for value in values:
        if value in VERBS or name_of(value).startswith("http.Method"):
            names = ["method", "verb"]
        elif isinstance(value, str):
            names = ["path", "pattern", "route", "url", "uri"] if "/" in value else []
        else:
            names = ["handler", "handlerFunc", "handle", "fn"] if isinstance(value, Closure) else []
        row |= {spelling: value for name in names for spelling in (name, name[0].upper() + name[1:])}
    return row
