import asyncio
import json
import socket
import time
from contextlib import closing
from email.utils import formatdate

import pytest
from fake_model import FakeModel, Raw, Say, Status

from archmate.audit.record import recent_calls
from archmate.config.settings import load_settings
from archmate.errors import ConfigError, Stopped
from archmate.events import Notice, listening
from archmate.llm.failure import CallFailed, IncompleteReply
from archmate.llm.models import Models
from archmate.llm.request import Request, user

HELLO = Request("explain_code", [user("hello")])
SPARE = 'fallback = ["spare"]\n[models.spare]\nmodel = "spare-1"\nbase_url = "{url}"\n'


@pytest.fixture(params=["openai", "anthropic"])
def models(request, fake_model):
    def with_settings(more=""):
        fake_model.configure(f'provider = "{request.param}"\n{more}')
        return Models(load_settings())

    return with_settings


@pytest.fixture
def pauses(monkeypatch):
    """The waits between retries, which are skipped."""
    asked, sleep = [], asyncio.sleep

    async def skip(seconds):
        asked.extend([seconds] if seconds else [])
        await sleep(0)

    monkeypatch.setattr(asyncio, "sleep", skip)
    return asked


def outcomes():
    return [(call.model, call.outcome) for call in reversed(recent_calls(9))]


def events(*deltas, end="stop"):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas] + [{"choices": [{"finish_reason": end}]}]
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks).encode()


@pytest.mark.parametrize("status", [401, 403])
def test_a_refused_key_is_not_retried_and_never_shown(models, fake_model, monkeypatch, status):
    monkeypatch.setenv("TEAM_KEY", "key-0f9a77c1")
    fake_model.reply(Status(status, "Incorrect key: key-0f9a77c1"))
    with pytest.raises(CallFailed, match=f"model fake failed with {status}") as failure:
        models('api_key_env = "TEAM_KEY"').complete(HELLO)
    assert "0f9a" not in str(failure.value)
    assert "key-0f9a77c1" in str(fake_model.headers)
    assert outcomes() == [("fake", f"error {status}")]


@pytest.mark.parametrize("as_date", [False, True])
def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_asks(models, fake_model, pauses, as_date):
    wait = formatdate(time.time() + 25, usegmt=True) if as_date else 25
    fake_model.reply(Status(429, headers={"Retry-After": wait}), "ok")
    assert models().complete(HELLO).text == "ok"
    assert len(pauses) == 1 and 5 < pauses[0] <= 25


def test_a_long_rate_limit_fails_at_once(models, fake_model, pauses):
    fake_model.reply(Status(429, headers={"Retry-After": 3600}))
    with pytest.raises(CallFailed) as failure:
        models().complete(HELLO)
    assert (failure.value.status, failure.value.retry_after, pauses) == (429, 3600, [])


def test_server_errors_are_retried_a_few_times_with_growing_pauses(models, fake_model, pauses):
    fake_model.default = Status(500, "out of memory")
    with pytest.raises(CallFailed, match="500: out of memory"):
        models().complete(HELLO)
    assert (len(fake_model.requests), pauses) == (3, [0.25, 0.5])


@pytest.mark.parametrize(
    "fault",
    [
        Status(401),
        Status(429, headers={"Retry-After": 20}),
        Status(500),
        Status(400, "maximum context length exceeded"),
        *(Say(end=end) for end in ("stall", "cut", "garbage", "unfinished")),
        Raw(b'data: {"type": "error", "error": {"message": "overloaded"}}\n\n'),
        Raw(b"", endless=b': keep-alive\n\ndata: {"type": "ping"}\n\n'),
        Raw(b"", "application/json", endless=b"\n"),
        Raw(b"<h1>Log in</h1>", "text/html"),
        Raw(b"data: [1]\n\n"),
        Raw(b"data: \xff\xfe\n\n"),
        Raw(b'data: {"choices": [{"delta": {"content": 5}}]}\n\n'),
    ],
    ids=str,
)
def test_the_next_model_steps_in_before_the_first_token(models, fake_model, fault):
    fake_model.default = lambda body: "from the spare" if body["model"] == "spare-1" else fault
    seen = []
    with listening(seen.append):
        reply = models(f"timeout = 1\n{SPARE}").complete(HELLO)
    assert (reply.model, reply.text) == ("spare", "from the spare")
    assert [event for event in seen if isinstance(event, Notice) and "Trying spare" in event.text]
    assert [outcome == "ok" for _, outcome in outcomes()] == [False, True]


def test_a_bad_request_is_not_offered_to_the_next_model(models, fake_model):
    fake_model.reply(Status(400, "unknown role"))
    with pytest.raises(CallFailed, match="unknown role"):
        models(SPARE).complete(HELLO)
    assert len(fake_model.requests) == 1


def test_when_every_model_fails_each_cause_is_named(models, fake_model):
    fake_model.reply(Status(503, "loading"), Status(404, "no such model"))
    with pytest.raises(CallFailed, match=r"fake failed with 503: loading.*spare failed with 404"):
        models(SPARE).complete(HELLO)


@pytest.mark.parametrize("end", ["cut", "stall", "garbage", "unfinished", "length"])
def test_an_answer_that_breaks_off_is_never_whole_and_never_mixed_with_another(models, fake_model, end):
    fake_model.reply(Say("Half an ans", end=end), "another")
    with pytest.raises(IncompleteReply) as failure:
        models(f"timeout = 2\n{SPARE}").complete(HELLO)
    assert failure.value.text == "Half an ans"
    assert outcomes() == [("fake", "length" if end == "length" else "cut")]


