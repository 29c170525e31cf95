"""The life cycle of one request: redaction, retries and fallback, restoration and the audit record."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from importlib import import_module
from io import StringIO
from itertools import count

from archmate.audit.record import record_end, record_start
from archmate.audit.redaction import Redaction
from archmate.config.model import Model
from archmate.config.settings import Settings
from archmate.errors import ConfigError, Stopped, describe
from archmate.events import Notice, emit
from archmate.llm.chunks import UNFINISHED, Json, Text, choices_of, delta_of, says_something, texts_of
from archmate.llm.failure import CallFailed, WithheldToolCall
from archmate.llm.privacy import ReplyRestorer, hidden
from archmate.llm.tokens import estimate_tokens
from archmate.llm.watching import Sent, note_sent
from archmate.llm.window import was_cut
from archmate.phrase import Phrase, listed

MAX_WAIT = 30.0
MAX_WAIT_WITH_FALLBACK = 2.0
_FIRST_BACKOFF = 0.25
_LARGE_REQUEST = 100_000
"""Characters from which redaction takes long enough to hold up other streams."""
_FALLING_BACK = Phrase("{} Trying {} instead.", "{} 改用 {}。")
_END_UNRECORDED = Phrase("The audit record lacks how this call ended. {}", "审计记录未能写入本次调用的结果。{}")
_PROMPT_CUT = Phrase(
    "The server of {} read only {} tokens of a longer prompt, so the reply may be wrong. "
    "Raise its context length (in Ollama, OLLAMA_CONTEXT_LENGTH), or lower context_tokens to match it.",
    "{} 的服务器只读取了提示词中的 {} 个 token，回复可能有误。"
    "请调大它的上下文长度（Ollama 用 OLLAMA_CONTEXT_LENGTH），或把 context_tokens 调到与之一致。",
)

Adapt = Callable[[Json, Model], Json]


class Exchange:
    """`adapt` fits the redacted body to each model tried. Fields named in `optional` are dropped if a server refuses
    them with a message that matches their pattern."""

    def __init__(
        self,
        settings: Settings,
        model: str,
        body: Json,
        *,
        purpose: str,
        decided_by: str,
        adapt: Adapt = lambda body, _: body,
        optional: dict[str, str] | None = None,
        content_is_json: bool = False,
    ) -> None:
        self._settings, self._body, self._adapt, self._optional = settings, body, adapt, optional or {}
        self._purpose, self._decided_by, self._content_is_json = purpose, decided_by, content_is_json
        self._redaction = Redaction(settings.audit.patterns)
        self._begun = False
        self.model = model
        """The model that is answering."""

    async def batches(self) -> AsyncGenerator[list[Json]]:
        """The reply's chunks. Nothing is yielded before the first token, so until then another model can step in."""
        if len(str(self._body)) > _LARGE_REQUEST:
            body = await asyncio.to_thread(hidden, self._body, self._redaction)
        else:
            body = hidden(self._body, self._redaction)
        waiting, messages = chain_of(self._settings, self.model), []
        while True:
            self.model = waiting.pop(0)
            try:
                async with aclosing(self._persist(body, has_fallback=bool(waiting))) as batches:
                    async for batch in batches:
                        yield batch
                return
            except CallFailed as failure:
                messages.append(Phrase("The model {} {}", "模型 {} {}").fill(self.model, describe(failure)))
                if self._begun or failure.blames_request or not waiting:
                    failure.args = (listed(messages, " ", ""),)
                    raise
                emit(Notice(_FALLING_BACK.fill(messages[-1], waiting[0]), lasting=True))

    async def _persist(self, body: Json, has_fallback: bool) -> AsyncGenerator[list[Json]]:
        model = self._settings.models[self.model]
        body = {"model": model.model, **self._adapt(body, model)}
        retries = count()
        while True:
            try:
                async with aclosing(self._attempt(model, body)) as batches:
                    async for batch in batches:
                        yield batch
                return
            except CallFailed as failure:
                if self._begun:
                    raise
                if (amended := _amended(body, model, failure, self._optional)) != body:
                    body = amended
                elif (pause := _pause(failure, next(retries), model, has_fallback)) is not None:
                    await asyncio.sleep(pause)
                else:
                    raise

    async def _attempt(self, model: Model, body: Json) -> AsyncGenerator[list[Json]]:
        provider = import_module(f"archmate.llm.providers.{model.provider}")
        tally, restorer = _Tally(), ReplyRestorer(self._redaction, self._body, self._content_is_json)
        held: list[Json] = []
        number = record_start(self._purpose, self._decided_by, self.model, self._redaction.kinds)
        outcome, started = "error", time.monotonic()
        note_sent(Sent(self._purpose, self.model, body, dict(self._redaction.kinds)))
        try:
            async with aclosing(provider.send(model, body)) as batches:
                async for batch in batches:
                    for chunk in batch:
                        tally.usage = chunk.get("usage") or tally.usage
                        for choice in choices_of(chunk):
                            texts = texts_of(delta_of(choice))
                            tally.add(choice, texts)
                            restorer.restore(choice, texts)
                    held += batch
                    self._begun = self._begun or any(map(says_something, batch))
                    if self._begun and held:
                        yield held
                        held = []
            if not tally.finished:
                raise CallFailed(
                    Phrase("ended its reply before it was complete.", "在回复完成之前就结束了。"), transient=True
                )
            outcome = tally.outcome
            if not model.hosted and was_cut(body, read := tally.usage.get("prompt_tokens") or 0):
                emit(Notice(_PROMPT_CUT.fill(self.model, read), lasting=True))
        except CallFailed as failure:
            if isinstance(failure, WithheldToolCall):
                outcome, self._begun = failure.outcome, True
                raise
            if not tally.finished:
                outcome = "cut" if self._begun else failure.outcome
                raise
            outcome = tally.outcome  # only the token counts were still to come
        except (asyncio.CancelledError, GeneratorExit, KeyboardInterrupt, Stopped):
            outcome = tally.outcome if tally.finished else "cancelled"
            raise
        finally:
            tokens = tally.tokens(body) if self._begun or outcome == "cancelled" else (0, 0)
            try:
                record_end(number, outcome, tokens, round((time.monotonic() - started) * 1000), model.cost(*tokens))
            except ConfigError as error:  # the call is on record, so its reply need not be lost
                emit(Notice(_END_UNRECORDED.fill(str(error))))


