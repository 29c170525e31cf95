"""The whole server as one ASGI application."""

from collections.abc import Collection

from fastapi import FastAPI
from starlette.types import ASGIApp

from archmate.functions.job import Job
from archmate.ui.gateway import gateway_routes
from archmate.ui.web.guard import Guard
from archmate.version import __version__


def make_app(job: Job, token: str, host_names: Collection[str] = ()) -> ASGIApp:
    app = FastAPI(title="Archmate", version=__version__, docs_url=None, redoc_url=None, openapi_url="/api/openapi.json")
    app.router.routes.extend(gateway_routes(job))

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    return Guard(app, token, host_names)
