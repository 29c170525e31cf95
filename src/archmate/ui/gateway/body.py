"""A client's request, checked only as far as the gateway itself reads it."""

from typing import Annotated, Any

import msgspec

from archmate.llm.chunks import Json
from archmate.ui.gateway.errors import Refused

MAX_DEPTH = 100


class _Message(msgspec.Struct):
    role: str
    content: str | list[dict[str, Any]] | None = None


class _Body(msgspec.Struct):
    model: str
    messages: Annotated[list[_Message], msgspec.Meta(min_length=1)]
    stream: bool | None = None
    stream_options: dict[str, Any] | None = None


def read_body(data: bytes) -> Json:
    too_deep = Refused(400, f"The request is nested more than {MAX_DEPTH} deep.")
    try:
        body: Json = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"))
        msgspec.convert(body, _Body)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise Refused(400, f"The body is not a chat completion request: {error}.") from None
    level: list[Any] = [body]
    for _ in range(MAX_DEPTH):
        items = (item for value in level for item in (value.values() if isinstance(value, dict) else value))
        if not (level := [item for item in items if isinstance(item, dict | list)]):
            return body
    raise too_deep