def test_a_server_that_is_down_is_named(monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ARCHMATE_MODEL", "qwen3")
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{unused.getsockname()[1]}/v1")
        with pytest.raises(CallFailed, match=r"qwen3 cannot be reached at 127\.0\.0\.1"):
            Models(load_settings()).complete(HELLO)


def test_a_redirect_is_not_followed(models, fake_model):
    fake_model.reply(Status(307, headers={"Location": f"{fake_model.url}/elsewhere"}), "ok")
    with pytest.raises(CallFailed, match="no redirect"):
        models().complete(HELLO)
    assert len(fake_model.requests) == 1


def test_closing_a_stream_stops_the_request(models, fake_model):
    fake_model.reply(Say("Hello", end="stall"))
    stream = models().stream(HELLO)
    assert next(stream).text == "Hel"
    stream.close()
    assert fake_model.hung_up.wait(20)
    assert outcomes() == [("fake", "cancelled")]


@pytest.mark.parametrize("stop", [Stopped, KeyboardInterrupt])
def test_a_listener_can_stop_a_model_that_has_said_nothing(models, fake_model, stop):
    def listener(_):
        if fake_model.stalled.is_set():
            raise stop

    fake_model.reply(Say(end="stall"))
    with pytest.raises(stop), listening(listener):
        models().complete(HELLO)
    assert fake_model.hung_up.wait(20)
    assert outcomes() == [("fake", "cancelled")]


def test_cancelling_a_task_stops_the_request(models, fake_model):
    async def cancel():
        task = asyncio.create_task(models().acomplete(HELLO))
        await asyncio.to_thread(fake_model.stalled.wait, 60)
        task.cancel()
        return await asyncio.to_thread(fake_model.hung_up.wait, 20)

    fake_model.reply(Say("Hello", end="stall"))
    assert asyncio.run(cancel())


def test_nothing_is_sent_that_cannot_be_recorded(models, fake_model, home):
    (home / "data").write_text("a file in the folder's place")
    with pytest.raises(ConfigError):
        models().complete(HELLO)
    assert not fake_model.requests


@pytest.mark.parametrize(
    "reply",
    [
        Raw(b": keep-alive\r\n\r\n" + events({"content": "ok"}).replace(b"\n", b"\r\n").replace(b"data: ", b"data:")),
        Raw(b'data: {"choices": []}\n\n' + events({"reasoning": "hm"}, {"content": "ok", "tool_calls": None}).strip()),
        Raw(b'{"choices": [{"message": {"content": "ok"}, "finish_reason": "stop"}]}', "application/json"),
    ],
)
def test_the_ways_in_which_compatible_servers_differ_are_read(fake_model, reply):
    fake_model.reply(reply)
    assert Models(load_settings()).complete(HELLO).text == "ok"
    assert recent_calls(1)[0].input_tokens > 0


def test_a_reply_ends_at_done_even_if_the_connection_does_not(fake_model):
    fake_model.configure("timeout = 9999")
    fake_model.reply(Raw(events({"content": "ok"}) + b"data: [DONE]\n\n", endless=b""))
    assert Models(load_settings()).complete(HELLO).text == "ok"


def test_a_server_that_refuses_to_count_tokens_still_answers(fake_model):
    fake_model.reply(Status(422, "Extra inputs are not permitted: stream_options"), "ok")
    assert Models(load_settings()).complete(HELLO).text == "ok"


@pytest.mark.parametrize("end", ["content_filter", "insufficient_system_resource"])
def test_a_reply_that_the_server_stopped_is_incomplete(fake_model, end):
    fake_model.reply(Raw(events({"content": "Half"}, end=end)))
    with pytest.raises(IncompleteReply):
        Models(load_settings()).complete(HELLO)


def test_a_byte_order_mark_does_not_cost_the_first_piece(fake_model):
    fake_model.reply(Raw(b"\xef\xbb\xbf" + events({"content": "one "}, {"content": "two"})))
    assert Models(load_settings()).complete(HELLO).text == "one two"


def test_a_key_that_a_server_quotes_by_its_ends_is_not_repeated(models, fake_model, monkeypatch):
    monkeypatch.setenv("KEY", "sk-live-Zq8x7Yw6Vu5Ts4Rq3Po2")
    fake_model.reply(Status(403, "The key sk-live-Zq8x****3Po2, or ...3Po2, is disabled."))
    with pytest.raises(CallFailed, match=r"The key \[key\], or \[key\], is disabled\.$"):
        models('api_key_env = "KEY"').complete(HELLO)


def test_a_whole_reply_without_end_is_refused_by_its_size(fake_model):
    fake_model.reply(Raw(b'{"choices": "', "application/json", endless=b"x" * 2**23))
    with pytest.raises(CallFailed, match="more than 32 MB"):
        Models(load_settings()).complete(HELLO)


def test_a_token_count_too_large_to_record_is_a_malformed_reply(fake_model):
    fake_model.reply(Raw(b'data: {"usage": {"prompt_tokens": 99999999999999999999}}\n\n' + events({"content": "a"})))
    with pytest.raises(CallFailed, match="malformed"):
        Models(load_settings()).complete(HELLO)
    assert outcomes() == [("fake", "error")]


@pytest.mark.parametrize(("host", "answer"), [("127.0.0.1", "direct"), ("model.invalid", "proxied")])
def test_a_proxy_is_used_for_every_host_but_this_one(fake_model, home, monkeypatch, host, answer):
    with closing(FakeModel()) as proxy:
        proxy.reply("proxied")
        fake_model.reply("direct")
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        address = fake_model.url.replace("127.0.0.1", host)
        (home / "archmate.toml").write_text(f'[models.a]\nmodel = "a"\nbase_url = "{address}"')
        assert Models(load_settings()).complete(HELLO).text == answer
