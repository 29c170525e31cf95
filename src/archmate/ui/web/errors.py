"""Every failure of the API, in the one shape that the server uses."""

from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Match

from archmate.conversation.store import NoSuchConversation
from archmate.errors import ArchmateError, ConfigError, ModelError, UsageError, describe
from archmate.phrase import Lang, translate
from archmate.repository.address import without_credentials
from archmate.ui.web.guard import refusal
from archmate.ui.web.schemas import ErrorResponse

DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ErrorResponse, "description": "The request is refused, and the message says why"},
    503: {"model": ErrorResponse, "description": "A model or the stored data cannot be reached"},
}


class NotFound(UsageError):
    pass


class Conflict(UsageError):
    pass


class TooBusy(UsageError):
    pass


_METHODS = ("GET", "POST", "PUT", "DELETE")
_STATUSES: list[tuple[type[Exception], int, str]] = [
    (NotFound, 404, "not_found"),
    (NoSuchConversation, 404, "not_found"),
    (Conflict, 409, "conflict"),
    (TooBusy, 429, "too_busy"),
    (ModelError, 503, "model_unavailable"),
    (ConfigError, 503, "bad_settings"),
    (ArchmateError, 400, "bad_request"),
    (OSError, 400, "unreadable"),
    (Exception, 500, "internal_error"),
]


def handle_failures(app: FastAPI) -> None:
    for kind in (ArchmateError, OSError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _refuse)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return refusal(422, "invalid_input", f"{'.'.join(map(str, first['loc']))}: {first['msg']}.")
    if isinstance(error, HTTPException):
        response = refusal(error.status_code, "not_found" if error.status_code == 404 else "bad_request", error.detail)
        if error.status_code == 405:
            response.headers["allow"] = ", ".join(method for method in _METHODS if _is_served(request, method))
        return response
    status, code = next((status, code) for kind, status, code in _STATUSES if isinstance(error, kind))
    lang: Lang = "zh" if request.query_params.get("lang") == "zh" else "en"
    return refusal(status, code, translate(without_credentials(describe(error)), lang))


def _is_served(request: Request, method: str) -> bool:
    """Starlette names only the methods of the first route with the path."""
    return any(route.matches({**request.scope, "method": method})[0] is Match.FULL for route in request.app.routes)
