import json
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import unquote

import httpx2
import openai
import pytest
from fake_model import Calls, Raw, Say, Status

from archmate.audit.record import local_decisions, recent_calls

EXPERTS = (Path(__file__).parents[2] / "examples" / "experts" / "archmate.toml").read_text(encoding="utf-8")
MAIL = "li.wei@corp-mail.cn"
TOOL = {"type": "function", "function": {"name": "send", "parameters": {"type": "object"}}}
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA13812345678AAAAA"}}
both_protocols = pytest.mark.parametrize("provider", ["openai", "anthropic"])


def ask(client, content="hello", model="fake", **options):
    return client.chat.completions.create(model=model, messages=[{"role": "user", "content": content}], **options)


def text_of(stream):
    return "".join(chunk.choices[0].delta.content or "" for chunk in stream)


def echo(body):
    return body["messages"][-1]["content"]


def test_models_lists_auto_the_experts_and_the_models(gateway, fake_model):
    fake_model.configure(EXPERTS)
    client = gateway()
    assert [model.id for model in client.models.list()] == ["auto", "Python", "Golang", "fake"]
    assert client.models.retrieve("Golang").id == "Golang"


def test_auto_routes_to_the_experts_prompt_and_model_with_the_history(gateway, fake_model):
    fake_model.configure(EXPERTS + 'model = "go"\n[models.go]\nmodel = "go-1"\nbase_url = "{url}"')
    fake_model.reply("Use a context.")
    history = [{"role": "system", "content": "Be kind."}]
    question = {"role": "user", "content": "how do I stop a goroutine in Go? {input} {0}"}
    response = gateway().chat.completions.with_raw_response.create(model="auto", messages=[*history, question])
    assert (response.headers["x-archmate-route"], response.headers["x-archmate-model"]) == ("Golang", "go")
    assert response.parse().choices[0].message.content == "Use a context."
    [sent] = fake_model.requests
    assert (sent["model"], sent["messages"][0]) == ("go-1", history[0])
    assert echo(sent).startswith("You are a Go engineer") and echo(sent).endswith(question["content"])
    assert (recent_calls(1)[0][:2], local_decisions()) == (("Golang", "local"), 1)


def test_a_model_may_choose_the_expert_but_never_rewrites(gateway, fake_model):
    fake_model.configure(EXPERTS)
    fake_model.reply({"destination": "Golang", "input": "something else"}, "ok")
    turns = [("user", "how do I stop a goroutine"), ("assistant", "Use a context."), ("user", "why is that?")]
    gateway().chat.completions.create(model="auto", messages=[{"role": r, "content": c} for r, c in turns])
    assert echo(fake_model.requests[1]).endswith("why is that?")
    assert recent_calls(1)[0][:2] == ("Golang", "model")


def test_any_name_of_an_expert_is_safe_in_the_header(gateway, fake_model):
    fake_model.configure('[experts."数据库\\r\\nx: 1%"]\ndescription = "SQL"\nprompt = "You know SQL."')
    fake_model.reply(Say("ok"))
    stream = ask(gateway(), model="数据库\r\nx: 1%", stream=True)
    assert unquote(stream.response.headers["x-archmate-route"]) == "数据库\r\nx: 1%"
    assert text_of(stream) == "ok"
    assert fake_model.requests[0]["messages"][0] == {"role": "system", "content": "You know SQL."}


def test_an_experts_prompt_goes_around_content_parts(gateway, fake_model):
    fake_model.configure(EXPERTS)
    fake_model.reply("ok")
    parts = [{"type": "text", "text": "what is this?"}, IMAGE]
    ask(gateway(), parts, model="Python")
    prompt, *rest = echo(fake_model.requests[0])
    assert prompt["text"].startswith("You are a Python engineer") and rest == parts


