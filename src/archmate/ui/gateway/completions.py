"""`POST /v1/chat/completions`, as a bare ASGI application, since it runs once for every token."""

import asyncio
import string
from contextlib import AbstractContextManager, aclosing
from contextvars import copy_context
from urllib.parse import quote

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from archmate.errors import ArchmateError
from archmate.events import Streamed, emit, listening
from archmate.llm.bodies import COUNT_TOKENS, OPTIONAL
from archmate.llm.chunks import Json
from archmate.llm.exchange import Exchange
from archmate.llm.request import text_of
from archmate.routing.expert import Expert, last_request
from archmate.routing.router import Router
from archmate.ui.gateway.body import read_body
from archmate.ui.gateway.errors import error_response, unknown_model
from archmate.ui.gateway.streams import Streams

_SAFE_IN_HEADER = " " + string.punctuation.replace("%", "")


def model_names(router: Router) -> list[str]:
    return ["auto", *router.experts, *router.models.settings.models]


class Completions:
    def __init__(self, router: Router) -> None:
        self._router = router
        self._streams = Streams()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            data = await Request(scope, receive).body()
        except ClientDisconnect:
            return
        # After the body, the only message that a client can cause is its hanging up.
        hang_up = asyncio.ensure_future(receive())
        work = asyncio.create_task(self._answer(data, scope, receive, send))
        try:
            await asyncio.wait([hang_up, work], return_when=asyncio.FIRST_COMPLETED)
        finally:
            hang_up.cancel()
            work.cancel()
            await asyncio.wait([work])
        if not work.cancelled():
            work.result()

    async def _answer(self, data: bytes, scope: Scope, receive: Receive, send: Send) -> None:
        headers: dict[str, str] = {}
        try:
            body = read_body(data)
            expert, decided_by = await self._choose(body)
            headers = {"x-archmate-route": _header(expert.name), "x-archmate-decided-by": decided_by}
            exchange = self._exchange(body, expert, decided_by)
            async with aclosing(exchange.batches()) as batches:
                first = await anext(batches)
                headers["x-archmate-model"] = _header(exchange.model)
                if body.get("stream"):
                    with_usage = bool((body.get("stream_options") or {}).get("include_usage"))
                    await self._streams.relay(first, batches, with_usage, headers, send)
                    return
                await anext(batches, None)  # the call is recorded as it ends
            response = Response(msgspec.json.encode(first[0]), headers=headers, media_type="application/json")
        except ArchmateError as error:
            response = error_response(error, headers)
        await response(scope, receive, send)

    async def _choose(self, body: Json) -> tuple[Expert, str]:
        router, name, messages = self._router, body["model"], body["messages"]
        if name in router.experts:
            return router.experts[name], "user"
        if name in router.models.settings.models:
            return Expert("default", model=name), "user"
        if name != "auto":
            raise unknown_model(name, model_names(router))
        last = last_request(messages)
        text = "" if last is None else text_of(messages[last])
        with _without_drafts():
            decision = await router.aroute(text, messages[: last or 0], rewrite=False)
        return router.expert_for(decision), decision.decided_by

    def _exchange(self, body: Json, expert: Expert, decided_by: str) -> Exchange:
        outgoing = {name: value for name, value in body.items() if name != "model"}
        outgoing["messages"] = expert.prompted(body["messages"])
        # The record needs token counts, whether or not the client wants them.
        added = COUNT_TOKENS if body.get("stream") and not body.get("stream_options") else {}
        form = body.get("response_format")
        return Exchange(
            self._router.models.settings,
            self._router.models.name_for(expert.name, expert.model),
            outgoing | added,
            purpose=expert.name,
            decided_by=decided_by,
            optional={name: OPTIONAL[name] for name in added},
            content_is_json=isinstance(form, dict) and form.get("type") in ("json_object", "json_schema"),
        )


def _without_drafts() -> AbstractContextManager[None]:
    """The server's terminal hears of progress and faults, but not what a model writes about a client's request."""
    outside = copy_context()
    return listening(lambda event: None if isinstance(event, Streamed) else outside.copy().run(emit, event))


def _header(name: str) -> str:
    return quote(name.strip(), safe=_SAFE_IN_HEADER)
