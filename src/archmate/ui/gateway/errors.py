"""Failures in OpenAI's shape and with its statuses."""

import math
from collections.abc import Iterable, Mapping

from starlette.responses import JSONResponse, Response

from archmate.config.tables import suggestion
from archmate.errors import ArchmateError, ModelError, UsageError
from archmate.llm.chunks import Json
from archmate.llm.failure import CallFailed


class Refused(CallFailed):
    """A request that no model was asked about."""

    def __init__(self, status: int, message: str, **details: str) -> None:
        super().__init__(message, status, details=details)


def unknown_model(name: str, known: Iterable[str]) -> Refused:
    message = f"There is no model {name[:100]!r}. {suggestion(name[:100], known)}"
    return Refused(404, message, code="model_not_found", param="model")


def error_body(error: ArchmateError) -> Json:
    status = _status(error)
    kind = "server_error" if status >= 500 else "rate_limit_error" if status == 429 else "invalid_request_error"
    details = error.details if isinstance(error, CallFailed) else {}
    return {"error": {"message": str(error), "type": kind, "param": None, "code": None, **details}}


def error_response(error: ArchmateError, headers: Mapping[str, str] | None = None) -> Response:
    response = JSONResponse(error_body(error), _status(error), headers)
    if isinstance(error, CallFailed) and error.retry_after is not None:
        response.headers["retry-after"] = str(math.ceil(error.retry_after))
    return response


def _status(error: ArchmateError) -> int:
    if isinstance(error, CallFailed):
        return error.status
    return 400 if isinstance(error, UsageError) else 503 if isinstance(error, ModelError) else 500
