"""Calls to the configured models. Every one is redacted and recorded.

    request = Request("explain_code", [system(RULES), user(question)])
    text = models.complete(request, show="answer").text          # streams as events while it waits
    value = models.structured(replace(request, schema=SCHEMA))   # validated, and repaired if need be

Each method has an asynchronous twin, whose name begins with `a`. Failures are a ModelError: an IncompleteReply, which
holds the part that came, an UnusableReply, or a CallFailed.
"""

from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import aclosing
from dataclasses import replace
from typing import Any, Literal, TypeVar

from archmate.audit.redaction import Redaction
from archmate.config.model import Model
from archmate.config.settings import Settings, default_path
from archmate.config.tables import suggestion
from archmate.errors import ModelError, RulesError, describe
from archmate.events import Notice, Streamed, emit
from archmate.llm.assembly import Assembly
from archmate.llm.blocking import iterate, wait_for
from archmate.llm.bodies import OPTIONAL, adapted, body_of
from archmate.llm.exchange import Exchange
from archmate.llm.failure import CallFailed, IncompleteReply, UnusableReply
from archmate.llm.privacy import hidden
from archmate.llm.request import Reply, Request, assistant, user
from archmate.llm.structured import conforming, json_in
from archmate.llm.watching import Sent, decider
from archmate.phrase import Phrase

T = TypeVar("T")
Show = Literal["answer", "choice", "dsl"] | Callable[[str], Streamed] | None
"""The kind of `events.Streamed` that the reply is emitted as while it is written, or a function from the answer so far
to all that should have been emitted of it so far. None emits nothing."""

_REPLY_TOKENS = 4096
_REPAIRING = Phrase("The model's reply needs a repair: {}", "模型的回复需要修正：{}")


class Models:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @property
    def available(self) -> bool:
        return self.settings.default_model is not None

    def name_for(self, purpose: str, model: str | None = None) -> str:
        """The model that a function or an expert uses. With none set up, the error says how to set one up."""
        settings = self.settings
        expert = settings.experts.get(purpose)
        name = model or (expert.model if expert else settings.functions.get(purpose)) or settings.default_model
        if name is None:
            raise ModelError(
                Phrase(
                    "This needs a language model, and none is set up. Set ARCHMATE_MODEL to a model's name, with "
                    "OPENAI_BASE_URL and OPENAI_API_KEY, or list models in {}. "
                    "`archmate doctor` then tries them.",
                    "此操作需要语言模型，但尚未配置。请把 ARCHMATE_MODEL 设为模型名称，"
                    "并设置 OPENAI_BASE_URL 和 OPENAI_API_KEY，或在 {} 中列出模型。",
                ).fill(settings.path or default_path())
            )
        if name not in settings.models:
            raise ModelError(
                Phrase("There is no model {!r}. {}", "没有模型 {!r}。{}").fill(name, suggestion(name, settings.models))
            )
        return name

    def model_for(self, purpose: str, model: str | None = None) -> Model:
        return self.settings.models[self.name_for(purpose, model)]

    def prompt_budget(self, purpose: str, model: str | None = None) -> int:
        """The tokens, by `tokens.estimate_tokens`, that a prompt can hold and still leave room for the reply."""
        chosen = self.model_for(purpose, model) if self.available else Model("")
        reply = chosen.max_output_tokens or min(_REPLY_TOKENS, chosen.context_tokens // 4)
        return max(chosen.context_tokens - reply, chosen.context_tokens // 2)

    def preview(self, request: Request) -> Sent:
        """What `request` would send. It sends nothing, and works with no model."""
        redaction = Redaction(self.settings.audit.patterns)
        body = hidden(body_of(request), redaction)
        name = self.name_for(request.purpose, request.model) if self.available else None
        if name:
            body = {"model": self.settings.models[name].model, **adapted(body, self.settings.models[name])}
        return Sent(request.purpose, name, body, dict(redaction.kinds))

    def stream(self, request: Request) -> Generator[Streamed]:
        """Pieces of the kinds `reasoning` and `answer`, and `choice` for tool calls. Closing it cancels the call."""
        return iterate(self.astream(request))

    def astream(self, request: Request) -> AsyncGenerator[Streamed]:
        return self._pieces(request, Assembly())

    def complete(self, request: Request, show: Show = None) -> Reply:
        return wait_for(self.acomplete(request, show))

    async def acomplete(self, request: Request, show: Show = None) -> Reply:
        assembly, shown = Assembly(), 0
        async with aclosing(self._pieces(request, assembly)) as pieces:
            async for piece in pieces:
                if piece.kind == "answer" and callable(show):
                    kind, text = show(assembly.reply.text)
                    piece, shown = Streamed(kind, text[shown:]), len(text)
                elif piece.kind == "answer" and isinstance(show, str):
                    piece = Streamed(show, piece.text)
                if show and piece.text:
                    emit(piece)
        return assembly.reply

    def repaired(self, request: Request, read: Callable[[Reply], T], repairs: int = 1, show: Show = None) -> T:
        """`read(reply)`. When that raises ValueError or RulesError, the model is told why and tries again."""
        return wait_for(self.arepaired(request, read, repairs, show))

    async def arepaired(self, request: Request, read: Callable[[Reply], T], repairs: int = 1, show: Show = None) -> T:
        attempt = request
        while True:
            reply = await self.acomplete(attempt, show)
            written = "\n".join([reply.text, *(f"{call.name} {call.arguments}" for call in reply.tool_calls)]).strip()
            try:
                return read(reply)
            except (ValueError, RulesError) as error:
                problem = str(error)
            if (repairs := repairs - 1) < 0:
                raise UnusableReply(reply.model, problem, written)
            if show:
                emit(Notice(_REPAIRING.fill(problem.partition("\n")[0])))
            complaint = user(f"That reply cannot be used. {problem}\nWrite the whole reply again, corrected.")
            attempt = replace(request, messages=[*request.messages, assistant(written or "(nothing)"), complaint])

    def structured(
        self, request: Request, validate: Callable[[Any], Any] | None = None, repairs: int = 1, show: Show = None
    ) -> Any:
        """JSON that fits `request.schema`, or what `validate` makes of it. It raises ValueError to have it repaired."""
        return wait_for(self.astructured(request, validate, repairs, show))

    async def astructured(
        self, request: Request, validate: Callable[[Any], Any] | None = None, repairs: int = 1, show: Show = None
    ) -> Any:
        def read(reply: Reply) -> Any:
            value = conforming(json_in(reply.text), request.schema or {})
            return validate(value) if validate else value

        return await self.arepaired(request, read, repairs, show)

    async def _pieces(self, request: Request, assembly: Assembly) -> AsyncGenerator[Streamed]:
        exchange = Exchange(
            self.settings,
            self.name_for(request.purpose, request.model),
            body_of(request),
            purpose=request.purpose,
            decided_by=request.decided_by or decider.get(),
            adapt=adapted,
            optional=OPTIONAL,
            content_is_json=request.schema is not None,
        )
        try:
            async with aclosing(exchange.batches()) as batches:
                async for batch in batches:
                    assembly.reply.model = exchange.model
                    for piece in (piece for chunk in batch for piece in assembly.add(chunk)):
                        yield piece
        except CallFailed as failure:
            if assembly.reply.model:
                raise IncompleteReply(describe(failure), assembly.reply.text) from None
            raise
        assembly.check_whole()
