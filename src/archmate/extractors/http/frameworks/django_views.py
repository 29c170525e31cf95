"""What a Django view answers: its verbs, guards, status codes and serializers."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from archmate.extractors.http.access.django import DjangoAccess, ViewCode
from archmate.extractors.http.dispatch import verbs_tested
from archmate.extractors.http.endpoint import VERBS, Endpoint
from archmate.extractors.http.engine import Engine
from archmate.extractors.http.frameworks import django_library as library
from archmate.extractors.http.status import status_codes
from archmate.extractors.http.values import (
    Class,
    Closure,
    External,
    Instance,
    Unknown,
    Value,
    flat,
    simple_name,
    wrapped,
)
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, dotted, last_name

_MAX_WRAPPERS = 6
_WRITERS = ("create", "update", "partial_update", "post", "put", "patch")


@dataclass
class View:
    access: DjangoAccess
    target: Closure | Class | External | Unknown
    wrappers: list[External | Unknown | Closure] = field(default_factory=list)
    actions: dict[str, str] = field(default_factory=dict)
    """For a viewset, the method that answers each verb."""
    options: dict[str, Value] = field(default_factory=dict)
    """What `as_view` or `@action` sets in place of the class's attributes."""

    @property
    def engine(self) -> Engine:
        return self.access.engine

    @classmethod
    def of(cls, access: DjangoAccess, value: Value, depth: int = _MAX_WRAPPERS) -> "View | None":
        """The view that a value is or wraps, or None if it stands for more URL patterns."""
        if isinstance(value, Instance | Class):
            return cls(access, value.of if isinstance(value, Instance) else value)
        if not isinstance(value, External | Unknown | Closure) or simple_name(value) in ("include", "urls"):
            return None
        if isinstance(value, External) and value.simple_name == "as_view":
            own = value.owner.arguments[0] if value.owner and value.name == "as_view" else None
            target = own if isinstance(own, Class) else External(value.name.removesuffix(".as_view"))
            mapping = value.arguments[0] if value.arguments else value.keywords.get("actions")
            actions = {verb: str(name) for verb, name in mapping.items()} if isinstance(mapping, dict) else {}
            return cls(access, target, [], actions, value.keywords)
        if depth and not _is_built_in(value):
            for inner in filter(_may_be_view, wrapped(value)):
                if view := cls.of(access, inner, depth - 1):
                    return replace(view, wrappers=[value, *view.wrappers])
        return cls(access, value)

    @property
    def is_built_in(self) -> bool:
        return any(map(_is_built_in, [self.target, *self.wrappers, *self._bases]))

    def bound(self, actions: dict[str, str], options: dict[str, Value]) -> "View":
        return replace(self, actions=actions, options=options)

    def has(self, name: str) -> bool:
        return name in self.methods or name in self._inherited

    def setting(self, name: str) -> Value:
        """An attribute of the class, or the decorator of that name on a function. None if there is neither."""
        if name in self.options:
            return self.options[name]
        if isinstance(self.target, Closure):
            given = [
                decorator
                for decorator in self.target.function.annotations
                if last_name(decorator) == name and decorator.arguments
            ]
            return self.engine.fold_in(given[0].arguments[0], self.target.scope) if given else None
        if any(field.name == name for of in self._lineage for field in of.type.fields):
            return self.engine.member(self.target, name)
        return None

    def endpoints(self, path: str, file: str, line: int, name: str = "") -> Iterator[Endpoint]:
        for verb, action in self._handlers().items():
            handler = self._handler(action)
            defined = (handler.file, handler.function.line) if handler else ("", 0)
            if not handler and isinstance(self.target, Class):
                defined = self.target.file, self.target.type.line
            endpoint = Endpoint(
                verb.upper(),
                path,
                file,
                line,
                ".".join(filter(None, (simple_name(self.target), action if self.has(action) else ""))),
                self._status_codes(action, handler),
                *self._message_types(verb, action, handler),
                (),
                "Django REST framework" if self._is_rest else "Django",
                handler_file=defined[0],
                handler_line=defined[1],
                handler_end_line=handler.function.end_line if handler else 0,
            )
            permissions = self.setting if self._is_rest else None
            yield self.access.judged(
                endpoint, ViewCode(self.target, self.wrappers, self._bases, handler, action, permissions), name
            )

    def _handlers(self) -> dict[str, str]:
        handlers = self.actions or {verb: verb for verb in map(str.lower, VERBS) if self.has(verb)}
        verbs = self._allowed_verbs()
        if not (handlers or verbs) and isinstance(self.target, Closure) and not self._is_rest:
            verbs = [verb.lower() for verb in verbs_tested(self.engine, self.target)]
        if not handlers:
            return dict.fromkeys(verbs or ["any"], "dispatch")
        return {verb: action for verb, action in handlers.items() if verb in verbs or not verbs}

    def _allowed_verbs(self) -> list[str]:
        """Empty if nothing that can be seen limits them."""
        for name in ("http_method_names", "api_view", "require_http_methods"):
            if isinstance(listed := self.setting(name), list):
                return verbs_in(listed)
        names = [*map(simple_name, self.wrappers), *self._decorators(None)]
        return [library.VERB_DECORATORS[name] for name in names if name in library.VERB_DECORATORS][:1]

    def _handler(self, action: str) -> Closure | None:
        """The project's code for it. A generic view's `post` hands over to `create`, which may be overridden."""
        if isinstance(self.target, Closure):
            return self.target
        delegates = [
            name for name, verb in library.VERB_OF_ACTION.items() if verb == action and name in self._inherited
        ]
        return next((self.methods[name] for name in (action, *delegates) if name in self.methods), None)

    def _status_codes(self, action: str, handler: Closure | None) -> tuple[int, ...]:
        if handler is None:
            return (self._inherited[action],) if action in self._inherited else ()
        own = (handler.function.name, "create", "destroy", "list", "retrieve")  # `get` and `update` are on dicts too
        inherited = {name: code for name, code in self._inherited.items() if name in own and name != "get"}
        return status_codes(self.engine, handler, library.STATUS_CALLS | inherited)

    def _message_types(self, verb: str, action: str, handler: Closure | None) -> tuple[str, str]:
        calls = list(calls_in(handler.function.body)) if handler else []
        used = [call for call in calls if last_name(call).endswith("Serializer")]
        declared = simple_name(self.setting("serializer_class"))
        reads_body = not handler or any("data" in call.keywords or last_name(call) in _WRITERS for call in calls)
        request = next((last_name(call) for call in used if "data" in call.keywords), declared if reads_body else "")
        request = request or simple_name(self.setting("form_class"))
        written = next((call for call in reversed(used) if "data" not in call.keywords), None)
        response = last_name(written) or next(map(last_name, used), declared)
        is_list = action == "list" or (action == "get" and self.has("list"))
        if response and ("many" in written.keywords if written else is_list):
            response = f"list[{response}]"
        return request if verb in ("post", "put", "patch") else "", "" if verb == "delete" else response

    def _decorators(self, handler: Closure | None) -> Iterator[str]:
        """The names on the function, or on the class, its `dispatch` and the handler, through `method_decorator`."""
        functions = [
            candidate
            for candidate in (self.target, self.methods.get("dispatch"), handler)
            if isinstance(candidate, Closure)
        ]
        decorators = [call for closure in functions for call in closure.function.annotations]
        covered = (d.Constant("dispatch"), d.Constant(handler.function.name if handler else ""), None)
        decorators += [
            call for of in self._lineage for call in of.type.annotations if call.keywords.get("name") in covered
        ]
        for call in decorators:
            if last_name(call) == "method_decorator" and call.arguments:
                inner = call.arguments[0]
                yield from map(last_name, inner.items if isinstance(inner, d.Items) else [inner])
            elif not dotted(call.callee).endswith("_classes"):
                yield last_name(call)

    @cached_property
    def _lineage(self) -> list[Class]:
        return self.engine.lineage(self.target) if isinstance(self.target, Class) else []

    @cached_property
    def _bases(self) -> list[External]:
        """The library's classes among its ancestors."""
        if not isinstance(target := self.target, Class):
            return [target] if isinstance(target, External) else []
        bases = self.engine.bounded(lambda: [*self.engine.interpreter.objects.library_bases(target)])
        return [base for base in flat(bases) if isinstance(base, External)]

    @cached_property
    def _inherited(self) -> dict[str, int]:
        return {name: code for base in self._bases for name, code in library.methods_of(base.name).items()}

    @cached_property
    def methods(self) -> dict[str, Closure]:
        names = dict.fromkeys(function.name for of in self._lineage for function in of.type.functions)
        owner = self._lineage and self.engine.instance_of(self._lineage[0])
        members = ((name, self.engine.member(owner, name)) for name in names if isinstance(owner, Instance))
        return {name: member for name, member in members if isinstance(member, Closure)}

    @cached_property
    def _is_rest(self) -> bool:
        return any("rest_" in base.name for base in self._bases) or "api_view" in self._decorators(None)


def verbs_in(listed: Value) -> list[str]:
    """From `["GET"]` or `[HTTPMethod.GET]`."""
    names = (verb if isinstance(verb, str) else simple_name(verb) for verb in flat(listed))
    return [name.lower() for name in names if name.upper() in VERBS]


def _is_built_in(value: Value) -> bool:
    return isinstance(value, External) and value.name.startswith(library.BUILT_IN_PAGES)


def _may_be_view(value: Value) -> bool:
    if isinstance(value, External):
        return value.simple_name == "as_view" or "views" in value.name or any(map(_may_be_view, value.arguments[:1]))
    return isinstance(value, Closure | Instance) or (isinstance(value, Unknown) and bool(value.wraps))
