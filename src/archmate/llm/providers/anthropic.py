"""Anthropic's Messages API, with its replies put into OpenAI's shape."""

import json
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing

from archmate.config.model import Model
from archmate.errors import ModelError
from archmate.llm.chunks import Json, well_formed
from archmate.llm.failure import CallFailed
from archmate.llm.providers import thinking
from archmate.llm.providers.anthropic_request import to_anthropic
from archmate.llm.providers.transport import Sdk, events, post

try:
    import anthropic
except ImportError:
    raise ModelError("An Anthropic model needs its SDK: pip install 'archmate[anthropic]'.") from None

_SDK = Sdk(anthropic.AsyncAnthropic, anthropic.DefaultAioHttpClient, lambda key: {"x-api-key": key})
_THINKING = ("thinking", "redacted_thinking")
_FINISH_REASONS = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_use": "tool_calls",
    "refusal": "content_filter",
}
"""Every other reason, such as `max_tokens` or `pause_turn`, leaves the reply unfinished."""


async def send(model: Model, body: Json) -> AsyncGenerator[list[Json]]:
    request, translation = to_anthropic(model, body), _Translation(model)
    async with post(_SDK, model, "/v1/messages", request) as response, aclosing(events(model, response)) as batches:
        async for batch in batches:
            try:
                chunks = [well_formed(chunk) for event in batch for chunk in translation.of(event)]
            except (KeyError, TypeError, AttributeError):
                raise CallFailed("sent a malformed reply, which is not in Anthropic's form.") from None
            yield chunks


class _Translation:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._thinking: dict[int, Json] = {}
        self._call_ids: list[str] = []
        self._head: Json = {"object": "chat.completion.chunk", "created": int(time.time())}
        self._usage: Json = {}
        self._calls: dict[int, int] = {}
        """The number of the tool call in each content block that holds one."""
        self._without_arguments: set[int] = set()

    def of(self, event: Json) -> list[Json]:
        match event["type"]:
            case "message":
                self._note(event)
                return [self._whole(event)]
            case "message_start":
                self._note(event["message"])
                return [self._chunk({"role": "assistant", "content": ""})]
            case "content_block_start" if event["content_block"]["type"] == "tool_use":
                self._calls[event["index"]] = number = len(self._calls)
                self._without_arguments.add(event["index"])
                self._call_ids.append(event["content_block"]["id"])
                return [self._chunk({"tool_calls": [{"index": number, **_call(event["content_block"], "")}]})]
            case "content_block_start" if event["content_block"]["type"] in _THINKING:
                self._thinking[event["index"]] = dict(event["content_block"])
            case "content_block_delta":
                return self._delta(event["index"], event["delta"])
            case "content_block_stop" if event["index"] in self._without_arguments:
                return self._delta(event["index"], {"type": "input_json_delta", "partial_json": "{}"})
            case "message_delta" if reason := event["delta"].get("stop_reason"):
                self._note(event)
                last = self._chunk(
                    self._signed(list(self._thinking.values()), self._call_ids), _FINISH_REASONS.get(reason, "length")
                )
                return [last, self._head | {"choices": [], "usage": self._total()}]
        return []

    def _note(self, message: Json) -> None:
        self._head |= {name: message[name] for name in ("id", "model") if name in message}
        self._usage |= {name: count for name, count in (message.get("usage") or {}).items() if count is not None}

    def _delta(self, block: int, delta: Json) -> list[Json]:
        match delta["type"]:
            case "text_delta":
                return [self._chunk({"content": delta["text"]})]
            case "signature_delta":
                self._add_to_thinking(block, "signature", delta["signature"])
            case "thinking_delta":
                self._add_to_thinking(block, "thinking", delta["thinking"])
                return [self._chunk({"reasoning_content": delta["thinking"]})]
            case "input_json_delta" if block in self._calls and delta["partial_json"]:
                self._without_arguments.discard(block)
                call = {"index": self._calls[block], "function": {"arguments": delta["partial_json"]}}
                return [self._chunk({"tool_calls": [call]})]
        return []

    def _add_to_thinking(self, block: int, name: str, text: str) -> None:
        held = self._thinking.setdefault(block, {"type": "thinking", "thinking": ""})
        held[name] = held.get(name, "") + text

    def _signed(self, blocks: list[Json], call_ids: list[str]) -> Json:
        blocks = [block for block in blocks if block.get("signature") or block.get("data")]
        if blocks and call_ids:
            thinking.remember(self._model, call_ids[0], blocks)
        return {"thinking_blocks": blocks} if blocks else {}

    def _chunk(self, delta: Json, finish_reason: str | None = None) -> Json:
        return self._head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}

    def _whole(self, reply: Json) -> Json:
        def blocks(kind: str) -> list[Json]:
            return [block for block in reply["content"] if block["type"] == kind]

        message: Json = {"role": "assistant", "content": "".join(block["text"] for block in blocks("text")) or None}
        if reasoning := "".join(block["thinking"] for block in blocks("thinking")):
            message["reasoning_content"] = reasoning
        if uses := blocks("tool_use"):
            message["tool_calls"] = [_call(use, json.dumps(use["input"], ensure_ascii=False)) for use in uses]
        thoughts = [block for block in reply["content"] if block["type"] in _THINKING]
        message |= self._signed(thoughts, [use["id"] for use in uses])
        choice = {"index": 0, "message": message, "finish_reason": _FINISH_REASONS.get(reply["stop_reason"], "length")}
        return self._head | {"object": "chat.completion", "choices": [choice], "usage": self._total()}

    def _total(self) -> Json:
        """Anthropic counts cached input apart from the rest, and OpenAI as a part of it."""
        cached, output = self._usage.get("cache_read_input_tokens", 0), self._usage.get("output_tokens", 0)
        prompt = self._usage.get("input_tokens", 0) + self._usage.get("cache_creation_input_tokens", 0) + cached
        return {
            "prompt_tokens": prompt,
            "completion_tokens": output,
            "total_tokens": prompt + output,
            "prompt_tokens_details": {"cached_tokens": cached},
        }


def _call(use: Json, arguments: str) -> Json:
    return {"id": use["id"], "type": "function", "function": {"name": use["name"], "arguments": arguments}}
