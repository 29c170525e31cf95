"""A request in OpenAI's shape, as a request to Anthropic's Messages API."""

import json
from typing import Any

from archmate.config.model import Model
from archmate.llm.chunks import Json
from archmate.llm.failure import CallFailed
from archmate.llm.providers import thinking

DEFAULT_MAX_TOKENS = 8192

# fmt: off
_TRANSLATED = {
    "messages", "max_tokens", "max_completion_tokens", "stop", "tools", "tool_choice", "parallel_tool_calls",
    "response_format", "user", "stream_options", "reasoning_effort",
}
_DROPPED = {
    "temperature", "top_p", "frequency_penalty", "presence_penalty", "seed", "logit_bias", "store", "metadata",
    "service_tier", "prediction", "verbosity", "prompt_cache_key", "safety_identifier",
}
"""Hints: the reply is still what the caller asked for without them."""
_REFUSED: Json = {
    "n": 1, "logprobs": False, "top_logprobs": 0, "modalities": ["text"], "audio": None, "functions": None,
    "function_call": None, "web_search_options": None,
}
"""What would change the reply's form, each with the one value that does not."""
# fmt: on


def to_anthropic(model: Model, body: Json) -> Json:
    try:
        return _request(model, {name: value for name, value in body.items() if value is not None})
    except (KeyError, TypeError, AttributeError, ValueError):
        raise _cannot_take("a message, tool or response format that is not in OpenAI's form") from None


def _cannot_take(what: str) -> CallFailed:
    return CallFailed(f"is an Anthropic model, which cannot take {what}.", 400)


def _request(model: Model, body: Json) -> Json:
    for name, harmless in _REFUSED.items():
        if body.get(name, harmless) != harmless:
            raise _cannot_take(f"the parameter {name}")
    request = {name: value for name, value in body.items() if name not in {*_TRANSLATED, *_DROPPED, *_REFUSED}}
    limit = body.get("max_completion_tokens") or body.get("max_tokens") or model.max_output_tokens
    system, messages = _conversation(model, body["messages"])
    request |= {"messages": messages, "max_tokens": limit or DEFAULT_MAX_TOKENS}
    if stop := body.get("stop"):
        request["stop_sequences"] = [stop] if isinstance(stop, str) else stop
    if body.get("tools"):
        request |= {"tools": list(map(_tool, body["tools"])), "tool_choice": _tool_choice(body)}
    if (effort := body.get("reasoning_effort", "none")) != "none":
        request["output_config"] = {"effort": "low" if effort == "minimal" else effort} | body.get("output_config", {})
        if request.get("tool_choice", {}).get("type") not in ("any", "tool"):  # which rule out thinking
            request.setdefault("thinking", {"type": "adaptive"})
    match body.get("response_format"):
        case {"type": "json_schema", "json_schema": {"schema": schema}}:
            form = {"format": {"type": "json_schema", "schema": _supported(schema)}}
            request["output_config"] = request.get("output_config", {}) | form
        case {"type": "json_object"}:
            system.append({"type": "text", "text": "Reply with one JSON object and nothing else."})
    return request | ({"system": system} if system else {})


def _conversation(model: Model, messages: list[Json]) -> tuple[list[Json], list[Json]]:
    system: list[Json] = []
    turns: list[Json] = []
    for message in messages:
        role, blocks = message["role"], _blocks(message.get("content"))
        if role == "tool":
            role, blocks = "user", [_tool_result(message["tool_call_id"], blocks)]
        blocks += map(_tool_use, message.get("tool_calls") or ())
        if blocks:
            blocks = [*thinking.recall(model, message), *blocks[:-1], blocks[-1] | _cache_control(message)]
        if role in ("system", "developer"):
            system += blocks
        elif turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        elif blocks:
            turns.append({"role": role, "content": blocks})
    return system, turns


def _supported(schema: Json) -> Json:
    """The constraints that Anthropic refuses, such as `maxItems`, move into descriptions."""
    from anthropic import transform_schema

    try:
        return transform_schema(schema)
    except ValueError:
        raise _cannot_take("a schema with a part that has no type") from None


def _cache_control(*holders: Json) -> Json:
    marks = [holder["cache_control"] for holder in holders if holder.get("cache_control")]
    return {"cache_control": marks[-1]} if marks else {}


def _tool_result(call_id: str, blocks: list[Json]) -> Json:
    content = [{name: value for name, value in block.items() if name != "cache_control"} for block in blocks]
    return {"type": "tool_result", "tool_use_id": call_id, "content": content} | _cache_control(*blocks)


def _blocks(content: Any) -> list[Json]:
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content or []
    return [_block(part) | _cache_control(part) for part in parts if part["type"] != "text" or part["text"].strip()]


def _block(part: Json) -> Json:
    match part:
        case {"type": "text"}:
            return part
        case {"type": "refusal", "refusal": text}:
            return {"type": "text", "text": text}
        case {"type": "image_url", "image_url": {"url": url}}:
            return {"type": "image", "source": _source(url)}
        case {"type": "file", "file": {"file_data": url}}:
            return {"type": "document", "source": _source(url)}
    raise _cannot_take(f"this content part of type {part['type']}")


def _source(url: str) -> Json:
    if not url.startswith("data:"):
        return {"type": "url", "url": url}
    media_type, data = url.removeprefix("data:").split(";base64,")
    return {"type": "base64", "media_type": media_type, "data": data}


def _tool_use(call: Json) -> Json:
    function = call["function"]
    arguments = json.loads(function.get("arguments") or "{}")
    return {"type": "tool_use", "id": call["id"], "name": function["name"], "input": arguments} | _cache_control(call)


def _tool(tool: Json) -> Json:
    function = tool["function"]
    kept = {name: function[name] for name in ("name", "description", "strict") if function.get(name)}
    schema = function.get("parameters") or {"type": "object", "properties": {}}
    return kept | {"input_schema": _supported(schema) if "strict" in kept else schema} | _cache_control(function, tool)


def _tool_choice(body: Json) -> Json:
    given = body.get("tool_choice", "auto")
    if given == "none":
        return {"type": "none"}
    choice: Json
    if isinstance(given, str):
        choice = {"type": {"auto": "auto", "required": "any"}[given]}
    else:
        choice = {"type": "tool", "name": given["function"]["name"]}
    return choice | ({"disable_parallel_tool_use": True} if body.get("parallel_tool_calls") is False else {})
