"""The OpenAI-compatible gateway: `/v1/chat/completions` and `/v1/models`."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from archmate.functions.job import Job
from archmate.routing.router import Router
from archmate.ui.gateway.completions import Completions, model_names
from archmate.ui.gateway.errors import Refused, error_response, unknown_model


def gateway_routes(job: Job) -> list[Route]:
    """The server that mounts them checks the token and the body's size."""
    router = Router(settings=job.settings)
    models = {
        name: {"id": name, "object": "model", "created": 0, "owned_by": "archmate"} for name in model_names(router)
    }

    async def list_models(_: Request) -> Response:
        return JSONResponse({"object": "list", "data": list(models.values())})

    async def show_model(request: Request) -> Response:
        name = request.path_params["name"]
        return JSONResponse(models[name]) if name in models else error_response(unknown_model(name, models))

    async def nothing_else(_: Request) -> Response:
        offered = "The gateway serves POST /v1/chat/completions and GET /v1/models, and nothing else."
        return error_response(Refused(404, offered, code="unknown_url"))

    return [
        Route("/v1/chat/completions", Completions(router), methods=["POST"]),
        Route("/v1/models", list_models),
        Route("/v1/models/{name:path}", show_model),
        Route("/v1/{rest:path}", nothing_else, methods=["GET", "POST", "PUT", "PATCH", "DELETE"]),
    ]
