"""What every request must pass: Host, Origin, the token and the size limit. Every response gets security headers."""

import hmac
import ipaddress
from collections.abc import Collection
from urllib.parse import quote, unquote, urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 16 * 2**20
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]
_LOCKED_OUT = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Archmate</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="light dark">
<h1>Open the new link</h1>
<p>Each time that <code>archmate serve</code> starts, it prints a new link. Open that one: your conversations are kept.
<h1 lang="zh">请打开新的链接</h1>
<p lang="zh"><code>archmate serve</code> 每次启动都会输出一个新链接。请打开该链接，之前的对话都还在。
</html>"""


def refusal(status: int, code: str, message: str) -> Response:
    """An error in OpenAI's shape, which the whole server uses."""
    kind = "server_error" if status >= 500 else "invalid_request_error"
    error = {"message": message.encode(errors="replace").decode(), "type": kind, "param": None, "code": code}
    return JSONResponse({"error": error}, status, {"www-authenticate": "Bearer"} if status == 401 else None)


class Guard:
    def __init__(self, app: ASGIApp, token: str, host_names: Collection[str]) -> None:
        self._app, self._token = app, token
        self._host_names = {"localhost", *(name.lower() for name in host_names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, headers = HTTPConnection(scope), list(_HEADERS)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *headers]
            await send(message)

        response = self._refuse(request)
        body = None if response else await _whole_body(request, receive)
        if body is None:
            too_large = f"The request is larger than the limit of {MAX_BODY_BYTES // 2**20} MB."
            return await (response or refusal(413, "request_too_large", too_large))(scope, receive, send_with_headers)
        if self._came_by_link(request):
            cookie = f"{_cookie_name(request)}={quote(self._token, safe='')}; HttpOnly; SameSite=Lax; Path=/"
            headers.append((b"set-cookie", cookie.encode()))
        unread = [body]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send_with_headers)

    def _refuse(self, request: HTTPConnection) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._is_own_host(host):
            return refusal(403, "unknown_host", "This server does not answer to that name. See --allow-host.")
        if origin is not None and origin.partition("://")[2] != host:
            return refusal(403, "foreign_origin", "Requests from other sites are refused.")
        if request.scope["path"] != "/healthz" and not self._has_token(request):
            if request.scope["path"] == "/" and "text/html" in request.headers.get("accept", ""):
                return HTMLResponse(_LOCKED_OUT, 401, {"www-authenticate": "Bearer"})
            advice = "Open the link that `archmate serve` printed, or send its token as the API key."
            return refusal(401, "invalid_api_key", f"The token is missing or wrong. {advice}")
        return None

    def _is_own_host(self, host: str) -> bool:
        """An address is safe; a name could have been pointed at this machine by the page that uses it."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._host_names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False

    def _has_token(self, request: HTTPConnection) -> bool:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._is_token(bearer.strip())
        return self._came_by_link(request) or self._is_token(unquote(request.cookies.get(_cookie_name(request), "")))

    def _came_by_link(self, request: HTTPConnection) -> bool:
        return request.scope["path"] == "/" and self._is_token(request.query_params.get("token", ""))

    def _is_token(self, offered: str) -> bool:
        return hmac.compare_digest(offered.encode(errors="replace"), self._token.encode())


def _cookie_name(request: HTTPConnection) -> str:
    return f"archmate-{request.scope['server'][1]}"  # browsers share cookies among the ports of a host


async def _whole_body(request: HTTPConnection, receive: Receive) -> Message | None:
    """The body as one message, or None when it is too large."""
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        return None
    body = bytearray()
    while len(body) <= MAX_BODY_BYTES:
        message = await receive()
        if message["type"] != "http.request":
            return message
        body += message.get("body", b"")
        if not message.get("more_body") and len(body) <= MAX_BODY_BYTES:
            return {"type": "http.request", "body": bytes(body)}
    return None
