"""Archmate's own requests as JSON bodies."""

import json

from archmate.config.model import Model
from archmate.llm.chunks import Json
from archmate.llm.failure import CallFailed
from archmate.llm.request import Request, with_instruction

COUNT_TOKENS = {"stream_options": {"include_usage": True}}
OPTIONAL = {
    "stream_options": "stream_options|include_usage",
    "response_format": "response_format|schema|output_config|grammar|structured",
}
"""Fields that some servers refuse and that a call can do without, each with the sign of that refusal."""


def body_of(request: Request) -> Json:
    body: Json = {"messages": list(request.messages), "stream": True, **COUNT_TOKENS}
    if request.tools:
        body["tools"] = [{"type": "function", "function": tool._asdict()} for tool in request.tools]
    if request.schema is not None:
        body["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.schema}}
    if request.schema is not None and not request.explains_schema:
        # Not every server shows the schema to the model.
        demand = f"Reply with JSON alone, in this schema:\n{json.dumps(request.schema, ensure_ascii=False)}"
        body["messages"] = with_instruction(request.messages, demand)
    if request.max_tokens:
        body["max_tokens"] = request.max_tokens
    return body


def adapted(body: Json, model: Model) -> Json:
    if "tools" in body and not model.tools:
        raise CallFailed("is set up with tools = false.", 501)
    body = {**model.parameters, **body}
    if not model.json_schema:
        body.pop("response_format", None)
    if limits := [limit for limit in (body.pop("max_tokens", None), model.max_output_tokens) if limit]:
        # OpenAI's reasoning models refuse the older name, and many other servers know only that one.
        body["max_completion_tokens" if model.hosted else "max_tokens"] = min(limits)
    return body
