"""HTTP through the official SDKs, with their typed models left out, since replies are passed on as plain JSON."""

import asyncio
import json
import re
import time
from codecs import BOM_UTF8
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator, Mapping
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import aiohttp
import httpx2
import msgspec

from archmate.config.model import Model
from archmate.llm.chunks import Json
from archmate.llm.failure import CallFailed
from archmate.phrase import Phrase

MAX_EVENT_BYTES = 32 * 2**20
_LINGER_SECONDS = 0.2
_NEVER_THROUGH_A_PROXY = ("all://localhost", "all://127.0.0.1", "all://[::1]")
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key (?:not valid|expired|not found)|(?:incorrect|valid) API key", re.I)
_PLAIN_HEADERS = {"host", "accept", "content-type", "content-length", "user-agent", "anthropic-version"}

_clients: dict[tuple[asyncio.AbstractEventLoop, str, str, str], tuple[Any, AsyncGenerator[None]]] = {}


class Sdk(NamedTuple):
    client: Callable[..., Any]
    http_client: Callable[..., Any]
    key_header: Callable[[str], dict[str, str]]


@asynccontextmanager
async def post(sdk: Sdk, model: Model, path: str, body: Json) -> AsyncIterator[httpx2.Response]:
    """The response, with its body unread. Leaving early closes the connection, which stops the model."""
    content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
    client = await _client(sdk, model)
    options = {"timeout": httpx2.Timeout(model.timeout, connect=model.connect_timeout, pool=None)}
    with _explained(model):
        response = await client.post(path, cast_to=httpx2.Response, content=content, options=options, stream=True)
        try:
            yield response
        finally:
            await response.aclose()


async def events(model: Model, response: httpx2.Response) -> AsyncGenerator[list[Json]]:
    """The server-sent events that each read from the network completes. A plain JSON body is one event."""
    if "json" in response.headers.get("content-type", ""):
        yield [decoded(model, await _whole(model, response))]
        return
    if "html" in response.headers.get("content-type", ""):
        raise CallFailed(
            Phrase(
                "sent a web page in place of a reply. Check its base URL, which usually ends in /v1.",
                "返回的是网页而不是回复。请检查它的地址，通常应以 /v1 结尾。",
            )
        )
    parser, heard, has_started = EventParser(), time.monotonic(), False
    async with aclosing(response.aiter_bytes()) as reads:
        async for read in reads:
            batch, done, is_alive = [], False, False
            try:
                for data in parser.feed(read):
                    if done := data == b"[DONE]":
                        break
                    if (event := decoded(model, data)).get("type") != "ping":
                        batch.append(event)
                        has_started = has_started or event.get("type") == "message_start"
                    # Anthropic pings while its model thinks. Other keep-alives only mean that the request is queued.
                    is_alive = bool(batch) or has_started
            except CallFailed:
                yield batch
                raise
            if batch:
                yield batch
            if is_alive:
                heard = time.monotonic()
            elif time.monotonic() - heard > model.timeout:
                raise TimeoutError
            if done or (batch and batch[-1].get("type") == "message_stop"):
                # Only a connection that is read to its end can be used again, but some servers never end theirs.
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LINGER_SECONDS):
                        await anext(reads, None)
                return
    yield [decoded(model, data) for data in parser.feed(b"\n\n") if data.endswith(b"}")]


async def _whole(model: Model, response: httpx2.Response) -> bytes:
    body = bytearray()
    async with asyncio.timeout(model.timeout), aclosing(response.aiter_bytes()) as reads:
        async for read in reads:
            body += read
            _check_size(len(body))
    return bytes(body).removeprefix(BOM_UTF8)


def _check_size(size: int) -> None:
    if size > MAX_EVENT_BYTES:
        raise CallFailed(f"sent an event of more than {MAX_EVENT_BYTES // 2**20} MB.")


class EventParser:
    """The data of server-sent events, however the bytes are split."""

    def __init__(self) -> None:
        self._line = bytearray()
        self._data = bytearray()

    def feed(self, read: bytes) -> Iterator[bytes]:
        _check_size(len(self._line) + len(self._data))
        self._line += read
        if b"\n" not in read:
            return
        *lines, self._line = self._line.split(b"\n")
        for line in lines:
            if line.startswith((b"data:", BOM_UTF8 + b"data:")):
                self._data += line.partition(b":")[2]
            elif not line.strip() and (data := bytes(self._data.strip())):
                self._data.clear()
                yield data


def decoded(model: Model, data: bytes) -> Json:
    try:
        event = msgspec.json.decode(data)
    except (ValueError, RecursionError):
        event = None
    if isinstance(event, list) and event and isinstance(event[0], dict) and event[0].get("error"):
        raise _refusal(model, 502, event, {})
    if not isinstance(event, dict):
        raise CallFailed(Phrase("sent a malformed reply, which is not a JSON object.", "返回的回复不是 JSON 对象。"))
    if event.get("error") or event.get("object") == "error":
        raise _refusal(model, 502, event, {})
    return event


