"""OpenAI's chat completions, and every server that speaks them."""

from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

import openai

from archmate.config.model import Model
from archmate.llm.chunks import Json, as_chunk, choices_of, delta_of, well_formed
from archmate.llm.failure import CallFailed
from archmate.llm.providers.transport import Sdk, events, post

_SDK = Sdk(openai.AsyncOpenAI, openai.DefaultAioHttpClient, lambda key: {"authorization": f"Bearer {key}"})


async def send(model: Model, body: Json) -> AsyncGenerator[list[Json]]:
    async with post(_SDK, model, "/chat/completions", body) as response, aclosing(events(model, response)) as batches:
        async for batch in batches:
            yield [_in_the_form_asked_for(_checked(chunk), bool(body.get("stream"))) for chunk in batch]


def _checked(chunk: Json) -> Json:
    try:
        return well_formed(chunk)
    except CallFailed:
        with suppress(KeyError, TypeError, AttributeError):
            for choice in choices_of(chunk):
                _flatten(delta_of(choice))
        return well_formed(chunk)


def _flatten(delta: Json) -> None:
    """Mistral's reasoning models give `content` as a list of text and thinking parts."""
    if isinstance(parts := delta.get("content"), list):
        if reasoning := "".join(_text(part["thinking"]) for part in parts if part["type"] == "thinking"):
            delta["reasoning_content"] = reasoning
        delta["content"] = _text(parts)


def _text(parts: str | list[Json]) -> str:
    return parts if isinstance(parts, str) else "".join(part["text"] for part in parts if part["type"] == "text")


def _in_the_form_asked_for(chunk: Json, streamed: bool) -> Json:
    choices = choices_of(chunk)
    whole = bool(choices) and "delta" not in choices[0] and "message" in choices[0]
    if not (whole or streamed):
        raise CallFailed("sent a malformed reply, with no message in it.")
    for choice in choices if whole else ():
        choice["finish_reason"] = choice.get("finish_reason") or "stop"  # JSON that parses was not cut off
    return as_chunk(chunk) if whole and streamed else chunk
