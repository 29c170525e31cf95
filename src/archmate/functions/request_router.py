"""The router over Archmate's functions, and over a user's experts beside them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from archmate.config.settings import Settings
from archmate.functions.arguments import json_schema
from archmate.functions.intents import function_routes, off_topic_examples
from archmate.functions.mentions import find_mentions
from archmate.functions.registry import ROUTED
from archmate.routing.route import Route
from archmate.routing.router import Router

_NOT_FOR_A_MODEL = ("rules", "previous", "document", "judge", "show_prompt")
"""Drafts that earlier steps made, what costs more calls, and what would replace the result."""


def request_router(
    settings: Settings, experts: Iterable[Route] = (), corrections: Mapping[str, Sequence[str]] | None = None
) -> Router:
    """`corrections` holds the requests that users sent to each route themselves."""
    taught = corrections or {}
    routes = [
        replace(route, examples=(*route.examples, *map(_neutral, taught.get(route.name, ()))))
        for route in (*function_routes(), *experts)
    ]
    return Router(routes, settings, tools=_tool_schemas, off_topic=off_topic_examples(), neutral=_neutral)


def _neutral(request: str) -> str:
    return find_mentions(request).neutral


def _tool_schemas() -> dict[str, dict[str, Any]]:
    """Nothing is required of the model, since the request's own text fills what it leaves out."""
    return {
        name: json_schema(parameter for parameter in function.parameters if parameter.name not in _NOT_FOR_A_MODEL)
        | {"required": []}
        for name, function in ROUTED.items()
    }
