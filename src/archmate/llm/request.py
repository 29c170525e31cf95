"""The request and reply types of a model call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Message = Mapping[str, Any]
"""In OpenAI's shape: `{"role": "user", "content": "..."}`."""


def system(text: str) -> Message:
    return {"role": "system", "content": text}


def user(text: str) -> Message:
    return {"role": "user", "content": text}


def assistant(text: str) -> Message:
    return {"role": "assistant", "content": text}


def text_of(message: Message) -> str:
    """A message's text, without its images and other parts."""
    content = message.get("content")
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if isinstance(part, dict) and type(part.get("text")) is str)
    return content if isinstance(content, str) else ""


def with_instruction(messages: Sequence[Message], text: str) -> list[Message]:
    """It joins a leading system message, since some chat templates refuse a second one."""
    if messages and messages[0].get("role") == "system":
        parts = messages[0].get("content")
        joined = [*parts, {"type": "text", "text": text}] if isinstance(parts, list) else f"{parts or ''}\n\n{text}"
        return [{**messages[0], "content": joined}, *messages[1:]]
    return [system(text), *messages]


class Tool(NamedTuple):
    name: str
    description: str
    parameters: Mapping[str, Any]
    """A JSON schema."""


@dataclass(frozen=True)
class Request:
    purpose: str
    """The name of a function or an expert. It chooses the model, and stands in the audit record."""
    messages: Sequence[Message]
    tools: Sequence[Tool] = ()
    schema: Mapping[str, Any] | None = None
    """The JSON schema of the reply."""
    explains_schema: bool = False
    """The messages say how to reply, so the schema is not added to them."""
    max_tokens: int | None = None
    model: str | None = None
    """A configured model, in place of the purpose's own."""
    decided_by: str | None = None
    """By default, what the enclosing `watching.decided_by` says."""


@dataclass
class ToolCall:
    id: str = ""
    name: str = ""
    arguments: str = ""
    """JSON as the model wrote it, so possibly broken."""


@dataclass
class Reply:
    text: str = ""
    reasoning: str = ""
    tool_calls: list[ToolCall] = field(default_factory=list)
    model: str = ""
    """The model that answered, which may be a fallback."""
