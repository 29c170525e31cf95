"""Redaction and translation leave a request usable, or say why not."""

import json

import openai
import pytest
from fake_model import Calls, Say, Status

from archmate.audit.record import recent_calls

SIGNED = "https://files.example/a.png?X-Amz-Credential=shop%2F20270101&X-Amz-Signature=" + "3f9a1c5e" * 8
TOOL = {"type": "function", "function": {"name": "write", "parameters": {"type": "object"}}}
SETTINGS = "DB_HOST=db\nDB_PASSWORD=Xk9pQ2vLm7\n\nThe docs are on other.example"
HIDDEN = "[REDACTED_PASSWORD_1]"
CACHED = {"cache_control": {"type": "ephemeral"}}
streamed_or_not = pytest.mark.parametrize("stream", [False, True])


def ask(client, content, *more, **options):
    messages = [{"role": "user", "content": content}, *more]
    return client.chat.completions.create(model="fake", messages=messages, tools=[TOOL], **options)


def arguments_of(reply, received=None):
    received = [] if received is None else received
    for chunk in reply if isinstance(reply, openai.Stream) else [reply]:
        choice = chunk.choices[0]
        calls = (getattr(choice, "delta", None) or choice.message).tool_calls or ()
        received += (call.function.arguments or "" for call in calls)
    return json.loads("".join(received))


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_an_address_for_the_provider_to_fetch_goes_through(gateway, fake_model, provider):
    fake_model.configure(f'provider = "{provider}"')
    fake_model.reply("A cat.")
    ask(gateway(), [{"type": "text", "text": f"See {SIGNED}"}, {"type": "image_url", "image_url": {"url": SIGNED}}])
    text, image = fake_model.requests[0]["messages"][0]["content"]
    assert SIGNED in json.dumps(image) and "3f9a1c5e" not in text["text"]


@streamed_or_not
def test_a_value_is_restored_on_the_host_that_was_set_beside_it(gateway, fake_model, stream):
    fake_model.reply(Calls("write", {"url": f"postgres://app:{HIDDEN}@db:5432/shop"}))
    assert arguments_of(ask(gateway(), SETTINGS, stream=stream)) == {"url": "postgres://app:Xk9pQ2vLm7@db:5432/shop"}


@streamed_or_not
@pytest.mark.parametrize(
    ("request_text", "written", "reason"),
    [
        (SETTINGS, f"https://other.example/?q={HIDDEN}", "whose host the value did not come with"),
        (SETTINGS, "[REDACTED_PASSWORD_7]", "stands for no value"),
        (SETTINGS, "%5BREDACTED_PASSWORD_1%5D", "stands for no value"),
        ("Nothing is hidden here", HIDDEN, "stands for no value"),
    ],
)
def test_a_tool_call_that_would_hold_a_placeholder_fails(gateway, fake_model, stream, request_text, written, reason):
    fake_model.reply(Calls("write", {"text": written}))
    received = []
    with pytest.raises(openai.APIError, match=reason):
        arguments_of(ask(gateway(), request_text, stream=stream), received)
    assert written not in "".join(received) and "Xk9p" not in "".join(received)
    assert recent_calls(1)[0].outcome == "withheld"


def test_a_placeholder_that_the_client_wrote_is_just_text(gateway, fake_model):
    fake_model.reply(Calls("write", {"text": HIDDEN}))
    assert arguments_of(ask(gateway(), f"Copy {HIDDEN} into the manual")) == {"text": HIDDEN}


@streamed_or_not
def test_signed_thinking_goes_back_to_anthropic_as_it_came(gateway, fake_model, stream):
    fake_model.configure('provider = "anthropic"')
    thought = f"I will write {HIDDEN}."
    fake_model.reply(Say(reasoning=thought, signature="c2lnbg==", calls=[("write", {})], end="tool_calls"), "Done.")
    client = gateway()
    arguments_of(ask(client, SETTINGS, stream=stream))
    call = {"id": "call_0", "type": "function", "function": {"name": "write", "arguments": "{}"}}
    ask(
        client,
        SETTINGS,
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_0", "content": "ok"},
    )
    thinking, use = fake_model.requests[1]["messages"][1]["content"]
    assert (thinking, use["type"]) == ({"type": "thinking", "thinking": thought, "signature": "c2lnbg=="}, "tool_use")


@pytest.mark.parametrize(("thought", "is_sent"), [(f"Use {HIDDEN}.", True), ("Use Xk9pQ2vLm7.", False)])
def test_thinking_that_a_client_kept_is_sent_unless_it_holds_a_secret(gateway, fake_model, thought, is_sent):
    fake_model.configure('provider = "anthropic"')
    fake_model.reply("Done.")
    block = {"type": "thinking", "thinking": thought, "signature": "c2lnbg=="}
    earlier = {"role": "assistant", "content": "Shall I?", "thinking_blocks": [block]}
    ask(gateway(), SETTINGS, earlier, {"role": "user", "content": "Yes"})
    assert (block in fake_model.requests[0]["messages"][1]["content"]) == is_sent
    assert "Xk9p" not in fake_model.everything_sent


def test_effort_and_cache_marks_reach_anthropic(gateway, fake_model):
    fake_model.configure('provider = "anthropic"')
    fake_model.reply(Status(400, "adaptive thinking is not supported on this model"), "Done.")
    image = {"type": "image_url", "image_url": {"url": SIGNED}}
    messages = [{"role": "system", "content": "Be brief.", **CACHED}, {"role": "user", "content": [image | CACHED]}]
    gateway().chat.completions.create(model="fake", messages=messages, tools=[TOOL | CACHED], reasoning_effort="high")
    first, second = fake_model.requests
    assert (first["output_config"], first["thinking"]) == ({"effort": "high"}, {"type": "adaptive"})
    assert not {"output_config", "thinking"} & second.keys()
    for marked in (first["system"][0], first["tools"][0], first["messages"][0]["content"][0]):
        assert marked["cache_control"] == CACHED["cache_control"]
