"""The whole server as one ASGI application."""

from collections.abc import Collection
from functools import cache
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Response
from starlette.types import ASGIApp

from archmate.functions.job import Job
from archmate.ui.gateway import gateway_routes
from archmate.ui.render.html import stylesheet
from archmate.ui.web import conversation_endpoints, explorer_endpoints, function_endpoints, repository_endpoints
from archmate.ui.web.errors import DOCUMENTED, NotFound, handle_failures
from archmate.ui.web.guard import Guard
from archmate.ui.web.server_state import ServerState
from archmate.version import __version__

# Python's own table follows the Windows registry, where .js is often text/plain, and browsers then refuse the module.
_MEDIA_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema is None:
            document = super().openapi()
            function_endpoints.spell_out_functions(document["paths"])
            _describe_events(document["paths"]["/api/conversations/{id}/events"]["get"]["responses"])
            document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
            document["security"] = [{"token": []}]
            document["paths"]["/healthz"]["get"]["security"] = []
        return super().openapi()


def _describe_events(responses: dict[str, Any]) -> None:
    """FastAPI uses a keyword of OpenAPI 3.2 in a document of 3.1, and takes a stream's refusals for streams too."""
    for status, response in responses.items():
        stream = response["content"]["text/event-stream"]
        if status == "200":
            stream["schema"] = stream.pop("itemSchema")
        else:
            response["content"] = {"application/json": stream}


def make_app(job: Job, token: str, host_names: Collection[str] = (), *, warm: bool = False) -> ASGIApp:
    app = _Api(
        title="Archmate",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        openapi_url="/api/openapi.json",
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.server = server = ServerState(job)
    app.router.routes.extend(gateway_routes(job))
    handle_failures(app)
    for module in (conversation_endpoints, repository_endpoints, explorer_endpoints, function_endpoints):
        app.include_router(module.routes, prefix="/api", responses=DOCUMENTED)
    app.include_router(explorer_endpoints.pages)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/api/", include_in_schema=False)
    async def index() -> dict[str, str]:
        return {"name": "Archmate", "version": __version__, "openapi": "/api/openapi.json"}

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return await static("index.html")

    @app.get("/static/{name}", include_in_schema=False)
    async def static(name: str) -> Response:
        if name not in _static_files():
            raise NotFound("The page has no such file.")
        return Response(_static_files()[name], media_type=_MEDIA_TYPES[name.rpartition(".")[2]])

    if warm:
        server.warm()
    return Guard(app, token, host_names)


@cache
def _static_files() -> dict[str, bytes]:
    own = {file.name: file.read_bytes() for file in files(__package__).joinpath("static").iterdir()}
    return own | {"report.css": stylesheet().encode()}