def test_a_models_name_passes_everything_through_in_both_directions(gateway, fake_model):
    choice = {"index": 0, "message": {"role": "assistant", "content": "ok"}, "finish_reason": "length", "odd": 1}
    reply = {"id": "x", "choices": [choice], "usage": {"total_tokens": 3}, "timings": {"ms": 1.5}}
    fake_model.reply(Raw(json.dumps(reply).encode(), "application/json"))
    request = {"messages": [{"role": "user", "content": [IMAGE], "name": "li"}], "tools": [TOOL], "top_k": 7}
    response = gateway().post("/chat/completions", body={"model": "fake", **request}, cast_to=httpx2.Response)
    assert fake_model.requests == [{"model": "fake-1", **request}]
    assert (response.json(), response.headers["x-archmate-route"]) == (reply, "default")


@both_protocols
def test_usage_is_always_recorded_and_streamed_only_on_request(gateway, fake_model, provider):
    fake_model.configure(f'provider = "{provider}"')
    fake_model.default = Say("Hello", reasoning="Hmm")
    client = gateway()
    assert text_of(ask(client, stream=True)) == "Hello"
    assert recent_calls(1)[0][4:6] == (11, 7)
    assert list(ask(client, stream=True, stream_options={"include_usage": True}))[-1].usage.total_tokens == 18
    message = ask(client).choices[0].message
    assert (message.content, message.reasoning_content) == ("Hello", "Hmm")


@both_protocols
def test_tool_calls_come_back_with_hidden_values_restored(gateway, fake_model, provider):
    fake_model.configure(f'provider = "{provider}"')
    fake_model.default = Calls("send", {"to": "[REDACTED_EMAIL_1]"})
    client = gateway()
    messages = [{"role": "user", "content": f"write to {MAIL}"}]
    with client.chat.completions.stream(model="fake", messages=messages, tools=[TOOL]) as stream:
        streamed = stream.get_final_completion()
    for completion in (streamed, ask(client, f"write to {MAIL}", tools=[TOOL])):
        [call] = completion.choices[0].message.tool_calls
        assert (call.function.name, json.loads(call.function.arguments)) == ("send", {"to": MAIL})
        assert completion.choices[0].finish_reason == "tool_calls"
    assert MAIL not in fake_model.everything_sent


def test_text_that_only_begins_like_a_placeholder_is_not_lost(gateway, fake_model):
    fake_model.default = "see [REDACTED_EM"
    client = gateway()
    assert text_of(ask(client, MAIL, stream=True)) == ask(client, MAIL).choices[0].message.content == "see [REDACTED_EM"


def test_concurrent_streams_keep_their_own_text_and_secrets(gateway, fake_model):
    fake_model.default = echo
    client = gateway()
    texts = [f"request {number} from user{number}@corp-mail.cn" for number in range(40)]
    with ThreadPoolExecutor(len(texts)) as pool:
        assert list(pool.map(lambda text: text_of(ask(client, text, stream=True)), texts)) == texts
    assert "corp-mail" not in fake_model.everything_sent
    assert len(recent_calls(99)) == len(texts)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("fault", "status"),
    [(Status(400), 400), (Status(401), 401), (Status(500), 500), (Say(end="stall"), 504), (Say(end="garbage"), 502)],
)
def test_a_failure_before_the_first_token_has_openais_shape_and_status(gateway, fake_model, fault, status, stream):
    fake_model.configure("retries = 0\n" + ("timeout = 0.2" if status == 504 else ""))
    fake_model.reply(fault)
    with pytest.raises(openai.APIStatusError) as error:
        ask(gateway(), stream=stream)
    assert (error.value.status_code, error.value.body.keys()) == (status, {"message", "type", "param", "code"})


def test_a_rate_limit_reaches_the_client_with_its_wait(gateway, fake_model):
    fake_model.reply(Status(429, headers={"Retry-After": 90}))
    with pytest.raises(openai.RateLimitError) as error:
        ask(gateway())
    assert error.value.response.headers["retry-after"] == "90"


