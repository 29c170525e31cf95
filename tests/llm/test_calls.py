import asyncio
import json
import subprocess
import sys

import pytest
from fake_model import Calls, Say, Status

from archmate.audit.record import recent_calls
from archmate.config.settings import load_settings
from archmate.errors import ModelError
from archmate.events import Streamed, listening
from archmate.llm.failure import UnusableReply
from archmate.llm.models import Models
from archmate.llm.request import Request, Tool, system, user
from archmate.llm.watching import decided_by, watching

HELLO = Request("explain_code", [system("Be brief."), user("hello")])
PERSON = {"type": "object", "properties": {"age": {"type": "integer"}}, "required": ["age"]}
ASK_AGE = Request("design_system", [user("How old?")], schema=PERSON)
MAIL = "li.wei@corp-mail.cn"


def models():
    return Models(load_settings())


@pytest.fixture(params=["openai", "anthropic"])
def server(request, fake_model):
    fake_model.configure(f'provider = "{request.param}"\ninput_price = 2\noutput_price = 10')
    return fake_model


def echo(body):
    content = body["messages"][-1]["content"]
    return content if isinstance(content, str) else content[0]["text"]


def test_a_reply_streams_with_its_reasoning_apart(server):
    server.reply(Say("Hello there", reasoning="Hmm."))
    pieces = list(models().stream(HELLO))
    assert [piece.text for piece in pieces if piece.kind == "answer"] == ["Hel", "lo ", "the", "re"]
    assert "".join(piece.text for piece in pieces if piece.kind == "reasoning") == "Hmm."


def test_reasoning_in_think_tags_is_kept_apart(server):
    server.reply("\n<think>a < b</think>\n\nUse <think> tags.")
    reply = asyncio.run(models().acomplete(HELLO))
    assert (reply.reasoning, reply.text) == ("a < b", "Use <think> tags.")


def test_a_file_name_that_is_not_unicode_does_not_stop_a_call(server):
    server.reply(echo)
    assert models().complete(Request("explain_code", [user("caf\udce9.py")])).text == "caf?.py"


def test_a_blocking_call_works_inside_an_event_loop(server):
    async def notebook():
        return models().complete(HELLO).text

    server.reply("fine")
    assert asyncio.run(notebook()) == "fine"


def test_tool_calls_are_put_together(server):
    server.reply(Say(calls=[("find", {"name": "订单"}), ("stop", {})], end="tool_calls"))
    reply = models().complete(Request("route", [user("go")], tools=[Tool("find", "Find", {"type": "object"})]))
    assert [(call.name, json.loads(call.arguments)) for call in reply.tool_calls] == [
        ("find", {"name": "订单"}),
        ("stop", {}),
    ]


def test_a_shown_reply_is_emitted_as_the_kind_asked_for(fake_model):
    fake_model.reply("abcdef")
    seen = []
    with listening(seen.append):
        models().complete(HELLO, show="dsl")
    assert [event for event in seen if event.text] == [Streamed("dsl", "abc"), Streamed("dsl", "def")]


def test_a_call_is_recorded_with_its_tokens_and_cost(server):
    server.reply("ok")
    with decided_by("local"):
        models().complete(Request("explain_code", [user(f"write to {MAIL}")]))
    [call] = recent_calls(9)
    assert call[:6] == ("explain_code", "local", "fake", "ok", 11, 7)
    assert (call.cost, call.redacted) == (pytest.approx(92e-6), {"email": 1})


def test_secrets_leave_as_placeholders_and_come_back_across_chunks(server):
    server.reply(echo)
    assert models().complete(Request("explain_code", [user(f"联系{MAIL}")])).text == f"联系{MAIL}"
    assert MAIL not in server.everything_sent


def test_tool_arguments_and_results_are_redacted_through_their_escapes(server):
    arguments = json.dumps({"note": "数据库密码是Tr0ub4dor&3", "phone": 13812345678, MAIL: True})
    call = {"id": "a", "type": "function", "function": {"name": "save", "arguments": arguments}}
    result = {"role": "tool", "tool_call_id": "a", "content": json.dumps({"file": "x=1\npassword=s3cr3t-value\n"})}
    server.reply("ok")
    models().complete(Request("route", [user("save"), {"role": "assistant", "tool_calls": [call]}, result]))
    assert not [secret for secret in ("Tr0ub4dor", "13812345678", MAIL, "s3cr3t") if secret in server.everything_sent]


