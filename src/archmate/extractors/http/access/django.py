"""What stands before a Django view: middleware, decorators, mixins, and the REST framework's permissions."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from archmate.extractors.http.access.guard import (
    ANY_ROUTE,
    Guard,
    Request,
    Style,
    Verdict,
    agreed,
    combined,
    is_open,
    is_protected,
)
from archmate.extractors.http.access.judge import Judge
from archmate.extractors.http.access.own_checks import own_check
from archmate.extractors.http.access.routes import concluded
from archmate.extractors.http.access.state import REQUEST, Combination, Datum
from archmate.extractors.http.endpoint import Access, Endpoint
from archmate.extractors.http.engine import Engine
from archmate.extractors.http.values import Class, Closure, External, Module, Unknown, Value, flat, simple_name
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, last_name

_SETTINGS = External("django.conf.settings")
_HOOKS: tuple[tuple[str, Style], ...] = (
    ("__call__", "chain"),
    ("process_request", "result"),
    ("process_view", "result"),
)
_VIEW_HOOKS = r"setup|initial\w*|check_\w+|filter_queryset|get_(?:queryset|object|context_data|form\w*|serializer\w*)"
_WRITE_HOOKS = r"perform_\w+|form_valid"
_UNREAD = Guard("", access="unknown")


class ViewCode(NamedTuple):
    target: Value
    wrappers: Sequence[Value]
    bases: list[External]
    """The library's classes among its ancestors."""
    handler: Closure | None
    action: str
    rest_setting: Callable[[str], Value] | None
    """For a view of the REST framework, what it sets an attribute to."""