def chain_of(settings: Settings, name: str) -> list[str]:
    """A model, then its fallbacks, then theirs."""
    chain = [name]
    for member in chain:
        chain += (other for other in settings.models[member].fallback if other not in chain)
    return chain


def _amended(body: Json, model: Model, failure: CallFailed, optional: dict[str, str]) -> Json:
    """The body without what the server refused."""
    if "max_tokens" in body and failure.refuses("max_completion_tokens"):
        return {"max_completion_tokens" if name == "max_tokens" else name: value for name, value in body.items()}
    if model.provider == "anthropic":  # its older models have no levels of effort
        optional = optional | {"reasoning_effort": "effort|adaptive"}
    return {name: value for name, value in body.items() if not (name in optional and failure.refuses(optional[name]))}


def _pause(failure: CallFailed, retries_made: int, model: Model, has_fallback: bool) -> float | None:
    """Seconds until the same model is tried again, or None to give it up."""
    if not failure.transient or retries_made >= model.retries:
        return None
    if failure.retry_after is None:
        return None if has_fallback else min(_FIRST_BACKOFF * 2.0**retries_made, MAX_WAIT)
    patience = MAX_WAIT_WITH_FALLBACK if has_fallback else MAX_WAIT
    return failure.retry_after if failure.retry_after <= patience else None


class _Tally:
    def __init__(self) -> None:
        self._reasons: dict[int, str | None] = {}
        self.usage: Json = {}
        self._written = StringIO()

    def add(self, choice: Json, texts: list[Text]) -> None:
        index = choice.get("index", 0)
        self._reasons[index] = choice.get("finish_reason") or self._reasons.get(index)
        for _, holder, name in texts:
            self._written.write(holder[name])

    @property
    def finished(self) -> bool:
        return bool(self._reasons) and all(self._reasons.values())

    @property
    def outcome(self) -> str:
        return next((reason for reason in self._reasons.values() if reason and reason in UNFINISHED), "ok")

    def tokens(self, body: Json) -> tuple[int, int]:
        """The server's counts, or estimates where it gave none."""
        read = self.usage.get("prompt_tokens") or estimate_tokens(json.dumps(body["messages"], ensure_ascii=False))
        return read, self.usage.get("completion_tokens") or estimate_tokens(self._written.getvalue())