def test_a_value_restored_into_json_is_escaped(fake_model):
    def hidden_password(body):
        return {"value": echo(body).removeprefix("db.password=")}

    fake_model.reply(hidden_password, lambda body: Calls("save", hidden_password(body)))
    messages = [user("db.password=p4ss\\w0rd9")]
    assert models().structured(Request("route", messages, schema={})) == {"value": "p4ss\\w0rd9"}
    [call] = models().complete(Request("route", messages)).tool_calls
    assert json.loads(call.arguments) == {"value": "p4ss\\w0rd9"}
    assert "w0rd9" not in fake_model.everything_sent


def test_the_preview_and_the_watcher_show_exactly_what_is_sent(fake_model):
    fake_model.configure("max_output_tokens = 50\nparameters = { temperature = 0.2 }")
    fake_model.reply("ok")
    request = Request("explain_code", [user(f"mail {MAIL}")])
    preview = models().preview(request)
    assert not fake_model.requests
    with watching() as sent:
        models().complete(request)
    assert sent == [preview]
    assert fake_model.requests == [preview.body]
    assert (preview.body["temperature"], preview.body["max_tokens"]) == (0.2, 50)


def test_with_no_model_the_preview_works_and_a_call_says_how_to_set_one_up():
    assert not models().available
    assert models().prompt_budget("explain_code") > 0
    assert MAIL not in models().preview(Request("explain_code", [user(MAIL)])).text
    with pytest.raises(ModelError, match="ARCHMATE_MODEL"):
        models().complete(HELLO)


def test_a_function_can_have_its_own_model_and_budget(fake_model):
    large = '[models.large]\nmodel = "big"\nbase_url = "{url}"\ncontext_tokens = 100000\n'
    fake_model.configure(large + '[functions]\nexplain_code = "large"')
    fake_model.reply("a", "b")
    assert models().complete(HELLO).model == "large"
    assert models().complete(Request("design_system", [user("x")])).model == "fake"
    assert [body["model"] for body in fake_model.requests] == ["big", "fake-1"]
    assert models().prompt_budget("design_system") < 8192 < models().prompt_budget("explain_code") < 100000


def test_a_key_that_sits_in_the_environment_is_not_sent_to_another_server(server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, "meant-for-the-provider")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Team: meant-for-the-provider")
    server.reply("ok")
    models().complete(HELLO)
    assert "meant-for" not in str(server.headers)


@pytest.mark.parametrize("text", ['{"age": 3}', 'See [1]:\n```json\n{"age": 3}\n```\nDone {ok}.'])
def test_structured_output_is_found_in_prose_and_fences(server, text):
    server.reply(text)
    assert models().structured(ASK_AGE) == {"age": 3}


def test_a_reply_that_breaks_the_schema_or_the_validator_is_repaired(fake_model):
    def adult(person):
        if person["age"] < 18:
            raise ValueError("Too young.")
        return person["age"]

    fake_model.reply({"age": "three"}, {"age": 3}, {"age": 30})
    assert models().structured(ASK_AGE, adult, repairs=2) == 30
    assert "$.age" in str(fake_model.requests[1]) and "Too young." in fake_model.last_prompt


def test_repairs_are_bounded_and_a_fragment_never_passes_for_the_whole(fake_model):
    fake_model.default = '{"people": [oops, {"age": 3}]}'
    with pytest.raises(UnusableReply, match="no valid JSON"):
        models().structured(ASK_AGE)
    assert len(fake_model.requests) == 2


def test_a_server_without_json_schema_gets_the_schema_in_the_prompt(fake_model):
    fake_model.reply(Status(400, "This response_format type is unavailable now"), {"age": 3})
    assert models().structured(ASK_AGE) == {"age": 3}
    assert ["response_format" in body for body in fake_model.requests] == [True, False]
    assert '"required": ["age"]' in fake_model.last_prompt


def test_no_sdk_is_imported_until_a_call_is_made():
    code = "import sys, archmate.llm.models; sys.exit(bool({'openai', 'anthropic', 'aiohttp'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