class DjangoAccess:
    def __init__(self, engine: Engine, settings: str) -> None:
        self.engine, self._settings = engine, settings
        self._judge = Judge(engine)
        self._imported: dict[str, Value] = {}

    def judged(self, endpoint: Endpoint, view: ViewCode, name: str) -> Endpoint:
        judge, guards = self._judge, list(self._own_guards(view))
        marks = dict.fromkeys(self._attributes(view, guards), True)
        request = Request(endpoint.method, endpoint.path, marks, view.action, name=name)
        verdicts = judge.verdicts(guards, request)
        if view.rest_setting:
            verdicts += self._rest_verdicts(view, view.rest_setting, request)
        if not is_protected(verdicts):
            logs_in = any(re.match("Login|PasswordReset", base.simple_name) for base in view.bases)
            is_exempt = view.rest_setting or logs_in or any(guard.name == "login_not_required" for guard in guards)
            middleware = [guard for guard in self._middleware if not (is_exempt and _is_djangos_login(guard))]
            verdicts += judge.verdicts(middleware, request)
        if is_open(verdicts):
            verdicts += self._hook_verdicts(view, request)
        return concluded(judge, endpoint, verdicts, view.handler, request)

    def _hook_verdicts(self, view: ViewCode, request: Request) -> Iterator[Verdict]:
        """Of the view's own `get_queryset` and the like, which the library calls."""
        lineage = self.engine.lineage(view.target) if isinstance(view.target, Class) else []
        for name in {function.name: None for of in lineage for function in of.type.functions}:
            is_called = re.fullmatch(_VIEW_HOOKS if request.method == "GET" else f"{_VIEW_HOOKS}|{_WRITE_HOOKS}", name)
            if is_called and (hook := self._judge.code.method(view.target, name)):
                yield own_check(self._judge, hook, request)

    @cached_property
    def _middleware(self) -> list[Guard]:
        listed = self.engine.member(_SETTINGS, "MIDDLEWARE")
        if not isinstance(listed, list):
            return [_UNREAD] if not self._settings or "MIDDLEWARE" in self.engine.search.text(self._settings) else []
        found = ((entry, guard) for entry in listed for guard in self._hooks(entry))
        return [
            guard._replace(is_certain=self._is_always(entry))
            for entry, guard in found
            if self._judge.access(guard, ANY_ROUTE) != "open"
        ]

    def _is_always(self, entry: Value) -> bool:
        """Whether the settings add a middleware under no condition."""
        files = self.engine.search.lines("", re.escape(entry)) if isinstance(entry, str) else {}
        places = [(file, line) for file, lines in files.items() for line in lines]
        return not any(self._judge.code.branch_around(*place) for place in places)

    def _hooks(self, entry: Value) -> list[Guard]:
        value, code = self._named(entry), self._judge.code
        hooks = [(code.method(value, name), style) for name, style in _HOOKS]
        own = [Guard(simple_name(value), hook, style) for hook, style in hooks if hook]
        inherited = code.library_base(value) if isinstance(value, Class) else value
        return own or ([Guard(simple_name(value), inherited)] if inherited else [])

    def _named(self, value: Value) -> Value:
        """What a dotted path in the settings names."""
        if not isinstance(value, str):
            return value
        if value not in self._imported:
            module, _, name = value.rpartition(".")
            symbol = self.engine.codebase.module(self._settings, module) if self._settings else None
            self._imported[value] = (
                self.engine.member(Module(symbol.file), name) if symbol and symbol.file else External(value)
            )
        return self._imported[value]

    def _own_guards(self, view: ViewCode) -> Iterator[Guard]:
        code = self._judge.code
        for wrapper in view.wrappers:
            origin = wrapper.origin if isinstance(wrapper, Closure | Unknown) else None
            yield Guard(simple_name(wrapper), origin[0] if origin else _bare(wrapper), "decorator")
        if not isinstance(view.target, Closure | Class | External):
            yield _UNREAD
        dispatch = code.method(view.target, "dispatch")
        written = [(closure.function.annotations, closure.scope) for closure in (dispatch, view.handler) if closure]
        covered = (
            d.Constant("dispatch"),
            d.Constant(view.handler.function.name if view.handler else view.action),
            None,
        )
        for of in self.engine.lineage(view.target) if isinstance(view.target, Class) else ():
            calls = [call for call in of.type.annotations if call.keywords.get("name") in covered]
            written.append((calls, self.engine.interpreter.names.scope_of(of.file)))
        for calls, scope in written:
            for call in calls:
                if last_name(call) == "method_decorator" and call.arguments:
                    given = call.arguments[0]
                    for inner in given.items if isinstance(given, d.Items) else [given]:
                        values = flat(self.engine.fold_in(inner, scope))
                        yield from (Guard(last_name(inner), value, "decorator") for value in values)
                elif ".mapping." not in "".join(code.lines_of(scope.file)[call.line - 1 : call.line]):
                    yield from (guard._replace(name=last_name(call)) for guard in self._judge.decorators([call], scope))
        if dispatch:
            yield Guard(dispatch.name, Closure(dispatch.function, dispatch.scope, dispatch.this))
        for base in view.bases:
            if base.simple_name == "UserPassesTestMixin":
                yield Guard(base.simple_name, code.method(view.target, "test_func") or base, "permission")
            elif "." in base.name and base.simple_name != "AccessMixin":
                yield Guard(base.simple_name, base)

    def _attributes(self, view: ViewCode, guards: list[Guard]) -> Iterator[str]:
        """Those that middleware may ask a view for: its class's fields, and what its decorators set."""
        for of in self.engine.lineage(view.target) if isinstance(view.target, Class) else ():
            yield from (field.name for field in of.type.fields if field.value != d.Constant(False))
        for guard in guards:
            if isinstance(guard.value, Closure) and guard.style == "decorator":
                yield from map(
                    "".join, re.findall(r"\.(\w+) = |setattr\(\w+, .(\w+)", self._judge.code.text_of(guard.value))
                )

    def _rest_verdicts(self, view: ViewCode, setting: Callable[[str], Value], request: Request) -> Iterator[Verdict]:
        judge = self._judge
        for of in flat(self._classes(view, setting, "authentication_classes")):
            check = judge.code.method(self._named(of), "authenticate")
            if check and judge.access(Guard("", check, "abort"), request) == "protected":
                yield simple_name(self._named(of)), "protected"
        declared = self._classes(view, setting, "permission_classes")
        if any(isinstance(permission, Unknown) for permission in flat(declared)) and declared is self.engine.member(
            view.target, "permission_classes"
        ):
            declared = self._combined(view, request) or declared
        choices: list[Datum] = [declared]
        for name in ("check_permissions", "initial"):
            if (own := judge.code.method(view.target, name)) and not self._always_calls_super(own):
                choices.append([])
        if chooser := judge.code.method(view.target, "get_permissions"):
            outcomes = judge.outcomes(partial(self._chosen, chooser, declared), request, "abort")
            choices[:1] = [outcome.value for outcome in outcomes or ()] or [Unknown()]
        judged = [[self._permission(permission, request) for permission in flat(choice)] for choice in choices]
        if agreed(combined(access for _, access in verdicts) for verdicts in judged) == "unknown":
            yield from ((name, "unknown") for verdicts in judged for name, access in verdicts if access != "open")
        else:
            yield from judged[0]

    def _always_calls_super(self, method: Closure) -> bool:
        calls = [call for call in calls_in(method.function.body) if last_name(call) == method.function.name]
        return bool(calls) and not self._judge.code.branch_around(method.file, calls[0].line)

    def _combined(self, view: ViewCode, request: Request) -> Datum:
        """The class's permissions with their operators, which the route interpreter drops."""
        judge = self._judge
        for of in self.engine.lineage(view.target) if isinstance(view.target, Class) else ():
            for field in of.type.fields:
                if field.name == "permission_classes" and (flow := judge.code.assigned_at(of.file, field.line)):
                    outcomes = judge.outcomes(partial(judge.simulation.value_of, flow, of.file), request, "abort")
                    return outcomes[0].value if outcomes else None
        return None

    def _chosen(self, chooser: Closure, declared: Value) -> Datum:
        return self._judge.simulation.invoke_with(
            chooser, {"self.permission_classes": declared, "self.request": REQUEST}
        )

    def _classes(self, view: ViewCode, setting: Callable[[str], Value], name: str) -> Value:
        if (own := setting(name)) is not None:
            return own
        if any(re.search("Token|Login|Register|Reset", base.simple_name) for base in view.bases):
            return []  # a library's view for logging in, which opens itself
        defaults = self.engine.member(_SETTINGS, "REST_FRAMEWORK")
        if isinstance(defaults, dict):
            return defaults.get(f"DEFAULT_{name.upper()}", [])
        return [] if self._settings and "REST_FRAMEWORK" not in self.engine.search.text(self._settings) else Unknown()

    def _permission(self, permission: Datum, request: Request) -> Verdict:
        if isinstance(permission, Combination):
            verdicts = [self._permission(operand, request) for operand in permission.operands]
            accesses = [access for _, access in verdicts]
            either: Access = "open" if "open" in accesses else agreed(accesses)
            return f" {permission.operator} ".join(name for name, _ in verdicts), combined(
                accesses
            ) if permission.operator == "&" else either
        permission = self._named(permission)
        name, code = simple_name(permission), self._judge.code
        check = code.method(permission, "has_permission") or code.library_base(permission) or permission
        access: Access = "open"
        if isinstance(check, Closure):
            access = self._judge.access(Guard(name, check, "permission"), request)
        elif not isinstance(check, External):
            access = "unknown"
        elif check.simple_name != "BasePermission":
            access = self._judge.access(Guard(name, check), request)
        is_partial = access == "open" and code.method(permission, "has_object_permission") and "{" in request.path
        return name, "unknown" if is_partial and request.method != "GET" else access


def _is_djangos_login(guard: Guard) -> bool:
    return isinstance(guard.value, External) and guard.value.simple_name == "LoginRequiredMiddleware"


def _bare(wrapper: Value) -> Value:
    """A library's decorator, without the view that it was given."""
    return External(wrapper.name, keywords=wrapper.keywords) if isinstance(wrapper, External) else wrapper
