"""The audit layer's redaction, applied to requests and replies in OpenAI's shape."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from archmate.audit.redaction import Redaction
from archmate.audit.restoration import Restorer
from archmate.errors import UsageError
from archmate.llm.chunks import Json, Text, delta_of, texts_of
from archmate.llm.failure import WithheldToolCall

_WEB_ADDRESS = re.compile(r"https?://\S+")
_BASE64 = re.compile(r"[A-Za-z0-9+/]*+=*")
_PLACEHOLDER_NAME = re.compile(r"REDACTED_([A-Z_]{1,20}_\d{1,7})(?=\D)")
_MAX_PLACEHOLDER_LENGTH = 40
_TOOL_FIELDS = {"arguments": "function", "input": "custom"}


def hidden(body: Json, redaction: Redaction) -> Json:
    """A redacted copy. Tool arguments and results that are JSON are read as JSON, since escapes would mask secrets."""
    try:
        return _hidden(body, redaction)
    except RecursionError:
        raise UsageError("The request holds JSON that is nested too deeply to be redacted.") from None


def _hidden(body: Json, redaction: Redaction) -> Json:
    opened = json.loads(json.dumps(body))
    attachments = [holder[name] for holder, name in _attachments(opened)]
    thinking = [message.pop("thinking_blocks", None) for message in opened["messages"]]
    for (holder, name), attachment in zip(_attachments(opened), attachments, strict=True):
        holder[name] = "" if _is_opaque(attachment, name) else attachment
    originals = {}
    for number, (holder, name) in enumerate(_json_holders(opened)):
        with suppress(ValueError):
            if isinstance(value := json.loads(holder[name]), dict | list):
                originals[number] = holder[name], value
                holder[name] = ""
    safe, values = redaction.hide_json([opened, [value for _, value in originals.values()]])
    holders = list(_json_holders(safe))
    for (number, (text, before)), after in zip(originals.items(), values, strict=True):
        holder, name = holders[number]
        after = _hide_keys_and_numbers(after, redaction)
        holder[name] = text if after == before else json.dumps(after, ensure_ascii=False)
    for (holder, name), attachment in zip(_attachments(safe), attachments, strict=True):
        holder[name] = attachment if _is_opaque(attachment, name) else holder[name]
    for message, blocks in zip(safe["messages"], thinking, strict=True):
        if blocks and (kept := _signed_blocks(blocks, redaction)):
            message["thinking_blocks"] = kept
    return dict(safe)


def _attachments(body: Json) -> Iterator[tuple[Json, str]]:
    """Where content parts hold media, or an address for the provider to fetch it from."""
    for message in body["messages"]:
        for part in message["content"] if isinstance(message.get("content"), list) else ():
            kind = part.get("type") if isinstance(part, dict) else None
            if not isinstance(kind, str) or kind == "text":
                continue
            source = part.get(kind) or part.get("source")
            if isinstance(source, dict):
                yield from ((source, name) for name in ("url", "file_url", "data") if isinstance(source.get(name), str))
            elif isinstance(part.get(kind), str) and kind.endswith("_url"):
                yield part, kind


def _is_opaque(attachment: str, name: str) -> bool:
    return bool(_WEB_ADDRESS.fullmatch(attachment) or (name == "data" and _BASE64.fullmatch(attachment)))


def _signed_blocks(blocks: object, redaction: Redaction) -> list[Json]:
    """A model's earlier thinking is signed, so it goes back unchanged, or not at all if it holds a secret."""
    kept = []
    for block in blocks if isinstance(blocks, list) else ():
        match block:
            case {"type": "thinking", "thinking": str(text), "signature": str(sign)} if redaction.hide(text) == text:
                kept.append({"type": "thinking", "thinking": text, "signature": sign})
            case {"type": "redacted_thinking", "data": str(data)}:
                kept.append({"type": "redacted_thinking", "data": data})
            case _:
                return []
    return kept


def _json_holders(body: Json) -> Iterator[tuple[Json, str]]:
    for message in body["messages"]:
        if message.get("role") in ("tool", "function") and isinstance(message.get("content"), str):
            yield message, "content"
        calls = message.get("tool_calls")
        for call in [*(calls if isinstance(calls, list) else ()), {"function": message.get("function_call")}]:
            match call:
                case {"function": {"arguments": str()} as function}:
                    yield function, "arguments"


def _hide_keys_and_numbers(value: Any, redaction: Redaction, key: str = "") -> Any:
    if isinstance(value, dict):
        return {redaction.hide(name): _hide_keys_and_numbers(item, redaction, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_hide_keys_and_numbers(item, redaction, key) for item in value]
    if type(value) is int and value > 999 and (text := redaction.hide_json({key: str(value)})[key]) != str(value):
        return text
    return value


class ReplyRestorer:
    """Restores one reply's chunks in place. Text that may be half a placeholder waits for a later chunk.

    A program acts on a tool call, so one that would still hold a placeholder raises WithheldToolCall.
    """

    def __init__(self, redaction: Redaction, request: Json, content_is_json: bool) -> None:
        """`request` is the body before redaction."""
        self._redaction, self._request, self._content_is_json = redaction, request, content_is_json
        self._restorers: dict[tuple[int, str | int], tuple[Restorer, str]] = {}
        """By choice, and by the name of a text field or the number of a tool call. Each with the field it is in."""
        self._endings: dict[tuple[int, str | int], str] = defaultdict(str)

    def restore(self, choice: Json, texts: list[Text]) -> None:
        index = choice.get("index", 0)
        for stream, holder, name in texts:
            if self._redaction.kinds or name in _TOOL_FIELDS:
                if (index, stream) not in self._restorers:
                    is_json = name == "arguments" or (name == "content" and self._content_is_json)
                    self._restorers[index, stream] = self._redaction.restorer(json_string=is_json), name
                holder[name] = self._restorers[index, stream][0].feed(holder[name])
                if name in _TOOL_FIELDS:
                    self._check(index, stream, holder[name])
        if choice.get("finish_reason") or "delta" not in choice:
            for (own_index, stream), (restorer, name) in self._restorers.items():
                rest = restorer.finish() if own_index == index else ""
                if own_index == index and name in _TOOL_FIELDS:
                    self._check(index, stream, rest + " ")
                if rest:
                    _append(choice, stream, name, rest)

    def _check(self, index: int, stream: str | int, piece: str) -> None:
        text = self._endings[index, stream] + piece
        self._endings[index, stream] = text[-_MAX_PLACEHOLDER_LENGTH:]
        for name in _PLACEHOLDER_NAME.findall(text):
            if name not in self._written_by_client:
                placeholder = f"[REDACTED_{name}]"
                raise WithheldToolCall(name, placeholder in text and self._redaction.is_hidden(placeholder))

    @cached_property
    def _written_by_client(self) -> set[str]:
        """Text that only looks like a placeholder, as in a file that an agent is editing."""
        given = [message for message in self._request["messages"] if message.get("role") != "assistant"]
        return set(_PLACEHOLDER_NAME.findall(str(given)))


def _append(choice: Json, stream: str | int, field: str, rest: str) -> None:
    delta = delta_of(choice)
    if not delta:
        choice["delta"] = delta
    for present, holder, name in texts_of(delta):
        if present == stream:
            holder[name] += rest
            return
    if isinstance(stream, int):
        call = {"index": stream, _TOOL_FIELDS[field]: {field: rest}}
        delta["tool_calls"] = [*(delta.get("tool_calls") or ()), call]
    else:
        delta[stream] = {"arguments": rest} if stream == "function_call" else rest
