"""The audit layer's redaction, applied to requests and replies in OpenAI's shape."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from archmate.audit.redaction import Redaction
from archmate.audit.restoration import Restorer
from archmate.errors import UsageError
from archmate.llm.chunks import Json, choices_of, delta_of, texts_of


def hidden(body: Json, redaction: Redaction) -> Json:
    """A redacted copy. Tool arguments and results that are JSON are read as JSON, since escapes would mask secrets."""
    try:
        return _hidden(body, redaction)
    except RecursionError:
        raise UsageError("The request holds JSON that is nested too deeply to be redacted.") from None


def _hidden(body: Json, redaction: Redaction) -> Json:
    opened = json.loads(json.dumps(body))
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
    return dict(safe)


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
    """Restores one reply's chunks in place. Text that may be half a placeholder waits for a later chunk."""

    def __init__(self, redaction: Redaction, content_is_json: bool) -> None:
        self._redaction, self._content_is_json = redaction, content_is_json
        self._restorers: dict[int, dict[str | int, Restorer]] = defaultdict(dict)
        """For each choice, by the name of a text field or the number of a tool call."""

    def restore(self, chunk: Json) -> None:
        for choice in choices_of(chunk) if self._redaction.kinds else ():
            restorers = self._restorers[choice.get("index", 0)]
            for stream, holder, name in texts_of(delta_of(choice)):
                if stream not in restorers:
                    is_json = name == "arguments" or (name == "content" and self._content_is_json)
                    restorers[stream] = self._redaction.restorer(json_string=is_json)
                holder[name] = restorers[stream].feed(holder[name])
            if choice.get("finish_reason") or "delta" not in choice:
                for stream, restorer in restorers.items():
                    if rest := restorer.finish():
                        _append(choice, stream, rest)


def _append(choice: Json, stream: str | int, rest: str) -> None:
    delta = delta_of(choice)
    if not delta:
        choice["delta"] = delta
    for present, holder, name in texts_of(delta):
        if present == stream:
            holder[name] += rest
            return
    if isinstance(stream, int):
        delta["tool_calls"] = [*(delta.get("tool_calls") or ()), {"index": stream, "function": {"arguments": rest}}]
    else:
        delta[stream] = {"arguments": rest} if stream == "function_call" else rest
