"""A scripted model server on loopback, which speaks OpenAI's protocol and Anthropic's.

    def test_it(fake_model, cli):
        fake_model.reply("Hello", Calls("list_endpoints", {"repo": "."}), Status(500), Say("Hel", end="cut"))
        ...
        assert "secret" not in fake_model.everything_sent

Each request takes the next reply: text, a dict (sent as JSON text), one of the classes below, or a function from the
request's body to one of those. With none left it takes `fake_model.default`, which is an error unless set.
"""

import json
import select
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@dataclass
class Say:
    text: str = ""
    reasoning: str = ""
    calls: list = field(default_factory=list)
    """Pairs of a tool's name and its arguments."""
    end: str = "stop"
    """A finish reason, or a fault: `cut` drops the connection, `unfinished` ends with no finish reason, `stall` goes
    silent until the client hangs up, and `garbage` sends a broken event."""
    piece: int = 3
    """Characters in a chunk."""
    signature: str = ""
    """Of the reasoning, in Anthropic's protocol."""
    pings: int = 0
    """Sent after Anthropic's first event, 20 a second."""

    def pieces(self, text):
        return [text[start : start + self.piece] for start in range(0, len(text), self.piece)]


def Calls(name, arguments=None):
    return Say(calls=[(name, {} if arguments is None else arguments)], end="tool_calls")


@dataclass
class Status:
    code: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    body: bytes
    content_type: str = "text/event-stream"
    endless: bytes | None = None
    """Sent after the body, again and again until the client hangs up."""
    status: int = 200


class FakeModel(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies = deque()
        self.default = Status(400, "the fake model has no reply left")
        self.requests = []
        self.headers = []
        self.stalled = threading.Event()
        self.hung_up = threading.Event()
        """Set when a client leaves a stalled reply."""
        self.closing = False
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def reply(self, *replies):
        self.replies.extend(replies)

    @property
    def everything_sent(self):
        return json.dumps(self.requests, ensure_ascii=False)

    @property
    def last_prompt(self):
        return "\n".join(str(message.get("content")) for message in self.requests[-1]["messages"])

    def close(self):
        self.closing = True
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        server.requests.append(body)
        server.headers.append({name.lower(): value for name, value in self.headers.items()})
        reply = server.replies.popleft() if server.replies else server.default
        reply = reply(body) if callable(reply) else reply
        reply = json.dumps(reply, ensure_ascii=False) if isinstance(reply, dict | list) else reply
        match Say(reply) if isinstance(reply, str) else reply:
            case Status(code, message, headers):
                error = {"error": {"message": message, "type": "scripted", "code": "scripted"}}
                self._send(code, json.dumps(error).encode(), "application/json", headers)
            case Raw(data, content_type, None, status):
                self._send(status, data, content_type, {})
            case Raw(data, content_type, endless):
                self._send(200, data, content_type, {"content-length": 2**30})
                self._stall(endless)
            case Say() as say:
                self._say(say, body)

    def _send(self, code, data, content_type, headers):
        self.send_response(code)
        for name, value in {"content-type": content_type, "content-length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def _say(self, say, body):
        anthropic = self.path.endswith("/messages")
        faulty = say.end in ("cut", "unfinished", "stall", "garbage")
        if not (body.get("stream") or faulty):
            whole = _anthropic_whole(say) if anthropic else _openai_whole(say, body)
            self._send(200, json.dumps(whole).encode(), "application/json", {})
            return
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if body.get("stream") else "application/json")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        events, ending = _anthropic_events(say) if anthropic else _openai_events(say, body)
        for event in events if faulty else events + ending:
            self._write((f"event: {event['type']}\n" if anthropic else "") + f"data: {json.dumps(event)}\n\n")
            for _ in range(say.pings if event.get("type") == "message_start" else 0):
                self._write('event: ping\ndata: {"type": "ping"}\n\n')
                time.sleep(0.05)
        if say.end == "stall":
            self._stall()
        if say.end in ("cut", "stall"):
            self.close_connection = True
            return
        self._write(
            'data: {"choices": [{\n\n' if say.end == "garbage" else ":\n\n" if anthropic else "data: [DONE]\n\n"
        )
        self._write("")

    def _write(self, text):
        self.wfile.write(b"%x\r\n%b\r\n" % (len(text.encode()), text.encode()))

    def _stall(self, keep_alive=b""):
        self.server.stalled.set()
        while not self.server.closing:
            if select.select([self.connection], [], [], 0.05)[0]:
                self.server.hung_up.set()
                return
            self.wfile.write(keep_alive)


USAGE = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}
_STOP_REASONS = {"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use"}


