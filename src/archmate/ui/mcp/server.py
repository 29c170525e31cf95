"""The MCP server. Each tool is a function of the registry."""

import asyncio
import json
import threading
from itertools import count
from typing import Any

import anyio
import mcp_types as types
from mcp.server.lowlevel.server import Server
from mcp.server.stdio import stdio_server

from archmate.errors import Stopped, UsageError, describe
from archmate.events import Event, Listener, Progress, listening
from archmate.functions.arguments import checked, json_schema
from archmate.functions.job import Job
from archmate.functions.registry import TOOLS, Function
from archmate.functions.results import plain
from archmate.repository.address import without_credentials
from archmate.ui.mcp.answers import is_answer, output_schema, short_answer
from archmate.ui.mcp.paging import paged
from archmate.version import __version__

_INSTRUCTIONS = (
    "Facts about the served repository's architecture, computed from the files as they are on disk. Before adding an "
    "import call may_import; before adding a file call where_does_it_belong; before changing code call impact; after "
    "editing call check. For who uses, calls or implements something, call find."
)
_PAGE = {"type": "integer", "minimum": 1, "description": "Long lists come in pages"}


def serve(job: Job) -> None:
    async def list_tools(_context: object, _request: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_tool, TOOLS.values())))

    async def call_tool(context: Any, request: types.CallToolRequestParams) -> types.CallToolResult:
        abandoned, steps = threading.Event(), count(1)

        def listen(event: Event) -> None:
            if abandoned.is_set():
                raise Stopped
            if isinstance(event, Progress):  # each stage counts from 0, and the protocol's number must only grow
                message = f"{event.stage} {event.done}/{event.total}" if event.total else str(event.stage)
                asyncio.run_coroutine_threadsafe(context.session.report_progress(next(steps), None, message), loop)

        loop = asyncio.get_running_loop()
        try:
            result = await anyio.to_thread.run_sync(_call, request, job, listen, abandon_on_cancel=True)
        except Exception as error:
            message = without_credentials(describe(error))
            return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)
        finally:
            abandoned.set()
        text = json.dumps(result, ensure_ascii=False, separators=(",", ":")).encode(errors="replace").decode()
        return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=json.loads(text))

    async def run() -> None:
        server = Server(
            "archmate",
            version=__version__,
            instructions=_INSTRUCTIONS,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def _tool(function: Function) -> types.Tool:
    schema = json_schema(function.parameters)
    schema["properties"]["page"] = _PAGE
    if "repo" in schema["properties"]:
        schema["properties"]["repo"]["description"] = "Leave out for the served repository"
    hints = types.ToolAnnotations(read_only_hint=True)
    return types.Tool(
        name=function.name,
        description=function.tool,
        input_schema=schema,
        output_schema=output_schema(function),
        annotations=hints,
    )


def _call(request: types.CallToolRequestParams, job: Job, listen: Listener) -> dict[str, Any]:
    if request.name not in TOOLS:
        raise UsageError(f"There is no tool {request.name!r}.")
    function, arguments = TOOLS[request.name], dict(request.arguments or {})
    page = arguments.pop("page", 1)
    if not isinstance(page, int) or page < 1:
        raise UsageError("page must be a whole number from 1 up.")

    with listening(listen):
        result = function.run(checked(function.offered_parameters, arguments), job)
    return short_answer(result, page) if is_answer(type(result)) else paged(plain(result), page)
