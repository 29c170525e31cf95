"""The routers of Django REST framework, which give each viewset its list, detail and `@action` routes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archmate.extractors.http.access.django import DjangoAccess
from archmate.extractors.http.endpoint import Endpoint
from archmate.extractors.http.frameworks.django_views import View, verbs_in
from archmate.extractors.http.paths import from_regex, normalise
from archmate.extractors.http.values import External, Value, depends_on, name_of
from archmate.syntax.helpers import dotted, last_name

_LIST = {"get": "list", "post": "create"}
_DETAIL = {"get": "retrieve", "put": "update", "patch": "partial_update", "delete": "destroy"}
_MAX_NESTING = 10
_COMPARISON = r"__i?(?:exact|contains|startswith|endswith|regex)$"


class _ViewSetPath(NamedTuple):
    is_detail: bool
    tail: Value
    actions: dict[str, str]
    """The method for each verb."""
    options: dict[str, Value]
    declared_at: tuple[str, int] | None = None
    """The decorator of an extra action."""


def is_router(value: External) -> bool:
    return value.name.startswith("rest_framework") and value.simple_name.endswith("Router")


def endpoints(access: DjangoAccess, router: External, start: str) -> Iterator[Endpoint]:
    engine = access.engine
    slash = "/" if router.keywords.get("trailing_slash", True) else ""
    for call in _registrations(router):
        prefix, viewset = _prefix_and_viewset(call)
        view, parent = View.of(access, viewset), _parent_path(access, router)
        if not isinstance(prefix, str) or parent is None:
            engine.report(call.file, call.line, depends_on("path", prefix))
        elif not (view and (routes := list(_routes(view)))):
            engine.report(call.file, call.line, f"the actions of {name_of(viewset) or 'its viewset'} cannot be seen")
        else:
            for is_detail, tail, actions, options, declared_at in routes:
                file, line = declared_at or (call.file, call.line)
                if not isinstance(tail, str):
                    engine.report(file, line, f"the path of an action depends on {name_of(tail)}")
                    continue
                parts = (parent, _template(prefix), f"{{{_lookup(view)}}}" if is_detail else "", _template(tail))
                path = "/".join(filter(None, parts))
                yield from view.bound(actions, options).endpoints(start + (path and path + slash), file, line)


def _routes(view: View) -> Iterator[_ViewSetPath]:
    for is_detail, actions in ((False, _LIST), (True, _DETAIL)):
        if present := {verb: action for verb, action in actions.items() if view.has(action)}:
            yield _ViewSetPath(is_detail, "", present, {})
    methods = view.methods
    for name, method in methods.items():
        for decorator in method.function.annotations:
            if last_name(decorator) in ("action", "detail_route", "list_route"):
                given = [view.engine.fold_in(argument, method.scope) for argument in decorator.arguments]
                options = dict(zip(("methods", "detail", "url_path"), given, strict=False))
                options |= {key: view.engine.fold_in(value, method.scope) for key, value in decorator.keywords.items()}
                is_detail = options.get("detail", last_name(decorator) == "detail_route") is True
                tail = options.get("url_path") or name
                actions = dict.fromkeys(verbs_in(options.get("methods") or "get"), name)
                yield _ViewSetPath(is_detail, tail, actions, options, (method.file, decorator.line))
                for other, closure in methods.items():
                    for mapping in closure.function.annotations:
                        if dotted(mapping.callee).startswith(f"{name}.mapping."):
                            actions = {last_name(mapping): other}
                            yield _ViewSetPath(is_detail, tail, actions, options, (closure.file, mapping.line))


def _registrations(router: External) -> list[External]:
    routers = [router]
    for source in routers:
        merged = (other for call in source.calls if call.name.endswith("registry.extend") for other in call.arguments)
        owners = dict.fromkeys(other.owner for other in merged if isinstance(other, External) and other.owner)
        routers += [owner for owner in owners if owner not in routers]
    return [call for source in routers for call in source.calls if call.simple_name == "register"]


def _prefix_and_viewset(call: External) -> tuple[Value, Value]:
    given = dict(zip(("prefix", "viewset"), call.arguments, strict=False)) | call.keywords
    return given.get("prefix"), given.get("viewset")


def _parent_path(access: DjangoAccess, router: External, depth: int = 0) -> str | None:
    """What drf-nested-routers puts in front, as in `shops/{shop_pk}`. None if that cannot be seen."""
    if not router.simple_name.startswith("Nested"):
        return ""
    given = dict(zip(("parent_router", "parent_prefix"), router.arguments, strict=False)) | router.keywords
    parent, prefix = given.get("parent_router"), given.get("parent_prefix")
    if not (isinstance(parent, External) and isinstance(prefix, str)) or depth > _MAX_NESTING:
        return None
    viewsets = (viewset for own, viewset in map(_prefix_and_viewset, _registrations(parent)) if own == prefix)
    view, above = View.of(access, next(viewsets, None)), _parent_path(access, parent, depth + 1)
    name = given.get("lookup", f"nested_{depth + 1}")
    if view is None or above is None or not isinstance(name, str):
        return None
    return f"{above}/{_template(prefix)}/{{{name}_{_lookup(view)}}}".lstrip("/")


def _lookup(view: View) -> str:
    names = (view.setting("lookup_url_kwarg"), view.setting("lookup_field"))
    return next((re.sub(_COMPARISON, "", name) for name in names if isinstance(name, str)), "pk")


def _template(pattern: str) -> str:
    """Routers take regexes, or with `use_regex_path=False` the converters of `path`."""
    return from_regex(pattern) if "(" in pattern or "<" not in pattern else normalise(pattern)
