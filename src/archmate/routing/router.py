"""Send each request to the expert or function that suits it."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Generator, Iterable, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from archmate.audit.record import record_local_decision
from archmate.config.settings import Settings, checked, load_settings
from archmate.errors import ConfigError, UsageError
from archmate.events import emit
from archmate.llm.blocking import iterate, wait_for
from archmate.llm.models import Models
from archmate.llm.request import Message, Request, text_of, user
from archmate.routing.escalation import Escalation
from archmate.routing.expert import Expert, experts_of
from archmate.routing.local.text import without_references
from archmate.routing.route import Decision, Route

if TYPE_CHECKING:
    from archmate.routing.local.router import LocalRouter

History = Sequence[Message]
"""Earlier turns, oldest first, as `{"role": "user" or "assistant", "content": "..."}`."""

_TURNS_LOOKED_BACK = 3
_SURE_ENOUGH_TO_SWITCH = 0.8
_MAX_REMEMBERED_LENGTH = 4000


@dataclass(frozen=True)
class Answer:
    text: str
    reasoning: str
    model: str
    decision: Decision

    @property
    def expert(self) -> str | None:
        """None when the default model answered."""
        return self.decision.route


class Router:
    """Decides on this machine when it is sure, and asks a model when it is not.

    `routes` defaults to the configured experts. `settings` is a file or a Settings, and defaults to the user's own.
    `tools`, called when a model is first asked, gives the JSON schema of the arguments of each route that is a
    function. `off_topic` holds examples of requests that belong to no route. `neutral` rewords a request for the local
    decision; a model sees the original.
    """

    def __init__(
        self,
        routes: Iterable[Route] | None = None,
        settings: Settings | Path | str | None = None,
        *,
        tools: Callable[[], Mapping[str, Mapping[str, Any]]] = dict,
        off_topic: Sequence[str] = (),
        neutral: Callable[[str], str] = str,
    ) -> None:
        self.models = Models(checked(settings) if isinstance(settings, Settings) else load_settings(settings))
        self.routes = list(experts_of(self.models.settings) if routes is None else routes)
        if not all(isinstance(route, Route) for route in self.routes):
            raise UsageError(
                'Each route must be an Expert or a Route, such as Expert("Python", "Questions on Python").'
            )
        self.experts = {route.name: route for route in self.routes if isinstance(route, Expert)}
        names = [route.name for route in self.routes]
        if taken := [name for name in names if names.count(name) > 1 or name.lower() == "default"]:
            raise ConfigError(f"The route name {taken[0]!r} is taken. Each route needs its own, other than 'default'.")
        for expert in self.experts.values():
            if expert.model:
                self.models.name_for(expert.name, expert.model)
        self._tools = tools
        self._off_topic, self._neutral = off_topic, neutral
        self._local: LocalRouter | None = None
        self._loading = Lock()
        self._remembered = lru_cache(256)(self._decide_afresh)

    def prepare(self) -> None:
        """Load the encoder and learn the routes now, so that no request has to wait for it."""
        if self.routes:
            self._local_router().prepare()

    def route(self, text: str, history: History = (), *, local: bool = False) -> Decision:
        """Where `text` should go. With `local`, no model is asked."""
        decision, settled = self._decide_locally(text, history, local)
        return decision if settled else wait_for(self._escalation.decide(text, history, decision, rewrite=True))

    async def aroute(self, text: str, history: History = (), *, local: bool = False, rewrite: bool = True) -> Decision:
        decision, settled = await asyncio.to_thread(self._decide_locally, text, history, local)
        return decision if settled else await self._escalation.decide(text, history, decision, rewrite)

    def ask(self, text: str, history: History = (), decision: Decision | None = None) -> Answer:
        """The answer of the chosen expert, or of the default model. Pass a `decision` if you have routed already."""
        return wait_for(self.aask(text, history, decision))

    async def aask(self, text: str, history: History = (), decision: Decision | None = None) -> Answer:
        decision = decision or await self.aroute(text, history)
        reply = await self.models.acomplete(self.request(text, history, decision), show="answer")
        return Answer(reply.text, reply.reasoning, reply.model, decision)

    def stream(self, text: str, history: History = (), decision: Decision | None = None) -> Generator[str]:
        """As `ask`, piece by piece. It raises at the end if the answer is incomplete."""
        return iterate(self.astream(text, history, decision))

    async def astream(self, text: str, history: History = (), decision: Decision | None = None) -> AsyncGenerator[str]:
        decision = decision or await self.aroute(text, history)
        async with aclosing(self.models.astream(self.request(text, history, decision))) as pieces:
            async for piece in pieces:
                if piece.kind == "answer":
                    yield piece.text
                else:
                    emit(piece)

    def request(self, text: str, history: History, decision: Decision) -> Request:
        """What `ask` asks of a model, for `models.preview`."""
        expert = self.expert_for(decision)
        messages = expert.prompted([*history, user(decision.rewritten or text)])
        return Request(expert.name, messages, model=expert.model, decided_by=decision.decided_by)

    def expert_for(self, decision: Decision) -> Expert:
        """The chosen expert, or one that stands for the default model."""
        return self.experts.get(decision.route or "") or Expert(decision.route or "default")

    @cached_property
    def _escalation(self) -> Escalation:
        return Escalation(self.models, self.routes, self._tools())

    def _decide_locally(self, text: str, history: History, local: bool) -> tuple[Decision, bool]:
        """The decision, and whether it stands without a model's."""
        if not all(isinstance(turn, Mapping) for turn in history):
            raise UsageError('Each turn of the history must be a dict, such as {"role": "user", "content": "Hello"}.')
        if not self.routes or not text.strip():
            return Decision(None, 0.0, "default", off_topic=True), True
        decision = self._decide(text)
        earlier = [text_of(turn) for turn in history if turn.get("role") == "user"][-_TURNS_LOOKED_BACK:]
        # A follow-up says little, so alone it can look off topic, or lean to the wrong expert by chance.
        doubted = decision.confidence < _SURE_ENOUGH_TO_SWITCH
        current, asked = self._current_expert(earlier if doubted and self.experts else [])
        if local or not self.models.available:
            stays = current and decision.route is None and self._decide(f"{asked} {text}").route == current
            return replace(decision, route=current, decided_by="local", off_topic=False) if stays else decision, True
        switches = current is not None and decision.route != current
        if switches or (decision.route is None and (earlier or not decision.off_topic)):
            return decision, False
        with suppress(ConfigError):  # a full disk costs only the count
            record_local_decision()
        return decision, True

    def _current_expert(self, requests: list[str]) -> tuple[str | None, str]:
        """The expert of the last request that was plain enough to route alone, and that request."""
        for request in reversed(requests):
            if route := self._decide(request).route:
                return route if route in self.experts else None, request
        return None, ""

    def _decide(self, text: str) -> Decision:
        """A conversation's requests come back with each later turn and each round of tool calls."""
        return (self._remembered if len(text) <= _MAX_REMEMBERED_LENGTH else self._decide_afresh)(text)

    def _decide_afresh(self, text: str) -> Decision:
        return self._local_router().decide(self._neutral(without_references(text)))

    def _local_router(self) -> "LocalRouter":
        with self._loading:
            if self._local is None:
                from archmate.routing.local.router import LocalRouter

                folder = self.models.settings.encoder
                self._local = LocalRouter(self.routes, off_topic=self._off_topic, encoder_folder=folder)
        return self._local