def _as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)


def _call(number, name, arguments):
    return {"id": f"call_{number}", "type": "function", "function": {"name": name, "arguments": arguments}}


def _openai_whole(say, body):
    message = {"role": "assistant", "content": say.text or None}
    if say.reasoning:
        message["reasoning_content"] = say.reasoning
    if say.calls:
        message["tool_calls"] = [_call(number, name, _as_text(given)) for number, (name, given) in enumerate(say.calls)]
    choices = [{"index": 0, "message": message, "finish_reason": say.end}]
    head = {"id": "fake", "object": "chat.completion", "created": 1, "model": body["model"]}
    return head | {"choices": choices, "usage": USAGE}


def _openai_events(say, body):
    head = {"id": "fake", "object": "chat.completion.chunk", "created": 1, "model": body["model"]}
    deltas = [{"role": "assistant", "content": ""}]
    deltas += [{"reasoning_content": piece} for piece in say.pieces(say.reasoning)]
    deltas += [{"content": piece} for piece in say.pieces(say.text)]
    for index, (name, arguments) in enumerate(say.calls):
        deltas.append({"tool_calls": [{"index": index, **_call(index, name, "")}]})
        for piece in say.pieces(_as_text(arguments)):
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    ending = [head | {"choices": [{"index": 0, "delta": {}, "finish_reason": say.end}]}]
    if body.get("stream_options", {}).get("include_usage"):
        ending.append(head | {"choices": [], "usage": USAGE})
    return [head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas], ending


def _anthropic_whole(say):
    content = [{"type": "thinking", "thinking": say.reasoning, "signature": say.signature}] if say.reasoning else []
    content += [{"type": "text", "text": say.text}] if say.text else []
    for number, (name, arguments) in enumerate(say.calls):
        content.append({"type": "tool_use", "id": f"call_{number}", "name": name, "input": arguments})
    head = {"type": "message", "id": "fake", "model": "fake", "usage": {"input_tokens": 11, "output_tokens": 7}}
    return head | {"content": content, "stop_reason": _STOP_REASONS.get(say.end)}


def _anthropic_events(say):
    whole = _anthropic_whole(say)
    events = [{"type": "message_start", "message": whole | {"content": [], "stop_reason": None}}, {"type": "ping"}]
    for index, block in enumerate(whole["content"]):
        kind = block["type"]
        if kind == "tool_use":
            pieces = say.pieces(_as_text(block["input"])) if block["input"] else [""]
            start, deltas = (
                block | {"input": {}},
                [{"type": "input_json_delta", "partial_json": piece} for piece in pieces],
            )
        else:
            start, deltas = (
                block | {kind: ""},
                [{"type": f"{kind}_delta", kind: piece} for piece in say.pieces(block[kind])],
            )
        if kind == "thinking":
            start["signature"] = ""
            deltas.append({"type": "signature_delta", "signature": say.signature})
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    last = {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": {"output_tokens": 7}}
    return events, [last, {"type": "message_stop"}]


@pytest.fixture
def fake_model(home):
    """The server, set up as the model `fake` in the user's settings. `fake_model.configure(toml)` adds to them: first
    to the table `[models.fake]`, and with `{url}` standing for the server's address."""
    server = FakeModel()

    def configure(more=""):
        text = f'default_model = "fake"\n[models.fake]\nmodel = "fake-1"\nbase_url = "{{url}}"\n{more}'
        (home / "archmate.toml").write_text(text.replace("{url}", server.url), encoding="utf-8")

    server.configure = configure
    configure()
    yield server
    server.close()
