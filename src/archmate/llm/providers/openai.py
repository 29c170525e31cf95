"""OpenAI's chat completions, and every server that speaks them."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

import openai

from archmate.config.model import Model
from archmate.llm.chunks import Json, as_chunk, choices_of, well_formed
from archmate.llm.failure import CallFailed
from archmate.llm.providers.transport import Sdk, events, post

_SDK = Sdk(openai.AsyncOpenAI, openai.DefaultAioHttpClient, lambda key: {"authorization": f"Bearer {key}"})


async def send(model: Model, body: Json) -> AsyncGenerator[list[Json]]:
    async with post(_SDK, model, "/chat/completions", body) as response, aclosing(events(model, response)) as batches:
        async for batch in batches:
            yield [_in_the_form_asked_for(well_formed(chunk), bool(body.get("stream"))) for chunk in batch]


def _in_the_form_asked_for(chunk: Json, streamed: bool) -> Json:
    choices = choices_of(chunk)
    whole = bool(choices) and "delta" not in choices[0] and "message" in choices[0]
    if not (whole or streamed):
        raise CallFailed("sent a malformed reply, with no message in it.")
    for choice in choices if whole else ():
        choice["finish_reason"] = choice.get("finish_reason") or "stop"  # JSON that parses was not cut off
    return as_chunk(chunk) if whole and streamed else chunk
