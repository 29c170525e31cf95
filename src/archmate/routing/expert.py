"""A destination with its own prompt and model."""

from collections.abc import Sequence
from dataclasses import dataclass

from archmate.config.settings import Settings
from archmate.llm.request import Message, text_of, with_instruction
from archmate.routing.route import Route

_INPUT = "{input}"


@dataclass(frozen=True)
class Expert(Route):
    """Requests that fit its description or resemble its examples get its prompt and its model."""

    prompt: str | None = None
    """The request takes the place of `{input}`. A prompt without that is sent as the system message."""
    model: str | None = None
    """The name of a configured model. By default, the default model."""

    def prompted(self, messages: Sequence[Message]) -> list[Message]:
        """The conversation with the prompt applied to its last user message. No other braces mean anything."""
        if not self.prompt:
            return list(messages)
        last = last_request(messages)
        if _INPUT not in self.prompt or last is None:
            return with_instruction(messages, self.prompt.replace(_INPUT, ""))
        filled: object = self.prompt.replace(_INPUT, text_of(messages[last]))
        if isinstance(parts := messages[last].get("content"), list):
            before, _, after = self.prompt.partition(_INPUT)
            after = after.replace(_INPUT, text_of(messages[last]))
            filled = [*_text_parts(before), *parts, *_text_parts(after)]
        return [*messages[:last], {**messages[last], "content": filled}, *messages[last + 1 :]]


def experts_of(settings: Settings) -> list[Expert]:
    return [Expert(name, **vars(expert)) for name, expert in settings.experts.items()]


def last_request(messages: Sequence[Message]) -> int | None:
    """Where the last user message stands. Tool calls and their results may follow it."""
    return next((place for place in reversed(range(len(messages))) if messages[place].get("role") == "user"), None)


def _text_parts(text: str) -> list[object]:
    return [{"type": "text", "text": text}] if text.strip() else []
