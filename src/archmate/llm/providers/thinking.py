"""Anthropic wants a turn's signed thinking back with its tool calls, and most clients of OpenAI's protocol drop it."""

from collections import OrderedDict
from threading import Lock

from archmate.config.model import Model
from archmate.llm.chunks import Json

MAX_TURNS = 1000

_lock = Lock()
_blocks: OrderedDict[tuple[str, str, str], list[Json]] = OrderedDict()
"""As the model wrote them, so with placeholders. By the model, and the id of the turn's first tool call."""


def remember(model: Model, call_id: str, blocks: list[Json]) -> None:
    with _lock:
        _blocks[model.address, model.model, call_id] = blocks
        if len(_blocks) > MAX_TURNS:
            _blocks.popitem(last=False)


def recall(model: Model, message: Json) -> list[Json]:
    calls = message.get("tool_calls")
    with _lock:
        remembered = _blocks.get((model.address, model.model, calls[0]["id"])) if calls else None
    return remembered or message.get("thinking_blocks") or []
