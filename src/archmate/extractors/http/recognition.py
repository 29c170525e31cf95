"""Recognising routers, applications and library pages among values."""

import re
from itertools import islice

from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.router import Router
from archmate.extractors.http.values import External, Instance, Member, Unknown, Value, layers, name_of

_LIBRARY_PAGES = r"(?i)FileServer|swagger|Profiler|static(Files)?$"


def is_library_page(handler: Value) -> bool:
    return any(
        re.search(_LIBRARY_PAGES, layer.name) if isinstance(layer, External) else layer.name.endswith(".FileServer")
        for layer in layers(handler)
        if isinstance(layer, External | Unknown)
    )


def may_be_application(handler: Value) -> bool:
    """Whether something that is mounted may be one of the project's applications, as what a container gives is."""
    return isinstance(handler, External | Unknown) and not is_library_page(handler)


def is_routing_method(value: Value) -> bool:
    """Such as `router.get`, not yet called."""
    is_method = isinstance(value, Member) and isinstance(value.owner, Router)
    return is_method and (name_of(value).upper() in VERBS or name_of(value).lower().endswith("route"))


def holds_router(value: Value, depth: int = 2) -> bool:
    if isinstance(value, Router) or is_routing_method(value):
        return True
    inner = value.fields if isinstance(value, Instance) else value
    if not (depth and isinstance(inner, dict | list)):
        return False
    return any(
        holds_router(item, depth - 1) for item in islice(inner.values() if isinstance(inner, dict) else inner, 50)
    )
