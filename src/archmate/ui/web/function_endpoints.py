"""`POST /api/functions/{name}`: the functions that the MCP server offers, over HTTP."""

from copy import deepcopy
from typing import Annotated, Any

from fastapi import APIRouter, Body, Response

from archmate.functions.arguments import checked, json_schema
from archmate.functions.registry import TOOLS, Function
from archmate.phrase import Lang
from archmate.ui.web.conversation_endpoints import json_response
from archmate.ui.web.errors import NotFound
from archmate.ui.web.schemas import Arguments
from archmate.ui.web.server_state import ClientLeft, CurrentState

routes = APIRouter(tags=["functions"])


@routes.post("/functions/{name}", response_model=dict[str, Any])
def call_function(
    name: str, arguments: Annotated[Arguments, Body()], server: CurrentState, left: ClientLeft, lang: Lang = "en"
) -> Response:
    """The result is what the command gives with `--format json`."""
    function = TOOLS.get(name)
    if function is None:
        raise NotFound(f"There is no function {name!r}. The functions are: {', '.join(TOOLS)}.")
    with server.serving(left):
        result = function.run(checked(function.offered_parameters, arguments), server.job.speaking(lang))
    return json_response(result, lang)


def spell_out_functions(paths: dict[str, Any]) -> None:
    """In an OpenAPI document, give each function its own path and arguments."""
    general = paths.pop("/api/functions/{name}")["post"]
    general["parameters"] = [parameter for parameter in general["parameters"] if parameter["in"] != "path"]
    for name, function in TOOLS.items():
        operation = deepcopy(general) | {"operationId": name, "summary": str(function.summary)}
        operation["requestBody"]["content"]["application/json"]["schema"] = _arguments_schema(function)
        paths[f"/api/functions/{name}"] = {"post": operation}


def _arguments_schema(function: Function) -> dict[str, Any]:
    """Null stands for an argument's default."""
    schema = json_schema(function.parameters)
    for name in schema["properties"].keys() - set(schema["required"]):
        schema["properties"][name] = {"anyOf": [schema["properties"][name], {"type": "null"}]}
    return schema
