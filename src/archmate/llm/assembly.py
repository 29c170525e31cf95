"""A reply put together from its chunks."""

from collections.abc import Iterator

from archmate.events import Streamed
from archmate.llm.chunks import UNFINISHED, Json, choices_of, delta_of
from archmate.llm.failure import IncompleteReply
from archmate.llm.reasoning import ThinkSplitter
from archmate.llm.request import Reply, ToolCall
from archmate.phrase import Phrase

_REFUSED = Phrase("The model {} refused: {}", "模型 {} 拒绝了请求：{}")


class Assembly:
    def __init__(self) -> None:
        self.reply = Reply()
        self._splitter = ThinkSplitter()
        self._calls: dict[object, ToolCall] = {}
        self._finish_reason = ""
        self._refusal = ""

    def add(self, chunk: Json) -> Iterator[Streamed]:
        """The new pieces: reasoning, answer, and tool calls, which are of the kind `choice`."""
        for choice in choices_of(chunk)[:1]:
            delta = delta_of(choice)
            if reasoning := delta.get("reasoning_content") or delta.get("reasoning"):
                yield self._kept(Streamed("reasoning", reasoning))
            yield from map(self._kept, self._splitter.feed(delta.get("content") or ""))
            for piece in delta.get("tool_calls") or ():
                yield from self._add_to_call(piece)
            self._refusal += delta.get("refusal") or ""
            if reason := "content_filter" if delta.get("refusal") else choice.get("finish_reason"):
                self._finish_reason = self._finish_reason or reason
                yield from map(self._kept, self._splitter.finish())

    def check_whole(self) -> None:
        if self._refusal:
            refusal = _REFUSED.fill(self.reply.model, self._refusal.strip())
            raise IncompleteReply(refusal, self.reply.text, self._finish_reason)
        if problem := UNFINISHED.get(self._finish_reason):
            message = Phrase("The model {} {}, so its reply is incomplete.", "模型 {} {}，因此回复不完整。").fill(
                self.reply.model, problem
            )
            raise IncompleteReply(message, self.reply.text, self._finish_reason)

    def _kept(self, piece: Streamed) -> Streamed:
        if piece.kind == "reasoning":
            self.reply.reasoning += piece.text
        else:
            self.reply.text += piece.text
        return piece

    def _add_to_call(self, piece: Json) -> Iterator[Streamed]:
        call = self._calls.get(piece.get("index"))
        # Some servers give every call the same index, or none.
        if call is None or (piece.get("id") and call.id and piece["id"] != call.id):
            call = self._calls[piece.get("index")] = ToolCall()
            self.reply.tool_calls.append(call)
        function = piece.get("function") or {}
        name, arguments = function.get("name") or "", function.get("arguments") or ""
        name = "" if name == call.name else name
        gap = " " if arguments and not call.arguments else ""
        call.id, call.name, call.arguments = piece.get("id") or call.id, call.name + name, call.arguments + arguments
        if name or arguments:
            yield Streamed("choice", name + gap + arguments)
