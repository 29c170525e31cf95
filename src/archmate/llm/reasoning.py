"""Reasoning that a server leaves in the answer, between <think> tags."""

from typing import Literal

from archmate.events import Streamed

_OPEN, _CLOSE = "<think>", "</think>"


class ThinkSplitter:
    """Only a tag that opens the reply counts, so an answer can still talk about such tags."""

    def __init__(self) -> None:
        self._state: Literal["start", "thinking", "after", "answer"] = "start"
        self._held = ""

    def feed(self, text: str) -> list[Streamed]:
        text, self._held, reasoning = self._held + text, "", ""
        if self._state == "start":
            start = text.lstrip()
            if start.startswith(_OPEN):
                self._state, text = "thinking", start.removeprefix(_OPEN)
            elif _OPEN.startswith(start):
                self._held, text = text, ""
            else:
                self._state = "answer"
        if self._state == "thinking":
            reasoning, closed, text = text.partition(_CLOSE)
            if closed:
                self._state = "after"
            elif (cut := reasoning.rfind("<")) >= 0 and _CLOSE.startswith(reasoning[cut:]):
                reasoning, self._held = reasoning[:cut], reasoning[cut:]
        if self._state == "after" and (text := text.lstrip()):
            self._state = "answer"
        return [piece for piece in (Streamed("reasoning", reasoning), Streamed("answer", text)) if piece.text]

    def finish(self) -> list[Streamed]:
        held, self._held = self._held, ""
        return [Streamed("reasoning" if self._state == "thinking" else "answer", held)] if held else []
