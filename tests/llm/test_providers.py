"""The ways in which particular providers depart from the common protocol, each from its documentation or its SDK."""

import json

import pytest
from fake_model import Raw, Say, Status

from archmate.config.settings import load_settings
from archmate.events import Notice, listening
from archmate.llm.models import Models
from archmate.llm.request import Request, user

HELLO = Request("explain_code", [user("hello")])


def models():
    return Models(load_settings())


def stream(*events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()


def test_anthropic_gets_a_schema_that_it_accepts_at_the_first_try(fake_model):
    fake_model.configure('provider = "anthropic"')
    words = {"type": "array", "maxItems": 2, "items": {"type": "string", "minLength": 1, "maxLength": 9}}
    schema = {"type": "object", "properties": {"words": words, "line": {"type": "integer", "minimum": 1}}}

    def answer(body):
        sent = json.dumps(body["output_config"]["format"]["schema"])
        refused = [name for name in ("minLength", "maxLength", "maxItems", "minimum") if f'"{name}"' in sent]
        return Status(400, f"output_config.format.schema: {refused} not supported") if refused else {"words": ["a"]}

    fake_model.reply(answer)
    assert models().structured(Request("design_system", [user("List")], schema=schema)) == {"words": ["a"]}
    assert len(fake_model.requests) == 1


def test_anthropics_pings_keep_a_silent_reply_alive(fake_model):
    fake_model.configure('provider = "anthropic"\ntimeout = 1')
    fake_model.reply(Say("Done", pings=30))
    assert models().complete(HELLO).text == "Done"


def test_a_reasoning_model_keeps_its_limit_under_the_newer_name(fake_model):
    fake_model.configure("max_output_tokens = 500")
    refusal = (
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    )
    fake_model.reply(Status(400, refusal), "ok")
    assert models().complete(HELLO).text == "ok"
    assert fake_model.requests[1]["max_completion_tokens"] == 500 and "max_tokens" not in fake_model.requests[1]


def test_mistrals_content_may_be_a_list_of_parts(fake_model):
    thought = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]}]
    contents = [thought, [{"type": "text", "text": "Hel"}, {"type": "reference", "reference_ids": [1]}], "lo"]
    chunks = [{"choices": [{"delta": {"content": content}}]} for content in contents]
    fake_model.reply(Raw(stream(*chunks, {"choices": [{"delta": {}, "finish_reason": "stop"}]})))
    reply = models().complete(HELLO)
    assert (reply.reasoning, reply.text) == ("Hmm.", "Hello")


@pytest.mark.parametrize("message", ["API key not valid. Please pass a valid API key.", "API key expired."])
def test_a_key_that_gemini_refuses_with_400_leads_to_the_fallback(fake_model, message):
    fake_model.configure('fallback = ["spare"]\n[models.spare]\nmodel = "spare-1"\nbase_url = "{url}"')
    error = [{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}]
    fake_model.reply(Raw(json.dumps(error).encode(), "application/json", status=400), "ok")
    assert models().complete(HELLO).model == "spare"


@pytest.mark.parametrize(("more", "tokens"), [("", 4096), ("context_tokens = 8192", 8192)])
def test_prompts_fit_ollamas_default_window(home, more, tokens):
    (home / "archmate.toml").write_text(f'[models.m]\nmodel = "m"\nbase_url = "http://localhost:11434/v1"\n{more}')
    assert models().prompt_budget("explain_code") == tokens * 3 // 4


@pytest.mark.parametrize(("read", "is_cut"), [(4096, True), (2050, True), (1500, True), (4500, False)])
def test_a_prompt_that_the_server_cut_is_reported(fake_model, read, is_cut):
    choices = [{"delta": {"content": "ok"}, "finish_reason": "stop"}]
    fake_model.reply(Raw(stream({"choices": choices, "usage": {"prompt_tokens": read}})))
    heard = []
    with listening(heard.append):
        models().complete(Request("explain_code", [user("word " * 4000)]))
    assert any(isinstance(event, Notice) and f"only {read} tokens" in str(event) for event in heard) == is_cut