async def _client(sdk: Sdk, model: Model) -> Any:
    key = asyncio.get_running_loop(), model.provider, model.address, model.key
    if key not in _clients:
        client = _new_client(sdk, model)

        # A loop finishes its asynchronous generators when it shuts down, and offers no other hook for that moment.
        async def lifetime() -> AsyncGenerator[None]:
            try:
                yield
            finally:
                del _clients[key]
                await client.close()

        _clients[key] = client, lifetime()
        await anext(_clients[key][1])
    return _clients[key][0]


def _new_client(sdk: Sdk, model: Model) -> Any:
    async def keep_own_headers(request: httpx2.Request) -> None:
        """The SDKs add keys and account names from the environment, which are meant for their provider alone."""
        for name in request.headers.keys() - _PLAIN_HEADERS:
            del request.headers[name]
        request.headers.update(sdk.key_header(model.key) if model.key else {})

    http = sdk.http_client(
        follow_redirects=False,  # a redirect would take the prompt to an address that nobody configured
        limits=httpx2.Limits(max_connections=0),  # no limit
        mounts=dict.fromkeys(_NEVER_THROUGH_A_PROXY),
        event_hooks={"request": [] if model.hosted else [keep_own_headers]},
    )
    # With no key at all, the SDKs would look for one in the environment.
    return sdk.client(base_url=model.address, api_key=model.key or "none", max_retries=0, http_client=http)


@contextmanager
def _explained(model: Model) -> Iterator[None]:
    """Both SDKs report a refused connection as a timeout, so the causes behind their errors are read instead."""
    try:
        yield
    except Exception as error:
        if isinstance(response := getattr(error, "response", None), httpx2.Response):
            raise _refusal(model, response.status_code, getattr(error, "body", None), response.headers) from None
        causes: list[BaseException] = [error]
        while cause := causes[-1].__cause__:
            causes.append(cause)
        for cause in causes:
            if isinstance(cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
                problem = (
                    Phrase("TLS failed", "TLS 握手失败")
                    if isinstance(cause, aiohttp.ClientSSLError)
                    else Phrase("no connection", "无法连接")
                )
                raise CallFailed(
                    Phrase("cannot be reached at {}: {}.", "无法访问（{}）：{}。").fill(model.host, problem),
                    outcome="unreachable",
                ) from None
        if any(isinstance(cause, TimeoutError) for cause in causes):
            silent = Phrase(
                "was silent for {:g} s. If it is just slow, raise its timeout.",
                "{:g} 秒内没有响应。如果只是较慢，请调大 timeout。",
            ).fill(model.timeout)
            raise CallFailed(silent, 504, outcome="timeout") from None
        if any(isinstance(cause, aiohttp.ClientError | httpx2.HTTPError | OSError) for cause in causes):
            raise CallFailed(
                Phrase("closed the connection before its reply was complete.", "在回复完成之前断开了连接。"),
                transient=True,
            ) from None
        raise


def _refusal(model: Model, status: int, body: object, headers: Mapping[str, str]) -> CallFailed:
    body = body[0] if isinstance(body, list) and body else body  # Gemini's
    error = body.get("error", body) if isinstance(body, dict) else body
    fields = error if isinstance(error, dict) else {}
    details = {name: _safe(model, fields[name]) for name in ("type", "code", "param") if fields.get(name)}
    said = _safe(model, fields.get("message") or error or "no reason given").rstrip(".")
    if status == 400 and _BAD_KEY.search(str(error)):
        status = 401
    if status == 401:  # Servers quote a part of the key that they refuse.
        said = f"the key in {model.key_variable} was refused" if model.key else "it needs a key, named in api_key_env"
    elif status == 404:
        said += ". Check its base URL and its model name"
    elif status < 400:
        said = "Archmate follows no redirect. Put the new address in its base URL"
    return CallFailed(
        Phrase("failed with {}: {}.", "调用失败（{}）：{}。").fill(status, said),
        status if status >= 400 else 502,
        transient=(status in (408, 409, 429) or status >= 500) and details.get("code") != "insufficient_quota",
        retry_after=_retry_after(headers),
        details=details,
        outcome=f"error {status}",
    )


def _safe(model: Model, said: object) -> str:
    """Without the key, which servers also quote by its two ends, as in `sk-abc***wxyz`."""
    text, key = str(said), model.key
    if len(key) > 3:
        text = text.replace(key, "[key]")[:2000]
    if len(key) > 16:
        text = re.sub(r"[\w*.…-]*[\w*]", lambda word: "[key]" if _quotes(word[0], key) else word[0], text)
    return " ".join(text.split())[:500]


def _quotes(word: str, key: str) -> bool:
    return key[:10] in word or word.endswith(key[-4:])


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return min(max(0, float(value)), 86400)
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
