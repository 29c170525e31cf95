"""The parts of OpenAI's replies that Archmate reads. Everything else in them passes through untouched.

A whole reply is handled as a stream of one chunk, whose choices have a `message` in place of a `delta`.
"""

from typing import Annotated, Any

import msgspec

from archmate.llm.failure import CallFailed
from archmate.phrase import Phrase

Json = dict[str, Any]
Text = tuple[str | int, Json, str]
"""A piece of text: the field or the number of the tool call that it continues, and where it stands."""

_Count = Annotated[int, msgspec.Meta(ge=-(2**40), le=2**40)]  # the record adds them up in 64 bits
_TEXT_FIELDS = ("content", "reasoning_content", "reasoning", "refusal")
UNFINISHED = {
    "length": Phrase("reached its length limit", "达到了长度上限"),
    "model_length": Phrase("reached its length limit", "达到了长度上限"),
    "content_filter": Phrase("was stopped by its content filter", "被内容过滤中止"),
    "insufficient_system_resource": Phrase("ran out of resources", "资源不足"),
    "abort": Phrase("was stopped by its server", "被服务器中止"),
    "error": "failed",
}
"""The finish reasons of a reply that is incomplete."""


class _Function(msgspec.Struct):
    name: str | None = None
    arguments: str | None = None


class _Custom(msgspec.Struct):
    input: str | None = None


class _ToolCall(msgspec.Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    custom: _Custom | None = None


class _Delta(msgspec.Struct):
    content: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None
    function_call: _Function | None = None


class _Choice(msgspec.Struct):
    index: int = 0
    delta: _Delta | None = None
    message: _Delta | None = None
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: _Count | None = None
    completion_tokens: _Count | None = None


class _Chunk(msgspec.Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None


def well_formed(chunk: Json) -> Json:
    try:
        msgspec.convert(chunk, _Chunk)
    except msgspec.ValidationError as error:
        raise CallFailed(f"sent a malformed reply ({error}).") from None
    return chunk


def choices_of(chunk: Json) -> list[Json]:
    return chunk.get("choices") or []


def delta_of(choice: Json) -> Json:
    return choice.get("delta") or choice.get("message") or {}


def texts_of(delta: Json) -> list[Text]:
    texts: list[Text] = []
    for name, value in delta.items():
        if not value:
            continue
        if name in _TEXT_FIELDS:
            texts.append((name, delta, name))
        elif name == "function_call" and value.get("arguments"):
            texts.append((name, value, "arguments"))
        elif name == "tool_calls":
            for place, call in enumerate(value):
                number = place if call.get("index") is None else call["index"]
                if (function := call.get("function") or {}).get("arguments"):
                    texts.append((number, function, "arguments"))
                elif (custom := call.get("custom") or {}).get("input"):
                    texts.append((number, custom, "input"))
    return texts


def says_something(chunk: Json) -> bool:
    """False for the chunks that only announce a reply."""
    return any(
        choice.get("finish_reason") or any(value for name, value in delta_of(choice).items() if name != "role")
        for choice in choices_of(chunk)
    )


def as_chunk(completion: Json) -> Json:
    """A whole reply as the one chunk of a stream."""
    for choice in choices_of(completion):
        choice["delta"] = choice.pop("message", None) or {}
        for index, call in enumerate(choice["delta"].get("tool_calls") or ()):
            call["index"] = index
    return completion | {"object": "chat.completion.chunk"}
