"""Reading a model's choice, in whichever of the three forms it came: a tool call, an Action, or a destination."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from archmate.events import Streamed
from archmate.llm.request import Reply
from archmate.llm.structured import json_in

_LABEL = r"(?im)^[ \t>*#-]*{}[ *]*[:：][ \t*]*"
_ACTION = re.compile(_LABEL.format("Action") + r"(\S.*)")
_ACTION_INPUT = re.compile(_LABEL.format("Action[ _]Input"))
_NEXT_STEP = re.compile(_LABEL.format("(?:Observation|Thought|Action|Final Answer)"))
_FORMING = re.compile(r'"(destination|input|next_inputs)"\s*:\s*"((?:[^"\\]|\\[^u]|\\u[0-9a-fA-F]{4})*+)')


class Choice(NamedTuple):
    name: str
    arguments: dict[str, Any]


def choice_in(reply: Reply) -> Choice:
    """Raises ValueError, with a message for the model, if there is none."""
    if reply.tool_calls:
        return Choice(reply.tool_calls[0].name, _arguments(reply.tool_calls[0].arguments))
    if action := _ACTION.search(reply.text):
        given = _ACTION_INPUT.search(reply.text, action.end())
        # A model may go on to invent the action's result.
        arguments = _NEXT_STEP.split(reply.text[given.end() :], maxsplit=1)[0] if given else ""
        return Choice(action[1].strip(" \t\r*`'\"[]().。"), _arguments(arguments))
    try:
        value = json_in(reply.text)
    except ValueError:
        value = None
    match value:
        case {"destination": str(name)}:
            text = value.get("input") or value.get("next_inputs")
            return Choice(name, {"input": text.get("input") if isinstance(text, dict) else text})
        case {"name": str(name), "arguments": dict(arguments)}:
            return Choice(name, arguments)
    raise ValueError("The reply names no destination.")


def forming_destination(written: str) -> Streamed:
    """`Golang: how do I` for `{"destination": "Golang", "input": "how do I`."""
    texts = []
    for field in _FORMING.finditer(written):
        with suppress(ValueError):
            texts.append(json.loads(f'"{field[2]}"', strict=False).encode(errors="ignore").decode())
    return Streamed("choice", ": ".join(filter(None, texts)))


def _arguments(text: str) -> dict[str, Any]:
    if text.strip(" \t\r\n`*.").lower() in ("", "none", "null", "n/a"):
        return {}
    if not isinstance(value := json_in(text), dict):
        raise ValueError("The arguments must be a JSON object.")
    return value