@pytest.mark.parametrize("end", ["cut", "unfinished", "garbage"])
def test_a_stream_that_breaks_off_raises_in_the_client(gateway, fake_model, end):
    fake_model.reply(Say("Half", end=end))
    stream = ask(gateway(), stream=True)
    with pytest.raises(openai.APIError, match="The model fake"):
        text_of(stream)


@pytest.mark.parametrize(("stream", "said"), [(True, "Hello"), (True, ""), (False, "")])
def test_a_client_that_hangs_up_stops_the_model(gateway, fake_model, stream, said):
    fake_model.reply(Say(said, end="stall"))
    body = json.dumps({"model": "fake", "stream": stream, "messages": [{"role": "user", "content": "hi"}]})
    head = f"Host: localhost\r\nAuthorization: Bearer token\r\nContent-Length: {len(body)}"
    with socket.create_connection(("127.0.0.1", gateway().base_url.port)) as connection:
        connection.sendall(f"POST /v1/chat/completions HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
        assert fake_model.stalled.wait(60)
    assert fake_model.hung_up.wait(20)


HI = b'"messages": [{"role": "user", "content": "hi"}]'


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b"[]", 400),
        (b"\xff", 400),
        (b'{"model": "fake", "messages": []}', 400),
        (b'{"model": "auto", "messages": ["hi"]}', 400),
        (b'{"model": "fake", "stream": "yes", %b}' % HI, 400),
        (b'{"model": "fake", "user": "\\ud800", %b}' % HI, 400),
        (b'{"model": "fake", %b, "x": %b}' % (HI, b"[" * 200 + b"]" * 200), 400),
        (b"[" * 100_000, 400),
        (b'{"model": "fake", "messages": [{"role": "tool", "content": "%b"}]}' % (b"[" * 5000), 400),
        (b'{"model": "gpt", %b}' % HI, 404),
        (b" " * (17 * 2**20), 413),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_request_is_refused_before_any_model_is_asked(gateway, fake_model, body, status):
    with pytest.raises(openai.APIStatusError) as error:
        gateway().post("/chat/completions", content=body, cast_to=object)
    assert error.value.status_code == status and error.value.body["message"]
    assert not fake_model.requests


def test_with_no_model_the_error_says_how_to_set_one_up(gateway):
    with pytest.raises(openai.APIStatusError, match="ARCHMATE_MODEL"):
        ask(gateway(), model="auto")


def test_a_conversation_with_tools_is_put_into_anthropics_form(gateway, fake_model):
    fake_model.configure('provider = "anthropic"')
    fake_model.reply("ok")
    calls = [{"id": id, "type": "function", "function": {"name": "send", "arguments": '{"a": 1}'}} for id in "xy"]
    messages = [
        {"role": "system", "content": "Be kind."},
        {"role": "user", "content": [IMAGE]},
        {"role": "assistant", "content": "", "tool_calls": calls},
        *({"role": "tool", "tool_call_id": id, "content": "done"} for id in "xy"),
    ]
    options = {"tools": [TOOL], "tool_choice": "required", "stop": "END", "temperature": 0, "n": 1}
    gateway().chat.completions.create(model="fake", messages=messages, **options)
    [sent] = fake_model.requests
    assert sent.keys() == {"model", "system", "messages", "max_tokens", "tools", "tool_choice", "stop_sequences"}
    assert [[block["type"] for block in turn["content"]] for turn in sent["messages"]] == [
        ["image"],
        ["tool_use"] * 2,
        ["tool_result"] * 2,
    ]
    assert (sent["tool_choice"], sent["messages"][1]["content"][0]["input"]) == ({"type": "any"}, {"a": 1})


@pytest.mark.parametrize(
    "options", [{"n": 2}, {"logprobs": True}, {"content": [{"type": "input_audio"}]}, {"tools": [{"type": "custom"}]}]
)
def test_what_anthropic_cannot_take_is_refused(gateway, fake_model, options):
    fake_model.configure('provider = "anthropic"')
    with pytest.raises(openai.BadRequestError, match="cannot take"):
        ask(gateway(), **options)
